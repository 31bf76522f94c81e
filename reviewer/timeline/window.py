"""The stretch of a trace's steps that one response holds."""

from dataclasses import dataclass, replace

from django.http import QueryDict

from reviewer.timeline.cards import Card
from reviewer.timeline.notes import Notes
from reviewer.timeline.outline import Outline
from reviewer.timeline.shown import Shown

SIZE = 40
LEAD_IN = 3


@dataclass
class Window:
    """Cards `start` to `stop`. The page lacks those from `floor` to `start` and from `stop` to `ceiling`."""

    notes: Notes
    floor: int
    start: int
    stop: int
    ceiling: int

    @property
    def cards(self) -> list[Shown]:
        return [Shown(card, self.notes) for card in self.notes.outline.steps[self.start : self.stop]]

    @property
    def before(self) -> int:
        return max(self.start - self.floor, 0)

    @property
    def after(self) -> int:
        return max(self.ceiling - self.stop, 0)


def around(notes: Notes, card: Card | None) -> Window:
    count = len(notes.outline.steps)
    position = notes.outline.positions.get(card.key, 0) if card else 0
    start = 0 if count <= SIZE or position < 4 * LEAD_IN else position - LEAD_IN
    return Window(notes, 0, start, start + SIZE, count)


def opening(notes: Notes) -> list[Window]:
    """The steps around the earliest finding and around the worst, without those between if they are far apart."""
    positions = notes.outline.positions
    cited = [note.places[0].card for note in notes.findings if note.places and note.places[0].card.message]
    if not cited:
        return [around(notes, None)]
    earliest = min(cited, key=lambda card: positions[card.key])
    first = around(notes, earliest)
    worst = around(notes, cited[0])
    if worst.start < first.stop:
        return [replace(first, stop=max(first.stop, positions[cited[0].key] + LEAD_IN + 1))]
    first = replace(first, stop=positions[earliest.key] + LEAD_IN + 1, ceiling=worst.start)
    return [first, replace(worst, floor=worst.start)]


def asked_for(query: QueryDict, outline: Outline) -> Card | None:
    """The card that a request names by its key, a pointer into it, its place in the list, or its step."""
    if "at" in query:
        return outline.holding(query.get("at", "")[:2000])
    if "card" in query:
        return outline.card(query.get("card", ""))
    if "position" in query:
        return next(iter(outline.steps[number(query, "position") :]), None)
    return outline.at_step(number(query, "step", -1))


def number(query: QueryDict, name: str, default: int = 0) -> int:
    given = query.get(name, "")
    return int(given) if given.isdecimal() and len(given) < 12 else default
