"""Start, stop and follow the judge's runs."""

from collections.abc import Iterable
from hashlib import sha256
from heapq import nsmallest
from typing import Any

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet

from ingest import ledger
from ingest.job_kinds import JobKind
from reviewer.access import visible_traces
from reviewer.models import Member, Study
from reviewer.models.judge import JudgeEndpoint, JudgeRun, Verdict
from reviewer.web.errors import Conflict, Refused
from scoring.findings import Severity
from scoring.judge.client import check_url

# A run is this many chains of small jobs, so it makes at most this many requests at once.
LANES = 4
MAX_TRACES = 10_000
AMONG = {"all": "All traces", "flagged": "Flagged traces", "unflagged": "Traces that are not flagged"}
State = Verdict.State


def configure(url: str, model: str, window: int, token_cap: int) -> None:
    """An empty URL switches the judge off."""
    try:
        url = url and check_url(url)
    except ValueError as error:
        raise Refused(str(error)) from error
    if url and not model:
        raise Refused("Give the model's name, as the endpoint knows it.")
    settings = {"url": url, "model": model, "window": window, "token_cap": token_cap}
    JudgeEndpoint.objects.update_or_create(pk=1, defaults=settings)


def judge_traces(member: Member, setting: str, among: str, limit: int, add_findings: bool) -> JudgeRun:
    """Judge a random sample. It is the same one each time, so that settings and models can be compared."""
    flagged = Q(severity__gt=Severity.info)
    traces = visible_traces(member).filter({"flagged": flagged, "unflagged": ~flagged}.get(among, Q()), current=True)
    ids = nsmallest(limit, traces.values_list("pk", flat=True), key=lambda pk: sha256(b"%d" % pk).digest())
    if not ids:
        raise Refused("There are no such traces to judge.")
    return _start(ids, project_id=member.project_id, setting=setting, add_findings=add_findings)


def judge_study(study: Study) -> JudgeRun:
    """Have the judge label each item, from the copy that reviewers see."""
    if Verdict.objects.filter(run__study=study, run__stopped="", state=State.PENDING).exists():
        raise Conflict("The judge is already labelling this study.")
    ids = study.items.filter(practice=False).values_list("trace_id", flat=True)
    return _start(ids, project_id=study.project_id, study=study)


def stop(run: JudgeRun, reason: str = "A lead stopped it.") -> None:
    JudgeRun.objects.filter(pk=run.pk, stopped="", resumptions=run.resumptions).update(stopped=reason)


@transaction.atomic
def resume(run: JudgeRun) -> None:
    """Go on, and ask again where there was an error."""
    if _endpoint().model != run.model:
        raise Conflict(f"This run used {run.model}, and the judge is now another model. Start a new run.")
    JudgeRun.objects.filter(pk=run.pk).update(stopped="", resumptions=F("resumptions") + 1)
    run.verdicts.filter(state=State.ERRORED).update(state=State.PENDING, note="")
    run.refresh_from_db()
    for lane in range(LANES):
        queue_lane(run, lane)


def queue_lane(run: JudgeRun, lane: int) -> None:
    arguments: Any = {"run_id": run.pk, "lane": lane, "resumptions": run.resumptions}
    ledger.enqueue(JobKind.JUDGE, run.project_id, queue=ledger.JUDGE_QUEUE, **arguments)


def with_progress(member: Member) -> QuerySet[JudgeRun]:
    """The project's runs, newest first. Errors, like verdicts, are counted only on traces that the member can see."""
    errored = Q(verdicts__state=State.ERRORED, verdicts__trace__in=visible_traces(member))
    runs = JudgeRun.objects.filter(project_id=member.project_id).select_related("study").order_by("-pk")
    return runs.annotate(
        total=Count("verdicts"),
        done=Count("verdicts", filter=~Q(verdicts__state=State.PENDING)),
        errors=Count("verdicts", filter=errored),
    )


def visible_verdicts(member: Member, run: JudgeRun) -> QuerySet[Verdict]:
    return run.verdicts.filter(trace__in=visible_traces(member)).exclude(state=State.PENDING).order_by("pk")


def _endpoint() -> JudgeEndpoint:
    endpoint = JudgeEndpoint.current()
    if not endpoint.url:
        raise Conflict("The judge is off. An admin can give it an endpoint under Detectors.")
    return endpoint


@transaction.atomic
def _start(trace_ids: Iterable[int], **fields: Any) -> JudgeRun:
    run = JudgeRun.objects.create(model=_endpoint().model, **fields)
    Verdict.objects.bulk_create(Verdict(run=run, trace_id=pk) for pk in trace_ids)
    for lane in range(LANES):
        queue_lane(run, lane)
    return run
