import math
import sys
import tracemalloc

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from deliberation.rl.signaling import training as studies
from deliberation.rl.signaling.game import start
from deliberation.rl.signaling.readouts import outcomes, read
from deliberation.rl.signaling.settings import Game
from deliberation.rl.signaling.training import Training, play, study
from tests.rl.signaling import plain


def one_episode(game, draws, **logits):
    pair = start(game)._replace(**{agent: np.array(table, float) for agent, table in logits.items()})
    pairs = play(jax.tree.map(lambda field: field[None], pair), game, np.array([[draws]]), 1)
    return jax.tree.map(lambda field: field[0], pairs)


def test_a_right_guess_moves_both_agents_as_worked_by_hand():
    # Every policy is 1/4 each. The action taken gains 0.15 x 0.5 x 3/4, and the others lose 0.15 x 0.5 x 1/4.
    pair = one_episode(Game(), [0.3, 0.6, 0.3])
    gain, loss, still = 0.05625, -0.01875, [0, 0, 0, 0]
    assert pair.latest.tolist() == [1, 2, 1]
    np.testing.assert_allclose(pair.sender, [still, [loss, loss, gain, loss], still, still])
    np.testing.assert_allclose(pair.receiver, [still, still, [loss, gain, loss, loss], still])


def test_a_wrong_guess_moves_both_agents_as_worked_by_hand():
    # The sender's policy is (3/4, 1/4), and the receiver's (1/5, 1/5, 3/5). The step is 0.4 x -0.5.
    three = math.log(3)
    logits = {"sender": [[three, 0], [0, 0], [0, 0]], "receiver": [[0, 0, 0], [0, 0, three]]}
    pair = one_episode(Game(3, 2, 0.4), [0.1, 0.8, 0.5], **logits)
    assert pair.latest.tolist() == [0, 1, 2]
    np.testing.assert_allclose(pair.sender, [[three + 0.15, -0.15], [0, 0], [0, 0]])
    np.testing.assert_allclose(pair.receiver, [[0, 0, 0], [0.04, 0.04, three - 0.08]])


@pytest.mark.parametrize("draw", [0, 1 - 2**-53])
def test_no_draw_picks_an_impossible_action(draw):
    pair = one_episode(Game(), [draw] * 3, sender=[[-1e4, 0.3, 0.1, -1e4]] * 4)
    assert pair.latest.tolist() == ([3, 2, 3] if draw else [0, 1, 0])


@pytest.mark.parametrize("setting", plain.GAMES)
def test_jax_plays_the_same_1000_episodes_as_a_plain_loop(setting):
    expected, training = plain.play(*setting, plain.draws(7)), Training(Game(*setting), [7])
    for episodes, round_ in enumerate(expected["rounds"], 1):
        training.play_until(episodes)
        assert training.pairs.latest.tolist() == [round_]
    for agent in ("sender", "receiver"):
        np.testing.assert_allclose(
            getattr(training.pairs, agent), [expected[agent]], rtol=0, atol=plain.ROUNDING
        )
    for name in ("success_last_50", "best_so_far"):
        assert getattr(training.readouts(), name) == [expected[name]]


@pytest.mark.parametrize("game", [Game(lr=3), Game(12, 12, 1)])
def test_a_seed_plays_exactly_the_same_game_in_any_company_and_in_any_steps(monkeypatch, game):
    monkeypatch.setattr(studies, "BLOCK", 70)
    steps, seeds = [], [0, 13, 63, 69, 74]
    together = study(game, range(75), {0, 1, 333, 700}, steps.append).query("episodes == 700")
    alone = [study(game, [seed], {700})["expected_success"].item() for seed in seeds]
    assert together.set_index("seed")["expected_success"][seeds].tolist() == alone
    assert len(set(alone)) == 5 and sum(steps) == 75 * 700


def test_the_best_so_far_waits_for_a_full_window():
    rows = study(Game(), [0], {0, 10, 49, 50}).set_index("episodes")
    rewards = [concept == guess for concept, _, guess in plain.play(4, 4, 0.15, plain.draws(0, 50))["rounds"]]
    recent = [np.nan, *(np.mean(rewards[:n]) for n in (10, 49, 50))]
    np.testing.assert_allclose(rows["success_last_50"], recent)
    np.testing.assert_allclose(rows["best_so_far"], [np.nan, np.nan, np.nan, recent[-1]])


@pytest.mark.parametrize("size", [4, 64])
def test_the_largest_rate_gives_no_nan_and_plays_like_any_very_large_one(size):
    largest, large = (study(Game(size, size, lr), range(3), {20_000}) for lr in (sys.float_info.max, 1e9))
    assert np.isfinite(largest.select_dtypes("number")).all(axis=None)
    assert largest.drop(columns="lr").equals(large.drop(columns="lr"))


def test_memory_does_not_grow_with_episodes():
    def peak(episodes):
        tracemalloc.start()
        study(Game(), range(200), {episodes})
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    study(Game(), range(200), {1})
    # JAX may keep a chunk or two of draws a little longer. To keep them all would take ten times as much.
    assert peak(10_000) < 3 * peak(1000)


def readouts_of(sender, receiver):
    logits = (np.log(np.array([table]) + 1e-300) for table in (sender, receiver))
    return read(*logits, np.zeros(1), np.zeros(1))


A, B, C, D = np.eye(4)
EVEN = np.full(4, 0.25)


@pytest.mark.parametrize(
    ("sender", "receiver", "success", "entropy", "information", "outcome"),
    [
        ([EVEN] * 4, [EVEN] * 4, 0.25, 2, 0, "unsettled"),
        ([B, C, D, A], [D, A, B, C], 1, 0, 2, "perfect"),
        ([A, A, A, A], [EVEN] * 4, 0.25, 0, 0, "pooling"),
        ([A, A, C, D], [(A + B) / 2, EVEN, C, D], 0.75, 0, 1.5, "pooling"),
        ([A, B, C, D], [B, A, C, D], 0.5, 0, 2, "misread"),
        ([A, B, C, D], [(A + EVEN) / 2, B, C, D], 0.90625, 0, 2, "unsettled"),
        ([[1, 0], [1, 0], [0, 1], [0, 1]], [(A + B) / 2, C], 0.5, 0, 1, "capped"),
        ([[1, 0]] * 4, [A, B], 0.25, 0, 0, "pooling"),
        ([(A + B) / 2, C], [[1, 0], [1, 0], [0, 1], [0, 1]], 1, 0.5, 1, "perfect"),
    ],
)
def test_known_codes_have_their_readouts_and_outcome(
    sender, receiver, success, entropy, information, outcome
):
    readouts = readouts_of(sender, receiver)
    assert readouts.expected_success == pytest.approx(success)
    assert readouts.entropy_bits == pytest.approx(entropy)
    assert readouts.mutual_information_bits == pytest.approx(information)
    assert outcomes(Game(len(sender), len(receiver)), readouts) == [outcome]


def test_one_lost_concept_of_many_is_not_a_perfect_code():
    code = np.eye(64)
    assert outcomes(Game(64, 64), readouts_of(code[[0, *range(63)]], code)) == ["pooling"]


@given(st.data(), st.integers(2, 6), st.integers(1, 6))
def test_no_tables_beat_the_ceiling_or_the_channel(data, concepts, vocab):
    sender, receiver = (
        data.draw(arrays(float, (1, *shape), elements=st.floats(-50, 50), fill=st.nothing()))
        for shape in ((concepts, vocab), (vocab, concepts))
    )
    readouts = read(sender, receiver, np.zeros(1), np.zeros(1))
    assert 0 <= readouts.expected_success <= Game(concepts, vocab).ceiling + 1e-12
    assert 0 <= readouts.mutual_information_bits <= math.log2(min(concepts, vocab)) + 1e-12
    assert 0 <= readouts.entropy_bits <= math.log2(vocab) + 1e-12
