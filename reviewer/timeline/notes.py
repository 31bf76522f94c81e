"""Findings and comments, placed on the cards that they cite."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ingest.text import Span
from reviewer.timeline.cards import Card
from reviewer.timeline.code.lexing import Budget
from reviewer.timeline.highlight import Mark, excerpt
from reviewer.timeline.judged import Said
from reviewer.timeline.outline import Outline
from scoring.findings import Finding
from scoring.risks import RISKS, Risk


@dataclass(eq=False)
class Note:
    """A finding, a comment or an answer of the judge. `name` ties it to its marks in the page."""

    name: str
    tone: str
    places: list["Place"]
    finding: Finding | None = None
    comment: Any = None
    said: Said | None = None

    def place(self, card: Card, span: Span) -> "Place":
        """The first place is where the fault shows; any others are where it came from."""
        self.places.append(Place(self, card, span, is_source=bool(self.places)))
        return self.places[-1]

    @property
    def risk(self) -> Risk | None:
        return RISKS.get(self.finding.risk) if self.finding else None

    @property
    def title(self) -> str:
        if self.risk:
            return self.risk.title
        return self.finding.risk if self.finding else ""

    @property
    def flow(self) -> list["Place"]:
        """The first few sources, then the place where the fault shows."""
        return self.places[1:4] + self.places[:1]


class Place(NamedTuple):
    note: Note
    card: Card
    span: Span
    is_source: bool

    @property
    def name(self) -> str:
        return self.note.name + "-source" * self.is_source

    @property
    def where(self) -> str:
        if self.card.kind == "definition":
            return f"Definition of {self.card.title}"
        return f"Result of {self.card.title}" if self.span.step != self.card.step else self.card.title

    @property
    def excerpt(self) -> str:
        """The evidence with a little around it, from the field that holds most of it."""
        located = ((text, text.locate(self.span)) for text in self.card.texts)
        found = [(text, at) for text, at in located if at]
        if not found:
            quote = self.note.finding.quote if self.note.finding and not self.is_source else ""
            return excerpt(quote, Mark(0, len(quote), self.note.tone))
        text, (start, end) = max(found, key=lambda each: each[1][1] - each[1][0])
        return excerpt(text.value, Mark(start, end, self.note.tone))


class Notes:
    def __init__(
        self,
        outline: Outline,
        findings: Iterable[Finding] = (),
        comments: Iterable[Any] = (),
        answers: Iterable[Said] = (),
    ) -> None:
        self.outline = outline
        # Notes are made for one response, so all of its cards share this.
        self.budget = Budget()
        self.on: defaultdict[str, list[Place]] = defaultdict(list)
        worst_first = sorted(findings, key=lambda finding: (-finding.severity, -finding.confidence))
        self.findings = [
            self._add(Note(f"finding-{number}", finding.severity.name, [], finding), finding.evidence)
            for number, finding in enumerate(worst_first, 1)
        ]
        self.comments = [
            self._add(Note(f"comment-{comment.pk}", "accent", [], comment=comment), comment.spans)
            for comment in comments
        ]
        self.answers = [
            self._add(Note(f"answer-{number}", "accent", [], said=said), said.spans(outline.trace))
            for number, said in enumerate(answers, 1)
        ]

    def _add(self, note: Note, spans: Sequence[Span]) -> Note:
        for span in spans:
            if card := self.outline.holding(span.pointer):
                self.on[card.key].append(note.place(card, span))
        return note
