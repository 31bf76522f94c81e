"""95% intervals over tasks. The trials of one task are alike, so the task is the unit."""

from collections.abc import Sequence
from math import fsum, sqrt
from statistics import NormalDist, fmean
from typing import NamedTuple

from scoring.stats.intervals import wilson

Z = NormalDist().inv_cdf(0.975)
# Student's quantile by degrees of freedom, where its series is not yet accurate.
FEW_DEGREES = {1: 12.7062, 2: 4.3027, 3: 3.1824, 4: 2.7764, 5: 2.5706}


class Estimate(NamedTuple):
    """What the data cannot say is None."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


def student(freedom: int) -> float:
    """The 97.5th percentile."""
    if freedom in FEW_DEGREES:
        return FEW_DEGREES[freedom]
    first = (Z**3 + Z) / 4
    second = (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96
    third = (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384
    return Z + first / freedom + second / freedom**2 + third / freedom**3


def mean_change(changes: Sequence[float], reach: float) -> Estimate:
    """The mean of each task's change. `reach` is how far a task could plausibly move.

    Student's interval has no width when every task happens to move alike, or none moves. So it is taken with two
    more tasks, one that rose by `reach` and one that fell by it, as Bonett and Price do for paired shares.
    """
    if not changes:
        return Estimate()
    value = fmean(changes)
    if len(changes) == 1:
        return Estimate(value)
    padded = [*changes, reach, -reach]
    centre = fmean(padded)
    variance = fsum((change - centre) ** 2 for change in padded) / (len(padded) - 1)
    margin = student(len(changes) - 1) * sqrt(variance / len(padded))
    return Estimate(value, min(centre - margin, value), max(centre + margin, value))


def share_change(changes: Sequence[float]) -> Estimate:
    """For a measure between 0 and 1."""
    value, low, high = mean_change(changes, reach=1)
    if value is None:
        return Estimate()
    if low is None or high is None:
        return Estimate(value, -1.0, 1.0)
    return Estimate(value, max(low, -1.0), min(high, 1.0))


def mean_of_runs(totals: Sequence[float], trials: Sequence[int]) -> Estimate:
    """The mean over all runs, from each task's total and its number of trials."""
    if not trials:
        return Estimate()
    value = fsum(totals) / sum(trials)
    variance = _variance(totals, trials, value)
    if not variance:
        return Estimate(value)
    margin = student(len(trials) - 1) * sqrt(variance)
    return Estimate(value, value - margin, value + margin)


def share_of_runs(totals: Sequence[float], trials: Sequence[int]) -> Estimate:
    """Wilson's interval, at the number of independent runs that would say as much as these."""
    if not trials:
        return Estimate()
    runs = sum(trials)
    share = fsum(totals) / runs
    if len(trials) == 1:
        return _corrected_wilson(share, 1)
    # As if every trial of a task ended alike.
    fewest = runs**2 / sum(count**2 for count in trials)
    # A few hits show little of how they cluster. So one more task that always hits and one that never does are added.
    typical = runs / fewest
    padded_runs = runs + 2 * typical
    padded_share = (fsum(totals) + typical) / padded_runs
    variance = _variance([*totals, typical, 0], [*trials, typical, typical], padded_share)
    design_effect = variance / (padded_share * (1 - padded_share) / padded_runs)
    return _corrected_wilson(share, min(max(runs / design_effect, fewest), runs))


def _corrected_wilson(share: float, size: float) -> Estimate:
    """Without the half count on each side, a rare risk among a few tasks is covered only 85% of the time."""
    hits = share * size
    return Estimate(share, wilson(max(hits - 0.5, 0), size).low, wilson(min(hits + 0.5, size), size).high)


def _variance(totals: Sequence[float], trials: Sequence[float], mean: float) -> float:
    """Of the mean over runs, when whole tasks are drawn."""
    tasks = len(trials)
    if tasks == 1:
        return 0.0
    spread = fsum((total - mean * count) ** 2 for total, count in zip(totals, trials, strict=True))
    return tasks / (tasks - 1) * spread / sum(trials) ** 2
