"""Work out again what a trace's row says of it: after an upgrade, and when a project names another outcome."""

from django.db import transaction

from ingest import ledger
from ingest.job_kinds import JobKind
from ingest.locks import lock_for_storing
from ingest.models import Job, Original, Project, StoredTrace, TraceFields
from ingest.store import KEY_LENGTH, SUMMARY_COLUMNS, fields_of, load_many, set_outcome, set_summary, source_key

BATCH = 100
RANK = 1_000_000  # after every upload


@transaction.atomic
def set_outcome_path(project_id: int, path: str) -> None:
    project = lock_for_storing(project_id)
    if project.outcome_path == path:
        return
    project.outcome_path = path
    project.save(update_fields=["outcome_path"])
    ledger.enqueue(JobKind.SUMMARISE, project_id, rank=RANK, after=0)


def summarising(project: Project) -> bool:
    return project.jobs.filter(handler=JobKind.SUMMARISE, failed=False).exists()


def summarise_batch(job: Job, after: int) -> None:
    """Each batch queues the next, so that other work gets its turn."""
    traces = StoredTrace.objects.filter(project_id=job.project_id, dropped=False)
    rows = list(traces.filter(pk__gt=after).order_by("pk")[:BATCH])
    _update(job, rows)
    with ledger.holding(job):
        if len(rows) == BATCH:
            ledger.enqueue(JobKind.SUMMARISE, job.project_id, rank=RANK, after=rows[-1].pk)
        ledger.finish(job)


def catch_up(job: Job) -> None:
    """For a job that cannot wait: a file is compared with every stored original, so each needs its key."""
    while rows := list(StoredTrace.objects.filter(project_id=job.project_id, source="").order_by("pk")[:BATCH]):
        _update(job, rows)


def _update(job: Job, rows: list[StoredTrace]) -> None:
    by_id = {row.pk: row for row in rows}
    labels = {}
    fields = {}
    for pk, trace in load_many(by_id):
        row = by_id[pk]
        row.source = row.source or _source(row)
        set_summary(row, trace)
        fields[pk] = fields_of(trace)
        fields[pk].trace_id = pk
        labels[pk] = trace.record.get("labels") or {}
    with ledger.holding(job):
        project = lock_for_storing(job.project_id)
        for pk, own in labels.items():
            set_outcome(by_id[pk], own, project)
            values = {column: getattr(by_id[pk], column) for column in ("source", "task_number", *SUMMARY_COLUMNS)}
            if not StoredTrace.objects.filter(pk=pk).update(**values):
                del fields[pk]  # deleted meanwhile
        TraceFields.objects.bulk_create(fields.values(), ignore_conflicts=True)


def _source(row: StoredTrace) -> str:
    original = Original.objects.filter(pk=row.pk).first()
    return source_key(original.text()) if original else row.digest[:KEY_LENGTH]
