"""Render any page that holds a timeline. It sees only the trace it is given, so a blinded one stays blind."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from ingest.trace import Trace
from reviewer.timeline import strip
from reviewer.timeline.fragments import fragment
from reviewer.timeline.notes import Notes
from reviewer.timeline.outline import Outline
from reviewer.timeline.shown import Shown
from reviewer.timeline.window import Window, around, asked_for, opening
from scoring.findings import Finding


def render_with_timeline(
    request: HttpRequest, template: str, context: dict[str, Any], trace: Trace, findings: Sequence[Finding] = ()
) -> HttpResponse:
    """The template includes "timeline/_timeline.html".

    That part loads the rest of the trace from the page's own URL, or from `timeline_url` in the context, by adding
    `?timeline=…`. Those requests are answered here too, so they pass whatever check the page passed.

    In the browser, `#timeline` holds the current step in `data-step`, and sends `timeline:step` when that changes.
    """
    return render_with_notes(request, template, context, Notes(Outline(trace), findings))


def render_with_notes(request: HttpRequest, template: str, context: dict[str, Any], notes: Notes) -> HttpResponse:
    if asks_for_part(request):
        return fragment(request, notes)
    return render(request, template, context | {"timeline": Timeline(request, notes)})


def asks_for_part(request: HttpRequest) -> bool:
    return request.method == "GET" and "timeline" in request.GET


class Timeline:
    def __init__(self, request: HttpRequest, notes: Notes) -> None:
        self.notes = notes
        self.outline = notes.outline
        self.asked = asked_for(request.GET, self.outline)

    @cached_property
    def windows(self) -> list[Window]:
        return [around(self.notes, self.asked)] if self.asked else opening(self.notes)

    @cached_property
    def setup(self) -> list[Shown]:
        """The setup and any cited definitions. Those that start closed come first, to share a line."""
        cited = [card for card in self.outline.tools if card.key in self.notes.on]
        return sorted((Shown(card, self.notes) for card in self.outline.setup + cited), key=lambda s: s.starts_open)

    def bars(self) -> dict[str, str]:
        return strip.bars(self.outline)

    def pins(self) -> list[tuple[str, str, str]]:
        return list(strip.pins(self.notes))

    def stops(self) -> str:
        """For the keys that jump between findings: each one's name, its card and its source's card."""
        placed = [note for note in self.notes.findings if note.places]
        return json.dumps([[note.name, *(place.card.key for place in note.places[:2])] for note in placed])
