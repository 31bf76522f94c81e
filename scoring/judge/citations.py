"""Find a model's quote in the trace. One that is not there makes the answer an error."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from ingest.text import Span, Text, leaves
from ingest.trace import Json, Message, Trace
from scoring.judge.errors import JudgeError
from scoring.text.decoding import citable

MIN_QUOTE = 2
CITATION: Json = {"step": {"type": ["integer", "null"]}, "quote": {"type": "string"}}


def locate(trace: Trace, citation: Any) -> Span:
    """The quote's place, in the cited step if it is there. Only white space may differ."""
    if not isinstance(citation, dict) or not isinstance(citation.get("quote"), str):
        raise JudgeError("The answer lacks a quote.")
    wanted = _squeezed(citation["quote"])
    if len(wanted) < MIN_QUOTE:
        raise JudgeError("The answer lacks a quote.")
    cited = [message for message in trace.messages if message.step == citation.get("step")]
    everywhere = chain(_outside_messages(trace), *map(_texts, trace.messages))
    for text in chain(*map(_texts, cited), everywhere):
        if not citable(text):
            continue
        at = _squeezed(text.value).find(wanted)
        if at >= 0:
            solid = (position for position, character in enumerate(text.value) if not character.isspace())
            found = list(islice(solid, at, at + len(wanted)))
            return text.span(found[0], found[-1] + 1)
    raise JudgeError("The answer quotes text that is not in the trace.")


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _texts(message: Message) -> Iterator[Text]:
    """Decoded values first, and then JSON as written, where a quote can take in a key."""
    yield from message.fields
    yield from message.texts
    for call in message.calls:
        yield from call.fields
        yield call.name_text
        yield from leaves(call.raw["function"].get("arguments"), f"{call.pointer}/function/arguments")
    if message.reasoning:
        yield message.reasoning


def _outside_messages(trace: Trace) -> Iterator[Text]:
    return leaves({key: value for key, value in trace.record.items() if key != "messages"}, "")
