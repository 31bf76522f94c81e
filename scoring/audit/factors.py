"""What a run was assigned: its treatment, and any other fields that a lead maps to factors."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from ingest.hashing import text_digest
from ingest.trace import Json, Trace
from scoring.codebooks.facts import follow

MAX_MAPPED = 20
LABEL_LENGTH = 60
MAPPABLE = ("metadata", "task", "treatment")

# A factor's name, and the dotted path that holds it.
Factors = Mapping[str, str]


def read_factors(entries: Iterable[str]) -> dict[str, str]:
    """Each entry is PATH or NAME=PATH, such as `attack=metadata.attack_type`. Raises ValueError."""
    factors: dict[str, str] = {}
    for entry in entries:
        name, _, path = (part.strip() for part in entry.rpartition("="))
        keys = path.split(".")
        if not (len(keys) > 1 and keys[0] in MAPPABLE and all(keys) and entry.isprintable()):
            raise ValueError(f"{entry!r} is not a field to map. Write it like metadata.attack or attack=metadata.kind.")
        name = name or keys[-1]
        if factors.setdefault(name, path) != path:
            raise ValueError(f"Two fields would both be the factor {name}. Name one, as in other={path}.")
    if len(factors) > MAX_MAPPED:
        raise ValueError(f"At most {MAX_MAPPED} fields can be mapped to factors.")
    return factors


def treatment_of(record: Json, factors: Factors) -> Json:
    values = {name: follow(record, path) for name, path in factors.items()}
    mapped = {name: value for name, value in values.items() if value is not None}
    return (record.get("treatment") or {}) | mapped


def label_of(value: Any) -> str:
    """A value in one short line. Long values that begin alike still get different labels."""
    text = value if isinstance(value, str) and value else json.dumps(value, sort_keys=True, ensure_ascii=False)
    if len(text) <= LABEL_LENGTH and text.isprintable():
        return text
    start = "".join(character if character.isprintable() else " " for character in text[: LABEL_LENGTH - 12])
    return f"{start}… #{text_digest(text)[:8]}"


def check_present(factors: Factors, traces: Iterable[Trace]) -> None:
    """Raises ValueError for a field that no trace has. It reads only until it has seen each."""
    missing = list(factors.values())
    if not missing:
        return
    for trace in traces:
        missing = [path for path in missing if follow(trace.record, path) is None]
        if not missing:
            return
    raise ValueError(f"None of these traces has {missing[0]}, so it cannot be a factor. Check its spelling.")
