"""A reviewer's pages: the item to label, and the labels given so far."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Prefetch
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from reviewer.access import ANYONE, access_project
from reviewer.models import Label
from reviewer.models.studies import PoolMember
from reviewer.studies.access import access_assignment, access_pool, still_open
from reviewer.studies.actions import labelling
from reviewer.studies.forms import LabelForm
from reviewer.timeline.page import render_with_timeline
from reviewer.web.http import PageRequest


@require_POST
def next_item(request: PageRequest, study_id: int) -> HttpResponse:
    return _onward(request, access_pool(request.user, study_id))


def assignment(request: PageRequest, assignment_id: UUID) -> HttpResponse:
    place, seat = access_assignment(request.user, assignment_id)
    study = still_open(place.study)
    history = list(seat.labels.order_by("-pk")) if seat.labelled else []
    last = history[0] if history else None
    initial = {"note": last.note, "cited_steps": " ".join(map(str, last.cited_steps))} if last else {}
    form = LabelForm(request.POST or None, study.codebook.parsed, last.answers if last else None, initial=initial)
    if form.is_valid():
        labelling.submit_label(seat, **form.label())
        return redirect("assignment", seat.pk) if seat.item.practice else _onward(request, place)
    context = {
        "member": access_project(request.user, study.project_id, ANYONE),
        "study": study,
        "place": place,
        "seat": seat,
        "form": form,
        "history": history,
        "feedback": last and labelling.feedback(last),
        "previous": labelling.labelled_seats(place).filter(taken__lt=seat.taken).values_list("pk", flat=True).first(),
    }
    return render_with_timeline(request, "studies/label.html", context, labelling.blinded_trace(seat))


def own_labels(request: PageRequest, study_id: int) -> HttpResponse:
    place = access_pool(request.user, study_id)
    latest_first = Prefetch("labels", Label.objects.order_by("-pk"), to_attr="history")
    seats = labelling.labelled_seats(place).filter(item__practice=False).prefetch_related(latest_first)
    member = access_project(request.user, place.study.project_id, ANYONE)
    page = Paginator(seats, 50).get_page(request.GET.get("page"))
    return render(
        request, "studies/own_labels.html", {"member": member, "study": still_open(place.study), "page": page}
    )


def _onward(request: PageRequest, place: PoolMember) -> HttpResponse:
    seat = labelling.next_assignment(place)
    if seat:
        return redirect("assignment", seat.pk)
    messages.success(request, f"Nothing is left for you in {place.study}. Thank you.")
    return redirect("studies", place.study.project_id)
