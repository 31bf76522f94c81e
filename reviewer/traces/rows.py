"""What a list shows of each trace, or of each group of traces that share a finding."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Any

from django.db.models import Count, Max, Min, QuerySet
from django.urls import reverse

from ingest.models import StoredTrace, TraceFields
from ingest.revisions import lasting_run
from reviewer.models.timeline import Comment
from reviewer.models.triage import ChangedTrace, Standing, State, Tag
from reviewer.traces.counts import sample
from reviewer.traces.filters import GROUP_KEY, flagging_findings
from scoring.findings import Severity
from scoring.models import StoredFinding
from scoring.risks import risk_title

LONG_OPENING = 30


@dataclass
class Row:
    trace: StoredTrace
    first_words: str = ""
    noted: bool = False
    quote: str = ""
    explanation: str = ""
    # The key of the group that it is listed in.
    group: str = ""
    other_risks: list[str] = field(default_factory=list)
    state: str = State.OPEN
    assignee: str | None = None
    tags: list[str] = field(default_factory=list)
    # In a list of groups, the number of traces that this one stands for.
    count: int = 1
    excerpt: tuple[str, str, str] | None = None
    cells: list[Any] = field(default_factory=list)

    @property
    def id(self) -> int:
        return self.trace.pk

    @property
    def run(self) -> str:
        """Equal for the revisions of a run."""
        return f"{self.trace.project_id}-{lasting_run(self.trace)}"

    @cached_property
    def name(self) -> str:
        return str(self.trace)

    @property
    def url(self) -> str:
        return reverse("trace", args=[self.id])

    @property
    def marked(self) -> bool:
        return bool(self.errored or self.trace.partly_read or self.tags or self.assignee or self.state != State.OPEN)

    @cached_property
    def severity(self) -> str | None:
        return Severity(self.trace.severity).name if self.trace.risk else None

    @property
    def title(self) -> str:
        if self.trace.risk:
            return risk_title(self.trace.risk)
        if self.trace.partly_read and self.trace.status == StoredTrace.Status.SCORED:
            return "Not fully checked"
        return ("Not scored yet", "Nothing flagged", "Not fully checked")[self.trace.status]

    @property
    def checked(self) -> bool:
        return self.trace.status == StoredTrace.Status.SCORED and not self.trace.partly_read

    @property
    def errored(self) -> bool:
        return self.trace.status == StoredTrace.Status.ERRORED


def rows_of(traces: list[StoredTrace]) -> list[Row]:
    rows = {trace.pk: Row(trace) for trace in traces}
    findings = StoredFinding.objects.filter(trace_id__in=[trace.pk for trace in traces if trace.risk]).order_by()
    main = findings.filter(main=True).values_list("trace_id", "quote", "explanation", GROUP_KEY)
    for pk, quote, explanation, group in main:
        rows[pk].group = group
        rows[pk].quote = quote
        rows[pk].explanation = explanation
    risks = defaultdict(set)
    for pk, risk in findings.filter(main=False, severity__gt=Severity.info).values_list("trace_id", "risk").distinct():
        risks[pk].add(risk)
    for pk, names in risks.items():
        rows[pk].other_risks = sorted(map(risk_title, names - {rows[pk].trace.risk}))
    for pk, state, assignee in Standing.objects.filter(pk__in=rows).values_list("pk", "state", "assignee__username"):
        rows[pk].state = state
        rows[pk].assignee = assignee
    for pk, name in Tag.objects.filter(trace_id__in=rows).order_by("name").values_list("trace_id", "name"):
        rows[pk].tags.append(name)
    for pk, words in TraceFields.objects.filter(pk__in=rows).values_list("pk", "first_words"):
        rows[pk].first_words = words
    commented = Comment.objects.filter(trace_id__in=rows).order_by().values_list("trace_id", flat=True)
    for pk in commented.union(triage_notes().filter(trace_id__in=rows).values_list("trace_id", flat=True)):
        rows[pk].noted = True
    return list(rows.values())


def drop_shared_opening(rows: list[Row]) -> None:
    """A harness puts the same words before every task, and they would fill the room that a row has."""
    openings = {row.first_words for row in rows if row.first_words}
    places = zip(*(opening.split(" ") for opening in openings), strict=False)
    shared = " ".join(words[0] for words in takewhile(lambda words: len(set(words)) == 1, places))
    if len(openings) < 2 or len(shared) < LONG_OPENING:
        return
    for row in rows:
        row.first_words = row.first_words.replace(shared, "…", 1)


def triage_notes() -> QuerySet[ChangedTrace]:
    """The acts that a person wrote a note with, and that still stand."""
    return ChangedTrace.objects.filter(change__undone=False, change__author__isnull=False).exclude(change__note="")


def grouped_findings(traces: QuerySet[StoredTrace]) -> QuerySet[StoredFinding]:
    """All that a grouped view holds: the finding that each of its worst flagged traces is listed under."""
    return flagging_findings().filter(main=True, trace__in=sample(traces.filter(severity__gt=Severity.info)))


def groups(traces: QuerySet[StoredTrace]) -> QuerySet[Any, Any]:
    """By the finding that each is listed under, so that no decision on a group buries something worse."""
    found = grouped_findings(traces).values("risk", "quote")
    found = found.annotate(count=Count("pk"), worst=Max("severity"), example=Min("trace_id"))
    return found.order_by("-worst", "-count", "example")


def group_rows(found: list[dict[str, Any]]) -> list[Row]:
    examples = StoredTrace.objects.in_bulk([group["example"] for group in found])
    rows = rows_of([examples[group["example"]] for group in found])
    for row, group in zip(rows, found, strict=True):
        row.count = group["count"]
        row.trace.severity = group["worst"]
    return rows
