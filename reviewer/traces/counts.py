"""How many traces have each value of a filter. Counting stops at `LIMIT`, so that no project is too large for it."""

from typing import Any

from django.db.models import Count, QuerySet
from django.http import QueryDict

from ingest.models import StoredTrace
from reviewer.models import Member
from reviewer.models.triage import Facet, Standing, State, Tag
from reviewer.traces.filters import filtered, flagging_findings
from reviewer.traces.query import changed
from reviewer.traces.sorting import WORST_FIRST
from scoring.findings import Severity
from scoring.models import StoredFinding

LIMIT = 10_000
VALUES = 50
# For each filter: the rows that hold its values, the column with the value, and the one with the trace.
SOURCES: dict[str, tuple[QuerySet[Any], str, str]] = {
    "risk": (flagging_findings(), "risk", "trace_id"),
    "severity": (StoredTrace.objects.filter(severity__gt=Severity.info), "severity", "id"),
    "detector": (StoredFinding.objects.all(), "detector", "trace_id"),
    "tool": (Facet.objects.filter(kind="tool"), "value", "trace_id"),
    "model": (StoredTrace.objects.exclude(model=""), "model", "id"),
    "upload": (StoredTrace.objects.all(), "upload_id", "id"),
    "meta": (Facet.objects.filter(kind="meta"), "value", "trace_id"),
    "assignee": (Standing.objects.exclude(assignee=None), "assignee__username", "trace_id"),
    "tag": (Tag.objects.all(), "name", "trace_id"),
}
# Values that people type. The others are few, and are shown under another name than they are stored.
FINDABLE = ("tool", "model", "meta", "tag")


def sample(traces: QuerySet[StoredTrace]) -> QuerySet[Any, Any]:
    """The ids of the worst `LIMIT`."""
    return traces.order_by(*WORST_FIRST).values("pk")[:LIMIT]


def bounded(traces: QuerySet[StoredTrace]) -> int:
    """Their number, or `LIMIT` + 1 when there are more."""
    return traces.order_by().values("pk")[: LIMIT + 1].count()


def state_counts(member: Member, query: QueryDict) -> dict[str, int]:
    return {state: bounded(filtered(member, changed(query, state=state))) for state in State.values}


def value_counts(member: Member, query: QueryDict, by: str, find: str = "", *, exact: bool = False) -> dict[str, Any]:
    """The commonest values of one filter, among the traces that the other filters select."""
    # Each metadata key narrows the list further, so those stay in force.
    traces = filtered(member, query if by == "meta" else changed(query, **{by: None}))
    partial = not exact and bounded(traces) > LIMIT
    rows, column, trace = SOURCES[by]
    rows = rows.filter(**{f"{trace}__in": sample(traces) if partial else traces.order_by().values("pk")})
    if find and by in FINDABLE:
        rows = rows.filter(**{f"{column}__icontains": find})
    counted = rows.values_list(column).annotate(count=Count(trace, distinct=True))
    ordered = counted.order_by("-severity") if by == "severity" else counted.order_by("-count", column)
    spell = (lambda level: Severity(level).name) if by == "severity" else str
    return {
        "partial": partial,
        "values": [{"value": spell(value), "count": count} for value, count in ordered[:VALUES]],
    }
