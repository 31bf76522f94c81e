"""How far raters agree, with bootstrap intervals. Only items with two or more ratings count.

Every coefficient is a function of sums over items. Items that were rated alike add the same amounts, so a resample
is one multinomial draw over the distinct patterns, and costs the same for 100 items as for 100,000.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

COEFFICIENTS = {
    "raw_agreement": "Raw agreement",
    "cohen_kappa": "Cohen's κ",
    "fleiss_kappa": "Fleiss' κ",
    "krippendorff_alpha": "Krippendorff's α",
    "gwet_ac1": "Gwet's AC1",
}
RESAMPLES = 2000
SEED = 0
# An interval from the few resamples that happen to hold a rare answer would look firmer than it is.
MOST_UNDEFINED = 0.1

NO_PAIRS = "No item has been labelled by two people."
NO_VARIATION = "Every label is the same, so agreement cannot be told from chance."
NO_RANKS = "The paired answers that are on the scale do not vary, so agreement cannot be told from chance."
NOT_ONE_PAIR = "Cohen's κ needs the same two people on every item. Use Krippendorff's α for a pool."
TOO_RARE = "No interval: an answer is too rare to resample."
NO_SPREAD = "No interval: every resample gives this value."


class Statistic(NamedTuple):
    """A value with its 95% interval. Where either is missing, `why` says why."""

    value: float | None
    low: float | None = None
    high: float | None = None
    why: str = ""


class Ratings:
    """One mapping per item, from rater to rating. Items that share a cluster are replicates, and resampled together."""

    def __init__(self, items: Iterable[Mapping[Any, Hashable]], clusters: Sequence[Hashable] = ()) -> None:
        raters: set[Any] = set()
        grouped = defaultdict(list)
        for index, item in enumerate(items):
            if len(item) >= 2:
                raters.update(item)
                grouped[clusters[index] if clusters else index].append(tuple([item[each] for each in sorted(item)]))
        self.one_pair = len(raters) == 2
        self.tally = Counter(map(tuple, grouped.values()))
        self.items = sum(len(cluster) * count for cluster, count in self.tally.items())

    def agreement(
        self,
        categories: Sequence[Hashable] = (),
        *,
        read: Callable[[Any], Hashable] = lambda rating: rating,
        ordinal: bool = False,
        seed: int = SEED,
    ) -> dict[str, Statistic]:
        """Each of `COEFFICIENTS`, on the part of a rating that `read` returns.

        `categories` are those on offer, used or not, which AC1 counts. With `ordinal` they are a scale, and α weighs
        distances on it and leaves out any rating that is not on it.
        """
        if not self.tally:
            return dict.fromkeys(COEFFICIENTS, Statistic(None, why=NO_PAIRS))
        values = {rating: read(rating) for cluster in self.tally for item in cluster for rating in item}
        code = {name: at for at, name in enumerate(dict.fromkeys([*categories, *sorted(values.values(), key=str)]))}
        patterns: Counter[tuple[tuple[int, ...], ...]] = Counter()
        for cluster, count in self.tally.items():
            coded = ([code[values[rating]] for rating in item] for item in cluster)
            patterns[tuple(sorted(tuple(item if self.one_pair else sorted(item)) for item in coded))] += count
        clusters, counts = zip(*sorted(patterns.items()), strict=True)
        terms = _terms(clusters, len(code), len(categories) if ordinal else 0)
        sums = _resampled_sums(terms, np.array(counts), seed)
        statistics = {name: _summary(values) for name, values in _coefficients(sums).items()}
        if statistics["krippendorff_alpha"].value is None and len(set(values.values())) > 1:
            statistics["krippendorff_alpha"] = Statistic(None, why=NO_RANKS)
        return statistics if self.one_pair else statistics | {"cohen_kappa": Statistic(None, why=NOT_ONE_PAIR)}


def _terms(clusters: Sequence[Sequence[Sequence[int]]], categories: int, scale: int) -> dict[str, Array]:
    """What each cluster adds to each sum."""
    items = [item for cluster in clusters for item in cluster]
    counts = np.array([np.bincount(item, minlength=categories) for item in items], dtype=float)
    size = counts.sum(1, keepdims=True)
    agreeing = (counts * (counts - 1)).sum(1, keepdims=True) / (size * (size - 1))
    terms = {
        "items": np.ones_like(size),
        "agreeing": agreeing,
        "agreeing_labels": agreeing * size,
        "labels": counts,
        "shares": counts / size,
        "first": np.equal.outer([item[0] for item in items], range(categories)).astype(float),
    }
    if scale:
        ranked = counts[:, :scale]
        pairs = ranked[:, :, None] * (ranked[:, None, :] - np.eye(scale))
        terms["coincidences"] = pairs / np.maximum(ranked.sum(1) - 1, 1)[:, None, None]
    starts = np.cumsum([0, *map(len, clusters[:-1])])
    return {name: np.add.reduceat(term, starts) for name, term in terms.items()}


def _resampled_sums(terms: dict[str, Array], counts: NDArray[Any], seed: int) -> dict[str, Array]:
    """Row 0 holds the sums of the sample itself, and each further row those of one resample."""
    # NumPy promises never to change this older generator's stream, so a bundle verifies under any later release.
    random = np.random.RandomState(seed)
    sums = {name: [np.tensordot(counts[None], term, 1)] for name, term in terms.items()}
    for _ in range(RESAMPLES // 200):
        drawn = random.multinomial(counts.sum(), counts / counts.sum(), 200).astype(float)
        for name, term in terms.items():
            sums[name].append(np.tensordot(drawn, term, 1))
    return {name: np.concatenate(rows) for name, rows in sums.items()}


@np.errstate(divide="ignore", invalid="ignore")
def _coefficients(sums: dict[str, Array]) -> dict[str, Array]:
    items = sums["items"]
    labels = sums["labels"]
    observed = (sums["agreeing"] / items)[:, 0]
    shares = sums["shares"] / items
    total = labels.sum(1)
    first = sums["first"] / items
    second = (labels - sums["first"]) / items
    if "coincidences" in sums:
        alpha = _ordinal_alpha(sums["coincidences"])
    else:
        chance = (labels * (labels - 1)).sum(1) / (total * (total - 1))
        alpha = _beyond_chance(sums["agreeing_labels"][:, 0] / total, chance)
    return {
        "raw_agreement": observed,
        "cohen_kappa": _beyond_chance(observed, (first * second).sum(1)),
        "fleiss_kappa": _beyond_chance(observed, (shares**2).sum(1)),
        "krippendorff_alpha": alpha,
        "gwet_ac1": _beyond_chance(observed, (shares * (1 - shares)).sum(1) / (shares.shape[1] - 1)),
    }


def _beyond_chance(observed: Array, chance: Array) -> Array:
    return (observed - chance) / (1 - chance)


def _ordinal_alpha(coincidences: Array) -> Array:
    totals = coincidences.sum(2)
    midranks = totals.cumsum(1) - totals / 2
    distances = (midranks[:, :, None] - midranks[:, None, :]) ** 2
    expected = totals[:, :, None] * totals[:, None, :] / (totals.sum(1) - 1)[:, None, None]
    return 1 - (coincidences * distances).sum((1, 2)) / (expected * distances).sum((1, 2))


def _summary(values: Array) -> Statistic:
    if not np.isfinite(values[0]):
        return Statistic(None, why=NO_VARIATION)
    value = _tidy(values[0])
    resampled = values[1:][np.isfinite(values[1:])]
    if len(resampled) < RESAMPLES * (1 - MOST_UNDEFINED):
        return Statistic(value, why=TOO_RARE)
    if np.ptp(resampled) < 1e-9:
        return Statistic(value, why=NO_SPREAD)
    low, high = np.quantile(resampled, [0.025, 0.975])
    return Statistic(value, _tidy(low), _tidy(high))


def _tidy(value: float) -> float:
    """Without the noise of floating point, or a minus sign on zero."""
    return round(float(value), 12) + 0.0
