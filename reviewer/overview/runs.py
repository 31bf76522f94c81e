from collections import defaultdict

from django.db.models import QuerySet

from ingest.models import StoredTrace
from reviewer.traces.filters import flagging_findings
from scoring.runs.run import Run

COLUMNS = ("pk", "external_id", "model", "task", "outcome", "steps", "cost", "status", "partly_read")


def runs_of(traces: QuerySet[StoredTrace]) -> list[Run]:
    """Oldest first. No trace's content is read."""
    traces = traces.order_by()
    rows = sorted(traces.values_list(*COLUMNS))
    risks = defaultdict(set)
    for pk, risk in flagging_findings().filter(trace__in=traces).values_list("trace_id", "risk"):
        risks[pk].add(risk)
    runs = []
    for pk, name, model, task, outcome, steps, cost, status, partly_read in rows:
        found = None if status == StoredTrace.Status.PENDING else risks.get(pk, ())
        errored = status == StoredTrace.Status.ERRORED
        runs.append(
            Run(pk, name or f"Trace {pk}", model, task, outcome, steps, cost, found, errored, bool(partly_read))
        )
    return runs
