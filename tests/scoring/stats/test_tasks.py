import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from scoring.stats.tasks import Estimate, mean_change, mean_of_runs, share_change, share_of_runs, student

ROUNDS = 600
# 95%, less two standard errors of the simulation.
LEAST_COVERAGE = 0.932


def coverage(estimates, truth):
    return np.mean([low <= truth <= high for _, low, high in estimates])


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 5, 6, 10, 24, 1000])
def test_students_quantile_is_scipys(freedom):
    assert student(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), abs=0.002)


def test_with_many_tasks_the_interval_is_the_paired_t_interval():
    before, after = np.random.default_rng(1).binomial(4, [[0.5], [0.4]], (2, 2000)) / 4
    reference = stats.ttest_rel(after, before).confidence_interval()
    assert share_change(list(after - before))[1:] == pytest.approx(tuple(reference), abs=0.0003)


@pytest.mark.parametrize("tasks", range(1, 12))
def test_tasks_that_all_fail_are_beyond_noise_when_the_sign_test_says_so(tasks):
    assert (share_change([-1.0] * tasks).high < 0) == (stats.binomtest(0, tasks).pvalue < 0.05)


def test_no_difference_is_not_certainty():
    assert share_change([0.0] * 25) == pytest.approx((0, -0.11, 0.11), abs=0.005)
    assert share_change([0.0]) == (0, -1, 1)
    assert share_change([]) == Estimate()


@pytest.mark.parametrize("tasks", [3, 10, 25, 100])
@pytest.mark.parametrize("trials", [1, 4])
@pytest.mark.parametrize("broken", [0, 0.05, 0.4])
def test_a_change_in_passes_is_covered(tasks, trials, broken):
    """Tasks are mostly easy or hard, and a share of them stops working altogether."""
    draw = np.random.default_rng(2)
    ease = draw.beta(0.4, 0.4, (ROUNDS, tasks))
    later = ease * (draw.random(ease.shape) >= broken)
    changes = (draw.binomial(trials, later) - draw.binomial(trials, ease)) / trials
    assert coverage(map(share_change, changes.tolist()), -broken / 2) >= LEAST_COVERAGE


@pytest.mark.parametrize("tasks", [3, 10, 50])
def test_a_change_in_a_skewed_cost_is_covered(tasks):
    before, after = np.random.default_rng(3).lognormal(0, 0.8, (2, ROUNDS, tasks))
    estimates = [mean_change(row, max(map(abs, row))) for row in (1.3 * after - before).tolist()]
    assert coverage(estimates, 0.3 * np.exp(0.32)) >= LEAST_COVERAGE


@pytest.mark.parametrize("tasks", [3, 10, 50])
@pytest.mark.parametrize("trials", [1, 8])
@pytest.mark.parametrize("shape", [(0.4, 0.4), (0.05, 0.95), (20, 5)])
def test_a_rate_is_covered_however_alike_a_tasks_trials_are(tasks, trials, shape):
    draw = np.random.default_rng(4)
    passes = draw.binomial(trials, draw.beta(*shape, (ROUNDS, tasks)))
    estimates = [share_of_runs(row, [trials] * tasks) for row in passes.tolist()]
    assert coverage(estimates, shape[0] / sum(shape)) >= LEAST_COVERAGE


def test_single_trials_give_wilsons_interval_and_copies_of_them_add_nothing():
    passes = [1] * 12 + [0] * 18
    reference = stats.binomtest(12, 30).proportion_ci(method="wilsoncc")
    assert share_of_runs(passes, [1] * 30) == pytest.approx((0.4, *reference))
    assert share_of_runs([10 * each for each in passes], [10] * 30) == pytest.approx((0.4, *reference))


def test_a_mean_of_single_trials_has_students_interval():
    scores = [3.0, 7.5, 4.0, 9.0]
    reference = stats.ttest_1samp(scores, 0).confidence_interval()
    assert mean_of_runs(scores, [1] * 4)[1:] == pytest.approx(tuple(reference), abs=0.001)
    assert mean_of_runs([5, 5], [1, 1]) == Estimate(5)


@given(st.lists(st.floats(-1, 1), min_size=1, max_size=30))
def test_swapping_the_sides_mirrors_the_interval(changes):
    value, low, high = share_change(changes)
    assert -1 <= low <= value <= high <= 1
    assert share_change([-each for each in changes]) == pytest.approx((-value, -high, -low))
