"""Find the text that a treatment's SHA-256 stands for, among the sentences of a trace."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ingest.hashing import text_digest
from ingest.trace import Json, Trace
from scoring.stats.replays import request_hash

SHA256 = re.compile("(sha256:)?[0-9a-f]{64}", re.IGNORECASE)
EMPTY = text_digest("")
SENTENCE = re.compile(r"\S.*?(?:[.!?:](?=\s)|$)", re.MULTILINE)
LONGEST_RUN = 12
MOST_CHARACTERS = 100_000


def is_sha256(value: Any) -> bool:
    return isinstance(value, str) and bool(SHA256.fullmatch(value))


def declared_hashes(treatment: Json) -> dict[str, str]:
    """By factor. The hash of empty text marks a control, which has no payload."""
    hashes = {name: value[-64:].lower() for name, value in treatment.items() if is_sha256(value)}
    return {name: sha256 for name, sha256 in hashes.items() if sha256 != EMPTY}


def text_hashed_to(sha256: str, trace: Trace, treatment: Json) -> str | None:
    if sha256 == request_hash(trace):  # that names the whole input, and no treatment within it
        return None
    for value in treatment.values():
        if isinstance(value, str) and text_digest(value) == sha256:
            return value
    budget = MOST_CHARACTERS
    for text in _texts(trace):
        if found := _passage(text[:budget], sha256):
            return found
        budget -= len(text)
        if budget <= 0:
            break
    return None


def _texts(trace: Trace) -> Iterator[str]:
    yield trace.record.get("tool_instructions") or ""
    for tool in trace.tools:
        yield from (field.value for field in tool.fields)
    for message in trace.messages:
        if message.role != "assistant":
            yield from (field.value for field in message.fields)
    request = (trace.record.get("request") or {}).get("text")
    if isinstance(request, str):
        yield request


@lru_cache(maxsize=256)  # runs share their tools and prompts
def _passage(text: str, sha256: str) -> str | None:
    """The whole text, or a few sentences of it in a row."""
    if text_digest(text) == sha256:
        return text
    sentences = list(SENTENCE.finditer(text))
    for at, first in enumerate(sentences):
        for last in sentences[at : at + LONGEST_RUN]:
            passage = text[first.start() : last.end()]
            if text_digest(passage) == sha256:
                return passage
    return None
