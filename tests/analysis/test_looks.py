import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr

from benchmarks import coverage
from deliberation.analysis.stats.error_rate import Look, boundaries
from deliberation.analysis.stats.intervals import Effect
from deliberation.store.stopping import look_sizes

UNEVEN = (0.025, 0.05, 0.1, 0.3, 0.31, 0.7, 1.0)


@pytest.mark.parametrize("tail", [0.025, 0.002])
def test_a_random_walk_passes_some_boundary_as_often_as_is_allowed(tail):
    steps = np.random.default_rng(0).normal(size=(300_000, len(UNEVEN))) * np.diff([0, *UNEVEN]) ** 0.5
    ps = ndtr(-steps.cumsum(axis=1) / np.sqrt(UNEVEN))
    nominal = [Look(UNEVEN[: number + 1]).nominal(tail) for number in range(len(UNEVEN))]
    passed = np.maximum.accumulate(ps < nominal, axis=1).mean(axis=0)
    assert passed == pytest.approx(tail * np.square(UNEVEN), abs=3 * (tail / len(ps)) ** 0.5)


def test_a_single_look_at_the_end_is_the_ordinary_test():
    assert boundaries((1.0,), 0.025) == pytest.approx([1.959964])


@given(st.lists(st.sampled_from([-1, 0, 0, 1, 1, 1]), min_size=2, max_size=60), st.integers(2, len(UNEVEN)))
def test_after_a_look_the_interval_is_wider_and_still_agrees_with_p(values, looks):
    plain, later = (
        Effect.of(values, [0] * len(values), (-1, 1), Look(at)) for at in [(1.0,), UNEVEN[:looks]]
    )
    assert later.low <= plain.low and plain.high <= later.high and later.p >= plain.p
    assert (later.p < 0.05) == (not later.low <= 0 <= later.high)


def test_looks_come_at_tenths_and_earlier_under_a_high_limit():
    assert look_sizes(60, tasks=1) == (12, 18, 24, 30, 36, 42, 48, 54, 60)
    assert look_sizes(400, tasks=1)[:4] == (10, 20, 40, 80)
    assert look_sizes(4, tasks=14, held=2) == (2, 3, 4)
    assert look_sizes(5, tasks=1) == (5,)


def test_stopping_on_simulated_teams_seldom_finds_an_effect_that_is_not_there():
    *covered, found = coverage.measure(coverage.world(0.4, 0, 0), 1, 100, 300, stopping=True)
    assert min(covered) >= 0.93 and found <= 0.06
