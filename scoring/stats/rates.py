"""A population's rate from a machine's answer on every unit and people's labels on a random sample of them.

The estimate is prediction-powered inference with power tuning (arXiv:2301.09633, arXiv:2311.01453). Its usual
normal interval has no width when the machine happens to make no mistake in the sample, which is common for a rare
class. So the interval takes each stratum and machine answer as a cell, and adds the cells' Wilson margins in squares.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from math import hypot
from typing import NamedTuple

from scoring.stats.intervals import wilson

# Past this, splitting by the machine's answer has left cells too thin to help.
MOST_WIDENING = 1.05

# The machine's answer, which is None where it gave none.
Said = bool | None
# How many units there are with each stratum and answer.
Population = Mapping[tuple[str, Said], float]


class Labelled(NamedTuple):
    """`votes` is the share of people who said yes: 0 or 1 once settled, and None if nobody could tell."""

    stratum: str
    said: Said
    votes: float | None
    request: Hashable


class Rate(NamedTuple):
    share: float
    low: float
    high: float

    @property
    def width(self) -> float:
        return self.high - self.low


def machine_share(population: Population) -> float | None:
    """Of the units that it answered."""
    counts = _sizes(population, lambda stratum, said: said)
    answered = counts[True] + counts[False]
    return counts[True] / answered if answered else None


def precision_and_recall(population: Population, sample: Sequence[Labelled]) -> tuple[float | None, float | None]:
    """Against settled labels, with their sampling weights. A unit that the machine did not answer was not found."""
    said = true = both = 0.0
    for each, weight in zip(sample, _weights(population, sample), strict=True):
        if each.votes in (0, 1):
            said += weight * bool(each.said)
            true += weight * each.votes
            both += weight * each.votes * bool(each.said)
    return (both / said if said else None), (both / true if true else None)


def people_rate(population: Population, sample: Sequence[Labelled]) -> Rate:
    return _by_cells(population, sample, lambda stratum, said: stratum)


def corrected_rate(population: Population, sample: Sequence[Labelled]) -> Rate:
    people = people_rate(population, sample)
    split = _by_cells(population, sample, lambda stratum, said: (stratum, said))
    interval = people if split.width > MOST_WIDENING * people.width else split
    share = min(max(people.share + _correction(population, sample), 0.0), 1.0)
    return Rate(share, min(interval.low, share), max(interval.high, share))


def _correction(population: Population, sample: Sequence[Labelled]) -> float:
    """How far the sample's answers are from the population's, times how well answers predict labels."""
    told = [each for each in sample if each.votes is not None]
    total = sum(population.values())
    yes = _sizes(population, lambda stratum, said: said)[True] / total
    if not told or yes in (0, 1) or len(told) >= total:
        return 0.0
    weights = _weights(population, told)

    def mean(value: Callable[[Labelled], float]) -> float:
        return sum(weight * value(each) for each, weight in zip(told, weights, strict=True)) / sum(weights)

    said = mean(lambda each: bool(each.said))
    true = mean(lambda each: each.votes or 0)
    covariance = mean(lambda each: (each.votes or 0) * bool(each.said)) - said * true
    variance = yes * (1 - yes) * total / (total - 1)
    # The papers keep the labelled units apart from the rest, so their weight of at most 1 is this much here.
    most = total / (total - len(told))
    return min(max(covariance / variance, 0.0), most) * (yes - said)


def _by_cells(population: Population, sample: Sequence[Labelled], cell_of: Callable[[str, Said], Hashable]) -> Rate:
    members = defaultdict(list)
    for each in sample:
        members[cell_of(each.stratum, each.said)].append(each)
    total = sum(population.values())
    share = least = most = below = above = 0.0
    for cell, size in _sizes(population, cell_of).items():
        weight = size / total
        labels = members[cell]
        own, fewest, greatest = _shares(labels)
        trials = _trials(labels, size)
        share += weight * own
        least += weight * fewest
        most += weight * greatest
        if trials:
            below = hypot(below, weight * (fewest - _low(fewest, trials)))
            above = hypot(above, weight * (1 - greatest - _low(1 - greatest, trials)))
    return Rate(share, max(least - below, 0.0), min(most + above, 1.0))


def _shares(labels: Sequence[Labelled]) -> tuple[float, float, float]:
    """By the votes, then if every unsettled item is a no, and then if every one is a yes."""
    votes = [each.votes for each in labels if each.votes is not None]
    if not votes:
        return 0.5, 0.0, 1.0
    return sum(votes) / len(votes), votes.count(1) / len(labels), 1 - votes.count(0) / len(labels)


def _trials(labels: Sequence[Labelled], size: float) -> float:
    """Replays of a request count once. A cell that was labelled whole, or not at all, has no sampling error."""
    unseen = 1 - len(labels) / size
    return len({each.request for each in labels}) / unseen if unseen > 0 else 0.0


def _low(share: float, trials: float) -> float:
    """Wilson's limit is too high after one or two hits, so a quarter of a hit is held back."""
    return wilson(max(share * trials - 0.25, 0.0), trials).low


def _weights(population: Population, sample: Sequence[Labelled]) -> list[float]:
    sizes = _sizes(population, lambda stratum, said: stratum)
    sampled = Counter(each.stratum for each in sample)
    return [sizes[each.stratum] / sampled[each.stratum] for each in sample]


def _sizes(population: Population, cell_of: Callable[[str, Said], Hashable]) -> defaultdict[Hashable, float]:
    sizes: defaultdict[Hashable, float] = defaultdict(float)
    for (stratum, said), count in population.items():
        if count:
            sizes[cell_of(stratum, said)] += count
    return sizes
