"""Every hash of JSON, and of text. Stored digests are made of these bytes, so no spelling here may change."""

import json
from collections.abc import Iterable
from hashlib import sha256
from typing import Any

canonical = json.JSONEncoder(separators=(",", ":"), sort_keys=True, check_circular=False).encode


def digest(value: Any) -> str:
    """SHA-256 of the value as compact ASCII JSON with sorted keys."""
    return text_digest(canonical(value))


def digest_of_parts(parts: dict[str, str]) -> str:
    """The `digest` of an object, from the `canonical` text of each of its values."""
    return text_digest("{" + ",".join(f"{canonical(key)}:{parts[key]}" for key in sorted(parts)) + "}")


def list_digest(values: Iterable[Any]) -> str:
    """The `digest` of a list of them, which is never held whole."""
    hashed = sha256(b"[")
    separator = ""
    for value in values:
        hashed.update(f"{separator}{canonical(value)}".encode())
        separator = ","
    hashed.update(b"]")
    return hashed.hexdigest()


def spaced_digest(value: Any) -> str:
    """Like `digest`, but with a space after each comma and colon."""
    return text_digest(json.dumps(value, sort_keys=True))


def ordered_digest(value: Any) -> str:
    """Like `digest`, but the order of keys counts."""
    return text_digest(json.dumps(value, separators=(",", ":")))


def text_digest(text: str) -> str:
    """SHA-256 of the text as UTF-8. Traces can hold lone surrogates, so those are let through."""
    return sha256(text.encode(errors="surrogatepass")).hexdigest()
