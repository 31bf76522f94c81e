"""Store the revisions that a table of scores makes."""

from ingest import ledger
from ingest.locks import lock_for_storing
from ingest.models import Job, Project, StoredTrace
from ingest.revisions import amend, repack
from ingest.scores import respelled
from ingest.store import Packed, load
from ingest.trace import Json


def add_scores(job: Job, labels: list[tuple[int, Json]]) -> None:
    """`labels` pairs each trace's id with its scores. A trace that has been deleted since is passed over."""
    with ledger.holding(job):
        project = lock_for_storing(job.project_id)
        by_trace = dict(labels)
        traces = project.traces.filter(pk__in=by_trace).order_by("pk")
        amend(project, (_change(project, trace, by_trace[trace.pk]) for trace in traces))
        ledger.finish(job)


def _change(project: Project, trace: StoredTrace, labels: Json) -> tuple[StoredTrace, Packed]:
    if not trace.current:  # it was revised after the table was matched
        trace = project.traces.exclude(run="").filter(run=trace.run).latest("pk")
    record = load(trace.pk).record
    return trace, repack(trace, record, {"labels": respelled(labels, record)})
