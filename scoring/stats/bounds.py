"""Upper bounds on a rate in a clustered, weighted sample, and the fixed-sequence test that is built on them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import takewhile
from math import ceil, fsum, log
from statistics import NormalDist
from typing import NamedTuple

from scoring.stats.intervals import wilson

CONFIDENCE = 0.95
FEWEST_CLUSTERS = 3
MOST_NEEDED = 100_000
STEPS = 100_000


class Observation(NamedTuple):
    cluster: Hashable
    hit: bool
    weight: float = 1.0


@dataclass(frozen=True)
class Rate:
    """`effective` is the size of a simple random sample that would say as much."""

    share: float = 0.0
    size: int = 0
    effective: float = 0.0
    clusters: int = 0

    @classmethod
    def of(cls, observations: Iterable[Observation], least_effect: float = 1.0) -> "Rate":
        """A sample without hits shows no clustering, so a caller who knows of some gives it as `least_effect`."""
        sums: defaultdict[Hashable, list[float]] = defaultdict(lambda: [0.0, 0.0])
        size = 0
        squares = 0.0
        for cluster, hit, weight in observations:
            sums[cluster][0] += weight * hit
            sums[cluster][1] += weight
            size += 1
            squares += weight * weight
        if not size:
            return cls()
        total = sum(weight for _, weight in sums.values())
        count = len(sums)
        share = sum(hits for hits, _ in sums.values()) / total
        effective = total * total / squares / least_effect
        spread = sum((hits - share * weight) ** 2 for hits, weight in sums.values())
        if count > 1 and spread:
            variance = count / (count - 1) * spread / (total * total)
            effective = min(effective, share * (1 - share) / variance)
        return cls(share, size, effective, count)

    @property
    def design_effect(self) -> float:
        return self.size / self.effective if self.effective else 1.0

    @property
    def bound(self) -> float:
        return _upper(self.share, self.effective, self.clusters)

    def needed(self, target: float) -> int | None:
        """The size at which a sample like this would meet the target. None if no practical size would."""
        per_cluster = self.size / self.clusters if self.clusters else 1.0

        def meets(size: int) -> bool:
            return _upper(self.share, size / self.design_effect, ceil(size / per_cluster)) <= target

        size = bisect_left(range(MOST_NEEDED), True, key=meets)
        return size if size < MOST_NEEDED else None


def bound_for_new_clusters(observations: Iterable[Observation]) -> float:
    """On the mean rate of clusters drawn like these, each counting once, however the hits are spread among them.

    `Rate.bound` learns the spread from the sample, which shows nothing of a rare, bad cluster that it missed.
    This is Hoeffding's inequality in its entropy form, which holds for any rates between 0 and 1.
    """
    hits: defaultdict[Hashable, float] = defaultdict(float)
    totals: defaultdict[Hashable, float] = defaultdict(float)
    for cluster, hit, weight in observations:
        hits[cluster] += weight * hit
        totals[cluster] += weight
    if not totals:
        return 1.0
    mean = fsum(hits[cluster] / total for cluster, total in totals.items()) / len(totals)
    allowed = -log(1 - CONFIDENCE) / len(totals)
    steps = range(ceil(mean * STEPS), STEPS)
    passed = bisect_left(steps, True, key=lambda step: _divergence(mean, step / STEPS) > allowed)
    return (steps.start + passed) / STEPS


def accepted(bounds: Iterable[float], target: float) -> int:
    """How many candidates pass, most cautious first. Stopping at the first failure spends no confidence."""
    return sum(1 for _ in takewhile(lambda bound: bound <= target, bounds))


def _divergence(seen: float, true: float) -> float:
    pairs = ((seen, true), (1 - seen, 1 - true))
    return sum(share * log(share / expected) for share, expected in pairs if share)


def _upper(share: float, effective: float, clusters: int) -> float:
    """Wilson's one-sided bound. The design effect is itself estimated, so few clusters shrink the sample further."""
    if clusters < FEWEST_CLUSTERS:
        return 1.0
    z = NormalDist().inv_cdf(CONFIDENCE)
    freedom = clusters - 1
    # Student's quantile by its series, which spares every start the import of SciPy.
    t = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    size = effective * (z / t) ** 2
    return wilson(share * size, size, 2 * CONFIDENCE - 1).high
