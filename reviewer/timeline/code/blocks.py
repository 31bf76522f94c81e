"""The part of a field that is shown, cut into blocks that each have one look."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from reviewer.timeline.code.lexing import DIFF, Budget, Token, lines, tokens
from reviewer.timeline.code.regions import Region

MOST_REGIONS = 500
PATCH_HEADINGS = ("diff ", "index ", "--- a/", "+++ b/", "--- /dev/null", "+++ /dev/null", "*** ", "@@")
PATCH_LOOKS = {"+": "tl-plus", "-": "tl-minus"}


class Block(NamedTuple):
    start: int
    end: int
    look: str = ""
    tokens: Sequence[Token] = ()


class Code:
    """The code in one text. Only what `blocks` is asked for is lexed."""

    def __init__(self, text: str, regions: Iterable[Region], budget: Budget) -> None:
        self.text = text
        self.budget = budget
        found = () if budget.spent else islice(regions, MOST_REGIONS)
        self.regions = [each for each in found if each.start < each.end and _has_style(each)]

    @property
    def changes(self) -> list[tuple[int, int]]:
        """Where a call changes files, or prints a patch. A fence in prose may be only an example."""
        unfenced = [region for region in self.regions if not region.look]
        changed = [each for each in unfenced if each.change in ("added", "removed") or each.language == DIFF]
        return [(region.start, region.end) for region in changed]

    def blocks(self, start: int, end: int) -> Iterator[Block]:
        """They cover the range, in order."""
        for region in self.regions:
            left = max(region.start, start)
            right = min(region.end, end)
            if left >= right or self.budget.spent:
                continue
            if start < left:
                yield Block(start, left)
            yield from self._of_region(region, left, right)
            start = right
        if start < end:
            yield Block(start, end)

    def _of_region(self, region: Region, start: int, end: int) -> Iterator[Block]:
        if region.language == DIFF and not region.change:
            for look, alike in groupby(lines(self.text, start, end), self._patch_look):
                run = list(alike)
                yield Block(run[0][0], run[-1][1], f"{region.look} {look}".strip())
            return
        found = list(tokens(self.text, start, end, region.language, self.budget))
        if not region.change:
            yield Block(start, end, region.look, found)
            return
        for line in lines(self.text, start, end):  # each gets its own sign
            yield Block(*line, f"{region.look} tl-line tl-{region.change}".strip(), found)

    def _patch_look(self, line: tuple[int, int]) -> str:
        start = line[0]
        if start and self.text[start - 1] != "\n":  # the rest of a line that a fold has cut
            start = self.text.rfind("\n", 0, start) + 1
        if self.text.startswith(PATCH_HEADINGS, start):
            return "tl-hunk"
        return PATCH_LOOKS.get(self.text[start], "")


def _has_style(region: Region) -> bool:
    return bool(region.language or region.look or region.change)
