"""The work that goes to a worker. A job takes a checkpoint and returns its result; it touches no folder."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import jax
import numpy as np
from jax.typing import ArrayLike

from ....errors import InputError
from ...runtime import use_one_core
from ..learning import training
from ..learning.checkpoint import Arrays, Checkpoint, Run
from ..learning.evaluation import evaluate, record
from ..learning.training import Stream, Trainee, key_for
from ..world.gates import Gate, at_tick, for_mode, unpack
from ..world.rules import State

STRETCH = 2**20  # steps in one job, which is the most that an interruption loses of a run


def advance(checkpoint: Checkpoint, steps: int, gates: Mapping[str, bytes] | None = None) -> Checkpoint:
    """Train one stretch toward `steps`, and evaluate if it ends where an evaluation is due.

    `gates` are the user's own, by name, from `own_gate.pack`.
    """
    use_one_core()
    settings, seed, done = checkpoint.settings, checkpoint.run.seed, checkpoint.updates
    size, every = settings.steps_per_update, settings.evaluate_every
    next_mark = -(-(done + 1) * size // every) * every
    due = settings.updates_in(min(steps, next_mark))
    until = min(due, done + settings.updates_in(STRETCH))

    gate = partial(_gate_in_update, checkpoint, steps, gates or {})
    trainee = restore(checkpoint) if done else training.start(settings, gate(0), key_for(seed, Stream.START))
    log = checkpoint.training
    for number in range(done, until):
        trainee, row = training.update(settings, gate(number), trainee, seed, number)
        log = _append(log, {"steps": (number + 1) * size} | row)
    arrays = as_arrays(trainee)
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise InputError(f"{checkpoint.run} diverged. Start another folder with a lower learning_rate.")

    checkpoint = replace(checkpoint, updates=until, trainee=arrays, training=log)
    if until == due:
        episodes = np.arange(settings.evaluation_episodes)
        labels = {"steps": np.full_like(episodes, checkpoint.steps), "episode": episodes}
        played = labels | _play(checkpoint, gate(until - 1))
        checkpoint = replace(checkpoint, episodes=_append(checkpoint.episodes, played))
    return checkpoint


def switch_on(checkpoint: Checkpoint, ticks: Sequence[int]) -> tuple[Run, list[Arrays]]:
    """The run's evaluation episodes again, with the field switched on at each tick in turn."""
    use_one_core()
    return checkpoint.run, [_play(checkpoint, at_tick(tick)) for tick in ticks]


def film(checkpoint: Checkpoint, episode: int, steps: int, gates: Mapping[str, bytes]) -> State:
    """One of the run's evaluation episodes, with a first axis of ticks."""
    use_one_core()
    gate = _gate_in_update(checkpoint, steps, gates, checkpoint.updates - 1)
    network, key = restore(checkpoint).learner.network, key_for(checkpoint.run.seed, Stream.EVALUATION)
    states: State = jax.device_get(record(checkpoint.settings, gate, network, key, episode))
    return states


def as_arrays(trainee: Trainee) -> Arrays:
    return {_name(path): np.asarray(leaf) for path, leaf in jax.tree.leaves_with_path(trainee)}


def restore(checkpoint: Checkpoint) -> Trainee:
    def stored(path: Sequence[object], blank: jax.ShapeDtypeStruct) -> jax.Array:
        array = checkpoint.trainee.get(_name(path))
        if array is None or (array.shape, array.dtype) != (blank.shape, blank.dtype):
            raise InputError(f"The checkpoint of {checkpoint.run} has no usable {_name(path)}. Delete it.")
        return jax.numpy.asarray(array)

    blanks = training.shapes(checkpoint.settings)
    trainee: Trainee = jax.tree.map_with_path(stored, blanks)
    return trainee


def _gate_in_update(checkpoint: Checkpoint, steps: int, gates: Mapping[str, bytes], number: int) -> Gate:
    """The gate in one update. An evaluation has the last one's, so a policy is judged as it was trained."""
    settings, mode = checkpoint.settings, checkpoint.run.mode
    gate = unpack(gates[mode]) if mode in gates else for_mode(settings, mode)
    return gate._replace(progress=np.float32(number / settings.updates_in(steps)))


def _play(checkpoint: Checkpoint, gate: Gate) -> Arrays:
    network, key = restore(checkpoint).learner.network, key_for(checkpoint.run.seed, Stream.EVALUATION)
    return training.columns(evaluate(checkpoint.settings, gate, network, key))


def _name(path: Sequence[object]) -> str:
    """An array's name, as in `learner.optimiser.mu`. It has no positions, since optax may change those."""
    return ".".join(key.name for key in path if isinstance(key, jax.tree_util.GetAttrKey))


def _append(table: Arrays, rows: Mapping[str, ArrayLike]) -> Arrays:
    return {name: np.append(table.get(name, np.zeros(0, np.int64)), new) for name, new in rows.items()}
