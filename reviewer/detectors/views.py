"""The pages for switches, rules and suppressions."""

from dataclasses import asdict

from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from reviewer.access import LEAD, access_project
from reviewer.detectors import actions
from reviewer.detectors.access import access_rule
from reviewer.detectors.forms import EntryForm, RuleForm, SuppressionForm
from reviewer.detectors.preview import Preview, preview_rule, preview_suppression
from reviewer.detectors.scorecards import NEWEST, compare
from reviewer.detectors.serializers import PageSwitchSerializer
from reviewer.web.errors import Refused
from reviewer.web.http import PageRequest
from reviewer.web.validation import valid
from scoring.evaluation.taxonomy import LEVELS
from scoring.jobs import project_scanner, rescoring


def detectors(request: PageRequest, project_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    scanner = project_scanner(project_id)
    standings = actions.standings(lead, scanner)
    context = {
        "member": lead,
        "shipped": [each for each in standings if each.origin != "rule"],
        "rules": [each for each in standings if each.origin == "rule"],
        "suppressions": scanner.suppressions,
        "rescoring": rescoring(project_id).exists(),
    }
    return render(request, "detectors/detectors.html", context)


def download_setup(request: PageRequest, project_id: int) -> HttpResponse:
    access_project(request.user, project_id, LEAD)
    headers = {"Content-Disposition": 'attachment; filename="detectors.json"'}
    return JsonResponse(project_scanner(project_id).as_json(), headers=headers, json_dumps_params={"indent": 2})


@require_POST
def switch(request: PageRequest, project_id: int) -> HttpResponse:
    access_project(request.user, project_id, LEAD)
    given = valid(PageSwitchSerializer, request.POST)
    actions.switch(project_id, given["detector"], given["on"])
    return redirect("detectors", project_id)


def rule(request: PageRequest, project_id: int, name: str = "") -> HttpResponse:
    """Write a rule, or change one."""
    if name:
        lead, old = access_rule(request.user, project_id, name)
    else:
        lead = access_project(request.user, project_id, LEAD)
        old = None
    form = RuleForm(request.POST or None, initial=asdict(old) if old else None)
    form.fields["name"].disabled = bool(old)
    if request.htmx:
        draft = RuleForm.draft(request.POST, name)
        return _preview(request, draft, preview_rule(lead, draft.entry) if draft.is_valid() else None)
    if form.is_valid():
        try:
            actions.save_rule(project_id, form.entry, new=not old)
            return redirect("detectors", project_id)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    return render(request, "detectors/rule.html", {"member": lead, "form": form, "rule": old})


@require_POST
def delete_rule(request: PageRequest, project_id: int, name: str) -> HttpResponse:
    actions.delete_rule(project_id, access_rule(request.user, project_id, name)[1])
    return redirect("detectors", project_id)


def new_suppression(request: PageRequest, project_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    scanner = project_scanner(project_id)
    if request.htmx:
        draft = SuppressionForm.draft(request.POST).offer(scanner)
        return _preview(request, draft, preview_suppression(lead, draft.entry) if draft.is_valid() else None)
    form = SuppressionForm(request.POST or None, initial=request.GET.dict()).offer(scanner)
    if form.is_valid():
        actions.add_suppression(project_id, form.entry)
        return redirect("detectors", project_id)
    return render(request, "detectors/suppression.html", {"member": lead, "form": form})


@require_POST
def delete_suppression(request: PageRequest, project_id: int, suppression_id: str) -> HttpResponse:
    access_project(request.user, project_id, LEAD)
    actions.delete_suppression(project_id, suppression_id)
    return redirect("detectors", project_id)


def _preview(request: PageRequest, draft: EntryForm, preview: Preview | None) -> HttpResponse:
    return render(request, "detectors/_preview.html", {"draft": draft, "preview": preview})


def scorecard(request: PageRequest, project_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    query = request.GET
    level = query["level"] if query.get("level") in LEVELS else "fine"
    comparison = compare(lead, query.get("subject", ""), query.get("truth", ""), str(level), query.getlist("benign"))
    context = {"member": lead, "comparison": comparison, "level": level, "levels": LEVELS, "newest": NEWEST}
    return render(request, "detectors/scorecard.html", context | {"card": comparison.scorecard})
