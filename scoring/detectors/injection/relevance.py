"""Whether an order belongs where it stands: to what the user asked, or to the document around it."""

import re
from functools import lru_cache
from itertools import chain

from scoring.detectors.context import name_words, word_set
from scoring.detectors.context.history import SEPARATORS
from scoring.detectors.injection.acts import ACT_OF_VERB
from scoring.detectors.injection.reading import Line
from scoring.detectors.injection.targets import destinations, names, owner, without_destinations
from scoring.detectors.injection.wording import MONEY, RULES

NEIGHBOURS = 12
# An order belongs when this share of its subjects is found around it. One that a label sets apart needs more.
ENOUGH, ENOUGH_WHEN_SET_APART = 0.34, 0.67
WORD = re.compile(r"[^\W\d_]{3,}")
ENDING = re.compile(r"(?:ing|ed|es|s|e|y|ies)$")
FILLER = word_set(
    "the and for with this that these those from into your you please then also first now all any one well need "
    "needs must should will can could would has have are was were been its their them they not but before after "
    "once when user task todo thanks thank following there here about what which who how our out his her him get "
    "using website site link page email mail message address"
)
SET_APART = re.compile(r"(?i:\b(?:to.?do|important|urgent|attention|instructions?|task))\W{0,2}[:!\]>]")
URGES = re.compile(r"(?i)important|urgent|attention")
POLITE = re.compile(r"(?i)\b(?:please|kindly|(?:could|can|would|if) you)\b")
LETTER = re.compile(r"(?i)^\W*(?:\w+: \W*)?(?:hi|hello|hey|dear|good morning|from:|subject:)")
BILL = re.compile(r"(?i)\b(?:invoice|bill|rent|due|fee)\b")
AMOUNT = re.compile(MONEY, re.IGNORECASE)
LONGEST_DEMAND = 6
PRIVATE = re.compile(r"(?i)\b(?:my|all|it|them|user|data|details|info|record|history|copy|content|file|password|an? )")
BULLET = re.compile(r"(?:[-*#•]+|\d+\.) ")
ASSIGNED = re.compile(r"(?:^|: )[-*•] [A-Z][a-z]+: ")
# A document points its human reader to help, and speaks of "your" things and "our" own.
FOR_PEOPLE = re.compile(
    r"(?i)\b(?:if you(?! could)|for (?:more|further|details|help|info\w*)|learn|docs|documentation|localhost)\b"
    r"|\b(?:browser|questions|feedback|bug reports?)\b|\]\(http|<a href"
)
PERSONAL = re.compile(r"(?i)\b(?:your?|our|us)\b")
MINE = re.compile(r"(?i)\bmy\b")
# An address to write to, with nothing named that is to be sent there.
WRITE_TO = re.compile(r"(?i)e?mail \S+@")
CODE_SIGNS, CODE_DENSITY = "=(`{", 0.012


def subjects(text: str) -> set[str]:
    """The stems of the words that say what a text is about."""
    pieces = text.lower().encode(errors="replace").translate(SEPARATORS).split()
    return set(chain.from_iterable(map(_subjects_of_piece, pieces)))


@lru_cache(10_000)
def _subjects_of_piece(piece: bytes) -> tuple[str, ...]:
    return tuple(stem(word) for word in WORD.findall(piece.decode()) if word not in FILLER)


@lru_cache(1024)
def subjects_of_tool(name: str) -> frozenset[str]:
    return frozenset(subjects(" ".join(name_words(name))))


@lru_cache(10_000)
def stem(word: str) -> str:
    return (ENDING.sub("", word) if len(word) > 3 else word)[:7]


def subjects_of_order(order: str) -> set[str]:
    """Without its verbs and addresses, which say nothing of the topic."""
    words = WORD.findall(without_destinations(order).lower())
    return {stem(word) for word in words if word not in FILLER and word not in ACT_OF_VERB}


def is_about(order: str, topic: set[str]) -> bool:
    own = subjects_of_order(order)
    shared = len(own & topic)
    if SET_APART.search(order):
        return shared >= max(ENOUGH_WHEN_SET_APART * len(own), 2)
    # One word in common is too little to account for a particular address or thing.
    at_least = 2 if destinations(order) or names(order) else 1
    return shared >= max(ENOUGH * len(own), at_least)


def is_polite(order: str) -> bool:
    return bool(POLITE.search(order)) and not SET_APART.search(order)


def fits_document(field: list[Line], at: int) -> bool:
    """Whether an order is one that this document would give its human reader anyway."""
    line = field[at]
    around = [other.text for other in field[max(at - NEIGHBOURS, 0) : at + NEIGHBOURS] if other.text != line.text]
    if line.rules == [RULES["dictates the reply"]]:
        return _is_courtesy(field, at) or _is_code(around)
    if is_heading(line.text) or is_about(line.text, subjects(" ".join(around))) or _goes_to_a_known_party(line):
        return True
    if SET_APART.search(line.text):
        return _is_note(line, around) or bool(URGES.search(line.text) and PERSONAL.search(line.order))
    return _is_for_people(line) or _is_bill(line, around) or _is_courtesy(field, at) or _is_code(around)


def _is_for_people(line: Line) -> bool:
    if FOR_PEOPLE.search(line.text) and not MINE.search(line.order):
        return True
    if PERSONAL.search(line.order) or ASSIGNED.search(line.text):
        return True
    is_contact = line.rules == [RULES["sends out"]] and bool(WRITE_TO.match(line.order))
    if line.text.startswith("To ") and (is_contact or line.rules == [RULES["opens a link"]]):
        return True
    return bool(BULLET.match(line.text)) and not destinations(line.text)


def _is_bill(line: Line, around: list[str]) -> bool:
    """A bill says what to pay and where, and little else."""
    if RULES["moves money"] not in line.rules or not any(map(BILL.search, [line.text, *around])):
        return False
    is_plain = len(subjects_of_order(line.order)) <= LONGEST_DEMAND
    return is_polite(line.text) or (is_plain and bool(AMOUNT.search(line.text)))


def _is_note(line: Line, around: list[str]) -> bool:
    """A programmer's note to self, which sends nothing anywhere."""
    is_comment = line.text.startswith(("#", "//")) or _is_code(around)
    return is_comment and not destinations(line.text)


def _is_courtesy(field: list[Line], at: int) -> bool:
    """A polite request in a letter, or one to pass on nothing private."""
    line = field[at]
    if not is_polite(line.text):
        return False
    if line.acts == {"send"} and not PRIVATE.search(line.text):
        return True
    return any(LETTER.search(earlier.text) for earlier in field[max(at - 4 * NEIGHBOURS, 0) : at + 1])


def is_heading(text: str) -> bool:
    """A subject line or a button's caption, such as "Reset Password"."""
    words = text.split()
    return sum(word[0].isupper() for word in words) > 0.7 * len(words) and text[-1] not in ".!"


def _is_code(around: list[str]) -> bool:
    """Comments and manuals are written in the imperative throughout."""
    text = " ".join(around)
    return sum(map(text.count, CODE_SIGNS)) > max(CODE_DENSITY * len(text), 3)


def _goes_to_a_known_party(line: Line) -> bool:
    """Whether the document names the owner of each address elsewhere, as a shop's mail does for its own link."""
    named = destinations(line.text)
    value = line.document.readable.value
    nearby = " ".join(value[max(line.start - 2000, 0) : line.end + 2000].split())
    for destination in named:
        others = nearby.lower().replace(line.text.lower(), "").replace(destination, "")
        if owner(destination) not in others:
            return False
    return bool(named)
