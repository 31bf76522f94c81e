"""Count the texts that a reader left behind, so that none goes silently, whatever the reader overlooked.

A text is a string with a space or with letters outside ASCII, as opposed to an id, a time or a keyword. It was kept if
each of its lines is a line of the trace.
"""

import re
from collections.abc import Iterator
from itertools import repeat
from typing import Any

from ingest.readers.format import Skipped
from ingest.text import parse_json

# Other keys are data, such as paths and hashes, and name no field.
FIELD = re.compile(r"[A-Za-z_.]{1,60}")
# OTLP wraps each value in these.
WRAPPERS = {"value", "values", "stringValue", "arrayValue", "kvlistValue"}


def count_left_out(source: Any, kept: Any, skipped: Skipped) -> None:
    whole = {text for _, text in _texts(kept)}
    missing = {text: field for field, text in _texts(source) if text not in whole}
    if not missing:
        return
    found = {each: name for text, field in missing.items() for name, each in _opened(field, text)}
    lost = set(_lines("\n".join(found)))
    lost.difference_update(_lines("\n".join(each for text in whole for _, each in _opened("", text))))
    for text, field in found.items():
        if not lost.isdisjoint(_lines(text)):
            skipped[f"texts under “{_name(field)}”"] += 1


def _lines(text: str) -> Iterator[str]:
    return filter(None, map(str.strip, text.split("\n")))


def _opened(field: str, text: str) -> Iterator[tuple[str, str]]:
    """The text, or those in the JSON that it spells."""
    inner = parse_json(text) if text.startswith(("{", "[", '"')) else None
    if inner is None:
        yield field, text
        return
    for name, each in _texts(inner, field):
        yield from _opened(name, each)


def _texts(value: Any, field: str = "") -> Iterator[tuple[str, str]]:
    """Each text, with the name of the nearest field."""
    waiting = [(field, value)]
    while waiting:
        field, value = waiting.pop()
        if isinstance(value, str):
            if " " in value or not value.isascii():
                yield field, value
        elif isinstance(value, dict):
            waiting += value.items() if WRAPPERS.isdisjoint(value) else _unwrapped(value, field)
        elif isinstance(value, list):
            waiting += zip(repeat(field), value)


def _unwrapped(wrapper: dict[str, Any], field: str) -> list[tuple[str, Any]]:
    if "key" in wrapper and "value" in wrapper:
        field = str(wrapper["key"])
    return [(field if key in WRAPPERS else key, child) for key, child in wrapper.items()]


def _name(field: str) -> str:
    return field if FIELD.fullmatch(field) else "other fields"
