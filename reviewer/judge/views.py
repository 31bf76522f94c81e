from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import F, QuerySet
from django.forms import model_to_dict
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from reviewer.access import LEAD, access_project, access_study, name_after_files
from reviewer.judge import actions, summary
from reviewer.judge.access import access_endpoint, access_run
from reviewer.judge.answers import with_answers
from reviewer.judge.forms import AskForm, EndpointForm, RunForm
from reviewer.judge.serializers import RunButtonSerializer
from reviewer.models.judge import JudgeEndpoint, JudgeRun, Verdict
from reviewer.traces.filters import filtered
from reviewer.traces.query import only_filters
from reviewer.web.errors import Refused
from reviewer.web.http import PageRequest
from reviewer.web.validation import valid
from scoring.codebooks.writing import yes_or_no
from scoring.evaluation.taxonomy import BENIGN
from scoring.judge.client import KEY_VARIABLE
from scoring.models import StoredCodebook

PAGE = 25


def judge(request: PageRequest, project_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    endpoint = JudgeEndpoint.current()
    configuring = EndpointForm.was_sent(request.POST)
    setup = EndpointForm(request.POST if configuring else None, initial=model_to_dict(endpoint))
    start = RunForm(None if configuring else request.POST or None)
    try:
        if configuring and access_endpoint(request.user) and setup.is_valid():
            actions.configure(**setup.cleaned_data)
            return redirect("judge", project_id)
        if start.is_valid():
            return redirect("judge_run", actions.judge_traces(lead, **start.cleaned_data).pk)
    except Refused as refusal:
        (setup if configuring else start).add_error(None, str(refusal))
    context = {"member": lead, "endpoint": endpoint, "setup": setup, "start": start, "key_variable": KEY_VARIABLE}
    page = _page(request, actions.with_progress(lead).filter(codebook=None))
    return render(request, "judge/judge.html", context | {"page": page})


def questions(request: PageRequest, project_id: int) -> HttpResponse:
    """Its address holds the view of triage to ask about, and may fill in the form."""
    lead = access_project(request.user, project_id, LEAD)
    view = only_filters(request.GET)
    form = AskForm(lead.project, request.POST or None, initial=request.GET.dict())
    if form.is_valid():
        try:
            return redirect("judge_run", actions.try_question(lead, view.urlencode(), **form.cleaned_data).pk)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    context = {
        "member": lead,
        "endpoint": JudgeEndpoint.current(),
        "form": form,
        "filters": view.urlencode(),
        "selected": filtered(lead, view).count(),
        "page": _page(request, actions.with_progress(lead).exclude(codebook=None)),
    }
    return render(request, "judge/questions.html", context)


def judge_run(request: PageRequest, run_id: int) -> HttpResponse:
    lead, run = access_run(request.user, run_id)
    if request.method == "POST":
        _press(run, valid(RunButtonSerializer, request.POST))
        return redirect("judge_run", run_id)
    run = actions.with_progress(lead).get(pk=run_id)
    verdicts = actions.visible_verdicts(lead, run).select_related("trace")
    context: dict[str, Any] = {"member": lead, "run": run, "trouble": summary.trouble(lead, run)}
    if run.codebook:
        asked = run.codebook.parsed.predicates
        context["charts"] = summary.charts(lead, run, asked)
        context["answered_view"] = summary.answered_view(run, asked)
        context["revised"] = summary.revised(lead, run)
        context["cost"] = summary.cost(run)
        context["reword_url"] = _reword_url(run, run.codebook)
        # Errors first, and then what the judge could point at.
        verdicts = verdicts.order_by("-state", F("step").asc(nulls_last=True), "pk")
    else:
        verdicts = verdicts.exclude(state=Verdict.State.ANSWERED, label__in=("", BENIGN))
    page = _page(request, verdicts)
    name_after_files(lead, [verdict.trace for verdict in page])
    return render(request, "judge/run.html", context | {"page": page, "verdicts": with_answers(page)})


def _press(run: JudgeRun, button: dict[str, str]) -> None:
    if "stop" in button:
        actions.stop(run)
    elif "go_on" in button:
        actions.go_on(run)
    elif "unfollow" in button:
        actions.set_following(run, False)
    else:
        actions.resume(run)


def _reword_url(run: JudgeRun, stored: StoredCodebook) -> str:
    """A question that was typed is reworded where it was typed, and any other codebook in its editor."""
    question = run.subject
    if stored.source != yes_or_no(stored.name, question, stored.version):
        return reverse("edit_codebook", args=[run.project_id], query={"from": stored.reference})
    query = QueryDict(run.filter, mutable=True)
    query.update({"question": question, "rewords": stored.name})
    return reverse("questions", args=[run.project_id], query=query)


def _page(request: PageRequest, rows: QuerySet[Any]) -> "Page[Any]":
    return Paginator(rows, PAGE).get_page(request.GET.get("page"))


@require_POST
def judge_study(request: PageRequest, study_id: int) -> HttpResponse:
    return redirect("judge_run", actions.judge_study(access_study(request.user, study_id, LEAD)[1]).pk)
