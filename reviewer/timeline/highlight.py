"""Turn a text into markup: evidence marked, invisible runs revealed, and long stretches folded.

Every run carries its code-point offset in `data-at`, so that a selection in the browser maps back exactly.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import islice, pairwise
from operator import attrgetter
from typing import NamedTuple

from reviewer.timeline.code.blocks import Code
from reviewer.timeline.code.lexing import Token
from reviewer.timeline.invisible import SMUGGLED, UNSEEN, Hidden, hidden_runs

Range = tuple[int, int]

# No response holds more than this of one stretch of text, so that no page freezes.
CHUNK = 50_000
CONTEXT = 160
SHORTEST_FOLD = 240
SHOWN_CHANGES = 3
LONGEST_CHANGE = 1000
TONES = ("accent", "info", "low", "medium", "high", "critical")
HIT = "tl-hit"
TITLES = {"message": "Invisible text, decoded", "terminal": "Terminal escape", "control": "Invisible character"}


class Mark(NamedTuple):
    start: int
    end: int
    tone: str
    name: str = ""


def folded(text: str, marks: Sequence[Mark], lines: int, code: Code | None = None) -> str:
    """The opening lines, the end, the first changes to a file, and whatever is marked or smuggled."""
    head = len("\n".join(text[: lines * 110].split("\n")[:lines]))
    if len(text) - head < SHORTEST_FOLD:
        return _blocks(text, marks, 0, len(text), code)
    smuggled = [] if text.isascii() else [match.span() for match in islice(SMUGGLED.finditer(text), 10)]
    wanted = [*((mark.start, mark.end) for mark in marks), *smuggled, (len(text), len(text))]
    kept = [_in_context(text, start, min(end, start + CHUNK)) for start, end in wanted]
    changes = code.changes[:SHOWN_CHANGES] if code else []
    kept += [_in_context(text, start, min(end, start + LONGEST_CHANGE)) for start, end in changes]
    return _with_folds(text, marks, [(0, head), *kept], 0, len(text), code)


def unfolded(text: str, marks: Sequence[Mark], start: int, end: int, code: Code | None = None) -> str:
    end = min(end, len(text))
    return _with_folds(text, marks, [(start, min(end, start + CHUNK))], start, end, code) if start < end else ""


def excerpt(text: str, mark: Mark, length: int = 200) -> str:
    """A mark with a few words on either side."""
    start = max(mark.start - 30, 0)
    end = min(mark.end + 30, mark.start + length, len(text))
    if start:
        start = text.find(" ", start, mark.start) + 1 or start
    if end < len(text):
        end = max(text.rfind(" ", min(mark.end, end), end), 0) or end
    start, end = _whole(text, start, end)
    return "…" * (start > 0) + _runs(text, [mark], start, end) + "…" * (end < len(text))


def revealed(text: str, length: int = 200) -> str:
    """A short text, such as a name, that needs no marks."""
    if len(text) <= length and text.isascii() and text.isprintable():
        return escape(text)
    return _runs(text, (), 0, min(len(text), length)) + "…" * (len(text) > length)


def merged(ranges: Iterable[Range], gap: int) -> list[Range]:
    """In order, and joined wherever less than `gap` lies between them."""
    joined: list[Range] = []
    for start, end in sorted(ranges):
        if joined and start - joined[-1][1] < gap:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def fold_button(part: str, start: int, end: int, label: str) -> str:
    data = f'data-unfold="{part}" data-start="{start}" data-stop="{end}"'
    return f'<button type="button" class="tl-fold" {data}>{label}</button>'


def _in_context(text: str, start: int, end: int) -> Range:
    """A range widened by a line or so, to line ends where there are any."""
    before = max(start - CONTEXT, 0)
    after = min(end + CONTEXT, len(text))
    line_end = text.rfind("\n", end, after)
    opening = text.find("\n", before, max(start - 1, 0)) + 1 or text.find(" ", before, start) + 1 or before
    return opening, after if line_end < 0 else line_end


def _with_folds(text: str, marks: Sequence[Mark], kept: list[Range], start: int, end: int, code: Code | None) -> str:
    ranges = merged([*(_whole(text, *each) for each in kept), (end, end)], SHORTEST_FOLD)
    parts = []
    for left, right in ranges:
        if left > start:
            lines = text.count("\n", start, left) - 1
            size = f"{lines:,} more lines" if lines > 1 else f"{left - start:,} more characters"
            parts.append(fold_button("text", start, left, size))
        if code and code.regions and text.startswith("\n", right):
            right += 1  # or what unfolds after a block would open with an empty line
        parts.append(_blocks(text, marks, max(left, start), min(right, end), code))
        start = right
    return "".join(parts)


def _whole(text: str, start: int, end: int) -> Range:
    """A range widened so that it cuts no hidden run in two."""
    for at in (start, end):
        reach = CHUNK if UNSEEN.match(text, at) else CONTEXT
        for run in hidden_runs(text, max(at - reach, 0), at + reach):
            if run.start < at < run.end:
                start = min(start, run.start)
                end = max(end, run.end)
    return start, end


def _blocks(text: str, marks: Sequence[Mark], start: int, end: int, code: Code | None) -> str:
    if not code:
        return _runs(text, marks, start, end)
    parts = []
    for block in code.blocks(start, end):
        markup = _runs(text, marks, block.start, block.end, block.tokens)
        parts.append(f'<span class="{block.look}">{markup}</span>' if block.look else markup)
    return "".join(parts)


def _runs(text: str, marks: Sequence[Mark], start: int, end: int, tokens: Sequence[Token] = ()) -> str:
    marks = [mark for mark in marks if mark.start < end and mark.end > start]
    parts = []
    for left, right, hidden in _pieces(text, marks, start, end):
        over = [mark for mark in marks if mark.start < right and mark.end > left]
        if hidden:
            attributes = f'class="tl-unseen tl-{hidden.kind}" title="{TITLES[hidden.kind]}" data-end="{right}"'
            piece = f'<span {attributes} data-at="{left}">{escape(hidden.reading)}</span>'
        elif over:  # evidence has its own colour, and stays in one piece
            piece = _run(text, left, right)
        else:
            piece = _coloured(text, left, right, tokens)
        parts.append(marked(piece, over))
    return "".join(parts)


def _coloured(text: str, start: int, end: int, tokens: Sequence[Token]) -> str:
    first = bisect_right(tokens, start, key=attrgetter("end"))
    last = bisect_right(tokens, end - 1, key=attrgetter("start"))
    parts = []
    for token in tokens[first:last]:
        if start < token.start:
            parts.append(_run(text, start, token.start))
        stop = min(token.end, end)
        parts.append(_run(text, max(token.start, start), stop, token.colour))
        start = stop
    if start < end:
        parts.append(_run(text, start, end))
    return "".join(parts)


def _run(text: str, start: int, end: int, colour: str = "") -> str:
    # A browser drops a literal carriage return, which would shift every offset after it.
    shown = escape(text[start:end]).replace("\r", "&#13;")
    look = f' class="{colour}"' if colour else ""
    return f'<span data-at="{start}"{look}>{shown}</span>'


def marked(markup: str, marks: Sequence[Mark]) -> str:
    if not marks:
        return markup
    tones = {mark.tone for mark in marks}
    names = " ".join(mark.name for mark in marks)
    worst = [tone for tone in TONES if tone in tones][-1:]
    return f'<mark class="{" ".join(worst + [HIT] * (HIT in tones))}" data-notes="{names}">{markup}</mark>'


def _pieces(text: str, marks: Sequence[Mark], start: int, end: int) -> Iterator[tuple[int, int, Hidden | None]]:
    """Visible text is cut wherever a mark starts or ends. A hidden run is never cut."""
    for hidden in [*hidden_runs(text, start, end), None]:
        stop = hidden.start if hidden else end
        cuts = {start, stop, *(at for mark in marks for at in (mark.start, mark.end) if start < at < stop)}
        yield from ((left, right, None) for left, right in pairwise(sorted(cuts)))
        if hidden:
            yield hidden.start, hidden.end, hidden
            start = hidden.end
