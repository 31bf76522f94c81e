"""Start, stop and follow the judge's runs."""

import json
from collections.abc import Iterable
from hashlib import sha256
from typing import Any

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet
from django.http import QueryDict

from ingest import ledger
from ingest.fields import storable
from ingest.job_kinds import JobKind
from reviewer.access import visible_traces
from reviewer.codebooks.actions import lock, save_yes_or_no
from reviewer.models import Member, Study
from reviewer.models.judge import JudgeEndpoint, JudgeRun, Verdict
from reviewer.traces.filters import filtered
from reviewer.traces.inserting import insert_copies
from reviewer.traces.overlap import keep_traces
from reviewer.web.errors import Conflict, Refused
from scoring.judge.client import check_url

TRIAL = 10
DEFAULT_SAMPLE = 100
MAX_TRACES = 10_000
AMONG = {"all": "All traces", "flagged": "Flagged traces", "unflagged": "Traces that are not flagged"}
State = Verdict.State


def configure(url: str, model: str, window: int, token_cap: int, at_once: int | None = None) -> None:
    """An empty URL switches the judge off. Without `at_once`, that setting stays as it is."""
    try:
        url = url and check_url(url)
    except ValueError as error:
        raise Refused(str(error)) from error
    if url and not model:
        raise Refused("Give the model's name, as the endpoint knows it.")
    settings = {"url": url, "model": model, "window": window, "token_cap": token_cap}
    if at_once:
        settings["at_once"] = at_once
    JudgeEndpoint.objects.update_or_create(pk=1, defaults=settings)


def judge_traces(
    member: Member,
    setting: str = "fine",
    among: str = "all",
    limit: int | None = None,
    add_findings: bool = False,
    codebook: str = "",
    filter: str = "",
    follow: bool = False,
    trial: bool = False,
) -> JudgeRun:
    """Answer a codebook's questions, or without one look for risks. A trial waits after its first few traces."""
    if codebook and add_findings:
        raise Refused("A codebook's answers are not findings. Filter triage by them instead.")
    if trial and not codebook:
        raise Refused("A trial needs a codebook. To try a setting, give a limit.")
    query = QueryDict(filter, mutable=True)
    if among != "all":
        query["flagged"] = json.dumps(among == "flagged")
    if not codebook:
        limit = limit or DEFAULT_SAMPLE
    ids = _shuffled(filtered(member, query).order_by().values_list("pk", flat=True))[:limit]
    if not ids and not follow:
        raise Refused("There are no such traces to judge.")
    selection = {"project": member.project, "started_by": member, "filter": query.urlencode(), "follow": follow}
    with transaction.atomic():
        keep_traces(member.project_id, ids)
        if not codebook:
            return _start(ids, trial=False, setting=setting, add_findings=add_findings, **selection)
        locked = lock(member.project, codebook)
        if not locked.parsed.predicates:
            raise Refused(f"{locked} asks no questions.")
        return _start(ids, trial, codebook=locked, **selection)


@transaction.atomic
def try_question(lead: Member, filter: str, question: str, codebook: str, rewords: str, follow: bool) -> JudgeRun:
    """A typed question becomes a codebook, so that people can later be asked the very same."""
    if question:
        codebook = save_yes_or_no(lead.project, question, name=rewords).reference
    return judge_traces(lead, codebook=codebook, filter=filter, follow=follow, trial=True)


def _shuffled(trace_ids: Iterable[int]) -> list[int]:
    """In the same random order each time, so that settings and models can be compared on one sample."""
    return sorted(trace_ids, key=lambda pk: sha256(b"%d" % pk).digest())


def judge_study(study: Study) -> JudgeRun:
    """Have the judge label each item, from the copy that reviewers see."""
    if Verdict.objects.filter(run__study=study, run__stopped="", state=State.PENDING).exists():
        raise Conflict("The judge is already labelling this study.")
    ids = study.items.filter(practice=False).values_list("trace_id", flat=True)
    return _start(ids, trial=False, project_id=study.project_id, study=study)


def stop(run: JudgeRun, reason: str = "A lead stopped it.") -> None:
    JudgeRun.objects.filter(pk=run.pk, stopped="", resumptions=run.resumptions).update(stopped=storable(reason)[:300])


@transaction.atomic
def resume(run: JudgeRun) -> None:
    """Go on, and ask again where there was an error."""
    if _endpoint().model != run.model:
        raise Conflict(f"This run used {run.model}, and the judge is now another model. Start a new run.")
    JudgeRun.objects.filter(pk=run.pk).update(stopped="", resumptions=F("resumptions") + 1)
    # Each keeps its error until it is answered, and meanwhile counts as being retried.
    run.verdicts.filter(state=State.ERRORED).update(state=State.PENDING)
    queue(run)


@transaction.atomic
def go_on(run: JudgeRun) -> None:
    """End the trial, and judge the rest."""
    JudgeRun.objects.filter(pk=run.pk).update(trial_upto=None)
    resume(run)


def set_following(run: JudgeRun, follow: bool) -> None:
    JudgeRun.objects.filter(pk=run.pk).update(follow=follow)


def queue(run: JudgeRun) -> None:
    ledger.enqueue(JobKind.JUDGE, run.project_id, queue=ledger.JUDGE_QUEUE, run_id=run.pk)


def with_progress(member: Member) -> QuerySet[JudgeRun]:
    """The project's runs, newest first. Errors, like verdicts, are counted only on traces that the member can see."""
    visible = Q(verdicts__trace__in=visible_traces(member))
    pending = Q(verdicts__state=State.PENDING)
    runs = JudgeRun.objects.filter(project_id=member.project_id).select_related("study", "codebook").order_by("-pk")
    return runs.annotate(  # type: ignore[no-redef]
        total=Count("verdicts"),
        done=Count("verdicts", filter=~pending),
        due=Count("verdicts", filter=pending & (Q(trial_upto=None) | Q(verdicts__pk__lte=F("trial_upto")))),
        errors=Count("verdicts", filter=Q(verdicts__state=State.ERRORED) & visible),
        retrying=Count("verdicts", filter=pending & Q(verdicts__note__gt="") & visible),
    )


def visible_verdicts(member: Member, run: JudgeRun) -> QuerySet[Verdict]:
    return run.verdicts.filter(trace__in=visible_traces(member)).exclude(state=State.PENDING).order_by("pk")


def _endpoint() -> JudgeEndpoint:
    endpoint = JudgeEndpoint.current()
    if not endpoint.url:
        raise Conflict("The judge is off. An admin can give it an address under Set-up, Judge.")
    return endpoint


@transaction.atomic
def _start(trace_ids: Iterable[int], trial: bool, **fields: Any) -> JudgeRun:
    run = JudgeRun.objects.create(model=_endpoint().model, **fields)
    insert_copies(Verdict(run=run), "trace_id", trace_ids)
    first = list(run.verdicts.order_by("pk").values_list("pk", flat=True)[: TRIAL + 1])
    if trial and len(first) > TRIAL:
        run.trial_upto = first[TRIAL - 1]
        run.save()
    queue(run)
    return run
