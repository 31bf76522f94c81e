from datetime import timedelta

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from ingest import limits
from reviewer.access import ANALYST, ANYONE, LEAD, access_project, blinding_studies, visible_uploads
from reviewer.models import Member
from reviewer.projects import actions
from reviewer.projects.forms import ProjectForm
from reviewer.projects.serializers import ProjectSerializer
from reviewer.web.absolute import absolute_url
from reviewer.web.http import PageRequest
from reviewer.web.validation import valid

RECENT = timedelta(minutes=2)
LATEST_UPLOADS = 5
UPLOADS_A_PAGE = 20


def home(request: PageRequest) -> HttpResponse:
    form = ProjectForm(request.POST or None)
    if form.is_valid():
        return redirect("project", actions.create_project(request.user, **form.cleaned_data).pk)
    memberships = request.user.memberships.select_related("project").order_by("-project_id")
    return render(request, "projects/home.html", {"memberships": memberships, "form": form})


@require_POST
def rename(request: PageRequest, project_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    actions.rename_project(lead.project, **valid(ProjectSerializer, request.POST))
    return redirect("reading", project_id)


def project(request: PageRequest, project_id: int) -> HttpResponse:
    member = access_project(request.user, project_id, ANYONE)
    if not member.triages:
        return redirect("studies", project_id)
    return _with_uploads(request, member, overview=True)


def uploads(request: PageRequest, project_id: int) -> HttpResponse:
    return _with_uploads(request, access_project(request.user, project_id, ANALYST), overview=False)


def _with_uploads(request: PageRequest, member: Member, *, overview: bool) -> HttpResponse:
    project_id = member.project_id
    visible = visible_uploads(member)
    page = Paginator(visible.order_by("-pk"), LATEST_UPLOADS if overview else UPLOADS_A_PAGE).get_page(
        request.GET.get("page")
    )
    # Of these, the page gives only how many there are, and when the last one came.
    hidden = member.project.uploads.exclude(pk__in=visible.values("pk"))
    last_hidden = hidden.order_by("pk").last()
    context = {
        "member": member,
        "overview": overview,
        "uploads": page,
        # The list is far down the page, so what was just added is also reported beside the drop area.
        "latest": next((each for each in page if each.working or each.created > timezone.now() - RECENT), None),
        "hidden": hidden.count(),
        "last_hidden": last_hidden,
        "working": any(upload.working for upload in [*page, last_hidden] if upload),
        "limit_bytes": limits.MAX_UPLOAD_MB * limits.MB,
        "over_limit": limits.over("MAX_UPLOAD_MB"),
        "otlp_url": absolute_url(request, reverse("api:otlp", args=[project_id])),
        "otlp_logs_url": absolute_url(request, reverse("api:otlp_logs", args=[project_id])),
    }
    if request.htmx:
        return render(request, "projects/_activity.html", context)
    template = "projects/project.html" if overview else "projects/uploads.html"
    return render(request, template, context | {"blinding": blinding_studies(member)})
