"""Which lines an edit's old and new strings do not share."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate

from reviewer.timeline.code.regions import FURTHEST, Region

# Matching takes cubic time at worst. Past this, all between the first change and the last counts as changed.
MOST_MATCHED_LINES = 120


def changed_lines(text: str, other: str, change: str, language: str) -> Iterator[Region]:
    """The regions of `text`, which is the old string if `change` is "removed" and the new one if it is "added"."""
    if max(len(text), len(other)) > FURTHEST:
        return
    ours = text.split("\n")
    theirs = other.split("\n")
    if change == "removed":
        changed = [old for old, _ in _differences(ours, theirs)]
    else:
        changed = [new for _, new in _differences(theirs, ours)]
    offsets = [0, *accumulate(len(line) + 1 for line in ours)]
    offsets[-1] = len(text)
    at = 0
    for lines in changed:
        yield Region(at, offsets[lines.start], language, change="kept")
        at = offsets[lines.stop]
        yield Region(offsets[lines.start], at, language, change=change)
    yield Region(at, len(text), language, change="kept")


def _differences(old: list[str], new: list[str]) -> Iterator[tuple[range, range]]:
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    old = old[head : len(old) - tail]
    new = new[head : len(new) - tail]
    if max(len(old), len(new)) > MOST_MATCHED_LINES:
        yield range(head, head + len(old)), range(head, head + len(new))
        return
    for kind, old_start, old_stop, new_start, new_stop in SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            yield range(head + old_start, head + old_stop), range(head + new_start, head + new_stop)


def _shared(old: list[str], new: list[str]) -> int:
    """How many lines both start with."""
    differing = (number for number, (ours, theirs) in enumerate(zip(old, new, strict=False)) if ours != theirs)
    return next(differing, min(len(old), len(new)))
