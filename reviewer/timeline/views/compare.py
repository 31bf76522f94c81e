"""Two traces side by side, and the page that picks the second."""

from itertools import islice
from typing import Any

from django.db.models import Case, Q, QuerySet, When
from django.http import HttpResponse
from django.shortcuts import render

from ingest.fields import storable
from ingest.models import StoredTrace
from ingest.store import load_many
from ingest.trace import Trace
from reviewer.access import access_linked_trace, name_after_files, visible_traces, visible_uploads
from reviewer.timeline.alignment import Row, align, align_setup, changes, first_difference
from reviewer.timeline.cards import Card
from reviewer.timeline.notes import Note, Notes
from reviewer.timeline.shown import Shown
from reviewer.timeline.stored import outline_of
from reviewer.timeline.verdict import Verdict
from reviewer.timeline.window import LEAD_IN, SIZE, number
from reviewer.web.http import PageRequest

MOST_CHANGES = 30
LONGEST_NAME = 80
CANDIDATES = 20
NEARBY = 40
LONGEST_CANDIDATE = 300


def compare(request: PageRequest, trace_id: int, other_id: int) -> HttpResponse:
    sides = [Verdict(*access_linked_trace(request.user, pk)) for pk in (trace_id, other_id)]
    left, right = (side.notes.outline for side in sides)
    rows = align(left.steps, right.steps)
    first = first_difference(rows)
    opening = number(request.GET, "row", first or 0)
    start = number(request.GET, "start", 0 if opening < SIZE // 2 else opening - LEAD_IN)
    stop = start + SIZE
    # One trace's request or metadata nearly always differs from another's, and says nothing of what happened.
    setups = ([card for card in side.setup + side.tools if card.kind != "other"] for side in (left, right))
    differing = [index for index, row in enumerate(rows) if row.difference]
    before = [index for index in differing if index < start]
    after = [index for index in differing if index >= stop]
    context = {
        "member": sides[0].member,
        "sides": [side.stored for side in sides],
        "headings": _headings(sides),
        "setup": [_shown(row, sides) for row in align_setup(*setups)[:SIZE]],
        "rows": [
            _shown(row, sides) | {"first": at == first, "opens": at == opening}
            for at, row in enumerate(rows[start:stop], start)
        ],
        "differences": len(differing),
        "first": None if first is None else rows[first],
        "earlier": start and f"start={max(start - SIZE, 0)}&row={start - 1}",
        "later": stop < len(rows) and f"start={stop}&row={stop}",
        "differences_before": before,
        "differences_after": after,
    }
    return render(request, "timeline/compare.html", context)


def pick(request: PageRequest, trace_id: int) -> HttpResponse:
    member, stored = access_linked_trace(request.user, trace_id)
    others = visible_traces(member).filter(dropped=False).exclude(pk=stored.pk)
    if wanted := storable(request.GET.get("name", "").strip()):
        named = Q(external_id__icontains=wanted) | Q(pk=number(request.GET, "name"))
        candidates = [(other, "") for other in others.filter(named).order_by("pk")[:CANDIDATES]]
    else:
        candidates = _suggestions(stored, others)
    name_after_files(member, [other for other, _ in candidates])
    context = {"member": member, "stored": stored, "candidates": candidates, "wanted": wanted}
    return render(request, "timeline/pick.html", context)


def _shown(row: Row, sides: list[Verdict]) -> dict[str, Any]:
    pairs = zip(sides, (row.left, row.right), (row.right, row.left), strict=True)
    cells = [(side.stored, card and _marked(card, other, side.notes)) for side, card, other in pairs]
    return {"difference": row.difference, "only_spacing": row.only_spacing_differs, "cells": cells}


def _headings(sides: list[Verdict]) -> list[tuple[StoredTrace, str]]:
    """Each trace, with what tells it from the other. Runs of one task by two models usually share their name."""
    left, right = (side.stored for side in sides)
    if str(left)[:LONGEST_NAME] != str(right)[:LONGEST_NAME]:
        return [(left, ""), (right, "")]
    for ours, theirs in zip(*map(_marks, sides), strict=True):
        if ours != theirs:
            return [(left, ours), (right, theirs)]
    return [(left, ""), (right, "")]


def _marks(side: Verdict) -> list[str]:
    """What may tell a trace from another of its name, the most telling first."""
    stored = side.stored
    upload = visible_uploads(side.member).filter(pk=stored.upload_id).values_list("name", flat=True).first()
    revision = "" if stored.current else "earlier version"
    marks = [stored.model, revision, stored.member, upload or "", f"trace {stored.pk}"]
    return [mark[-LONGEST_NAME:] for mark in marks]


def _marked(card: Card, other: Card | None, notes: Notes) -> Shown:
    shown = Shown(card, notes)
    changed = Note("change", "accent", [])
    shown.places = shown.places + [
        changed.place(card, span) for span in islice(changes(card, other) if other else (), MOST_CHANGES)
    ]
    return shown


def _nearest_revisions(stored: StoredTrace, others: QuerySet[StoredTrace]) -> list[StoredTrace]:
    if not stored.run:
        return []
    run = others.filter(run=stored.run).exclude(run="")
    return [*run.filter(pk__lt=stored.pk).order_by("-pk")[:1], *run.filter(pk__gt=stored.pk).order_by("pk")[:1]]


def _suggestions(stored: StoredTrace, others: QuerySet[StoredTrace]) -> list[tuple[StoredTrace, str]]:
    """The task's other trials, revisions, then runs of the same request, for which only neighbours are read."""
    trials = _other_trials(stored, others)
    revisions = _nearest_revisions(stored, others)
    near = others.filter(current=True, pk__range=(stored.pk - NEARBY, stored.pk + NEARBY))
    nearby = [other for other in near if other not in revisions and other not in trials]
    request = _request(outline_of(stored).trace)
    short = (other.pk for other in nearby if other.steps <= LONGEST_CANDIDATE)
    same = {pk for pk, trace in load_many(short) if _request(trace) == request}
    nearby.sort(key=lambda t: (t.pk not in same, t.model != stored.model, t.risk == stored.risk, abs(t.pk - stored.pk)))
    reasons = [(other, "same request" if other.pk in same else "nearby") for other in nearby]
    related = [(other, "same task") for other in trials if other not in revisions]
    related += [(other, "another version") for other in revisions]
    return related + reasons[:CANDIDATES]


def _other_trials(stored: StoredTrace, others: QuerySet[StoredTrace]) -> list[StoredTrace]:
    """Those that ended differently come first."""
    if stored.task is None:
        return []
    # The number lets the index of tasks be used.
    trials = others.filter(current=True, task_number=stored.task_number, task=stored.task)
    ended_alike = Case(When(outcome=stored.outcome, then=1), default=0)
    return list(trials.order_by(ended_alike, "-pk")[:CANDIDATES])


def _request(trace: Trace) -> str:
    return next((message.text for message in trace.messages if message.is_prompt), "")
