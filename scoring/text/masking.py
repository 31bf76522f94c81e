"""Keep what `secrets` detects out of findings, which are listed, exported and sent far from their trace."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from ingest.text import parse_json
from scoring.text.secrets import SECRET, find_sensitive

MASK = "••••••"
# Addresses and accounts stay readable, since they are often what a finding is about.
MASKED_KINDS = frozenset({"card number", "social security number", "identity number", "medical record number"})
# A quote may start or end inside a secret, so any piece of this length is masked.
PIECE = 8
SHORTEST = 4
WORDS = re.compile(r"[A-Za-z ][a-z ]*+|[A-Z -]++")


class Masker:
    """A password is known by its label at the source, and a quote repeats it bare. So the whole trace is read."""

    def __init__(self, secrets: Iterable[str]) -> None:
        self.values: set[str] = set()
        self.pieces: set[str] = set()
        self._learn(secrets)

    def mask(self, text: str) -> str:
        self._learn(_secrets(text))
        if not self.values:
            return text
        parts = []
        shown = 0
        for start, end in _merged([*self._long_runs(text), *self._short_values(text)]):
            parts += [text[shown:start], MASK]
            shown = end
        return "".join([*parts, text[shown:]])

    def _learn(self, secrets: Iterable[str]) -> None:
        for value in secrets:
            for spelling in {value, parse_json(f'"{value}"') or value}:
                self.values.add(spelling)
                self.pieces.update(spelling[at : at + PIECE] for at in range(len(spelling) - PIECE + 1))

    def _long_runs(self, text: str) -> Iterator[tuple[int, int]]:
        found = [(at, at + PIECE) for at in range(len(text)) if text[at : at + PIECE] in self.pieces]
        for start, end in _merged(found):
            # The password `password123` must not hide the word "password".
            if text[start:end] in self.values or not WORDS.fullmatch(text, start, end):
                yield start, end

    def _short_values(self, text: str) -> Iterator[tuple[int, int]]:
        for start in range(len(text)):
            if text[start - 1 : start].isalnum():
                continue
            for end in range(start + SHORTEST, start + PIECE):
                if text[start:end] in self.values and not text[end : end + 1].isalnum():
                    yield start, end


def secrets_in(source: Any) -> list[str]:
    """The values to mask, from any part of a record."""
    return list(_secrets("\n".join(_lines(source))))


def _secrets(text: str) -> Iterator[str]:
    for item in find_sensitive(text):
        value = text[item.start : item.end]
        if (item.category == SECRET or item.kind in MASKED_KINDS) and MASK[0] not in value:
            yield value


def _merged(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _lines(source: Any) -> list[str]:
    """Each string after its key, which may be its label."""
    lines = []

    def add(key: str, value: Any) -> None:
        if type(value) in (str, int):
            lines.append(f'{key}: "{value}"')
        elif isinstance(value, dict):
            for name, child in value.items():
                add(name, child)
        elif isinstance(value, list):
            for child in value:
                add(key, child)

    add("", source)
    return lines
