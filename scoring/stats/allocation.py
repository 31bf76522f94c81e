"""How many items to label from each of a judge's answers, and how many a wanted precision needs.

Nothing is labelled yet, so both assume a judge that is right about four in five of the cases that it names, and
that misses one in five. They decide only the sample's size and shape: the rates assume nothing of the judge.
"""

from bisect import bisect_left
from collections.abc import Mapping
from heapq import heapify, heappop, heappush
from math import sqrt

from scoring.stats.intervals import Stratum, stratified_share

MOST_WRONG = 0.2
LEAST_WRONG = 0.01
# Enough to say something of the judge's precision on a rare answer.
FLOOR = 10


def by_size_and_spread(populations: Mapping[str, int], size: int) -> dict[str, int]:
    """Neyman's allocation, above a floor. Equal shares would starve the large stratum where the misses hide."""
    floor = max(min(FLOOR, size // (2 * len(populations))), 1)
    shares = {name: min(floor, units) for name, units in populations.items()}
    wrong = _wrong(populations)

    def next_item(name: str) -> tuple[float, str]:
        """Sorts first the stratum where one more item takes most from the variance."""
        spread = sqrt(wrong[name] * (1 - wrong[name]))
        return -populations[name] * spread / sqrt(shares[name] * (shares[name] + 1)), name

    waiting = [next_item(name) for name in populations if shares[name] < populations[name]]
    heapify(waiting)
    for _ in range(min(size, sum(populations.values())) - sum(shares.values())):
        _, name = heappop(waiting)
        shares[name] += 1
        if shares[name] < populations[name]:
            heappush(waiting, next_item(name))
    return shares


def items_needed(populations: Mapping[str, int], margin: float) -> int:
    """The fewest for a 95% interval that is twice `margin` wide, on the answer that the judge gave most."""
    wrong = _wrong(populations)
    commonest = max(populations, key=populations.__getitem__)

    def is_enough(size: int) -> bool:
        strata = []
        for name, sampled in by_size_and_spread(populations, size).items():
            share = 1 - wrong[name] if name == commonest else wrong[name]
            strata.append(Stratum(share * sampled, sampled, populations[name]))
        _, (low, high) = stratified_share(strata)
        return high - low <= 2 * margin

    # No population needs more than this, which keeps the search short in a large one.
    most = min(sum(populations.values()), round(1 / margin**2) + FLOOR * len(populations))
    sizes = range(len(populations), most)
    return len(populations) + bisect_left(sizes, True, key=is_enough)


def _wrong(populations: Mapping[str, int]) -> dict[str, float]:
    """The share of each stratum that the judge is assumed to have wrong."""
    total = sum(populations.values())
    missed = {name: MOST_WRONG * (total - units) / units for name, units in populations.items()}
    return {name: min(max(share, LEAST_WRONG), MOST_WRONG) for name, share in missed.items()}
