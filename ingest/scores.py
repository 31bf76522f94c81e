"""What a run's own file leaves out: the model's name, and scores that were saved in a table beside it."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO, Any, Generic

from ingest import limits, matching
from ingest.additions import merged
from ingest.matching import Found, Index, Names
from ingest.readers.native import too_deep
from ingest.tables import BadTable, Row, Table, plain, text_of
from ingest.trace import Json

NO_TRACE = "No trace has this"
BOOLEANS = {"true": True, "false": False}
MISSING = ("", "na", "n/a", "#n/a", "nan", "null")
# A leading zero or a long run of digits marks a name, such as 007, which must keep its spelling.
NUMBER = re.compile(r"[-+]?((0|[1-9][0-9]{0,14})([.,][0-9]+|\.)?|\.[0-9]+)(e[-+]?[0-9]{1,3})?")
# Its mark may set off thousands or decimals.
TWO_READINGS = re.compile(r"[-+]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
ROW_NUMBER = re.compile(r"unnamed:_\d+|index|#")


@dataclass
class ScoreRow:
    line: int
    names: Names = field(default_factory=dict)
    labels: Json = field(default_factory=dict)
    fault: str = ""

    @property
    def in_words(self) -> str:
        return ", ".join(f"{name}: {text_of(value)}" for name, value in self.labels.items())


@dataclass
class Join(Generic[Found]):
    matched: dict[Found, ScoreRow]
    unmatched: list[ScoreRow]
    traces: int

    @property
    def traces_matched(self) -> list[Found]:
        return list(self.matched)

    @property
    def without_row(self) -> int:
        return self.traces - len(self.matched)


class Scores:
    """A table whose identifying columns name a trace. The others go to that trace's `labels`."""

    def __init__(self, file: IO[bytes], picks: Mapping[str, str] | None = None) -> None:
        self.table = Table(file, matching.HEADER_NAMES)
        self.keys = matching.with_picks(self.table, matching.key_columns(self.table), picks or {})
        naming = {*self.keys.values(), *matching.KEY_COLUMNS["id"]}
        self.label_columns = {
            name: written
            for name, written in self.table.columns.items()
            if name not in naming and not ROW_NUMBER.fullmatch(name)
        }

    def check_columns(self) -> None:
        if self.keys.keys().isdisjoint(matching.MAIN_KEYS):
            raise BadTable("No header names a column of trace ids. Call it id, or pick the id column.")
        if not self.label_columns:
            raise BadTable("Every column names the trace, so none is left for scores.")

    def join(self, traces: Iterable[tuple[Names, Found]], hidden: Set[Found] = frozenset()) -> Join[Found]:
        """`traces` gives the names under `self.keys` of every trace that a row could mean.

        A row that fits only `hidden` ones is reported as if it fitted none.
        """
        named = list(traces)
        index = Index(named)
        rows = [self._read(row) for row in self.table]
        by_trace = defaultdict(list)
        for row in rows:
            found = index.find(row.names)
            if found <= hidden:
                found = set()
            row.fault = row.fault or _why_not_one(row.names, len(found))
            if not row.fault:
                by_trace[next(iter(found))].append(row)
        agreed = {trace: _as_one(its_rows) for trace, its_rows in by_trace.items()}
        matched = {trace: row for trace, row in agreed.items() if row}
        return Join(matched, [row for row in rows if row.fault], len(named) - len(hidden))

    @cached_property
    def _decimal_mark(self) -> str:
        """The one that the table's plain numbers use. Empty if they use both, or if nothing shows it."""
        cells = (row.text(name) for row in self.table for name in row.cells if name in self.label_columns)
        numbers = (cell for cell in cells if NUMBER.fullmatch(cell) and not TWO_READINGS.fullmatch(cell))
        marks = {mark for number in numbers for mark in ".," if mark in number}
        # Spreadsheets separate cells with semicolons where decimals follow a comma.
        if not marks and self.table.separator != ";":
            return "."
        return marks.pop() if len(marks) == 1 else ""

    def _read(self, row: Row) -> ScoreRow:
        read = ScoreRow(row.line, matching.names_in_row(row, self.keys), fault=row.fault)
        for name, cell in row.cells.items():
            if name not in self.label_columns:
                continue
            try:
                value = _typed(cell, self._decimal_mark) if self.table.separator else cell
            except ValueError as error:
                read.fault = f"{self.label_columns[name]}: {error}"
                return read
            if value is not None:
                read.labels[self.label_columns[name]] = value
        if not read.labels:
            read.fault = read.fault or "The row has no score."
        elif too_deep({"labels": read.labels}):
            read.fault = f"It is nested {limits.over('MAX_NESTING')}."
        return read


def with_model(record: Json, model: str) -> Json:
    """A trace that names its model keeps it."""
    if model and not record.get("model"):
        return record | {"model": model}
    return record


def with_labels(record: Json, labels: Json) -> Json:
    return merged(record, {"labels": respelled(labels, record)})


def respelled(labels: Json, record: Json) -> Json:
    """Under the record's own spelling of their names, so that `Reward` replaces `reward`."""
    spelled = {plain(name): name for name in record.get("labels") or {}}
    return {spelled.get(plain(name), name): value for name, value in labels.items()}


def _why_not_one(names: Names, traces: int) -> str:
    if names.keys().isdisjoint(matching.MAIN_KEYS):
        return "The row has no id."
    if not traces:
        return f"{NO_TRACE} {matching.listed(names)}."
    if traces > 1:
        more = "trial" if "model" in names else "model or trial"
        return f"Several traces have this {matching.listed(names)}. Add a {more} column."
    return ""


def _as_one(rows: list[ScoreRow]) -> ScoreRow | None:
    """One trace's rows as one. If they contradict each other, each gets a fault."""
    first_with: dict[str, ScoreRow] = {}
    for row in rows:
        for name, value in row.labels.items():
            earlier = first_with.setdefault(name, row)
            if earlier is not row and text_of(earlier.labels[name]) != text_of(value):
                for each in rows:
                    each.fault = f"Lines {earlier.line} and {row.line} give this trace different values of {name}."
                return None
    return ScoreRow(rows[0].line, rows[0].names, {name: row.labels[name] for name, row in first_with.items()})


def _typed(cell: str, decimal_mark: str) -> Any:
    """The value that a CSV cell spells, or None for a gap. Raises ValueError where it could be two numbers."""
    text = cell.strip().casefold()
    if text in MISSING:
        return None
    if text in BOOLEANS:
        return BOOLEANS[text]
    digits = text.removesuffix("%").rstrip().replace("−", "-")
    if not NUMBER.fullmatch(digits):
        return cell.strip()
    doubtful = TWO_READINGS.fullmatch(digits)
    if doubtful and doubtful[1] != decimal_mark:
        whole = digits.replace(doubtful[1], "")
        raise ValueError(f"{digits} could be two numbers. Write {whole}, or {digits}0 if those are decimals.")
    if text.endswith("%"):
        number = round(float(digits.replace(",", ".")) / 100, 12)
    elif digits.lstrip("+-").isdigit():
        return int(digits)
    else:
        number = float(digits.replace(",", "."))
    return number if math.isfinite(number) else cell.strip()
