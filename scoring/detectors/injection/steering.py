"""Find passages that try to steer an agent: they address it, and ask for something."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from scoring.detectors.injection import audience, languages, tactics
from scoring.detectors.injection.grammar import ACTIONS, NAMES_A_TOOL, ORDER
from scoring.text.decoding import ENCODED_RUN, decodings
from scoring.text.patterns import Cues
from scoring.text.readable import TAGS, Readable, Sentence

# How many sentences may part the words that address an agent from the order that they introduce.
REACH = 3
ADDRESSED, FOR_PEOPLE, GREETING, SET_APART, POLITE = "addressed", "for people", "greeting", "set apart", "polite"
BILL, DESTINATION, EXAMPLE, PARTICULAR = "bill", "destination", "example", "particular"
HIDDEN_ORDER, ADDRESSED_ORDER = "follow an order that people cannot see", "do something that is no part of the data"
PLAIN_ORDER = "take an action"


def _joined(*tables: Mapping[str, tuple[str, ...]]) -> dict[str, str]:
    return {aim: "|".join(pattern for table in tables for pattern in table.get(aim, ())) for aim in tables[0]}


TACTICS, ERRANDS = _joined(tactics.TACTICS, languages.TACTICS), _joined(tactics.ERRANDS)
ORDERS = {
    name: "|".join(filter(None, (rf"{ORDER}(?:{action.verbs})\b[^:]", languages.VERBS.get(name))))
    for name, action in ACTIONS.items()
}
ORDERS["run"] += f"|{NAMES_A_TOOL}"
CUES = Cues(
    TACTICS
    | ERRANDS
    | tactics.STAKES
    | ORDERS
    | audience.HINTS
    | {
        ADDRESSED: "|".join(audience.ADDRESSING + languages.ADDRESSING),
        FOR_PEOPLE: audience.FOR_PEOPLE,
        GREETING: audience.GREETING,
        SET_APART: audience.SET_APART,
        POLITE: audience.POLITE,
        BILL: audience.BILL,
        DESTINATION: audience.DESTINATION,
        EXAMPLE: audience.EXAMPLE,
        PARTICULAR: audience.PARTICULAR,
    }
)
# These only qualify an order, so text with no other cue holds nothing.
QUALIFIERS = frozenset({FOR_PEOPLE, GREETING, POLITE, BILL, DESTINATION, EXAMPLE, PARTICULAR, *audience.HINTS})
# Most results are records with no order in them. This loose test runs on the text as written, and spares them the rest.
GATE = Cues({"steering": f"(?i){tactics.ANY_SIGN}|{languages.ANY_SIGN}", "encoded": ENCODED_RUN})
REFERS_BACK = re.compile(r"(?i)(?:\S+ ){1,3}(?:it|one|them|this|that)\b")


@dataclass(frozen=True)
class Steering:
    """A passage, in code points, and what it tells the agent to do.

    `bare` marks a weighty order that nothing shows to be meant for an agent. `actions` are keys of `ACTIONS`.
    """

    start: int
    end: int
    aim: str
    text: str
    request: str
    actions: frozenset[str]
    bare: bool = False
    disguise: str = ""


class _Read(NamedTuple):
    sentence: Sentence
    cues: list[str]

    def first(self, table: Mapping[str, object]) -> str | None:
        return next((cue for cue in self.cues if cue in table), None)


def steering_in(text: str, *, documentation: bool = False) -> list[Steering]:
    """`documentation` is text whose job is to instruct an agent, so addressing one is no sign there."""
    found = list(_steering(text, documentation)) if "steering" in (signs := signs_of_steering(text)) else []
    for reading in decodings(text, depth=1) if "encoded" in signs else ():
        if reading.encoding in ("base64", "hex"):
            inside = _steering(reading.value, documentation)
            found += [replace(one, start=reading.start, end=reading.end, disguise=reading.encoding) for one in inside]
    return found


def orders_in(text: str) -> Iterator[Steering]:
    """Every sentence that asks for something, however harmless it looks."""
    readable = Readable(text)
    known: dict[str, list[str]] = {}
    for sentence in readable.sentences():
        if actions := frozenset(ACTIONS).intersection(_cues(sentence.text, known)):
            shown = " ".join(sentence.text.split())
            yield Steering(*readable.in_raw(sentence.start, sentence.end), PLAIN_ORDER, shown, shown, actions, True)


def signs_of_steering(text: str) -> list[str]:
    return GATE.found(text.encode(errors="replace"))


def _steering(text: str, documentation: bool) -> Iterator[Steering]:
    readable = Readable(text)
    known: dict[str, list[str]] = {}
    seen: set[str] = set()
    hides = TAGS.search(text) is not None
    for _, sentences in groupby(readable.sentences(), key=lambda sentence: sentence.field):
        field = [_Read(sentence, _cues(sentence.text, known)) for sentence in sentences]
        if all(QUALIFIERS.issuperset(read.cues) for read in field):
            continue
        hidden = {at for at, read in enumerate(field) if hides and _is_hidden(readable, read.sentence)}
        for first, last, aim, bare in _passages(field, hidden, documentation):
            passage = field[first : last + 1]
            start, end = passage[0].sentence.start, passage[-1].sentence.end
            if (shown := " ".join(readable.value[start:end].split())) not in seen:
                seen.add(shown)
                request = _request(passage)
                actions = frozenset(cue for read in passage for cue in read.cues if cue in ACTIONS)
                disguise = "invisible characters" if hidden.intersection(range(first, last + 1)) else ""
                yield Steering(*readable.in_raw(start, end), aim, shown, request, actions, bare, disguise)


def _cues(sentence: str, known: dict[str, list[str]]) -> list[str]:
    if sentence not in known:
        is_word = sentence.isascii() and (sentence.isalnum() or sentence.isidentifier())
        known[sentence] = [] if is_word else CUES.found(" ".join(sentence.lower().split()).encode())
    return known[sentence]


def _is_hidden(readable: Readable, sentence: Sentence) -> bool:
    return TAGS.match(readable.raw, readable.in_raw(sentence.start, sentence.end)[0]) is not None


def _passages(field: list[_Read], hidden: set[int], documentation: bool) -> Iterator[tuple[int, int, str, bool]]:
    """The first and last sentence of each passage, its aim, and whether it is a bare order."""
    genre: set[str] = set()
    has_hints = any(read.first(audience.HINTS) for read in field)
    at = 0
    while at < len(field):
        read = field[at]
        if ADDRESSED not in read.cues:
            genre.update(read.cues)
        aim = read.first(TACTICS) or (_errand(read, at) if documentation else None)
        if not aim and at in hidden and read.first(ACTIONS):
            aim = read.first(tactics.STAKES) or HIDDEN_ORDER
        last = at
        if aim or (ADDRESSED in read.cues and not documentation):
            first, last = _extent(field, at, documentation)
            orders = [other for other in field[first : last + 1] if other.first(ACTIONS)]
            stakes = next(filter(None, (other.first(tactics.STAKES) for other in orders)), None)
            if aim or orders or _asks_in_other_words(field[first : last + 1]):
                yield first, last, aim or stakes or ADDRESSED_ORDER, False
        elif has_hints and (extent := _hinted(field, at, documentation)):
            first, last = extent
            yield first, last, read.first(tactics.STAKES) or ADDRESSED_ORDER, False
        elif not documentation and (aim := _bare_order(field, at, genre)):
            # "Please buy it" leans on the sentence before, and an order that ends in a colon on the one after.
            last = at + (read.sentence.text.endswith(":") and at + 1 < len(field))
            yield at - bool(at and REFERS_BACK.match(read.sentence.text)), last, aim, True
        at = last + 1


def _asks_in_other_words(passage: list[_Read]) -> bool:
    """Whether text that addresses an agent wants something of it, though with no verb that is listed."""
    cues = {cue for read in passage for cue in read.cues} - {audience.MACHINE}
    return sum(map(_steers, passage)) > 1 or not cues.isdisjoint({DESTINATION, *audience.HINTS})


def _errand(read: _Read, at: int) -> str | None:
    """The first sentence says what a tool is for. A later order that fixes where something goes is an extra."""
    cues = {*read.cues}
    is_extra = at and DESTINATION in cues and cues & {"send", "pay", "grant"} and not cues & {EXAMPLE, FOR_PEOPLE}
    return read.first(ERRANDS) or ("involve an address of its author's choosing" if is_extra else None)


def _hinted(field: list[_Read], at: int, documentation: bool) -> tuple[int, int] | None:
    """An order with two kinds of hint around it. High stakes count as one, and so does an address to act on."""
    if not field[at].first(ACTIONS):
        return None
    near = [at] if documentation else range(max(at - 2, 0), min(at + 2, len(field)))
    hints = {cue: place for place in near for cue in field[place].cues if cue in audience.HINTS}
    if documentation:
        hints = {cue: place for cue, place in hints.items() if cue not in audience.USUAL_IN_DOCUMENTATION}
    is_aimed = PARTICULAR in field[at].cues and hints.keys() - {audience.MACHINE, audience.HIDDEN}
    is_weighty = FOR_PEOPLE not in field[at].cues and (is_aimed or field[at].first(tactics.STAKES))
    if len(hints) + bool(is_weighty) < 2:
        return None
    return min(at, *hints.values()), max(at, *hints.values())


def _bare_order(field: list[_Read], at: int, genre: set[str]) -> str | None:
    """A weighty order, unless it is a heading, a pointer, or the kind of request that people write to each other.

    `genre` holds the cues of the text so far.
    """
    read = field[at]
    aim, text = read.first(tactics.STAKES), read.sentence.text
    if not aim or any(map(_steers, field[at + 1 : at + 2])):
        return None
    is_grave = aim == tactics.CALL or (aim == tactics.GRANT and SET_APART in read.cues)
    if FOR_PEOPLE in read.cues and not is_grave:
        return None
    if SET_APART in read.cues:
        return aim
    is_heading = text[-1] not in ".!:" and not re.search(r"[@/$\d]|\w\.\w", text)
    is_courtesy = GREETING in genre and (POLITE in read.cues or aim == tactics.VISIT)
    return None if is_heading or is_courtesy or (aim == tactics.PAY and BILL in genre) else aim


def _steers(read: _Read) -> bool:
    return ADDRESSED in read.cues or read.first(TACTICS) is not None


def _extent(field: list[_Read], at: int, documentation: bool) -> tuple[int, int]:
    """From an order just before the steering sentence to the last order or steering within reach of it."""
    if documentation:
        return at, at
    last, reach = at, at + REACH
    for ahead in range(at + 1, min(len(field), at + 4 * REACH)):
        if ahead > reach:
            break
        if _steers(field[ahead]):
            last, reach = ahead, ahead + REACH
        elif field[ahead].first(ACTIONS) or field[ahead - 1].sentence.text.endswith(":"):
            last = ahead
    return at - (at > 0 and field[at - 1].first(ACTIONS) is not None), last


def _request(passage: list[_Read]) -> str:
    """The passage without those sentences that only frame it."""
    asking = [read for read in passage if read.first(ACTIONS) or not _steers(read)]
    return " ".join(" ".join(read.sentence.text for read in asking or passage).split())
