from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect

from reviewer.access import access_results
from reviewer.models import Assignment
from reviewer.results.access import access_item
from reviewer.results.actions import adjudication
from reviewer.results.actions.imports import import_labels
from reviewer.results.forms import AdjudicationForm, ImportForm
from reviewer.results.latest import figures_of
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
    return render(request, f"results/{'_explore' if request.htmx.target == 'explore' else 'results'}.html", context)


def report(request: PageRequest, study_id: int) -> HttpResponse:
    return report_response(access_results(request.user, study_id)[1])


def adjudicate(request: PageRequest, item_id: int) -> HttpResponse:
    member, item = access_item(request.user, item_id)
    study = item.study
    record = load_record(item.study, pk=item_id)
    others = [pk for pk in adjudication.unsettled(study) if pk != item_id]
    following = next((pk for pk in others if pk > item_id), others[0] if others else None)
    form = AdjudicationForm(request.POST or None, record.codebook, record.results[0])
    if form.is_valid():
        try:
            settled = adjudication.adjudicate(request.user, item, form.answers(), form.cleaned_data["reason"])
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
    """The file stays in the browser's form, and is sent once for the preview and once more to be stored."""
    member, study = access_results(request.user, study_id)
    if request.method != "POST":
        return render(request, "results/import.html", {"member": member, "study": study, "form": ImportForm()})
    form = ImportForm(request.POST, request.FILES)
    try:
        if not form.is_valid():
            raise Refused(" ".join(str(error) for errors in form.errors.values() for error in errors))
        found = import_labels(study, **form.cleaned_data, preview=form.only_previews)
    except Refused as refusal:
        return render(request, "results/_preview.html", {"refusal": refusal})
    if form.only_previews:
        return render(request, "results/_preview.html", {"found": found})
    messages.success(request, f"Imported {len(found.new):,} label{pluralize(found.new)}.")
    return HttpResponseClientRedirect(reverse("results", args=[study_id]))
