"""Each page says what will go, and deletes it when its form is sent."""

from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render

from ingest.models import StoredTrace, Upload
from reviewer.access import LEAD, access_project
from reviewer.deletion import actions
from reviewer.deletion.access import access_trace_to_delete, access_upload_to_delete
from reviewer.deletion.serializers import TypedNameSerializer
from reviewer.deletion.traces import with_copies, with_revisions
from reviewer.models import Member
from reviewer.web.errors import Refused
from reviewer.web.http import PageRequest
from reviewer.web.validation import valid


def trace(request: PageRequest, trace_id: int) -> HttpResponse:
    lead, trace = access_trace_to_delete(request.user, trace_id)
    if request.method == "POST":
        actions.delete_trace(lead, trace)
        messages.success(request, "The trace is deleted.")
        return redirect("triage", lead.project_id)
    traces = with_revisions(with_copies(trace), lead.project_id)
    return render(request, "deletion/trace.html", {"trace": trace, "others": traces.count() - 1} | _reach(lead, traces))


def upload(request: PageRequest, upload_id: int) -> HttpResponse:
    lead, upload = access_upload_to_delete(request.user, upload_id)
    if request.method == "POST":
        actions.delete_upload(lead, upload)
        going = Upload.objects.filter(pk=upload_id).exists()
        messages.success(request, "The upload is being deleted." if going else "The upload is deleted.")
        return redirect("project", lead.project_id)
    return render(request, "deletion/upload.html", {"upload": upload} | _reach(lead, upload.traces.all()))


def project(request: PageRequest, project_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    if request.method != "POST":
        return render(request, "deletion/project.html", {"member": lead})
    try:
        actions.delete_project(lead, **valid(TypedNameSerializer, request.POST))
    except Refused as refusal:
        return render(request, "deletion/project.html", {"member": lead, "refusal": refusal})
    messages.success(request, "The project is closed to everyone, and its content is being erased.")
    return redirect("home")


def _reach(lead: Member, traces: QuerySet[StoredTrace]) -> dict[str, Any]:
    return {
        "member": lead,
        "studies": lead.project.studies.filter(items__trace__in=traces).only("name").distinct().order_by("pk"),
        "audits": lead.project.audits.filter(rows__trace__in=traces).values("pk").distinct().count(),
    }
