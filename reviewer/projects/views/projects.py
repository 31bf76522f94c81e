from datetime import timedelta

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone

from ingest import limits
from reviewer.access import ANYONE, access_project, blinding_studies, visible_uploads
from reviewer.projects import actions
from reviewer.projects.forms import ProjectForm
from reviewer.web.absolute import absolute_url
from reviewer.web.http import PageRequest

RECENT = timedelta(minutes=2)


def home(request: PageRequest) -> HttpResponse:
    form = ProjectForm(request.POST or None)
    if form.is_valid():
        return redirect("project", actions.create_project(request.user, **form.cleaned_data).pk)
    memberships = request.user.memberships.select_related("project").order_by("-project_id")
    return render(request, "projects/home.html", {"memberships": memberships, "form": form})


def project(request: PageRequest, project_id: int) -> HttpResponse:
    member = access_project(request.user, project_id, ANYONE)
    if not member.triages:
        return redirect("studies", project_id)
    uploads = Paginator(visible_uploads(member).order_by("-pk"), 20).get_page(request.GET.get("page"))
    context = {
        "member": member,
        "uploads": uploads,
        # The list is far down the page, so what was just added is also reported beside the drop area.
        "latest": next((each for each in uploads if each.working or each.created > timezone.now() - RECENT), None),
        "working": any(upload.working for upload in uploads),
        "limit_bytes": limits.MAX_UPLOAD_MB * limits.MB,
        "over_limit": limits.over("MAX_UPLOAD_MB"),
        "otlp_url": absolute_url(request, reverse("api:otlp", args=[project_id])),
    }
    if request.htmx:
        return render(request, "projects/_activity.html", context)
    return render(request, "projects/project.html", context | {"blinding": blinding_studies(member)})
