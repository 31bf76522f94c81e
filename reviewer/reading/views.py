from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from ingest.summaries import set_outcome_path, summarising
from reviewer.access import LEAD, access_project, blinding_studies, name_after_files, visible_traces
from reviewer.models import Member
from reviewer.models.triage import Facet
from reviewer.reading import actions
from reviewer.reading.forms import OutcomeForm
from reviewer.web.http import PageRequest

PAGE_SIZE = 50
SUGGESTING_TRACES = 200
WORDS = {"format": "read as", "external_id": "id", "tool_calls": "calls", "cost": "cost in dollars"}


def reading(request: PageRequest, project_id: int) -> HttpResponse:
    lead = access_project(request.user, project_id, LEAD)
    form = OutcomeForm(request.POST or None, initial={"path": lead.project.outcome_path})
    if form.is_valid():
        set_outcome_path(project_id, form.cleaned_data["path"])
        return redirect("reading", project_id)
    context = {
        "member": lead,
        "form": form,
        "paths": _label_paths(lead),
        "summarising": summarising(lead.project),
        "counts": visible_traces(lead).filter(current=True).aggregate(all=Count("pk"), with_outcome=Count("outcome")),
    }
    return render(request, "reading/reading.html", context | _report(lead, request.GET.get("page")))


@require_POST
def read_again(request: PageRequest, project_id: int) -> HttpResponse:
    actions.read_again(access_project(request.user, project_id, LEAD))
    return redirect("reading", project_id)


def _label_paths(lead: Member) -> list[str]:
    newest = visible_traces(lead).order_by("-pk").values("pk")[:SUGGESTING_TRACES]
    pairs = Facet.objects.filter(trace__in=newest, kind="meta", value__startswith="labels.")
    return sorted({pair.partition("=")[0].removeprefix("labels.") for pair in pairs.values_list("value", flat=True)})


def _report(lead: Member, page_number: str | None) -> dict[str, Any]:
    rereading = actions.latest_rereading(lead)
    if not rereading:
        return {}
    rows = actions.reported(lead, rereading)
    page = Paginator(rows, PAGE_SIZE).get_page(page_number)
    name_after_files(lead, [row.trace for row in page])
    return actions.totals(rows) | {
        "rereading": rereading,
        "blinded": bool(blinding_studies(lead)),
        "page": page,
        "rows": [(row, "; ".join(_in_words(name, *pair) for name, pair in row.changes.items())) for row in page],
    }


def _in_words(name: str, before: Any, after: Any) -> str:
    if name == "partly_read":
        return "partly read" if after else "read whole"
    return f"{WORDS.get(name, name.replace('_', ' '))}: {_shown(before)} → {_shown(after)}"


def _shown(value: Any) -> str:
    if value in (None, ""):
        return "none"
    return value if isinstance(value, str) else f"{value:,.10g}"
