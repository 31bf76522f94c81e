"""Every hash of JSON. Stored digests are made of these bytes, so no spelling here may change."""

import json
from hashlib import sha256
from typing import Any

_canonical = json.JSONEncoder(separators=(",", ":"), sort_keys=True).encode


def digest(value: Any) -> str:
    """SHA-256 of the value as compact ASCII JSON with sorted keys."""
    return sha256(_canonical(value).encode()).hexdigest()


def spaced_digest(value: Any) -> str:
    """Like `digest`, but with a space after each comma and colon."""
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
