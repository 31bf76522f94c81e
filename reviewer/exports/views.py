from django.http import HttpResponseBase
from django.shortcuts import render

from reviewer.access import ANALYST, access_project, access_results
from reviewer.exports import actions
from reviewer.exports.streams import FORMATS
from reviewer.traces.filters import filtered
from reviewer.traces.query import only_filters
from reviewer.web.http import PageRequest


def export_study(request: PageRequest, study_id: int) -> HttpResponseBase:
    member, study = access_results(request.user, study_id)
    suffix = request.GET.get("as")
    if suffix == "bundle":
        return actions.export_bundle(member, study, request.GET)
    if suffix in FORMATS:
        return actions.export_study(study, suffix, request.GET)
    context = {"member": member, "study": study, "count": study.items.filter(practice=False).count()}
    return render(request, "exports/export.html", context)


def export_traces(request: PageRequest, project_id: int) -> HttpResponseBase:
    member = access_project(request.user, project_id, ANALYST)
    suffix = request.GET.get("as")
    if suffix in FORMATS:
        return actions.export_traces(member, suffix, request.GET)
    context = {"member": member, "filters": only_filters(request.GET), "count": filtered(member, request.GET).count()}
    return render(request, "exports/export.html", context)
