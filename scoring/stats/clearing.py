"""Which kinds of trace can be cleared without a person, going by a weighted random sample of labels."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ingest.hashing import text_digest
from scoring.findings import Severity
from scoring.stats.bounds import FEWEST_CLUSTERS, Observation, Rate, accepted, bound_for_new_clusters

FEWEST_TO_NOMINATE = 8


class Kind(NamedTuple):
    """All that is known of an unlabelled trace: its main finding, if it is flagged."""

    risk: str = ""
    severity: int = 0


UNFLAGGED = Kind()


class Labelled(NamedTuple):
    cluster: str
    kind: Kind
    faulty: bool
    weight: float = 1.0
    task: str = ""


@dataclass(frozen=True)
class Step:
    """`rate` is the share of faulty traces among this kind and those of all earlier steps."""

    kind: Kind
    rate: Rate
    passed: bool
    # The bound for kinds of task that the sample lacks. `rate.bound` is for the traces that it was drawn from.
    new_kinds_bound: float


def clearable(labels: Sequence[Labelled], kinds: Collection[Kind], target: float) -> list[Step]:
    """The candidates among a population's `kinds`, most cautious first.

    Unflagged traces come first whatever the labels say, so all labels can test them. Flagged kinds are nominated and
    ordered by a third of the clusters, and tested on the rest.
    """
    training = [label for label in labels if _trains(label.cluster)]
    held_out = [label for label in labels if not _trains(label.cluster)]
    order = [kind for kind in (UNFLAGGED, *_nominated(training, target)) if kind in kinds]
    samples = []
    for count, kind in enumerate(order, 1):
        tested = labels if kind == UNFLAGGED else held_out
        samples.append([label for label in tested if label.kind in order[:count]])
    rates = [_rate(sample) for sample in samples]
    passing = accepted((rate.bound for rate in rates), target)
    return [Step(kind, rates[at], at < passing, _over_tasks(samples[at])) for at, kind in enumerate(order)]


def _over_tasks(labels: Sequence[Labelled]) -> float:
    return bound_for_new_clusters(Observation(each.task or each.cluster, each.faulty, each.weight) for each in labels)


def _nominated(training: Sequence[Labelled], target: float) -> list[Kind]:
    """A kind must look harmless by itself, or many clean traces would carry a few bad ones through."""
    by_kind = defaultdict(list)
    for label in training:
        if label.kind != UNFLAGGED and label.kind.severity < Severity.critical:
            by_kind[label.kind].append(label)
    rates = {kind: _rate(labels) for kind, labels in by_kind.items() if len(labels) >= FEWEST_TO_NOMINATE}
    kinds = [kind for kind, rate in rates.items() if rate.clusters >= FEWEST_CLUSTERS and rate.share <= target]
    return sorted(kinds, key=lambda kind: (rates[kind].share, kind.severity, kind.risk))


def _rate(labels: Sequence[Labelled]) -> Rate:
    rate = Rate.of(Observation(label.cluster, label.faulty, label.weight) for label in labels)
    if rate.share or not labels:
        return rate
    # With no fault there is no telling how alike the replays of a request are, so they are taken to be the same.
    weights: defaultdict[str, float] = defaultdict(float)
    for label in labels:
        weights[label.cluster] += label.weight
    whole = Rate.of(Observation(cluster, False, weight) for cluster, weight in weights.items())
    return Rate(0.0, rate.size, whole.effective, rate.clusters)


def _trains(cluster: str) -> bool:
    return int(text_digest(cluster)[:8], 16) % 3 == 0
