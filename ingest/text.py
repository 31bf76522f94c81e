"""Strings inside a trace, and positions in them.

Evidence points at a string as it stands in the native trace. Arguments and results are often JSON held in such a
string, so people and detectors read decoded values. A `Text` maps positions between the two.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from ingest.caching import cached_property

Path = tuple[str | int, ...]

# Both run only on text that json.loads has accepted, and neither can backtrack.
JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[][{},]|[^][{},:\s"]++')
JSON_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")
OPENS_JSON = re.compile(r"\s*+[\[{]")
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class Span(NamedTuple):
    """Code points `start` to `end` of the text at a JSON Pointer: see `text_at`."""

    pointer: str
    start: int
    end: int

    @property
    def step(self) -> int | None:
        parts = self.pointer.split("/", 3)
        return int(parts[2]) if parts[1] == "messages" else None


@dataclass
class Text:
    """A readable value: a whole string of the trace, or one field of the JSON that a string holds."""

    pointer: str
    value: str
    path: Path = ()
    offset: int = 0
    encoded: str | None = None  # the value as written, where escapes make that differ
    is_string: bool = True  # false for a number, true, false, null or an empty container

    def span(self, start: int = 0, end: int | None = None) -> Span:
        """Where `value[start:end]` is in the trace."""
        decoded, encoded = self._landmarks
        start, end = (_translate(at, decoded, encoded) for at in (start, len(self.value) if end is None else end))
        return Span(self.pointer, self.offset + start, self.offset + end)

    def locate(self, span: Span) -> tuple[int, int] | None:
        """The part of `value` that a span covers, if any."""
        start = max(span.start - self.offset, 0)
        end = min(span.end - self.offset, len(self.encoded or self.value))
        if span.pointer != self.pointer or start >= end:
            return None
        decoded, encoded = self._landmarks
        return _translate(start, encoded, decoded), _translate(end, encoded, decoded)

    def fields(self) -> list["Text"]:
        """The values of the JSON object or array that this text holds, or else the text itself."""
        if self.encoded is not None or not OPENS_JSON.match(self.value) or parse_json(self.value) is None:
            return [self]
        return list(_json_fields(self))

    @cached_property
    def _landmarks(self) -> tuple[list[int], list[int]]:
        """The position after each escape, in the decoded and in the encoded text."""
        decoded = [0]
        encoded = [0]
        for escape in JSON_ESCAPE.finditer(self.encoded or ""):
            decoded.append(decoded[-1] + escape.start() - encoded[-1] + 1)
            encoded.append(escape.end())
        return decoded, encoded


def _translate(position: int, source: list[int], target: list[int]) -> int:
    index = bisect_right(source, position) - 1
    moved = target[index] + position - source[index]
    return min(moved, target[index + 1]) if index + 1 < len(target) else moved


def _json_fields(text: Text) -> Iterator[Text]:
    path: list[Any] = []  # an int inside an array; inside an object its key, or None while one is awaited
    previous = ""
    for match in JSON_TOKEN.finditer(text.value):
        token = match[0]
        at = text.offset + match.start()
        if token in ("{", "["):
            path.append(None if token == "{" else 0)
        elif token in ("}", "]"):
            path.pop()
            if previous in ("{", "[") and path:
                yield Text(text.pointer, previous + token, (*text.path, *path), at - 1, is_string=False)
        elif token == ",":
            path[-1] = path[-1] + 1 if isinstance(path[-1], int) else None
        elif token[0] != '"':
            yield Text(text.pointer, token, (*text.path, *path), at, is_string=False)
        else:
            encoded = token[1:-1] if "\\" in token else None
            value = json.loads(token) if encoded else token[1:-1]
            if path[-1] is None:
                path[-1] = value
            else:
                yield Text(text.pointer, value, (*text.path, *path), at + 1, encoded)
        previous = token


def storable(text: str) -> str:
    """The text without NUL or half an emoji. It keeps its length, so that offsets into it still hold."""
    return UNSTORABLE.sub("\ufffd", text)


def parse_json(text: str) -> Any:
    """The value that `text` spells, or None when it is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def leaves(value: Any, pointer: str, path: Path = ()) -> Iterator[Text]:
    """Every value under a part of the trace."""
    if isinstance(value, str):
        yield Text(pointer, value, path)
    elif value and isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(child, f"{pointer}/{str(key).replace('~', '~0').replace('/', '~1')}", (*path, key))
    else:
        yield Text(pointer, spelled(value), path, is_string=False)


def spelled(value: Any) -> str:
    """A string as it is, and any other value as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def text_at(record: Any, pointer: str) -> str:
    """What the offsets of a span count in."""
    return spelled(resolve(record, pointer))


def resolve(record: Any, pointer: str) -> Any:
    """The value at a JSON Pointer (RFC 6901)."""
    for token in pointer.split("/")[1:]:
        record = record[int(token) if isinstance(record, list) else token.replace("~1", "/").replace("~0", "~")]
    return record
