"""A confusion matrix that remembers which items are in each cell."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from ingest.trace import Json
from scoring.results.record import ItemResult

# Earlier labels can be scores or free text, with as many values as there are items.
MOST_NAMES = 24
REST = "(others)"


class Matrix:
    def __init__(
        self, down: str, across: str, entries: Iterable[tuple[ItemResult, str, str]], order: Sequence[str]
    ) -> None:
        self.down = down
        self.across = across
        entries = list(entries)
        used = Counter(name for _, row, column in entries for name in (row, column))
        names = [name for name in order if name in used]
        names += sorted([name for name, _ in used.most_common() if name not in order][:MOST_NAMES])
        self.cells: defaultdict[tuple[str, str], list[ItemResult]] = defaultdict(list)
        for result, row, column in entries:
            self.cells[row if row in names else REST, column if column in names else REST].append(result)
        rows = {row for row, _ in self.cells}
        columns = {column for _, column in self.cells}
        if columns.issubset(order) or REST in rows:  # one vocabulary, so agreement runs down the diagonal
            rows = columns = rows | columns
        self.rows = [name for name in (*names, REST) if name in rows]
        self.columns = [name for name in (*names, REST) if name in columns]
        self.comparable = not rows.isdisjoint(columns)

    def items(self, row: str, column: str) -> list[ItemResult]:
        return self.cells.get((row, column), [])

    @property
    def table(self) -> list[tuple[str, list[tuple[str, int]]]]:
        return [(row, [(column, len(self.items(row, column))) for column in self.columns]) for row in self.rows]

    def as_json(self) -> Json:
        cells = [
            {"row": row, "column": column, "items": [result.id for result in results]}
            for (row, column), results in self.cells.items()
        ]
        return {"down": self.down, "across": self.across, "rows": self.rows, "columns": self.columns, "cells": cells}
