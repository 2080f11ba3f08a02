"""The time and disk that runs will take, from a few trial updates on this machine."""

import timeit
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import jax
import numpy as np

from ...runtime import use_one_core
from ..learning import training
from ..learning.checkpoint import Checkpoint, encode
from ..learning.evaluation import evaluate
from ..learning.training import Stream, Trainee, key_for
from ..world.gates import for_mode
from . import jobs

USUALLY_ALIVE = 0.25  # of the slots, over 10M steps of a preset
UPDATE_BYTES, EPISODE_BYTES = 100, 50  # of a row, in its table and its checkpoint together


class Forecast(NamedTuple):
    seconds: float  # of one core, with the usual share of slots alive
    most_seconds: float  # with all of them alive
    disk: int  # bytes
    alive: float = USUALLY_ALIVE


def forecast(pending: Sequence[Checkpoint], steps: int) -> Forecast:
    """The time and disk to come. Only the living are computed, so the time depends on how well they learn."""
    use_one_core()
    run, settings = pending[0].run, pending[0].settings
    gate, key = for_mode(settings, "ALWAYS_ON"), key_for(0, Stream.START)
    trainee = training.start(settings, gate, key)
    usual, most = (
        _seconds(partial(training.update, settings, gate, _populated(trainee, share), 0, 0))
        for share in (USUALLY_ALIVE, 1)
    )
    evaluation = _seconds(partial(evaluate, settings, gate, trainee.learner.network, key))
    trained = training.update(settings, gate, _populated(trainee, 1), 0, 0)[0]
    checkpoint = len(encode(Checkpoint(run, settings, trainee=jobs.as_arrays(trained))))

    total = settings.updates_in(steps)
    updates = sum(total - each.updates for each in pending)
    evaluations = sum(
        min(
            total - each.updates,
            -(-(total * settings.steps_per_update - each.steps) // settings.evaluate_every),
        )
        for each in pending
    )
    rows = updates * UPDATE_BYTES + evaluations * settings.evaluation_episodes * EPISODE_BYTES
    return Forecast(
        updates * usual + evaluations * evaluation,
        updates * most + evaluations * evaluation,
        rows + checkpoint * sum(not each.updates for each in pending),
    )


def _populated(trainee: Trainee, share: float) -> Trainee:
    """The trainee with that share of its slots alive, far from death and from the episode's end."""
    worlds, agents = trainee.worlds, trainee.worlds.agents
    shape = agents.alive.shape
    alive = np.broadcast_to(np.arange(shape[1]) < share * shape[1], shape)
    agents = agents._replace(alive=jax.numpy.asarray(alive), energy=agents.energy * 0 + 10**6)
    return trainee._replace(worlds=worlds._replace(agents=agents, tick=worlds.tick * 0))


def _seconds(work: Callable[[], object]) -> float:
    """The middle of three trials, of which the first may compile."""
    return sorted(timeit.repeat(lambda: jax.block_until_ready(work()), repeat=3, number=1))[1]
