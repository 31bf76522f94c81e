"""Line two traces up by their calls, and say where they differ."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate, zip_longest
from typing import NamedTuple

from ingest.text import Span, Text
from reviewer.timeline.cards import Card
from reviewer.timeline.highlight import merged

Cards = list[Card]

WORD = re.compile(r"\w+\s*|\W\s*")
# Comparing word by word is quadratic, so a longer text is only marked from its first change on.
LONGEST_BY_WORD = 1500


class Row(NamedTuple):
    left: Card | None
    right: Card | None
    difference: str

    @property
    def is_call(self) -> bool:
        return any(card and card.call for card in (self.left, self.right))

    @property
    def only_spacing_differs(self) -> bool:
        if not (self.left and self.right and self.difference):
            return False
        left = self.left.texts
        right = self.right.texts
        return _values(left) != _values(right) and _values(_unspaced(left)) == _values(_unspaced(right))


def align(left: Cards, right: Cards) -> list[Row]:
    """Identical calls are matched first, then calls to the same tool, then the messages between them."""
    return [Row(*pair, _difference(*pair)) for pair in _pairs(left, right, [_call, _tool, _words, _speaker])]


def align_setup(left: Cards, right: Cards) -> list[Row]:
    """The parts of two setups that differ, matched by title."""
    lefts, rights = ({(card.kind, card.title): card for card in side} for side in (left, right))
    pairs = ((lefts.get(name), rights.get(name)) for name in lefts | rights)
    rows = (Row(*pair, _difference(*pair)) for pair in pairs)
    return [row for row in rows if row.difference]


def first_difference(rows: list[Row]) -> int | None:
    """Wording varies between any two runs, so a call that differs comes before a message that does."""
    differing = [index for index, row in enumerate(rows) if row.difference]
    return next((index for index in differing if rows[index].is_call), differing[0] if differing else None)


def changes(card: Card, other: Card) -> Iterator[Span]:
    """The stretches of each field that the other card does not have."""
    for ours, theirs in zip(card.sections, other.sections, strict=True):
        values = {text.path: text.value for text in theirs}
        for text in ours:
            value = values.get(text.path, "")
            if text.value != value:
                yield from (text.span(*each) for each in _unshared(text.value, value))


def _unshared(text: str, other: str) -> list[tuple[int, int]]:
    if max(len(text), len(other)) > LONGEST_BY_WORD:
        start = _shared(text, other)
        end = len(text) - _shared(text[start:][::-1], other[start:][::-1])
        return [(start, min(end, start + LONGEST_BY_WORD))] if start < end else []
    words = WORD.findall(text)
    other_words = WORD.findall(other)
    starts = [0, *accumulate(map(len, words))]
    edits = SequenceMatcher(None, [*map(str.strip, words)], [*map(str.strip, other_words)]).get_opcodes()
    unshared = []
    for edit, first, last, other_first, _ in edits:
        if edit in ("replace", "delete"):
            unshared.append((starts[first], starts[last]))
        elif edit == "equal":
            for at, other_word in zip(range(first, last), other_words[other_first:], strict=False):
                if words[at] != other_word:  # in the white space after it
                    unshared.append((starts[at] + len(words[at].rstrip()), starts[at + 1]))
    return merged(((start, end) for start, end in unshared if start < end), 4)


def _shared(a: Sequence[Hashable], b: Sequence[Hashable]) -> int:
    """The length of their common start."""
    return next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def _pairs(
    left: Cards, right: Cards, keys: list[Callable[[Card], Hashable]]
) -> Iterator[tuple[Card | None, Card | None]]:
    if not (keys and left and right):
        yield from zip_longest(left, ())
        yield from zip_longest((), right)
        return
    i = j = 0
    for next_i, next_j in _matches([keys[0](card) for card in left], [keys[0](card) for card in right]):
        yield from _pairs(left[i:next_i], right[j:next_j], keys[1:])
        yield left[next_i], right[next_j]
        i = next_i + 1
        j = next_j + 1
    yield from _pairs(left[i:], right[j:], keys[1:])


def _matches(left: list[Hashable], right: list[Hashable]) -> list[tuple[int, int]]:
    """Indexes of equal keys, in order. None matches nothing."""
    lefts, rights = ([index for index, key in enumerate(side) if key is not None] for side in (left, right))
    a = [left[index] for index in lefts]
    b = [right[index] for index in rights]
    # Two runs that start alike must line up from the start, even where a later stretch is a longer match.
    same = _shared(a, b)
    blocks = [(0, 0, same)]
    blocks += [
        (i + same, j + same, size) for i, j, size in SequenceMatcher(None, a[same:], b[same:]).get_matching_blocks()
    ]
    return [(lefts[i + at], rights[j + at]) for i, j, size in blocks for at in range(size)]


def _call(card: Card) -> Hashable:
    return (card.title, _values(card.sections[1])) if card.call else None


def _tool(card: Card) -> Hashable:
    return card.title if card.call else None


def _words(card: Card) -> Hashable:
    return None if card.call else (card.title, _values(card.texts))


def _speaker(card: Card) -> Hashable:
    return None if card.call else card.title


def _values(texts: list[Text]) -> Hashable:
    """The order of a JSON object's keys makes no difference."""
    return tuple(sorted(((repr(text.path), text.value, text.is_string) for text in texts), key=lambda each: each[0]))


def _unspaced(texts: list[Text]) -> list[Text]:
    return [replace(text, value="".join(text.value.split())) for text in texts]


def _difference(left: Card | None, right: Card | None) -> str:
    if not (left and right):
        return f"only on the {'left' if left else 'right'}"
    if _values(left.sections[1]) != _values(right.sections[1]):
        return "arguments differ" if left.call else "text differs"
    if left.outcome != right.outcome or _values(left.sections[2]) != _values(right.sections[2]):
        return "results differ"
    return "attachments differ" if left.attachments != right.attachments else ""
