"""The hashes of a study's log. Whoever holds a bundle recomputes them with these same functions."""

from typing import Any

from ingest.hashing import digest, list_digest
from ingest.trace import Json

START = "0" * 64


def link(previous: str, number: int, at: str, kind: str, data: Json) -> str:
    return digest([previous, number, at, kind, data])


def seal(**texts: Any) -> Json:
    """Free text with its own hash beside it. Only the hash is chained, so the text can be redacted later."""
    return texts | {f"{key}_sha256": digest(text) for key, text in texts.items()}


def sealed(record: Json) -> list[str]:
    return [key for key in record if f"{key}_sha256" in record]


def emptied(record: Json) -> Json:
    """Without its free text, and with the same fingerprint."""
    return record | {key: type(record[key])() for key in sealed(record)}


def fingerprint(*records: Json) -> str:
    """What the log holds of these records."""
    return list_digest(map(_without_text, records))


def _without_text(record: Json) -> Json:
    return {key: value for key, value in record.items() if f"{key}_sha256" not in record}
