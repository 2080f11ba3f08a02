import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from deliberation.analysis.intervals import rate


@pytest.mark.parametrize(("hits", "n"), [(0, 1), (1, 1), (0, 20), (7, 20), (20, 20)])
def test_with_few_tasks_the_interval_is_clopper_pearsons(hits, n):
    expected = binomtest(hits, n).proportion_ci(method="exact")
    assert rate([hits], [n]) == pytest.approx((hits / n, expected.low, expected.high))


def test_with_six_tasks_the_task_is_the_unit():
    # Rates 0, .2, ... 1: SE² = (.14 + .04/5)/6, n = 10.135, t = 2.5706, half-width t/(2·√(n + t²)).
    assert rate([0, 1, 2, 3, 4, 5], [5] * 6) == pytest.approx((0.5, 0.18589, 0.81411), abs=1e-4)


def test_more_replicates_of_the_same_six_tasks_do_not_narrow_it():
    assert rate([0, 0, 0, 5, 5, 5], [5] * 6) == pytest.approx(rate([0, 0, 0, 500, 500, 500], [500] * 6))


@given(st.lists(st.integers(1, 9).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n))), min_size=1))
def test_an_interval_holds_its_estimate_and_has_width(tasks):
    value, low, high = rate(*zip(*tasks, strict=True))
    assert 0 <= low <= value <= high <= 1 and low < high
