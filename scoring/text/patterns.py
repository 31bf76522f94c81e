"""Test text against many patterns in one pass. RE2 never backtracks, so hostile text costs linear time."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import re2

MEMORY = 64 << 20


def compiled(pattern: str) -> Any:
    """A pattern for bytes, on which RE2's wrapper is several times faster than on str."""
    return re2.compile(pattern.encode())


def narrow(text: str) -> bytes:
    """One byte for each code point, so that offsets in a match are offsets in the text."""
    return text.encode("ascii", "replace")


class Cues:
    """Named patterns, compiled on first use."""

    def __init__(self, patterns: Mapping[str, str]) -> None:
        self.patterns = patterns
        self.names = list(patterns)

    def found(self, text: bytes) -> list[str]:
        """The names of the patterns that occur, in the order they were given."""
        hits = self._set.Match(text)
        return [self.names[index] for index in sorted(hits)] if hits else []

    @cached_property
    def _set(self) -> Any:
        options = re2.Options()
        options.max_mem = MEMORY
        patterns = re2.Set.SearchSet(options)
        for pattern in self.patterns.values():
            patterns.Add(pattern.encode())
        patterns.Compile()
        return patterns
