"""A project's risks by count and over time."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import pairwise
from math import ceil
from typing import Any
from urllib.parse import urlencode

from django.db.models import Case, Count, Max, Min, Q, QuerySet, When

from ingest.models import StoredTrace
from reviewer.traces.filters import flagging_findings
from scoring.findings import Severity
from scoring.risks import risk_title

FEWEST_BARS, MOST_BARS = 14, 30
HOUR = timedelta(hours=1)
DAY = timedelta(days=1)


@dataclass
class Bar:
    """The flagged traces stored in one period. Its parts are in percent of the chart's height, from the top."""

    start: datetime
    end: datetime
    count: int
    parts: list[dict[str, Any]] = field(default_factory=list)

    @property
    def label(self) -> str:
        hour = f", {self.start:%H:%M}" if self.end - self.start < DAY else ""
        return f"{self.start.day} {self.start:%b}{hour}"

    @property
    def query(self) -> str:
        period = {"since": f"{self.start:%Y-%m-%dT%H:%M}", "before": f"{self.end:%Y-%m-%dT%H:%M}"}
        return urlencode({"flagged": "true", **period})


def charts(traces: QuerySet[StoredTrace]) -> dict[str, Any]:
    flags = Q(severity__gt=Severity.info)
    totals = traces.aggregate(
        total=Count("pk"),
        flagged=Count("pk", filter=flags),
        errored=Count("pk", filter=Q(status=StoredTrace.Status.ERRORED)),
        first=Min("created", filter=flags),
        last=Max("created", filter=flags),
    )
    if not totals["flagged"]:
        return totals
    flagged = traces.filter(flags).order_by()
    findings = flagging_findings().filter(trace__in=flagged).values("risk")
    counted = findings.annotate(count=Count("trace_id", distinct=True), worst=Max("severity"))
    risks = [
        row | {"title": risk_title(row["risk"]), "tone": Severity(row["worst"]).name}
        for row in counted.order_by("-count", "risk")
    ]
    bars = _over_time(flagged, _edges(totals["first"], totals["last"]))
    step = bars[0].end - bars[0].start
    period = {HOUR: "hour", DAY: "day"}.get(step, f"{step.days} days")
    return totals | {"risks": risks, "bars": bars, "period": period, "peak": max(bar.count for bar in bars)}


def _edges(first: datetime, last: datetime) -> list[datetime]:
    """Hours, days or runs of days: the finest that fit."""
    end = last.replace(minute=0, second=0, microsecond=0) + HOUR
    step = HOUR
    if end - first > MOST_BARS * HOUR:
        end = last.replace(hour=0, minute=0, second=0, microsecond=0) + DAY
        step = DAY * ceil((end - first) / DAY / MOST_BARS)
    return [end - step * back for back in range(max(ceil((end - first) / step), FEWEST_BARS), -1, -1)]


def _over_time(flagged: QuerySet[StoredTrace], edges: list[datetime]) -> list[Bar]:
    # Plain comparisons, because on SQLite Django truncates each date in Python.
    period = Case(*(When(created__lt=end, then=index) for index, end in enumerate(edges[1:])))
    counts: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for index, severity, count in flagged.values_list(period, "severity").annotate(Count("pk")):
        counts[index][severity] = count
    bars = [Bar(start, end, sum(counts[index].values())) for index, (start, end) in enumerate(pairwise(edges))]
    peak = max(bar.count for bar in bars)
    for index, bar in enumerate(bars):
        top = 100.0
        for severity, count in sorted(counts[index].items(), reverse=True):
            height = 100 * count / peak
            top -= height
            bar.parts.append({"tone": Severity(severity).name, "top": f"{top:.2f}", "height": f"{height:.2f}"})
    return bars
