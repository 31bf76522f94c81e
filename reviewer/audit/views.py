from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from ingest.fields import storable
from reviewer.access import LEAD, access_project, blinding_studies, visible_uploads
from reviewer.audit import actions, display
from reviewer.audit.access import access_audit, visible_audits
from reviewer.audit.forms import AuditForm
from reviewer.audit.serializers import AuditReviewersSerializer
from reviewer.codebooks.actions import Leaky
from reviewer.traces.query import only_filters
from reviewer.web.errors import Refused
from reviewer.web.http import PageRequest
from reviewer.web.validation import valid

MAX_EARLIER = 20


def latest(request: PageRequest, project_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    audit_id = visible_audits(lead).values_list("pk", flat=True).first()
    return redirect("audit_result", audit_id) if audit_id else redirect("new_audit", project_id)


def new(request: PageRequest, project_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    form = AuditForm(request.POST or None, lead, only_filters(request.GET))
    if form.is_valid():
        try:
            return redirect("audit_result", actions.start_audit(lead, **form.arguments()).pk)
        except Refused as refusal:
            form.add_error("override" if isinstance(refusal, Leaky) else None, str(refusal))
    return render(request, "audit/new.html", {"member": lead, "form": form, "blinding": blinding_studies(lead)})


def result(request: PageRequest, audit_id: int) -> HttpResponse:
    lead, audit = access_audit(request.user, audit_id)
    if request.htmx and audit.finished:
        return HttpResponseClientRefresh()
    if request.htmx:
        return render(request, "audit/_progress.html", {"audit": audit})
    query = QueryDict(audit.filter, mutable=True)
    context = {
        "member": lead,
        "audit": audit,
        "files": visible_uploads(lead).filter(pk__in=query.pop("upload", [])),
        "query": query,
        "report": display.seen_report(lead, audit),
        "overridden_leaks": audit.codebook.overridden_leaks,
        "others": visible_audits(lead).exclude(pk=audit.pk).defer("report")[:MAX_EARLIER],
        "people": lead.project.members.order_by("user__username").values_list("user__username", flat=True),
        "reviewers": actions.default_reviewers(lead),
    }
    return render(request, "audit/audit.html", context)


def group(request: PageRequest, audit_id: int, number: int) -> HttpResponse:
    lead, audit = access_audit(request.user, audit_id)
    group = get_object_or_404(audit.groups, number=number)
    by_row = request.GET.get("by") == "rows"
    page, entries = display.group_page(lead, group, request.GET.get("page"), by_row)
    context = {"member": lead, "audit": audit, "group": group, "page": page, "entries": entries, "by_row": by_row}
    title = group.title.replace("each semantic request", "each prompt")  # the stored title is the API's
    return render(request, "audit/group.html", context | {"title": title, "rows": sum(map(len, group.requests))})


def transfer(request: PageRequest, audit_id: int, trace_id: int) -> HttpResponse:
    lead, audit = access_audit(request.user, audit_id)
    context = {"member": lead, "audit": audit, "transfer": display.transfer(lead, audit, trace_id)}
    return HttpResponse(storable(render_to_string("audit/transfer.html", context, request)))


def report(request: PageRequest, audit_id: int) -> HttpResponse:
    return display.report_download(*access_audit(request.user, audit_id))


@require_POST
def study(request: PageRequest, audit_id: int) -> HttpResponse:
    lead, audit = access_audit(request.user, audit_id)
    reviewers = valid(AuditReviewersSerializer, request.POST).get("reviewers", [])
    return redirect("study", actions.study_interpretable(lead, audit, reviewers, wait=False).pk)


@require_POST
def delete(request: PageRequest, audit_id: int) -> HttpResponse:
    lead, audit = access_audit(request.user, audit_id)
    audit.delete()
    return redirect("audit", lead.project_id)
