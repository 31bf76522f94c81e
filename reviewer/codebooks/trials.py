"""Run codebooks over the traces that a lead may see. Nothing is stored."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from random import Random

from django.db.models import QuerySet

from ingest.models import StoredTrace
from ingest.store import load_many
from ingest.trace import Trace
from reviewer.access import visible_traces
from reviewer.models import Member
from reviewer.models.studies import Label
from scoring.audit.campaign import grouped
from scoring.audit.relabelling import CodebookRelabelling, name_of
from scoring.audit.violations import Violation
from scoring.codebooks import Codebook

SAMPLE = 300
BATCH = 300


@dataclass
class Outcome:
    """`name` is a class, or the reason why there is none."""

    name: str
    traces: list[StoredTrace]

    @property
    def trace_ids(self) -> list[int]:
        return [trace.pk for trace in self.traces]


@dataclass
class Trial:
    tried: int
    total: int
    classes: list[Outcome]
    unclassified: list[Outcome]
    violations: list[Violation]


@dataclass
class Change:
    trace: StoredTrace
    old: str | None
    new: str | None
    # Whose answers give these classes. None for the computed class.
    reviewer: str | None = None


@dataclass
class Changes:
    """One batch of a comparison. Pass `next` as `after` for the following one."""

    changes: list[Change]
    compared: int
    total: int
    next: int | None


def try_codebook(traces: QuerySet[StoredTrace], codebook: Codebook) -> Trial:
    """The same traces give the same sample, so that two drafts can be compared."""
    ids = list(traces.order_by("pk").values_list("pk", flat=True))
    sample = StoredTrace.objects.in_bulk(Random(0).sample(ids, min(SAMPLE, len(ids))))
    relabelling = CodebookRelabelling(codebook, {})
    classes: dict[str, list[StoredTrace]] = {name: [] for name in codebook.classes}
    reasons: defaultdict[str, list[StoredTrace]] = defaultdict(list)
    for row, (pk, trace) in enumerate(load_many(sorted(sample))):
        name = relabelling.add(trace, name_of(trace, row))
        (classes[name] if name else reasons[codebook.why_unclassified(trace)]).append(sample[pk])
    relabelling.run()
    outcomes = ([Outcome(*each) for each in found.items()] for found in (classes, reasons))
    return Trial(len(sample), len(ids), next(outcomes), next(outcomes), relabelling.violations)


def class_changes(lead: Member, old: Codebook, new: Codebook, after: int = 0) -> Changes:
    traces = current_traces(lead)
    batch = {stored.pk: stored for stored in traces.filter(pk__gt=after).order_by("pk")[:BATCH]}
    labels = grouped(_final_labels(old, batch), lambda label: label.assignment.item.trace_id)

    def classes(pk: int, trace: Trace) -> Iterator[Change]:
        yield Change(batch[pk], old.classify(trace), new.classify(trace))
        for label in labels.get(pk, []):
            # An answer that the new version does not offer is as good as "cannot tell".
            kept = {
                name: own for name, own in label.answers.items() if name in new.asked and new.asked[name].accepts(own)
            }
            yield Change(batch[pk], label.class_name, new.classify_answers(kept, trace), str(label.assignment.reviewer))

    changes = [each for pk, trace in load_many(batch) for each in classes(pk, trace) if each.old != each.new]
    last = max(batch, default=after)
    compared = traces.filter(pk__lte=last).count()
    total = traces.count()
    return Changes(changes, compared, total, last if compared < total else None)


def _final_labels(codebook: Codebook, trace_ids: Iterable[int]) -> Iterable[Label]:
    """Each reviewer's last label under this version. Those of an open study are still behind its blind."""
    labels = Label.objects.filter(
        assignment__study__codebook__sha256=codebook.sha256,
        assignment__study__closed__isnull=False,
        assignment__item__trace__in=list(trace_ids),
        assignment__item__practice=False,
    ).select_related("assignment__item", "assignment__reviewer")
    return {label.assignment_id: label for label in labels.order_by("pk")}.values()


def current_traces(lead: Member) -> QuerySet[StoredTrace]:
    return visible_traces(lead).filter(current=True)
