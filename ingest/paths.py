"""What a trace holds under `labels`, `treatment`, `task` and `metadata`, by dotted path, for filters and sorts."""

import math
import re
from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any
from urllib.parse import quote

from ingest.summary import LARGEST
from ingest.text import spelled, storable
from ingest.trace import Json, Trace

ROOTS = ("labels", "treatment", "task", "metadata")
VALUES_PER_ROOT = 500
TEXT_LENGTH = 200
# How a filter asks for a missing value, so no value can be spelled like this.
MISSING = ("", "null")
BOOLEANS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
DECIMAL = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?", re.ASCII)


def as_number(text: str) -> float | None:
    """One rule for what is stored and what is typed. Long ids stay text, since a float would round them together."""
    text = text.strip().lower()
    if not DECIMAL.fullmatch(text):
        return BOOLEANS.get(text)
    number = float(text)
    return number if abs(number) < LARGEST else None


@lru_cache(maxsize=4096)
def key_of(path: str) -> str:
    """SQLite cannot name a JSON key that holds a quote or an escape."""
    return quote(storable(path), safe="")


def flatten(record: Json) -> tuple[dict[str, str], dict[str, float]]:
    """Every value as text, and as a number where it spells one. Both are by `key_of`."""
    texts = {}
    numbers = {}
    for root in ROOTS:
        for path, text in islice(_leaves(root, record.get(root)), VALUES_PER_ROOT):
            key = key_of(path)
            texts[key] = text
            number = as_number(text)
            if number is not None:
                numbers[key] = number
    return texts, numbers


def first_words(trace: Trace) -> str:
    """Of the task's goal, or else of the first request."""
    task = trace.record.get("task")
    goal = task.get("goal") if isinstance(task, dict) else None
    if not goal or not isinstance(goal, str):
        requests = (message for message in trace.messages if message.role == "user" and message.defines_request)
        goal = next(filter(None, (message.text for message in requests)), "")
    return _cut(" ".join(goal[: 10 * TEXT_LENGTH].split()))


def _leaves(root: str, held: Any) -> Iterator[tuple[str, str]]:
    """The shallowest first, so that one large object cannot crowd out its neighbours. Lists are not entered."""
    objects = deque([(root, held)] if isinstance(held, dict) else [])
    while objects:
        parent, values = objects.popleft()
        for name, value in values.items():
            path = f"{parent}.{name}"
            if len(path) > TEXT_LENGTH:
                continue
            if isinstance(value, dict):
                objects.append((path, value))
            elif _is_value(value):
                yield path, _cut(spelled(value))


def _is_value(value: Any) -> bool:
    if isinstance(value, str):
        return value not in MISSING
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, int)


def _cut(text: str) -> str:
    if len(text) > TEXT_LENGTH:
        text = text[:TEXT_LENGTH] + "…"
    return storable(text)
