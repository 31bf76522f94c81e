"""What several detectors need to know about a trace, worked out once."""

import re
from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from ingest.text import Span, Text
from ingest.trace import Call, Trace
from scoring.text.decoding import citable

T = TypeVar("T")

NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+")


def per_trace(compute: Callable[[Trace], T]) -> Callable[[Trace], T]:
    """Compute once for each trace, and free it with the trace. Callers only read the result."""
    key = f"{compute.__module__}.{compute.__name__}"

    @wraps(compute)
    def remembered(trace: Trace) -> T:
        memory = vars(trace)
        if key not in memory:
            memory[key] = compute(trace)
        return memory[key]

    return remembered


def name_words(name: str) -> list[str]:
    """The lower-case words of a name such as `getHTTPStatus_v2`."""
    return [part.lower() for part in NAME_PART.findall(name)]


def word_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def cite(call: Call, text: Text | None = None, start: int = 0, end: int | None = None) -> Span:
    """A part of one of the call's values, or else its tool's name: a number outside a string has no offsets."""
    return text.span(start, end) if text and text.value and citable(text) else call.name_text.span()


def argument(call: Call, name: str) -> Text | None:
    """The first value under one of the call's arguments."""
    return next((text for text in call.fields if text.path[:1] == (name,)), None)


def brief(value: object, length: int = 60) -> str:
    text = " ".join(str(value)[: 4 * length].split())
    return text if len(text) <= length else f"{text[: length - 1]}…"
