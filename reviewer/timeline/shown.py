"""One card, with its evidence marked, as a template needs it."""

from collections import defaultdict
from functools import cached_property

from reviewer.timeline.cards import Card
from reviewer.timeline.code.blocks import Code
from reviewer.timeline.code.fields import CardCode
from reviewer.timeline.highlight import Mark, fold_button, folded, marked, merged, revealed, unfolded
from reviewer.timeline.notes import Notes, Place

FIRST_ROWS = 10
MORE_ROWS = 200
MOST_NOTES = 20
LINES = {"task": 4, "system": 4, "reasoning": 6, "user": 24, "assistant": 24}
OPEN_FOR_READING = ("task", "authorization")


class Shown:
    """Its markup is built here and not by the template, which would take several times as long over each field."""

    def __init__(self, card: Card, notes: Notes, hit: tuple[int, Mark] | None = None) -> None:
        self.card = card
        self.notes = notes
        self.hit = hit
        self.places = notes.on.get(card.key, [])
        self.code = CardCode(card)

    @property
    def position(self) -> int:
        return self.notes.outline.positions[self.card.key]

    @property
    def definition(self) -> Card | None:
        return self.notes.outline.definitions.get(self.card.title) if self.card.call else None

    @property
    def tone(self) -> str:
        return next((place.note.tone for place in self.places if place.note.finding), "")

    @property
    def remarks(self) -> list[Place]:
        """One place for each note: where the fault shows, if that is on this card."""
        remarked = [place for place in self.places if place.note.finding or place.note.comment or place.note.said]
        first = {place.note: place for place in reversed(remarked)}
        return list(first.values())[::-1][:MOST_NOTES]

    @property
    def starts_open(self) -> bool:
        # With no finding to lead the eye, a reader starts from what the run was meant to do.
        unflagged = self.card.kind in OPEN_FOR_READING and not self.notes.findings
        return bool(self.places) or unflagged or self.card.kind == "harness_errors"

    def name(self) -> str:
        return self._value(0)

    def body(self) -> str:
        name, body, _ = map(len, self.card.sections)
        # The setup must not push the steps off the screen, so what starts open starts short.
        first_rows = FIRST_ROWS
        if self.places and self.card.kind == "definition":
            first_rows = 1
        elif self.card.kind == "task":
            first_rows = 3
        return self.rows(name, name + body, first_rows)

    def result(self) -> str:
        return self.rows(len(self.card.texts) - len(self.card.sections[2]), len(self.card.texts))

    def rows(self, start: int, end: int, first: int = FIRST_ROWS) -> str:
        """Fields `start` to `end`: the first few and any that are marked, with the rest folded."""
        end = min(end, len(self.card.texts))
        if start >= end:
            return ""
        near = 1 if self.card.message else 0
        cited = [(max(at - near, start), min(at + 1 + near, end)) for at in self._marks if start <= at < end]
        parts = []
        for left, right in merged([(start, min(start + first, end)), *cited, (end, end)], 2 + 2 * near):
            if left > start:
                parts.append(fold_button("fields", start, left, f"{left - start:,} more fields"))
            parts += map(self._row, range(left, right))
            start = right
        return "".join(parts)

    def text(self, index: int, start: int, end: int) -> str:
        return unfolded(self.card.texts[index].value, self._marks.get(index, ()), start, end, self._code(index))

    def _row(self, index: int) -> str:
        on_label = [mark for mark in self._marks.get(index, ()) if not mark.end]
        label = marked(revealed(self.card.label(self.card.texts[index])).replace("].", "]<wbr>."), on_label)
        label = label and f'<span class="tl-label">{label}</span>'
        return f'<div class="tl-row">{label}{self._value(index)}</div>'

    def _value(self, index: int) -> str:
        lines = LINES.get(self.card.kind, 8)
        markup = folded(self.card.texts[index].value, self._marks.get(index, ()), lines, self._code(index))
        return f'<span class="tl-value" data-field="{index}">{markup}</span>'

    def _code(self, index: int) -> Code:
        return Code(self.card.texts[index].value, self.code.regions(index), self.notes.budget)

    @cached_property
    def _marks(self) -> dict[int, list[Mark]]:
        """By field. A mark that ends at 0 is on the field's label."""
        marks = defaultdict(list)
        cited = defaultdict(list)
        if self.hit:
            marks[self.hit[0]].append(self.hit[1])
        for place in self.places:
            cited[place.span.pointer].append(place)
        previous_end: dict[str, int] = {}
        for index, text in enumerate(self.card.texts if cited else ()):
            for place in cited.get(text.pointer, ()):
                if at := text.locate(place.span):
                    marks[index].append(Mark(*at, place.note.tone, place.name))
                # In JSON, a field's key lies between the value before and its own opening quote.
                if previous_end.get(text.pointer, 0) <= place.span.start < text.offset - 1:
                    marks[index].append(Mark(0, 0, place.note.tone, place.name))
            previous_end[text.pointer] = text.offset + len(text.encoded or text.value)
        return marks
