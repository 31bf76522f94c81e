"""Each page says what will go, and deletes it when its form is sent."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from ingest.models import Upload
from reviewer.access import LEAD, access_project
from reviewer.deletion import actions, reach
from reviewer.deletion.access import access_trace_to_delete, access_upload_to_delete
from reviewer.deletion.serializers import StayingSerializer, TypedNameSerializer
from reviewer.web.errors import Conflict, Refused
from reviewer.web.http import PageRequest
from reviewer.web.validation import valid


def trace(request: PageRequest, trace_id: int) -> HttpResponse:
    lead, trace = access_trace_to_delete(request.user, trace_id)
    if request.method == "POST":
        actions.delete_trace(lead, trace)
        messages.success(request, "The trace is deleted.")
        return redirect("triage", lead.project_id)
    return render(request, "deletion/trace.html", reach.of_trace(lead, trace))


def upload(request: PageRequest, upload_id: int) -> HttpResponse:
    lead, upload = access_upload_to_delete(request.user, upload_id)
    if request.method != "POST":
        return render(request, "deletion/upload.html", reach.of_upload(lead, upload))
    try:
        actions.delete_upload(lead, upload, **valid(StayingSerializer, request.POST))
    except Conflict as refusal:
        return render(request, "deletion/upload.html", reach.of_upload(lead, upload) | {"refusal": refusal})
    going = Upload.objects.filter(pk=upload_id).exists()
    messages.success(request, "The upload is being deleted." if going else "The upload is deleted.")
    return redirect("project", lead.project_id)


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
