"""The spans of a large run wait out its pause, under one job."""

from collections.abc import Iterable
from datetime import datetime

from django.db.models import BinaryField, QuerySet
from django.db.models.functions import Substr
from django.utils import timezone

from ingest import zstd
from ingest.job_kinds import JobKind
from ingest.models import Job, Project
from ingest.pacing import LONGEST_PAUSE, pause_after
from ingest.readers.formats import opentelemetry
from ingest.store import run_key


def run_of(trace_id: str) -> str:
    return run_key(opentelemetry.LOG.name, trace_id)


def assembling(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(handler=JobKind.ASSEMBLE_SPANS)


def named_by(jobs: Iterable[Job]) -> set[str]:
    return {trace_id for job in jobs for trace_id in job.arguments["trace_ids"]}


def awaited(project: Project) -> set[str]:
    """The traces whose job is still to start. Needs a transaction, before whose end none of these jobs can."""
    later = assembling(project).filter(worker="", failed=False, available_at__gt=timezone.now())
    return named_by(later.select_for_update(skip_locked=True))


def paused_until(project: Project, trace_ids: list[str]) -> dict[str, datetime]:
    """For those of the traces whose latest revision is too young for another."""
    now = timezone.now()
    by_run = {run_of(trace_id): trace_id for trace_id in trace_ids}
    young = project.traces.filter(run__in=by_run, current=True, created__gt=now - LONGEST_PAUSE).exclude(run="")
    header = Substr("original__data", 1, zstd.HEADER_BYTES, output_field=BinaryField())
    ends = {
        by_run[run]: created + pause_after(zstd.unpacked_size(start))
        for run, created, start in young.values_list("run", "created", header)
    }
    return {trace_id: end for trace_id, end in ends.items() if end > now}
