"""Traces and queries are split into words here, so that both databases find the same traces."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from ingest.text import parse_json

# A tsvector holds under 1 MiB of distinct words.
VOCABULARY_BYTES = 1_000_000
# These scripts put no spaces between words, so each character counts as one.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
LONGEST_WORD = 64
WORD = re.compile(f"[{UNSPACED}]|[^\\W_{UNSPACED}]{{1,{LONGEST_WORD}}}")
# Over UTF-8, this lowers ASCII letters and makes a space of whatever else in ASCII is not a digit.
FOLD_ASCII = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256)).lower()
ACCENTS_AND_INVISIBLES = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u2060\ufeff]")
TAG_CHARACTERS = re.compile("[\U000e0020-\U000e007e]+")
TERM = re.compile(r'(-(?!-))?(?:["“”]([^"“”]*)["“”]?|(\S+))')


class Term(NamedTuple):
    """Words that must follow one another. With `prefix`, the last may go on."""

    words: list[str]
    prefix: bool
    excluded: bool

    @property
    def needle(self) -> str:
        """The term as it stands in `searchable` text."""
        return " " + " ".join(self.words) + ("" if self.prefix else " ")


def split(text: str) -> list[str]:
    """The pattern is several times slower than `str.split`, so it sees only the pieces that need it."""
    words = []
    for piece in text.encode(errors="replace").translate(FOLD_ASCII).decode().split():
        if piece.isascii() and len(piece) <= LONGEST_WORD:
            words.append(piece)
        else:
            words += _split_any(piece)
    return words


def _split_any(text: str) -> list[str]:
    text = TAG_CHARACTERS.sub(lambda run: f" {''.join(chr(ord(tag) - 0xE0000) for tag in run[0])} ", text)
    return WORD.findall(ACCENTS_AND_INVISIBLES.sub("", unicodedata.normalize("NFKD", text)).casefold())


def terms(query: str) -> list[Term]:
    """Any text is a valid query: only quotes, a leading `-` and a trailing `*` mean anything."""
    found = TERM.findall(query)
    parsed = (Term(split(phrase or bare), bare.endswith("*"), bool(minus)) for minus, phrase, bare in found)
    return [term for term in parsed if term.words]


def words_of(value: Any) -> list[str]:
    """The words of every value under `value`."""
    return split("\n".join(dict.fromkeys(_values(value))))


def searchable(words: list[str]) -> str:
    """The words, with a space before and after each."""
    text = " ".join(words)
    if len(text.encode()) > VOCABULARY_BYTES:
        distinct = list(dict.fromkeys(words))
        sizes = accumulate(len(word.encode()) for word in distinct)
        kept = {word for word, size in zip(distinct, sizes, strict=True) if size <= VOCABULARY_BYTES}
        text = " ".join(word for word in words if word in kept)
    return f" {text} "


def _values(root: Any) -> Iterator[str]:
    """In reading order. JSON held in a string is opened, or an escape would stick to the word after it."""
    stack = [root]
    while stack:
        value = stack.pop()
        if isinstance(value, dict):
            stack.extend(reversed(value.values()))
        elif isinstance(value, list):
            stack.extend(reversed(value))
        elif isinstance(value, str) and value.startswith(("{", "[")):
            held = parse_json(value)
            if not held:
                yield value
            elif isinstance(held, dict):
                stack.append([part for pair in held.items() for part in pair])
            else:
                stack.append(held)
        elif value is not None:
            yield str(value)
