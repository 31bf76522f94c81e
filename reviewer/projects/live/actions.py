"""Keep spans and log records as they arrive, and queue the job that folds them into their traces."""

import json
import re

from django.db import transaction

from ingest import ledger
from ingest.batching import by_count
from ingest.hashing import digest
from ingest.job_kinds import JobKind
from ingest.models import Project
from ingest.readers.formats import spans
from ingest.trace import Json
from ingest.uploads import BATCH_RECORDS
from reviewer.models.live import PendingSpan
from reviewer.projects.live.waiting import awaited

IDS = re.compile("[0-9a-f]{32} [0-9a-f]{16}")


def receive(project: Project, found: list[Json]) -> int:
    """Keep spans or log records. Returns how many were refused."""
    sound = [_row(project, each, place) for place, each in enumerate(found) if _has_ids(each)]
    # One order for every request, so that two which share spans cannot deadlock.
    sound.sort(key=lambda row: (row.trace_id, row.span_id))
    with transaction.atomic():
        PendingSpan.objects.bulk_create(sound, ignore_conflicts=True)
        trace_ids = sorted({row.trace_id for row in sound} - awaited(project))
        for batch in by_count(trace_ids, BATCH_RECORDS):
            ledger.enqueue(JobKind.ASSEMBLE_SPANS, project.pk, trace_ids=batch)
    return len(found) - len(sound)


def _has_ids(entry: Json) -> bool:
    return bool(IDS.fullmatch(f"{spans.trace_id(entry)} {spans.span_id(entry)}"))


def _row(project: Project, entry: Json, place: int) -> PendingSpan:
    key = spans.span_id(entry)
    if spans.is_log_record(entry):
        # A span has many records. Each is known by its content, and its place keeps those of one instant in order.
        key = f"{place:06x}{digest(entry)}"[:16]
    return PendingSpan(project=project, trace_id=spans.trace_id(entry), span_id=key, data=json.dumps(entry).encode())
