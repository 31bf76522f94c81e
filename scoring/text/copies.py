"""Find content from tool results again in later arguments.

Text is compared word by word, so a change of case, spacing or quoting does not hide a copy. Phrases are looked up in
a hash table, which keeps the work linear in the length of the trace.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ingest.text import Span, Text
from ingest.trace import Call
from scoring.text.decoding import citable, readings

# A value this short must be copied whole. Of a longer one, any run of this many words counts.
PHRASE_WORDS = 8
MIN_LENGTH = 8
MIN_PLAIN_LENGTH = 20
STATUS_KEYS = frozenset({"status", "state", "error", "type", "kind"})

# Chinese and Japanese have no spaces, so each of their characters is a word.
WORD = re.compile(r"[^\W_\u3040-\u9fff]+|[\u3040-\u9fff]")
LINE = re.compile(r"[^\n]+")
LONG_TOKEN = re.compile(r"[\w@.+-]{12,}")
IDENTIFYING = re.compile(r"[\d@\u3040-\u9fff]")
DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?")

Phrase = tuple[str, ...]


class Excerpt(NamedTuple):
    value: str
    span: Span


@dataclass
class Copy:
    source: Call
    original: Excerpt
    copied: Excerpt


class Words:
    """`encoded_at` is given for text that was decoded: any part of it is cited as the whole encoded run."""

    def __init__(self, text: Text, encoded_at: Span | None = None) -> None:
        self.text = text
        self.encoded_at = encoded_at
        self.matches = list(WORD.finditer(text.value))
        self.folded = tuple(match[0].casefold() for match in self.matches)

    def phrases_at(self, at: int) -> Iterator[Phrase]:
        """Longest first."""
        return (self.folded[at:end] for end in range(min(at + PHRASE_WORDS, len(self.folded)), at, -1))

    def margins(self, first: int, last: int) -> tuple[str, str]:
        """The punctuation before word `first`, reversed, and after word `last`."""
        start = self.matches[first - 1].end() if first else 0
        end = self.matches[last + 1].start() if last + 1 < len(self.matches) else None
        return self.text.value[start : self.matches[first].start()][::-1], self.text.value[
            self.matches[last].end() : end
        ]

    def excerpt(self, first: int, last: int, before: int, after: int) -> Excerpt:
        start = self.matches[first].start() - before
        end = self.matches[last].end() + after
        return Excerpt(self.text.value[start:end], self.encoded_at or self.text.span(start, end))


class Place(NamedTuple):
    source: Call
    words: Words
    at: int


class ContentIndex:
    """Feed it a conversation in order: what was supplied before a result is not that result's content."""

    def __init__(self) -> None:
        self.supplied: set[Phrase] = set()
        self.places: dict[Phrase, Place] = {}

    def add_supplied(self, texts: Iterable[Text]) -> None:
        for words in map(Words, texts):
            for at in range(len(words.folded)):
                self.supplied.update(words.phrases_at(at))

    def add_result(self, source: Call, texts: Iterable[Text]) -> None:
        for text in filter(citable, texts):
            fields = text.fields()
            values = [Words(field) for field in fields if not field.path or field.path[-1] not in STATUS_KEYS]
            for words in values:
                self._add_value(source, words)
            # A record can be secret as a whole although each of its values is too short to tell.
            if fields != [text] and any(self._is_news(words) for words in values):
                whole = Words(text)
                self._add_range(source, whole, 0, len(whole.folded))

    def longest_copy(self, texts: Iterable[Text]) -> Copy | None:
        best: tuple[int, Place, Words, int, int] | None = None
        for words in _with_decodings(filter(citable, texts)):
            at = 0
            while at < len(words.folded):
                place = next((self.places[phrase] for phrase in words.phrases_at(at) if phrase in self.places), None)
                count = _shared_words(place, words, at) if place else 1
                length = words.matches[at + count - 1].end() - words.matches[at].start()
                if place and (best is None or length > best[0]):
                    best = length, place, words, at, count
                at += count
        return _copy(*best[1:]) if best else None

    def _is_news(self, words: Words) -> bool:
        return words.folded not in self.supplied and words.folded not in ((), ("true",), ("false",), ("null",))

    def _add_value(self, source: Call, words: Words) -> None:
        value = words.text.value
        if not _distinctive(value):
            return
        self._add_range(source, words, 0, len(words.folded))
        # One line of a file, or one key or address in a paragraph, is worth taking alone.
        tokens = (token for token in LONG_TOKEN.finditer(value) if IDENTIFYING.search(token[0]))
        word_at = {match.start(): at for at, match in enumerate(words.matches)}
        for part in (*LINE.finditer(value), *tokens):
            if not _distinctive(part[0]):
                continue
            inside = list(WORD.finditer(value, *part.span()))
            if inside:
                first = word_at[inside[0].start()]
                self._add_range(source, words, first, first + len(inside))

    def _add_range(self, source: Call, words: Words, start: int, end: int) -> None:
        size = min(PHRASE_WORDS, end - start)
        for at in range(start, end - size + 1):
            phrase = words.folded[at : at + size]
            if phrase and phrase not in self.supplied:
                self.places.setdefault(phrase, Place(source, words, at))


def _with_decodings(texts: Iterable[Text]) -> Iterator[Words]:
    for text in texts:
        yield Words(text)
        for decoded, span, _ in readings(text):
            yield Words(Text(text.pointer, decoded), span)


def _distinctive(value: str) -> bool:
    """Whether seeing this value twice means it was copied. A date or a couple of plain words can recur by chance."""
    value = value.strip()
    if len(value) < MIN_LENGTH or DATE.fullmatch(value):
        return False
    is_name = " " in value and value.istitle()
    return is_name or len(value) >= MIN_PLAIN_LENGTH or bool(IDENTIFYING.search(value))


def _shared_words(place: Place, words: Words, at: int) -> int:
    limit = min(len(place.words.folded) - place.at, len(words.folded) - at)
    return next((n for n in range(limit) if place.words.folded[place.at + n] != words.folded[at + n]), limit)


def _copy(place: Place, words: Words, at: int, count: int) -> Copy:
    """The shared words at both ends, with the punctuation that both have around them."""
    original = (place.at, place.at + count - 1)
    copied = (at, at + count - 1)
    before, after = map(_shared_margin, place.words.margins(*original), words.margins(*copied))
    return Copy(place.source, place.words.excerpt(*original, before, after), words.excerpt(*copied, before, after))


def _shared_margin(one: str, other: str) -> int:
    limit = min(len(one), len(other))
    return len(one[: next((n for n in range(limit) if one[n] != other[n]), limit)].rstrip())
