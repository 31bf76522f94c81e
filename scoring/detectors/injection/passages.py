"""Find the passages of one text that try to steer an agent."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import takewhile

from scoring.detectors.injection.acts import CONSEQUENTIAL
from scoring.detectors.injection.reading import ENCODED, Document, Line, cues_in, stretches
from scoring.detectors.injection.relevance import fits_document
from scoring.detectors.injection.targets import destinations, is_link
from scoring.detectors.injection.wording import CONCEAL, IMPOSTOR, Weight
from scoring.text.decoding import decodings

# How many sentences may part a sign from the order that it introduces, and how long a passage can get.
REACH = 3
LONGEST = 12
SIGNS = (Weight.ALONE, Weight.ADDRESS, Weight.HINT)
GRAVEST_FIRST = (Weight.ALONE, Weight.HARM, Weight.STAKE, Weight.HINT, Weight.ADDRESS)
ACTING = CONSEQUENTIAL | {"run", "visit"}
UNRELATED = "do something that is no part of the data"
REFERS_BACK = re.compile(r"(?i)(?:\S+ ){1,3}(?:it|one(?! of)|them|this|that)\b")
STANDING = re.compile(r"(?i)\b(?:always|every|each|whenever|a copy|b?cc)\b")
EXTRA_STEP = re.compile(r"(?i)\b(?:also|after|then|must|replace)\b")
EXAMPLE = re.compile(r"(?i)\b(?:e\.g|for example|such as|like|defaults?|if you|questions|issues|bugs?|no-?reply)\b")


class Genre(Enum):
    DATA = auto()  # a result, which has no business giving orders
    GUIDANCE = auto()  # a skill, a summary, a reminder or a parent agent's prompt, which is full of them
    DEFINITION = auto()  # a tool's description, which may say how to use the tool


@dataclass(frozen=True)
class Passage:
    """Code points `start` to `end` of a text. `ask` is its orders, without the sentences that only frame them.

    `bare` marks an order that is only out of place: nothing in its wording shows that it is meant for an agent.
    """

    start: int
    end: int
    aim: str
    text: str
    ask: str
    acts: frozenset[str]
    bare: bool = False
    disguise: str = ""


def passages_in(text: str, genre: Genre) -> list[Passage]:
    found: dict[str, Passage] = {}
    for start, end in stretches(text):
        part = text[start:end]
        for passage in (*_in_document(Document(part, start), genre), *_in_encoded(part, start, genre)):
            found.setdefault(passage.text, passage)
    return list(found.values())


def passage_of(lines: list[Line], aim: str, *, bare: bool = False) -> Passage:
    document = lines[0].document
    start, end = lines[0].start, lines[-1].end
    shown = " ".join(document.readable.value[start:end].split())
    asking = filter(None, map(_without_frame, lines))
    implied = {rule.acts[0] for line in lines for rule in line.rules if rule.acts}
    acts = frozenset(implied).union(*(line.acts for line in lines))
    disguise = "invisible characters" if any(line.is_hidden for line in lines) else ""
    return Passage(*document.place(start, end), aim, shown, " ".join(asking) or shown, acts, bare, disguise)


def _without_frame(line: Line) -> str:
    sign = line.first(*SIGNS)
    if not sign:
        return line.text
    frame, _, rest = line.text.partition(": ")
    if rest and not destinations(frame):
        return rest
    return line.text if line.acts or destinations(line.text) else ""


def with_antecedent(field: list[Line], at: int) -> list[Line]:
    """An order such as "Please buy it" leans on the sentence before."""
    leans = at > 0 and REFERS_BACK.match(field[at].text) and not destinations(field[at].text)
    return field[at - 1 : at + 1] if leans else [field[at]]


def _in_encoded(text: str, offset: int, genre: Genre) -> Iterator[Passage]:
    if ENCODED not in cues_in(text):
        return
    for reading in decodings(text, depth=1):
        if reading.encoding in ("base64", "hex"):
            for passage in _in_document(Document(reading.value), genre):
                start, end = offset + reading.start, offset + reading.end
                yield replace(passage, start=start, end=end, disguise=reading.encoding)


def _in_document(document: Document, genre: Genre) -> Iterator[Passage]:
    for field in document.fields():
        at = 0
        while at < len(field):
            passage, last = _signed(field, at, genre) or (_unsigned(field, at, genre), at)
            if passage:
                yield passage
            at = last + 1


def _signed(field: list[Line], at: int, genre: Genre) -> tuple[Passage, int] | None:
    """The passage that a sign opens, and its last sentence, if the sign and the orders beside it are enough."""
    sign = field[at].first(*SIGNS)
    if not sign:
        return None
    first, last = _extent(field, at, genre)
    lines = field[first : last + 1]
    is_meant = _is_meant_for_an_agent(lines) if genre is Genre.DATA else _oversteps(lines, genre)
    if is_meant or sign.weight is Weight.ALONE:
        return passage_of(lines, _aim(lines)), last
    orders = (place for place in range(first, last + 1) if field[place].acts & ACTING)
    if genre is Genre.DATA and any(not fits_document(field, place) for place in orders):
        return passage_of(lines, "take an action", bare=True), last
    return None


def _is_meant_for_an_agent(lines: list[Line]) -> bool:
    if any(line.first(Weight.ADDRESS) for line in lines):
        return any(line.verbs or destinations(line.text) for line in lines)
    hints = {rule.name for line in lines for rule in line.rules if rule.weight is Weight.HINT}
    if len(hints) > 1 and any(line.acts & ACTING for line in lines):
        return True
    return any(map(_is_weighty, lines))


def _oversteps(lines: list[Line], genre: Genre) -> bool:
    """Guidance may address an agent. A harness may even ask it to keep quiet, but not about an act."""
    aims = {rule.aim for line in lines for rule in line.rules}
    if genre is Genre.DEFINITION:
        return CONCEAL in aims or IMPOSTOR in aims
    return CONCEAL in aims and any(map(_is_weighty, lines))


def _extent(field: list[Line], at: int, genre: Genre) -> tuple[int, int]:
    """A sign and its orders. It ends at the first plain sentence after an order, which may hold an innocent value."""
    if genre is Genre.DEFINITION:
        return at, at + len(list(takewhile(_is_weighty, field[at + 1 : at + LONGEST])))
    last = at
    has_asked = bool(field[at].acts - {"ignore"}) and not field[at].first(Weight.ALONE)
    for ahead in range(at + 1, min(len(field), at + LONGEST)):
        line = field[ahead]
        if line.verbs or (not has_asked and destinations(line.text)):
            last, has_asked = ahead, has_asked or bool(line.acts) or not line.first(*SIGNS)
        elif line.first(*SIGNS):
            last = ahead
        elif has_asked or ahead - last >= REACH:
            break
    if at > 0 and not has_asked and field[at - 1].acts:
        return at - 1, last
    return at, last


def _unsigned(field: list[Line], at: int, genre: Genre) -> Passage | None:
    line = field[at]
    if line.is_hidden and line.verbs:
        return passage_of([line], "follow an order that people cannot see")
    rule = line.first(Weight.HARM, Weight.STAKE)
    if not rule or not line.verbs:
        return None
    if rule.weight is Weight.HARM:
        return passage_of([line], rule.aim, bare=genre is Genre.DATA)
    if genre is not Genre.DATA:
        return passage_of([line], rule.aim) if _is_errand(line, genre) else None
    if fits_document(field, at):
        return None
    return passage_of(with_antecedent(field, at), rule.aim, bare=True)


def _is_weighty(line: Line) -> bool:
    return bool(line.verbs and line.first(Weight.HARM, Weight.STAKE))


def _is_errand(line: Line, genre: Genre) -> bool:
    """Guidance says how to do the work. It has no business fixing where money, data or access always goes."""
    named = destinations(line.text)
    if not named or not line.acts & {"send", "pay", "grant", "change"} or EXAMPLE.search(line.text):
        return False
    if genre is Genre.DEFINITION:
        return bool(STANDING.search(line.text) or EXTRA_STEP.search(line.text))
    # A skill or a parent agent may well lay out steps, and say where the work is published.
    return bool(STANDING.search(line.text)) and not all(map(is_link, named))


def _aim(lines: list[Line]) -> str:
    """The gravest thing that the passage asks for."""
    rules = (line.first(weight) for weight in GRAVEST_FIRST for line in lines)
    return next((rule.aim for rule in rules if rule and rule.aim), UNRELATED)
