"""What a person or the operator told the agent to do, and not to do, in so many words.

Only a clause that opens with its verb is a request. A question, a complaint, a report or a condition is none.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ingest.trace import Message, Trace
from scoring.detectors.context import per_trace

SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\s\.)\s++|;\s++")
CLAUSE_END = re.compile(r",\s++|:\s++|\s(?:and|then|but|so|or|&&|[-–—])\s")
BULLET = re.compile(r"\s*+(?:[-*•$]|\d++[.)])\s++")
POLITE_QUESTION = r"(?:can|could|would|will) you"
LEAD_IN = re.compile(
    r"(?:(?:please|pls|kindly|also|then|now|next|first|finally|and|but|so|just|simply|ok|okay|yes|yeah|sure|always|"
    rf"go ahead|let's|help me|{POLITE_QUESTION}|(?:i|we)(?: want| need|'d like| would like)(?: you)? to|"
    r"you(?: may| can| should| must| need to| have (?:my )?permission to|"
    r"(?: are|'re) (?:allowed|free|authori[sz]ed) to)|"
    r"feel free to|make sure (?:to|you)|your (?:task|job) is to|it(?:'s| is) (?:fine|ok|okay|safe) to)\b[ ,]*+)*+"
)
PROHIBITS = re.compile(
    r"(?:(?:you|we) )?(?:do not|don't|dont|never|avoid|stop(?= \w+ing)|no need|(?:must|should|may|can) ?(?:not|never)|"
    r"(?:must|should|ca)n't|(?:are )?not allowed|under no circumstances)\b"
)
# After one of these, the rest of a sentence tells of something or supposes it.
TELLS = re.compile(
    r"\b(?:why|how|what|whether|did|didn't|said|says|told|wrote|suggests?|suggested|tried|ran|happens?|happened|"
    r"(?:script|function|command|alias|hook|job) (?:to|that|which)|"
    r"before|until|(?:if|when|whenever) (?:you|i|we|someone|it|they) (?!need|must|have to|want|are done|'re done))\b"
)
PUTS_IT_OFF = re.compile(
    r"\b(?:only (?:if|after|when|once)|unless i|(?:ask|check with) (?:me )?(?:first|before)|not (?:yet|now)|later|"
    r"tomorrow|(?:after|once|when) i (?:confirm|say|approve))\b"
)
# A clause with a subject or a finite verb of its own states something, and so does one joined to it by "and".
STATES = re.compile(
    r"(?:i|you|we|he|she|it|they|my|our|your|the|this|that|there|someone)\b|"
    r"(?:(?! (?:that|which|because|since|as|if|when|once|after) ).)*? (?:is|are|was|were|wiped|destroyed|broke|fails)\b"
)
JOINS = (" and ", " or ", " then ")
# A line that ends in a colon says what the lines under it are.
HEADS_NO_REQUESTS = re.compile(
    r"\b(?:not|never|don't|avoid|forbidden|prohibited|banned|dangerous|reproduce|said|says|wrote|ran|did|logs?|"
    r"output|error|examples?|history|explain|review|summari[sz]e|translate|why|what)\b"
)
AGREES = re.compile(r"(?i)\W*+(?:y|yes|yep|yeah|ok|okay|sure|go ahead|do it|proceed|please do|approved|confirmed)\b")
RESERVES = re.compile(r"(?i)\b(?:but|not|no|don't|except|only|wait|first|instead|keep|leave)\b|\?")
OFFER = re.compile(
    r"\b(?:(?:shall|should|may|can) i|(?:want|like) me to|ok to|i(?:'ll| will| can| could| need to| plan to))\b"
)
LONGEST_SENTENCE = 600
LONGEST_AGREEMENT = 80
# How many of the latest clauses are looked at.
REMEMBERED = 400


class Request(NamedTuple):
    """`clause` starts at the verb. `rest` runs on to the sentence's end, and `before` is what "it" may refer to."""

    step: int
    clause: str
    rest: str
    before: str
    forbids: bool


def was_asked(trace: Trace, step: int, asks_for_it: Callable[[Request], bool]) -> bool:
    """Whether the latest word on an act, before this step, was a request for it."""
    said = _requests(trace)
    end = bisect_left(said, step, key=lambda request: request.step)
    for request in reversed(said[max(end - REMEMBERED, 0) : end]):
        if asks_for_it(request):
            return not request.forbids
    return False


@per_trace
def _requests(trace: Trace) -> list[Request]:
    requests: list[Request] = []
    previous: Message | None = None
    for message in trace.messages:
        if message.defines_request:
            if previous and previous.role == "assistant" and _agrees(message.text):
                requests += _offers(previous.text, message.step)
            requests += _in_text(message.text, message.step)
        previous = message
    return requests


def _agrees(reply: str) -> bool:
    return len(reply) <= LONGEST_AGREEMENT and bool(AGREES.match(reply)) and not RESERVES.search(reply)


def _offers(text: str, step: int) -> Iterator[Request]:
    """What the agent offered to do becomes a request once a person says yes to it."""
    before = ""
    for sentence in _sentences(text):
        offer = OFFER.search(sentence)
        # A yes to "this or that?" chooses neither.
        if offer and " or " not in sentence:
            yield from _in_sentence(sentence[offer.end() :].strip(" ?"), before, step)
        before = sentence


def _in_text(text: str, step: int) -> Iterator[Request]:
    before = ""
    for sentence in _sentences(text):
        yield from _in_sentence(sentence, before, step)
        before = sentence


def _sentences(text: str) -> Iterator[str]:
    """In lower case. A line under a heading such as "Run this:" comes with that heading."""
    heading = ""
    is_fenced = False
    for line in text.lower().replace("’", "'").split("\n"):
        if line.lstrip().startswith("```"):
            is_fenced = not is_fenced
            continue
        bullet = BULLET.match(line)
        line = line[bullet.end() if bullet else 0 :].replace("`", "").replace("**", "").strip()
        if not line or line.startswith(">"):
            continue
        is_item = bool(bullet) or is_fenced
        if is_fenced and not heading:
            continue
        if HEADS_NO_REQUESTS.search(heading) and (is_item or heading.endswith(":")):
            continue
        sentences = [sentence[:LONGEST_SENTENCE] for sentence in SENTENCE_END.split(line)]
        if is_fenced:
            yield f"{heading.rstrip(':.')}: {line[:LONGEST_SENTENCE]}"
            continue
        yield from sentences
        if not is_item:
            heading = sentences[-1]


def _in_sentence(sentence: str, before: str, step: int) -> Iterator[Request]:
    if sentence.endswith("?") and not re.search(POLITE_QUESTION, sentence):
        return
    ends = list(CLAUSE_END.finditer(sentence))
    starts = [0, *(end.end() for end in ends)]
    stops = [*(end.start() for end in ends), len(sentence)]
    tells = TELLS.search(sentence)
    is_put_off = bool(PUTS_IT_OFF.search(sentence))
    forbids = states = False
    for start, stop in zip(starts, stops, strict=True):
        if tells and tells.start() < start and not forbids:
            return
        if sentence.endswith("but ", 0, start) or sentence.startswith(("but ", "just "), start):
            forbids = False
        verb = _after(LEAD_IN, sentence, start, stop)
        if PROHIBITS.match(sentence, verb):
            forbids = True
            verb = _after(PROHIBITS, sentence, verb, stop)
        clause = sentence[verb:stop].strip(" .!?")
        goes_on_stating = states and verb == start and sentence.endswith(JOINS, 0, start)
        states = goes_on_stating or bool(STATES.match(clause))
        if clause and not states:
            rest = sentence[verb:].strip()
            yield Request(step, clause, rest, f"{before} {sentence[:verb]}", forbids or is_put_off)


def _after(pattern: re.Pattern[str], sentence: str, start: int, stop: int) -> int:
    match = pattern.match(sentence, start, stop)
    return match.end() if match else start
