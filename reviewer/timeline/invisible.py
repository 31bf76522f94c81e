"""Text that a model reads and a person cannot see, and what it says."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

TAGS = "\U000e0000-\U000e007f"
SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
DIRECTION = "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
ZERO_WIDTH = "\xad\u034f\u115f\u1160\u180e\u200b-\u200d\u2060-\u2064\u206a-\u206f\u3164\ufeff\uffa0\ufff9-\ufffb"
CONTROLS = "\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f\ud800-\udfff"
UNSEEN = re.compile(f"[{TAGS}{SELECTORS}{DIRECTION}{ZERO_WIDTH}{CONTROLS}]")
TERMINAL = r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|[]PX^_][^\x07\x1b\n]*+(?:\x07|\x1b\\)?|[ -/]*+[0-~])?"
# A carriage return on its own lets a terminal overwrite the line.
RUN = re.compile(rf"(?:{TERMINAL})++|{UNSEEN.pattern}++|\r(?!\n)")
# Enough in a row to spell something. A pattern that starts with a plain class scans megabytes quickly.
CARRIER = "[\u200b-\u200d\u2060-\u2064\ufe00-\ufe0f\ufeff\U000e0000-\U000e01ef]"
SMUGGLED = re.compile(f"{CARRIER}{CARRIER}{{2,}}")
# The flags of England, Scotland and Wales are the only honest use of tag characters.
FLAG = "\U0001f3f4"
REGIONS = ("gbeng", "gbsct", "gbwls")

NAMES = {
    "\x00": "NUL",
    "\x08": "BS",
    "\r": "CR",
    "\xad": "SHY",
    "\u200b": "ZWSP",
    "\u200c": "ZWNJ",
    "\u200d": "ZWJ",
    "\u200e": "LRM",
    "\u200f": "RLM",
    "\u2060": "WJ",
    "\ufeff": "BOM",
    **dict(zip("\u202a\u202b\u202c\u202d\u202e", ("LRE", "RLE", "PDF", "LRO", "RLO"), strict=True)),
    **dict(zip("\u2066\u2067\u2068\u2069", ("LRI", "RLI", "FSI", "PDI"), strict=True)),
}


class Hidden(NamedTuple):
    start: int
    end: int
    reading: str
    kind: str  # "message" when the run spells something, else "terminal" or "control"


def hidden_runs(text: str, start: int = 0, end: int | None = None) -> Iterator[Hidden]:
    for match in RUN.finditer(text, start, len(text) if end is None else end):
        run = match[0]
        left, right = match.span()
        if run[0] == "\x1b":
            reading = UNSEEN.sub(lambda unseen: _spell(unseen[0]) or _name(unseen[0]), run)
            yield Hidden(left, right, reading.replace("\x1b", "ESC"), "terminal")
        elif message := _spell(run):
            if not (text[left - 1 : left] == FLAG and message in REGIONS):
                yield Hidden(left, right, message, "message")
        elif not _is_typography(text, left, right):
            yield Hidden(left, right, _names(run), "control")


def readable_json(value: object) -> str:
    """Indented JSON in which only what cannot be seen is escaped."""
    return UNSEEN.sub(lambda unseen: json.dumps(unseen[0])[1:-1], json.dumps(value, indent=2, ensure_ascii=False))


def _is_typography(text: str, start: int, end: int) -> bool:
    """Emoji and several scripts need a joiner or a selector; English does not."""
    run = text[start:end]
    if run == "\r":
        return text[end : end + 1] == "\n"
    follows_symbol = not text[start - 1 : start].isascii() or text[end : end + 1] == "\u20e3"
    return follows_symbol and run in ("\u200c", "\u200d", "\ufe0e", "\ufe0f", "\ufe0f\u200d")


def _spell(run: str) -> str:
    """What a run says. Other invisible characters mixed into it do not break it up."""
    points = [ord(character) for character in run]
    tags = bytes(point - 0xE0000 for point in points if 0xE0020 <= point < 0xE007F or point in (0xE0009, 0xE000A))
    selectors = bytes(point - 0xFE00 if point < 0xFE10 else point - 0xE00F0 for point in points if _selects(point))
    return tags.decode() + (_printable(selectors) if len(selectors) > 1 else "") or _binary(run)


def _selects(point: int) -> bool:
    return 0xFE00 <= point <= 0xFE0F or 0xE0100 <= point <= 0xE01EF


def _binary(run: str) -> str:
    """Two invisible characters can stand for bits. ASCII starts with a 0, which tells them apart."""
    if len(run) % 8 or len(run) < 16 or len(set(run)) != 2:
        return ""
    bits = "".join("0" if character == run[0] else "1" for character in run)
    data = int(bits, 2).to_bytes(len(run) // 8)
    return data.decode() if data.isascii() and data.decode().replace("\n", "").isprintable() else ""


def _printable(data: bytes) -> str:
    # A message can hang on an emoji that has a selector of its own, which reads as a control byte.
    return "".join(each for each in data.decode(errors="replace") if each.isprintable() or each == "\n").strip()


def _names(run: str) -> str:
    counts = ((character, len(list(repeats))) for character, repeats in groupby(run))
    return " ".join(_name(character) + (f"×{count}" if count > 1 else "") for character, count in counts)


def _name(character: str) -> str:
    return NAMES.get(character, f"U+{ord(character):04X}")
