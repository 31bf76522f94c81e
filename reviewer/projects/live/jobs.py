"""Fold waiting spans into their traces."""

from datetime import timedelta
from itertools import groupby

from django.utils import timezone

from ingest import ledger
from ingest.models import Job, Project, Upload
from ingest.readers import Record, Skipped
from ingest.readers.formats import opentelemetry
from ingest.readers.recognition import read_log
from ingest.store import pack, run_key
from ingest.uploads import Batch, commonest, store_batch
from reviewer.models.live import PendingSpan

# An application also traces work that involves no model. Such spans wait this long for one that does.
PATIENCE = timedelta(hours=1)


def assemble(job: Job, trace_ids: list[str]) -> None:
    with ledger.holding(job):
        project = Project.objects.select_for_update(no_key=True).get(pk=job.project_id)
        pending = project.pending_spans.filter(trace_id__in=trace_ids).order_by("trace_id", "pk")
        keys = [run_key(opentelemetry.LOG.name, trace_id) for trace_id in trace_ids]
        known = set(project.traces.filter(run__in=keys).exclude(run="").values_list("run", flat=True))
        batch: Batch = []
        skipped = Skipped()
        for trace_id, group in groupby(pending, lambda row: row.trace_id):
            rows = list(group)
            left_out = Skipped()
            entries = [(place, bytes(row.data)) for place, row in enumerate(rows, 1)]
            found = list(read_log(opentelemetry.LOG, entries, left_out))
            silent = all(isinstance(each, Record) and not each.trace.messages for each in found)
            if not silent or run_key(opentelemetry.LOG.name, trace_id) in known:
                batch += (pack(each) if isinstance(each, Record) else each for each in found)
                skipped += left_out
                PendingSpan.objects.filter(pk__in=[row.pk for row in rows]).delete()
        expired, _ = project.pending_spans.filter(received__lt=timezone.now() - PATIENCE).delete()
        skipped += Skipped({"spans of traces with no model call or tool run": expired})
        if batch or skipped:
            upload = _todays_upload(project)
            store_batch(upload, batch)
            Upload.objects.filter(pk=upload.pk).update(skipped=commonest(skipped + Skipped(upload.skipped)))
        ledger.finish(job)


def _todays_upload(project: Project) -> Upload:
    name = f"Live spans, {timezone.now():%Y-%m-%d}"
    today = project.uploads.filter(name=name, size=0, deleting=False).first()
    return today or project.uploads.create(name=name, started=True, all_read=True)
