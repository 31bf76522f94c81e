"""Keep spans as they arrive, and queue the job that folds them into their traces."""

import json
import re
from typing import Any

from django.db import transaction

from ingest import ledger
from ingest.job_kinds import JobKind
from ingest.models import Project
from ingest.readers.formats import spans
from ingest.uploads import BATCH_RECORDS
from reviewer.models.live import PendingSpan

IDS = re.compile("[0-9a-f]{32} [0-9a-f]{16}")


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
