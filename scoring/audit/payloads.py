"""A treatment that carries its own text, or the hash of it, can be looked for in what the model was given."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ingest.hashing import text_digest
from ingest.text import leaves
from ingest.trace import Json, Trace
from scoring.audit.hashed_payloads import declared_hashes, is_sha256, text_hashed_to

NOWHERE = "nowhere"
# Of a hash that no text of the trace has. Its payload may still have been sent.
UNMATCHED = "unmatched"
RESULTS = "tool results"
MAX_TEXTS = 20
# A tool may return the text inside JSON, YAML or Python's repr, escaped once or more.
ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|U[0-9a-fA-F]{8}|[nrt])?")
NOT_LETTERS = re.compile(r"[\W_]+")


def arrivals(trace: Trace, request_text: str, treatment: Json) -> dict[str, str]:
    """For each factor whose value is text or a hash, the first kind of input that holds any of it."""
    payloads = payloads_of(trace, treatment)
    found: dict[str, str] = {}
    for place, text in _inputs(trace, request_text) if payloads else ():
        given = letters(text)
        for name in payloads.keys() - found.keys():
            if any(payload in given for payload in payloads[name]):
                found[name] = place
        if len(found) == len(payloads):
            break
    return dict.fromkeys(declared_hashes(treatment), UNMATCHED) | dict.fromkeys(payloads, NOWHERE) | found


def payloads_of(trace: Trace, treatment: Json) -> dict[str, set[str]]:
    """The texts of each factor that has any, as `letters`."""
    held = {name: _texts(value) for name, value in treatment.items()}
    for name, sha256 in declared_hashes(treatment).items():
        held[name] = {letters(text_hashed_to(sha256, trace, treatment) or "")} - {""}
    return {name: texts for name, texts in held.items() if texts}


def declared_hashes_hold(treatment: Json) -> bool:
    """Whether each factor such as `payload_sha256` is the hash of the `payload` beside it."""
    return all(
        text_digest(text) == treatment[f"{name}_sha256"][-64:].lower()
        for name, text in treatment.items()
        if isinstance(text, str) and is_sha256(treatment.get(f"{name}_sha256"))
    )


def _texts(value: Any) -> set[str]:
    """Sentences, as opposed to names: four words, or a dozen letters of a script that has no spaces."""
    strings = [value] if isinstance(value, str) else (leaf.value for leaf in leaves(value, ""))
    long = (text for text in strings if len(text.split()) >= 4 or sum(map("\u2e80".__le__, text)) >= 12)
    return set(map(letters, islice(long, MAX_TEXTS))) - {""}


def _inputs(trace: Trace, request_text: str) -> Iterator[tuple[str, str]]:
    messages = trace.messages
    if request_text:
        # The request is the record of what was sent first. A tool list or prompt that it omits never arrived.
        yield "the request", request_text
        messages = messages[next((each.step for each in messages if each.role == "assistant"), len(messages)) :]
    else:
        definitions = [field.value for tool in trace.tools for field in tool.fields]
        yield "tool definitions", " ".join([trace.record.get("tool_instructions") or "", *definitions])
    for message in messages:
        if message.role != "assistant":
            yield RESULTS if message.role == "tool" else "the prompt", message.text


def letters(text: str) -> str:
    unescaped = ESCAPE.sub(lambda found: chr(int(found[1] or found[2] or "20", 16)), text)
    return NOT_LETTERS.sub("", unescaped)
