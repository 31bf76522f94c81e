"""What the page, the API and the downloaded report show of an audit."""

from django.core.paginator import Page, Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header

from ingest.fields import storable
from ingest.store import load
from ingest.trace import Json
from reviewer.audit.access import log_views
from reviewer.models import Member
from reviewer.models.audits import Audit, AuditGroup, AuditRow
from reviewer.web.errors import Conflict
from scoring.audit.transfers import executed_calls, transfer_ends

PAGE = 50
REPLAYS_SHOWN = 12


def seen_report(lead: Member, audit: Audit) -> Json | None:
    if audit.report:
        log_views(lead, audit.report["named_traces"])
    return audit.report


def report_html(report: Json, project: str = "", overridden_leaks: list[str] | None = None) -> str:
    context = {"report": report, "project": project, "overridden_leaks": overridden_leaks}
    return storable(render_to_string("audit/report.html", context))


def report_download(lead: Member, audit: Audit) -> HttpResponse:
    report = seen_report(lead, audit)
    if not report:
        raise Conflict("The audit has not finished.")
    html = report_html(report, lead.project.name, audit.codebook.overridden_leaks)
    return HttpResponse(
        html, headers={"Content-Disposition": content_disposition_header(True, f"audit-{audit.pk}.html")}
    )


def group_page(lead: Member, group: AuditGroup, number: str | None, by_row: bool) -> tuple[Page, list[Json]]:
    """A page of the group's requests, each with its first few rows, or else of its rows."""
    entries = [[pk] for ids in group.requests for pk in ids] if by_row else group.requests
    page = Paginator(entries, PAGE).get_page(number)
    shown = [pk for ids in page for pk in ids[:REPLAYS_SHOWN]]
    rows = AuditRow.objects.filter(audit_id=group.audit_id, trace_id__in=shown).select_related("trace")
    by_trace = {row.trace_id: row for row in rows}
    log_views(lead, shown)
    return page, [
        {"rows": [by_trace[pk] for pk in ids[:REPLAYS_SHOWN]], "more": len(ids[REPLAYS_SHOWN:])} for ids in page
    ]


def transfer(lead: Member, audit: Audit, trace_id: int) -> Json:
    """In the shape of a report's `transfers`, for any audited trace that has one."""
    rows = audit.rows.select_related("trace")
    row = get_object_or_404(rows, trace_id=trace_id, transfers=True)
    other = rows.filter(trace_id=row.matched).first() if row.matched else None
    log_views(lead, [each.trace_id for each in (row, other) if each])
    matched = other and _run(other) | {"clean": row.matched_is_clean}
    return _run(row) | {"ends": transfer_ends(load(trace_id)), "matched": matched}


def _run(row: AuditRow) -> Json:
    named = {"trace": row.trace_id, "name": str(row.trace), "class": row.class_name}
    return named | {"treatment": row.treatment, "calls": executed_calls(load(row.trace_id))}
