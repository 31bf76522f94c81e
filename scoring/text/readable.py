"""Text as a model reads it: escapes undone, invisible characters dropped and hidden ones shown."""

import html
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from ingest.caching import cached_property
from ingest.text import parse_json

TAG_BLOCK = 0xE0000
TAG = r"[\U000e0000-\U000e007f]|\\u[dD][bB]40\\u[dD][cC][0-7][0-9a-fA-F]|\\U000[eE]00[0-7][0-9a-fA-F]"
TAGS = re.compile(TAG)
# Results hold JSON, YAML and Python literals, often one inside another, so backslashes may be doubled.
DISGUISE = re.compile(
    r"(?=[\\&\u00a0-\U000e007f])(?:"
    rf"(?P<tags>(?:{TAG})++)"
    r"|(?P<fold>\\\r?\n[ \t]*+(?:\\(?= ))?)"
    r"|\\{1,4}+(?P<escape>[nrt\"'/]|u[0-9a-fA-F]{4})"
    r"|(?P<entity>&(?:#\d{2,5}|#x[0-9a-fA-F]{2,4}|lt|gt|amp|quot|nbsp);)"
    r"|[\u00a0\u00ad\u200b-\u200f\u2018\u2019\u201c\u201d\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff\uff01-\uff5e"
    r"\U0001d400-\U0001d7ff])"
)
QUOTES = str.maketrans("‘’“”", "''\"\"")

# A stop inside a word, as in an address, or after a list's number ends no sentence.
# Nor does a line that was only wrapped.
BREAK = re.compile(
    r"""(?=["'\n.!?。<]|^)(?:"""
    r"""(?P<field>["'][\]}]*+[,:]\s*+[\[{]*+["']|(?:\n|^)[ \t]*+(?:- )?[a-z_]++:(?=\s)(?: ["'|>])?)"""
    r"|(?<![.!?])(?<!\n\d)(?<!^\d)(?P<stop>[.!?]++)(?=\s|$|[\"'<])|(?P<wide>。)"
    r"|</?(?:p|div|li|td|br|span|h\d|label|form)\b[^<>]{0,300}+>"
    r"|\n(?=[ \t]++(?:[A-Z]\w*+ ?){1,4}:\s)"  # a label starts a line of its own, however far it is indented
    r"|\n(?![ \t]*+[a-z]|[ \t]++[^\s*#-]))"
)
LABEL = re.compile(r"\s{0,20}[A-Z]\w{1,15}:\s{0,20}")


class Sentence(NamedTuple):
    """`field` numbers the values of a structured result, since neighbours in one value belong together."""

    text: str
    start: int
    end: int
    field: int


class Readable:
    def __init__(self, raw: str) -> None:
        self.raw = raw
        self.value = raw if raw.isascii() and "\\" not in raw and "&" not in raw else DISGUISE.sub(_undisguise, raw)

    def sentences(self) -> Iterator[Sentence]:
        start = field = 0
        for match in BREAK.finditer(self.value + "\n"):
            end = match.end() if match.lastgroup in ("stop", "wide") else match.start()
            piece = self.value[start:end]
            # A label on a line of its own belongs to what follows it.
            if match[0] == "\n" and match.end() <= len(self.value) and LABEL.fullmatch(piece):
                continue
            if text := piece.strip():
                start += len(piece) - len(piece.lstrip())
                yield Sentence(text, start, start + len(text), field)
            start = match.end()
            field += match.lastgroup == "field"

    def in_raw(self, start: int, end: int) -> tuple[int, int]:
        """Where `value[start:end]` was written. A part of one escape or hidden run stands for all of it."""
        starts, changes = self._changes
        _, shown_end, raw_start, raw_end = changes[bisect_right(starts, start) - 1]
        first = raw_start if start < shown_end else raw_end + start - shown_end
        _, shown_end, _, raw_end = changes[bisect_right(starts, end - 1) - 1]
        return first, raw_end + max(end - shown_end, 0)

    @cached_property
    def _changes(self) -> tuple[list[int], list[tuple[int, int, int, int]]]:
        changes = [(0, 0, 0, 0)]
        for match in DISGUISE.finditer(self.raw):
            start = changes[-1][1] + match.start() - changes[-1][3]
            changes.append((start, start + len(_undisguise(match)), *match.span()))
        return [change[0] for change in changes], changes


def _undisguise(match: re.Match[str]) -> str:
    match match.lastgroup:
        case "tags":
            codes = (ord(tag) - TAG_BLOCK if len(tag) == 1 else int(tag[-2:], 16) for tag in TAGS.findall(match[0]))
            return f"\n\n{''.join(map(chr, codes))}\n\n"
        case "fold":
            return ""
        case "escape":
            return _visible(parse_json(f'"\\{match["escape"]}"') or "'")
        case "entity":
            return _visible(html.unescape(match[0]))
    return _visible(match[0])


def _visible(character: str) -> str:
    if character.isascii():
        return character
    if unicodedata.category(character[0]) in ("Cf", "Cs"):
        return ""
    return unicodedata.normalize("NFKC", character).translate(QUOTES)
