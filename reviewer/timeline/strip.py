"""The overview strip, as SVG paths over a width of 1,000."""

from collections import defaultdict
from collections.abc import Iterator

from reviewer.timeline.notes import Notes
from reviewer.timeline.outline import Outline

WIDTH = 1000
MOST_BARS = 250
BASE = 34
# Where steps share a bar, it shows the last of these among them.
HEIGHTS = {"system": 5, "reasoning": 5, "assistant": 8, "stray": 11, "call": 11, "agent": 11, "user": 15}
HEIGHTS |= {"unanswered": 15, "failed": 15}
RANK = {kind: rank for rank, kind in enumerate(HEIGHTS)}


def bars(outline: Outline) -> dict[str, str]:
    """One path for each kind of step."""
    kinds = [card.outcome or ("agent" if card.message and card.message.agent else card.kind) for card in outline.steps]
    count = min(len(kinds), MOST_BARS)
    paths: defaultdict[str, str] = defaultdict(str)
    for bar in range(count):
        kind = max(kinds[bar * len(kinds) // count : (bar + 1) * len(kinds) // count], key=RANK.__getitem__)
        width = WIDTH / count
        gap = min(width / 4, 3)
        paths[kind] += f"M{bar * width + gap / 2:.1f} {BASE}v-{HEIGHTS[kind]}h{width - gap:.1f}V{BASE}z"
    return dict(paths)


def pins(notes: Notes) -> Iterator[tuple[str, str, str]]:
    """For each tone, mildest first: the path of its pins, and of the arcs from their sources."""
    heads: defaultdict[str, set[str]] = defaultdict(set)
    arcs: defaultdict[str, set[str]] = defaultdict(set)
    for note in [*notes.answers, *notes.comments, *reversed(notes.findings)]:
        xs = [_x(notes.outline, place.card.key) for place in note.places]
        heads[note.tone].update(f"M{x} 11h.01" for x in xs[:1])
        arcs[note.tone].update(f"M{x} 18C{x} 0 {xs[0]} 0 {xs[0]} 11" for x in xs[1:4] if x != xs[0])
    return ((tone, "".join(sorted(heads[tone])), "".join(sorted(arcs[tone]))) for tone in heads)


def _x(outline: Outline, key: str) -> int:
    """The setup comes before the first step."""
    return round((outline.positions[key] + 0.5) * WIDTH / len(outline.steps)) if key in outline.positions else 0
