"""Keep spans as they arrive, and let a worker fold them into their traces."""

import json
import re
from datetime import timedelta
from itertools import groupby
from typing import Any

from django.db import transaction
from django.utils import timezone

from ingest import ledger
from ingest.job_kinds import JobKind
from ingest.models import Job, Project, Upload
from ingest.readers import Record, Skipped
from ingest.readers.formats import opentelemetry, spans
from ingest.readers.recognition import read_log
from ingest.store import pack, run_key
from ingest.uploads import BATCH_RECORDS, Batch, commonest, store_batch
from reviewer.models.live import PendingSpan

IDS = re.compile("[0-9a-f]{32} [0-9a-f]{16}")
# An application also traces work that involves no model. Such spans wait this long for one that does.
PATIENCE = timedelta(hours=1)


def receive_spans(project: Project, resource_spans: Any) -> int:
    """Returns how many spans were refused."""
    rows = [
        PendingSpan(
            project=project, trace_id=spans.trace_id(span), span_id=spans.span_id(span), data=json.dumps(span).encode()
        )
        for span in spans.find(resource_spans)
    ]
    sound = [row for row in rows if IDS.fullmatch(f"{row.trace_id} {row.span_id}")]
    # One order for every request, so that two which share spans cannot deadlock.
    sound.sort(key=lambda row: (row.trace_id, row.span_id))
    trace_ids = list(dict.fromkeys(row.trace_id for row in sound))
    with transaction.atomic():
        PendingSpan.objects.bulk_create(sound, ignore_conflicts=True)
        for start in range(0, len(trace_ids), BATCH_RECORDS):
            ledger.enqueue(JobKind.ASSEMBLE_SPANS, project.pk, trace_ids=trace_ids[start : start + BATCH_RECORDS])
    return len(rows) - len(sound)


def assemble(job: Job, trace_ids: list[str]) -> None:
    with ledger.holding(job):
        project = Project.objects.select_for_update(no_key=True).get(pk=job.project_id)
        pending = project.pending_spans.filter(trace_id__in=trace_ids).order_by("trace_id", "pk")
        keys = [run_key(opentelemetry.LOG.name, trace_id) for trace_id in trace_ids]
        known = set(project.traces.filter(run__in=keys).exclude(run="").values_list("run", flat=True))
        batch: Batch = []
        skipped = Skipped()
        for trace_id, group in groupby(pending, lambda row: row.trace_id):
            rows, left_out = list(group), Skipped()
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
