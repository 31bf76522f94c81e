from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from reviewer.access import access_results
from reviewer.models import Assignment
from reviewer.results.access import access_import, access_item
from reviewer.results.actions import adjudication, imports
from reviewer.results.forms import AdjudicationForm, ImportForm
from reviewer.results.latest import figures_of
from reviewer.results.past_imports import past_imports
from reviewer.results.rates.views import panel_or_promise
from reviewer.results.report import report_response
from reviewer.results.selection import Selection
from reviewer.studies import log
from reviewer.studies.actions.labelling import blinded_trace
from reviewer.studies.records import load_record
from reviewer.timeline.page import render_with_timeline
from reviewer.web.errors import Refused
from reviewer.web.http import PageRequest

PAGE_SIZE = 50


def results(request: PageRequest, study_id: int) -> HttpResponse:
    member, study = access_results(request.user, study_id)
    figures = figures_of(study)
    selection = Selection(figures, request.GET.dict())
    page = Paginator(selection.results, PAGE_SIZE).get_page(request.GET.get("page"))
    source = selection.against.across if selection.against else ""
    items = study.items.select_related("trace").in_bulk([result.id for result in page])
    context = {
        "member": member,
        "study": study,
        "figures": figures,
        "selection": selection,
        "page": page,
        "rows": [(result, items.get(result.id), result.others.get(source)) for result in page],
        "first_unsettled": next((result.id for result in figures.results if result.unsettled), None),
        "head": log.head(study)[1],
    }
    # A click on a matrix needs none of the bootstraps above it.
    if request.htmx.target == "explore":
        return render(request, "results/_explore.html", context)
    return render(request, "results/results.html", context | panel_or_promise(request, member, study))


def report(request: PageRequest, study_id: int) -> HttpResponse:
    return report_response(*access_results(request.user, study_id))


def adjudicate(request: PageRequest, item_id: int) -> HttpResponse:
    member, item = access_item(request.user, item_id)
    study = item.study
    record = load_record(item.study, pk=item_id)
    others = [pk for pk in adjudication.unsettled(study) if pk != item_id]
    following = next((pk for pk in others if pk > item_id), others[0] if others else None)
    form = AdjudicationForm(request.POST or None, record.codebook, record.results[0])
    if form.is_valid():
        given = form.cleaned_data
        try:
            settled = adjudication.adjudicate(request.user, item, form.answers(), given["reason"], given["seen"])
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, f"{item.trace} is now {settled['class']}.")
            return redirect("adjudicate", following) if following else redirect("results", study.pk)
    context = {
        "member": member,
        "study": study,
        "item": item,
        "result": record.results[0],
        "adjudications": record.adjudications,
        "form": form,
        "others": len(others),
        "following": following,
    }
    # The adjudicator judges what the reviewers saw.
    trace = blinded_trace(Assignment(study=study, item=item))
    return render_with_timeline(request, "results/adjudicate.html", context, trace)


def import_file(request: PageRequest, study_id: int) -> HttpResponse:
    member, study = access_results(request.user, study_id)
    if request.method != "POST":
        context = {"member": member, "study": study, "form": ImportForm(), "past": past_imports(study)}
        return render(request, "results/import.html", context)
    form = ImportForm(request.POST, request.FILES)
    if not form.is_valid():
        return render(request, "results/_preview.html", {"refusal": form.first_error})
    given = form.cleaned_data
    shown: dict[str, Any] = {}
    try:
        labels = imports.open_labels(study, given["file"], form.picks)
        shown["picker"] = form.picker(labels.table, labels.columns)
        found = imports.match_labels(study, given["file"], labels, given["rater"])
    except Refused as refusal:
        return render(request, "results/_preview.html", shown | {"refusal": refusal})
    if not given["confirm"] or given["seen"] != found.mark:
        return render(request, "results/_preview.html", shown | {"found": found, "changed": given["confirm"]})
    imports.store_import(found)
    if found.new:
        messages.success(request, f"Imported {len(found.new):,} label{pluralize(found.new)}.")
    return HttpResponseClientRedirect(reverse("results", args=[study_id]))


@require_POST
def withdraw_import(request: PageRequest, study_id: int, import_number: int) -> HttpResponse:
    study = access_import(request.user, study_id, import_number)
    imports.withdraw_import(request.user, study, import_number)
    messages.success(request, "The import is withdrawn. Its labels no longer count.")
    return redirect("import_labels", study_id)
