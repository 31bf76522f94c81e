from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse

from ingest.job_kinds import JobKind
from reviewer.access import ANALYST, access_project, blinding_studies
from reviewer.models import Member
from reviewer.overview.charts import axis_for, outcome_title, over_time
from reviewer.overview.figures import overview
from reviewer.overview.serializers import Grouping
from reviewer.traces.fields import known_names
from reviewer.web.errors import Refused
from reviewer.web.http import PageRequest
from reviewer.web.validation import valid

# While one of these waits, the figures are about to change.
CHANGING = (
    JobKind.READ_UPLOAD,
    JobKind.READ_AGAIN,
    JobKind.ADD_SCORES,
    JobKind.SUMMARISE,
    JobKind.SCORE,
    JobKind.RESCORE,
    JobKind.RESCORE_PROJECT,
)


def figures(request: PageRequest, project_id: int) -> HttpResponse:
    """The part of the project's first page that says how it went."""
    member = access_project(request.user, project_id, ANALYST)
    by = _grouping(request)
    # Asked first, so that work which ends during the count still brings one more.
    busy = member.project.jobs.filter(handler__in=CHANGING, failed=False).exists()
    try:
        context = _context(member, by)
    except Refused as refusal:
        context = _context(member, "upload") | {"refusal": str(refusal), "typed": by}
    context["triage_url"] = reverse("triage", args=[project_id])
    counted = context["counted"]
    # A worker's last count may be from before the scoring ended.
    behind = counted.at and counted.figures["all"]["unscored"] and not counted.failed
    context["polling"] = busy or counted.working or behind
    return render(request, "overview/_figures.html", context)


def report(request: PageRequest, project_id: int) -> HttpResponse:
    member = access_project(request.user, project_id, ANALYST)
    context = _context(member, _grouping(request))
    if not context["figures"]:
        return redirect(f"{reverse('project', args=[project_id])}?{request.GET.urlencode()}")
    return download(member, "overview", context)


def field_names(request: PageRequest, project_id: int) -> HttpResponse:
    member = access_project(request.user, project_id, ANALYST)
    return render(request, "overview/_field_names.html", {"names": known_names(member)})


def download(member: Member, subject: str, context: dict[str, Any]) -> HttpResponse:
    """The subject's `report.html`, as one file that loads nothing."""
    page = render_to_string(f"{subject}/report.html", context | {"blinded": bool(blinding_studies(member))})
    headers = {"Content-Disposition": f'attachment; filename="project-{member.project_id}-{subject}.html"'}
    return HttpResponse(page.encode(errors="replace"), headers=headers)


def _grouping(request: PageRequest) -> str:
    return valid(Grouping, request.GET)["by"] or "model"


def _context(member: Member, by: str) -> dict[str, Any]:
    counted = overview(member, by)
    found = counted.figures
    context = {"member": member, "by": by, "counted": counted, "figures": found}
    if not found:
        return context
    return context | {
        "outcome_title": outcome_title(found["scale"]),
        "outcome_axis": axis_for([group["outcome"] for group in found["groups"]]),
        "charts": over_time(found),
    }
