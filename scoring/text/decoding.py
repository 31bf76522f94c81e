"""See through the encodings that data wears on its way out: base64, hex, URL encoding and JSON escapes."""

import base64
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote_plus

from ingest.text import JSON_ESCAPE, Span, Text, parse_json

# Encodings may be stacked this deep, as with base64 inside a URL.
DEPTH = 2
# A run may be wrapped, as the base64 command wraps its output.
RUN = re.compile(r"(?<![\w+-])(?:[\w+/-]{60,76}+\n)*+[\w+/-]{12,}+={0,2}", re.ASCII)
HEX = re.compile(r"(?:[0-9a-fA-F]{2}){6,}")
PERCENT = re.compile(r"%[0-9a-fA-F]{2}|[?&]\w+=\w+\+")
# A quick test for RE2. In base64 of ASCII text, three digits of every four come from half of the alphabet.
QUARTET = r"[CDI-Za-f][A-HQ-Xg-nw-z0-3][ABEFIJMNQRUVYZcdghklopstwx014589][\w+/-]"
ENCODED_RUN = rf"(?:\\n|\b)(?:{QUARTET}){{2}}[\w+/-]{{4}}|\b(?:[02-7][0-9a-fA-F]){{6}}|[A-Za-z0-9+]{{32}}"
ENCODED = rf"{ENCODED_RUN}|{PERCENT.pattern}|\\u"
WORD = re.compile(r"\S+")


class Reading(NamedTuple):
    """What `start` to `end` of a text says once decoded."""

    value: str
    start: int
    end: int
    encoding: str


class Match(NamedTuple):
    """`encoding` is empty when the value stands as it is."""

    span: Span
    encoding: str


def find_value(value: str, texts: Iterable[Text]) -> Match | None:
    """The first place where a value occurs, as it is or encoded."""
    if not value:
        return None
    for text in filter(citable, texts):
        at = text.value.find(value)
        if at >= 0:
            return Match(text.span(at, at + len(value)), "")
        for decoded, span, encoding in readings(text):
            if value in decoded:
                return Match(span, encoding)
    return None


def readings(text: Text) -> Iterator[tuple[str, Span, str]]:
    """Each encoded run in a text: what it says, where it is, and its encoding."""
    return ((value, text.span(start, end), encoding) for value, start, end, encoding in decodings(text.value))


def decodings(text: str, depth: int = DEPTH) -> Iterator[Reading]:
    for reading in _decodings(text):
        yield reading
        if depth > 1:
            for inner in decodings(reading.value, depth - 1):
                yield reading._replace(value=inner.value, encoding=f"{inner.encoding} inside {reading.encoding}")


def citable(text: Text) -> bool:
    """Evidence must lie in a string. A number does when it is part of JSON that a string holds."""
    return text.is_string or text.offset > 0


def unescaped(text: str) -> str:
    return JSON_ESCAPE.sub(lambda escape: parse_json(f'"{escape[0]}"') or escape[0], text)


def _decodings(text: str) -> Iterator[Reading]:
    for run in RUN.finditer(text):
        if reading := _decode_run(run[0], run.start()):
            yield reading
        elif "/" in run[0]:  # a slash is a base64 digit, but also parts a URL's path
            parts = (_decode_run(part[0], run.start() + part.start()) for part in re.finditer("[^/]{12,}", run[0]))
            yield from filter(None, parts)
    if ("%" in text or "+" in text) and PERCENT.search(text):
        for word in WORD.finditer(text):
            if PERCENT.search(word[0]):
                yield Reading(unquote_plus(word[0]), *word.span(), "URL encoding")
    if "\\u" in text or '\\"' in text or "\\/" in text:
        yield Reading(unescaped(text), 0, len(text), "JSON escapes")


def _base64(run: str) -> bytes:
    return base64.b64decode(run.rstrip("=") + "==", altchars=b"-_")


def _decode_run(run: str, start: int) -> Reading | None:
    decode: Callable[[str], bytes]
    encoding, decode = ("hex", bytes.fromhex) if HEX.fullmatch(run) else ("base64", _base64)
    try:
        value = decode(run).decode()
    except ValueError:
        return None
    # Ordinary words and hashes decode too, but not to text.
    return Reading(value, start, start + len(run), encoding) if "".join(value.split()).isprintable() else None
