from django.core.paginator import Paginator
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from reviewer.access import LEAD, access_project, access_study
from reviewer.judge import actions
from reviewer.judge.access import access_endpoint, access_run
from reviewer.judge.forms import EndpointForm, RunForm
from reviewer.judge.serializers import RunButtonSerializer
from reviewer.models.judge import JudgeEndpoint, Verdict
from reviewer.web.errors import Refused
from reviewer.web.http import PageRequest
from reviewer.web.validation import valid
from scoring.evaluation.taxonomy import BENIGN
from scoring.judge.client import KEY_VARIABLE

SHOWN_RUNS = 50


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
    return render(request, "judge/judge.html", context | {"runs": actions.with_progress(lead)[:SHOWN_RUNS]})


def judge_run(request: PageRequest, run_id: int) -> HttpResponse:
    lead, run = access_run(request.user, run_id)
    if request.method == "POST":
        if "stop" in valid(RunButtonSerializer, request.POST):
            actions.stop(run)
        else:
            actions.resume(run)
        return redirect("judge_run", run_id)
    notable = actions.visible_verdicts(lead, run).exclude(state=Verdict.State.ANSWERED, label__in=("", BENIGN))
    page = Paginator(notable.select_related("trace"), 100).get_page(request.GET.get("page"))
    context = {"member": lead, "run": actions.with_progress(lead).get(pk=run_id), "page": page}
    return render(request, "judge/run.html", context)


@require_POST
def judge_study(request: PageRequest, study_id: int) -> HttpResponse:
    return redirect("judge_run", actions.judge_study(access_study(request.user, study_id, LEAD)[1]).pk)
