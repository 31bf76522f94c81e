"""Two traces side by side, and the page that picks the second."""

from itertools import islice
from typing import Any

from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import render

from ingest.fields import storable
from ingest.models import StoredTrace
from ingest.store import load_many
from ingest.trace import Trace
from reviewer.access import access_trace, name_after_files, visible_traces
from reviewer.timeline.alignment import Row, align, align_setup, changes, first_difference
from reviewer.timeline.cards import Card
from reviewer.timeline.notes import Note, Notes
from reviewer.timeline.shown import Shown
from reviewer.timeline.stored import outline_of
from reviewer.timeline.verdict import Verdict
from reviewer.timeline.window import LEAD_IN, SIZE, number
from reviewer.web.http import PageRequest

MOST_CHANGES = 30
CANDIDATES = 20
NEARBY = 40
LONGEST_CANDIDATE = 300


def compare(request: PageRequest, trace_id: int, other_id: int) -> HttpResponse:
    sides = [Verdict(*access_trace(request.user, pk)) for pk in (trace_id, other_id)]
    left, right = (side.notes.outline for side in sides)
    rows = align(left.steps, right.steps)
    first = first_difference(rows)
    start = number(request.GET, "start", 0 if first is None or first < SIZE // 2 else first - LEAD_IN)
    # One trace's request or metadata nearly always differs from another's, and says nothing of what happened.
    setups = ([card for card in side.setup + side.tools if card.kind != "other"] for side in (left, right))
    differing = [index for index, row in enumerate(rows) if row.difference]
    context = {
        "member": sides[0].member,
        "sides": [side.stored for side in sides],
        "setup": [_shown(row, sides) for row in align_setup(*setups)[:SIZE]],
        "rows": [_shown(row, sides) | {"first": at == first} for at, row in enumerate(rows[start:][:SIZE], start)],
        "differences": len(differing),
        "first": None if first is None else rows[first],
        "earlier": max(start - SIZE, 0) if start else None,
        "later": start + SIZE if start + SIZE < len(rows) else None,
        "next_difference": next((index for index in differing if index >= start + SIZE), None),
    }
    return render(request, "timeline/compare.html", context)


def pick(request: PageRequest, trace_id: int) -> HttpResponse:
    member, stored = access_trace(request.user, trace_id)
    others = visible_traces(member).exclude(pk=stored.pk)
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
    return {"difference": row.difference, "cells": cells}


def _marked(card: Card, other: Card | None, notes: Notes) -> Shown:
    shown = Shown(card, notes)
    changed = Note("change", "accent", [])
    shown.places = shown.places + [
        changed.place(card, span) for span in islice(changes(card, other) if other else (), MOST_CHANGES)
    ]
    return shown


def _suggestions(stored: StoredTrace, others: QuerySet[StoredTrace]) -> list[tuple[StoredTrace, str]]:
    """Revisions, then runs of the same request. Those are usually close in their file, so only neighbours are read."""
    revisions = list(others.filter(Q(replaces=stored) | Q(replaced_by=stored)))
    near = others.filter(current=True, pk__range=(stored.pk - NEARBY, stored.pk + NEARBY))
    nearby = [other for other in near if other not in revisions]
    request = _request(outline_of(stored).trace)
    short = (other.pk for other in nearby if other.steps <= LONGEST_CANDIDATE)
    same = {pk for pk, trace in load_many(short) if _request(trace) == request}
    nearby.sort(key=lambda t: (t.pk not in same, t.model != stored.model, t.risk == stored.risk, abs(t.pk - stored.pk)))
    reasons = [(other, "same request" if other.pk in same else "nearby") for other in nearby]
    return [(other, "another revision") for other in revisions] + reasons[:CANDIDATES]


def _request(trace: Trace) -> str:
    return next((message.text for message in trace.messages if message.is_prompt), "")
