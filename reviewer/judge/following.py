"""Give new traces to the runs that follow new arrivals."""

from datetime import timedelta
from typing import Any

from django.dispatch import receiver
from django.http import QueryDict

from ingest import ledger
from ingest.job_kinds import JobKind
from ingest.models import Job
from reviewer.judge import actions
from reviewer.models import Role
from reviewer.models.judge import JudgeRun, Verdict
from reviewer.traces.filters import filtered
from reviewer.traces.jobs import LAST
from reviewer.web.errors import Refused
from scoring.models.signals import traces_scored

PAUSE = timedelta(seconds=2)


@receiver(traces_scored)
def notice_arrivals(project_id: int, trace_ids: list[int], again: bool, **_: Any) -> None:
    if trace_ids and not again and JudgeRun.objects.filter(project_id=project_id, follow=True).exists():
        ledger.enqueue(JobKind.FOLLOW_QUESTIONS, project_id, rank=LAST + 1, trace_ids=trace_ids)


def add_arrivals(job: Job, trace_ids: list[int]) -> None:
    if Job.objects.filter(project_id=job.project_id, handler=JobKind.INDEX, failed=False, pk__lt=job.pk).exists():
        ledger.postpone(job, PAUSE)  # a filter may search their text
        return
    with ledger.holding(job):
        following = JudgeRun.objects.filter(project_id=job.project_id, follow=True)
        for run in following.select_for_update(no_key=True).order_by("pk"):
            try:
                _add(run, trace_ids)
            except Refused as refusal:
                actions.set_following(run, False)
                actions.stop(run, f"It no longer follows new traces. {refusal}")
        ledger.finish(job)


def _add(run: JudgeRun, trace_ids: list[int]) -> None:
    if not run.started_by or run.started_by.role != Role.LEAD:
        raise Refused("Whoever started it is no longer a lead here.")
    matching = filtered(run.started_by, QueryDict(run.filter)).filter(pk__in=trace_ids)
    new = list(matching.exclude(verdicts__run=run).values_list("pk", flat=True))
    if not new:
        return
    # A run that is still growing need not be judged once for each revision.
    run.verdicts.filter(state=Verdict.State.PENDING, trace__replaced_by__in=new).delete()
    Verdict.objects.bulk_create(Verdict(run=run, trace_id=pk) for pk in new)
    actions.queue(run)
