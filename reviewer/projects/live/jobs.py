"""Fold waiting spans into their traces."""

from datetime import datetime, timedelta
from itertools import groupby

from django.utils import timezone

from ingest import ledger
from ingest.job_kinds import JobKind
from ingest.models import Job, Project, Upload
from ingest.readers import Record, Skipped
from ingest.readers.formats import opentelemetry
from ingest.readers.recognition import read_log
from ingest.store import pack
from ingest.uploads import Batch, commonest, store_batch
from reviewer.models.live import PendingSpan
from reviewer.projects.live.waiting import assembling, awaited, named_by, paused_until, run_of

# An application also traces work that involves no model. Such spans wait this long for one that does.
PATIENCE = timedelta(hours=1)


def assemble(job: Job, trace_ids: list[str]) -> None:
    with ledger.holding(job):
        project = Project.objects.select_for_update(no_key=True).get(pk=job.project_id)
        paused = paused_until(project, trace_ids)
        _come_back(project, paused)
        due = [trace_id for trace_id in trace_ids if trace_id not in paused]
        pending = project.pending_spans.filter(trace_id__in=due).order_by("trace_id", "pk")
        keys = [run_of(trace_id) for trace_id in due]
        known = set(project.traces.filter(run__in=keys).exclude(run="").values_list("run", flat=True))
        batch: Batch = []
        skipped = Skipped()
        for trace_id, group in groupby(pending, lambda row: row.trace_id):
            rows = list(group)
            left_out = Skipped()
            entries = [(place, bytes(row.data)) for place, row in enumerate(rows, 1)]
            found = list(read_log(opentelemetry.LOG, entries, left_out))
            silent = all(isinstance(each, Record) and not each.trace.messages for each in found)
            if not silent or run_of(trace_id) in known:
                batch += (pack(each) if isinstance(each, Record) else each for each in found)
                skipped += left_out
                PendingSpan.objects.filter(pk__in=[row.pk for row in rows]).delete()
        skipped += Skipped({"spans of traces with no model call or tool run": _expire(project, job)})
        if batch or skipped:
            upload = _todays_upload(project)
            store_batch(upload, batch)
            Upload.objects.filter(pk=upload.pk).update(skipped=commonest(skipped + Skipped(upload.skipped)))
        ledger.finish(job)


def _come_back(project: Project, paused: dict[str, datetime]) -> None:
    waiting = set(project.pending_spans.filter(trace_id__in=paused).values_list("trace_id", flat=True))
    for trace_id in waiting - awaited(project):
        later = ledger.enqueue(JobKind.ASSEMBLE_SPANS, project.pk, trace_ids=[trace_id])
        Job.objects.filter(pk=later.pk).update(available_at=paused[trace_id])


def _expire(project: Project, job: Job) -> int:
    """Spans that another job will read stay, however long the workers were down."""
    old = project.pending_spans.filter(received__lt=timezone.now() - PATIENCE)
    trace_ids = set(old.values_list("trace_id", flat=True))
    if not trace_ids:
        return 0
    trace_ids -= named_by(assembling(project).exclude(pk=job.pk))
    return sum(old.filter(trace_id=trace_id).delete()[0] for trace_id in trace_ids)


def _todays_upload(project: Project) -> Upload:
    name = f"Live spans, {timezone.now():%Y-%m-%d}"
    today = project.uploads.filter(name=name, size=0, deleting=False).first()
    return today or project.uploads.create(name=name, started=True, all_read=True)
