"""Try a rule or a suppression on stored traces, before it is saved."""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from django.db.models import QuerySet

from ingest.models import StoredTrace
from ingest.store import load_many
from ingest.trace import Trace
from reviewer.access import visible_traces
from reviewer.models import Member
from scoring.custom.rules import Rule
from scoring.custom.suppressions import Suppression
from scoring.findings import Finding, Severity
from scoring.models import StoredFinding
from scoring.scan import scan

NEWEST = 1000
SECONDS = 3
SHOWN = 20


@dataclass
class Preview:
    """`matched` of the `tried` newest traces. `examples` has the first finding of the first few."""

    tried: int = 0
    matched: int = 0
    examples: list[dict[str, StoredTrace | Finding]] = field(default_factory=list)


def preview_rule(member: Member, rule: Rule) -> Preview:
    detectors = [rule.detector]
    return _preview(_newest(visible_traces(member)), lambda _, trace: scan(trace, detectors).findings)


def preview_suppression(member: Member, suppression: Suppression) -> Preview:
    rows = _newest(visible_traces(member).filter(severity__gt=Severity.info))
    flagged: defaultdict[int, list[Finding]] = defaultdict(list)
    for row in StoredFinding.objects.filter(trace__in=rows, severity__gt=Severity.info):
        flagged[row.trace_id] += [] if row.added else [row.as_finding()]
    return _preview(rows, lambda pk, trace: [each for each in flagged[pk] if suppression.covers(each, trace)])


def _newest(traces: QuerySet[StoredTrace]) -> dict[int, StoredTrace]:
    return {row.pk: row for row in traces.filter(current=True).order_by("-pk")[:NEWEST]}


def _preview(rows: dict[int, StoredTrace], find: Callable[[int, Trace], list[Finding]]) -> Preview:
    preview = Preview()
    deadline = time.monotonic() + SECONDS
    for pk, trace in load_many(rows):
        preview.tried += 1
        if findings := find(pk, trace):
            preview.matched += 1
            if preview.matched <= SHOWN:
                preview.examples.append({"trace": rows[pk], "finding": findings[0]})
        if time.monotonic() > deadline:
            break
    return preview
