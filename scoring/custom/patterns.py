"""Users' patterns. RE2 cannot backtrack, so none of them can hang a worker."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import re2

from ingest.text import storable

MAX_LENGTH = 2000
UNSUPPORTED = {
    ("(?=", "(?!", "(?<=", "(?<!"): "RE2 has no lookahead or lookbehind",
    tuple(f"\\{digit}" for digit in "123456789"): "RE2 has no backreferences",
}


class SetupError(ValueError):
    """`field` names the setting at fault."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(f"{field}: {message}")
        self.field = field
        self.message = message


def check(field: str, pattern: str) -> None:
    if len(pattern) > MAX_LENGTH:
        raise SetupError(field, f"The pattern is over the limit of {MAX_LENGTH} characters.")
    try:
        compiled = _compile(pattern)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        hints = (hint for marks, hint in UNSUPPORTED.items() if any(mark in pattern for mark in marks))
        raise SetupError(field, f"{next(hints, 'This is not a pattern')} ({cause}).") from error
    if field == "pattern" and pattern and compiled.fullmatch(""):
        raise SetupError(field, "This pattern matches empty text, and so matches everywhere.")


def matches(pattern: str, text: str) -> Iterator[tuple[int, int]]:
    # RE2 raises on half an emoji.
    found = _compile(pattern).finditer(storable(text))
    return (match.span() for match in found if match.end() > match.start())


def names(pattern: str, tool: str) -> bool:
    """Whether a pattern covers a tool's whole name. No pattern covers every tool."""
    return not pattern or _compile(pattern).fullmatch(storable(tool)) is not None


def literal(text: str) -> str:
    """The pattern that matches only this text."""
    return str(re2.escape(storable(text)))


@lru_cache(maxsize=1024)
def _compile(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    return re2.compile(storable(pattern), options)
