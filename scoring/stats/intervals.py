"""Confidence intervals for a share."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple


class Interval(NamedTuple):
    low: float
    high: float


class Stratum(NamedTuple):
    hits: float
    sampled: int
    population: float


def wilson(successes: float, trials: float, confidence: float = 0.95) -> Interval:
    """The two-sided Wilson score interval. Counts may be fractions, as after dividing by a design effect."""
    if not trials:
        return Interval(0.0, 1.0)
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    centre = (successes + z * z / 2) / (trials + z * z)
    margin = z * sqrt(successes * (trials - successes) / trials + z * z / 4) / (trials + z * z)
    return Interval(centre - margin if successes else 0.0, centre + margin if successes < trials else 1.0)


def stratified_share(strata: Sequence[Stratum]) -> tuple[float, Interval]:
    """A population's share, from a simple random sample of each stratum.

    Each stratum gets a Wilson interval, and their margins add in squares (Zou and Donner's MOVER). The usual variance
    formula would call a large stratum certain whenever its few sampled items happened to be alike.
    """
    population = sum(stratum.population for stratum in strata)
    share = below = above = 0.0
    for hits, sampled, size in strata:
        weight = size / population
        own = hits / sampled
        share += weight * own
        unseen = 1 - sampled / size
        if unseen > 0:
            low, high = wilson(hits / unseen, sampled / unseen)
            below += (weight * (own - low)) ** 2
            above += (weight * (high - own)) ** 2
    return share, Interval(max(share - sqrt(below), 0.0), min(share + sqrt(above), 1.0))
