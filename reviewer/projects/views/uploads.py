from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from ingest.store import load_original
from ingest.text import storable
from reviewer.access import LEAD, access_linked_trace, access_project, access_upload, blinding_studies
from reviewer.projects import actions
from reviewer.projects.serializers import BesideFileSerializer
from reviewer.web.http import PageRequest
from reviewer.web.validation import valid


@require_POST
def upload_files(request: PageRequest, project_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    sent: Any = request.POST.copy()
    sent.update(request.FILES)
    files = request.FILES.getlist("file")
    actions.upload_files(lead.project, files, **valid(BesideFileSerializer, sent))
    if blinding_studies(lead):  # the list of uploads may never name them
        for file in files:
            messages.success(request, f"{file.name} has arrived.")
    return HttpResponseClientRefresh()


def upload(request: PageRequest, upload_id: int) -> HttpResponse:
    member, upload = access_upload(request.user, upload_id)
    brought = upload.traces.filter(amends=None)
    formats = brought.values("format").annotate(count=Count("pk"), revisions=Count("replaces"))
    context = {
        "member": member,
        "upload": upload,
        "rejections": Paginator(upload.rejections.all(), 100).get_page(request.GET.get("page")),
        "formats": [] if upload.working else formats.order_by("-count", "format"),
        "skipped": [(storable(kind), count) for kind, count in upload.skipped.items()],
    }
    return render(request, "projects/upload.html", context)


def original(request: HttpRequest, trace_id: int) -> HttpResponse:
    _, trace = access_linked_trace(request.user, trace_id)
    data = load_original(trace)
    name = f"trace-{trace.pk}." + ("jsonl" if data.endswith(b"\n") else "json")
    return HttpResponse(
        data, "application/octet-stream", headers={"Content-Disposition": f"attachment; filename={name}"}
    )
