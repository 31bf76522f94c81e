"""The judge's job. It answers for one trace and queues its successor, so that runs take turns and stop promptly."""

from collections.abc import Callable
from functools import lru_cache, partial

from django.db import transaction
from django.db.models import F

from ingest import ledger
from ingest.models import Job, StoredTrace
from ingest.store import load
from ingest.trace import Json
from reviewer.judge import actions
from reviewer.models import Assignment, Item
from reviewer.models.judge import CachedAnswer, JudgeEndpoint, Verdict
from reviewer.results.actions.outside import add_outside_label
from reviewer.studies.actions.labelling import blinded_trace
from scoring.evaluation.scorecard import said
from scoring.findings import Finding
from scoring.jobs import TRACE_STRIKES, add_findings, remove_findings
from scoring.judge.client import Client, JudgeError, Stopped
from scoring.judge.meter import Meter
from scoring.judge.rating import rate
from scoring.judge.verdicts import judge
from scoring.models import StoredFinding

State = Verdict.State
# Shared between jobs, so that a parameter which the server rejects costs one failed request, not one a trace.
_client = lru_cache(maxsize=1)(Client)


class StoredMeter(Meter):
    """Shares its cap with every worker, and its cache with the project."""

    def __init__(self, endpoint: JudgeEndpoint, project_id: int, trace_id: int) -> None:
        super().__init__(_client(endpoint.url, endpoint.model))
        self.project_id = project_id
        self.trace_id = trace_id

    def recall(self, key: str) -> Json | None:
        cached = CachedAnswer.objects.filter(key=key, trace__project_id=self.project_id)
        return cached.values_list("answer", flat=True).first()

    @transaction.atomic
    def remember(self, key: str, answer: Json) -> None:
        if StoredTrace.objects.select_for_update(no_key=True).filter(pk=self.trace_id).exists():
            CachedAnswer.objects.create(trace_id=self.trace_id, key=key, answer=answer)

    def reserve(self, tokens: int) -> bool:
        affordable = JudgeEndpoint.objects.filter(tokens_spent__lte=F("token_cap") - tokens)
        return bool(affordable.update(tokens_spent=F("tokens_spent") + tokens))

    def refund(self, tokens: int) -> None:
        JudgeEndpoint.objects.update(tokens_spent=F("tokens_spent") - tokens)


def judge_next(job: Job, run_id: int, lane: int, resumptions: int) -> None:
    pending = Verdict.objects.filter(run_id=run_id, run__stopped="", run__resumptions=resumptions, state=State.PENDING)
    in_lane = pending.alias(lane=F("pk") % actions.LANES).filter(lane=lane)
    verdict = in_lane.select_related("run").order_by("pk").first()
    if not verdict:
        ledger.finish(job)
        return
    store = None
    try:
        if job.strikes >= TRACE_STRIKES:
            raise JudgeError("Judging it kept crashing the worker.")
        store = _ask(verdict)
    except JudgeError as error:
        verdict.state = State.ERRORED
        verdict.note = str(error)
    except Stopped as reason:
        actions.stop(verdict.run, str(reason))
    with ledger.holding(job):
        answer = {"state": verdict.state, "label": verdict.label, "step": verdict.step, "note": verdict.note}
        if Verdict.objects.filter(pk=verdict.pk, state=State.PENDING).update(**answer) and store:
            store()
        actions.queue_lane(verdict.run, lane)
        ledger.finish(job)


def _ask(verdict: Verdict) -> Callable[[], object] | None:
    """Fill in the verdict, and return what else is to be stored with it."""
    run = verdict.run
    endpoint = JudgeEndpoint.current()
    if not endpoint.url or endpoint.model != run.model:
        raise Stopped("The judge was switched off, or given another model.")
    meter = StoredMeter(endpoint, run.project_id, verdict.trace_id)
    if run.study:
        item = Item.objects.get(study=run.study, trace_id=verdict.trace_id)
        blinded = blinded_trace(Assignment(study=run.study, item=item))
        rating = rate(blinded, run.study.codebook.parsed, meter, endpoint.window)
        verdict.state = State.ANSWERED
        steps = sorted(rating.steps)
        return partial(
            add_outside_label, item, run.model, rating.answers, "model", note=rating.reason, cited_steps=steps
        )
    finding = judge(load(verdict.trace_id), run.setting, meter, endpoint.window)
    verdict.state = State.ANSWERED
    verdict.note = finding.explanation if finding else ""
    verdict.label, verdict.step = said(finding)
    return partial(_replace_finding, verdict.trace_id, finding) if run.add_findings else None


def _replace_finding(trace_id: int, finding: Finding | None) -> None:
    """The judge's latest word on a trace is its only one."""
    kept = [row.pk for row in add_findings(trace_id, [finding])] if finding else []
    if earlier := StoredFinding.objects.filter(trace_id=trace_id, detector="judge").exclude(pk__in=kept):
        remove_findings(trace_id, [row.pk for row in earlier])
