"""Read a table as people save it: CSV with any usual separator, or JSON Lines."""

import codecs
import csv
import io
import json
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import IO, Any

from ingest import limits
from ingest.text import parse_json, storable
from ingest.trace import Json

MAX_TABLE_MB = min(200, limits.MAX_UPLOAD_MB)
MOST_COLUMNS = 20_000
TITLE_ROWS = 20
SEPARATORS = ",;\t|"
# An export puts an apostrophe before whatever a spreadsheet would run.
FORMULA_GUARD = re.compile(r"^'(?=[=+\-@])")

# Other tools put whole transcripts in a cell. The file's own limit bounds it.
csv.field_size_limit(MAX_TABLE_MB * limits.MB)


class BadTable(Exception):
    """Nothing can be read from the file; the message says why."""


@dataclass
class Row:
    line: int
    cells: Json = field(default_factory=dict)  # by the `plain` names of their columns
    fault: str = ""

    def text(self, column: str | None) -> str:
        return text_of(self.cells.get(column or ""))


@dataclass
class _Line:
    """A CSV record, which a quoted cell can spread over several lines."""

    number: int
    cells: list[str]
    fault: str = ""

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


class Table:
    """Its rows are read anew on each pass, so that cells which nobody wants are never all in memory."""

    def __init__(self, file: IO[bytes], known: Collection[str]) -> None:
        """`known` holds plain names that tell a header from the title rows above it."""
        self.content = file.read(MAX_TABLE_MB * limits.MB + 1)
        if len(self.content) > MAX_TABLE_MB * limits.MB:
            raise BadTable(f"It is over the limit of {MAX_TABLE_MB} MB for a table.")
        _check_encoding(self.content)
        self.columns: dict[str, str] = {}  # each plain name, with the name as it is written
        self.separator = ""
        if _is_json_lines(self.content):
            for _, record in self._objects():
                for name in record or ():
                    self._add_column(name)
            return
        self.separator, self._header = self._find_header(known)
        for name in self._header.cells:
            if plain(name) in self.columns:
                raise BadTable(f"Line {self._header.number} names the column {storable(name.strip())} twice.")
            self._add_column(name)

    def __iter__(self) -> Iterator[Row]:
        return self._csv_rows() if self.separator else self._json_rows()

    def first_column(self, names: Collection[str]) -> str:
        """The first of these plain names that the table has, if any."""
        return next((name for name in names if name in self.columns), "")

    def _add_column(self, name: str) -> None:
        if plain(name):
            self.columns.setdefault(plain(name), storable(name.strip()))
        if len(self.columns) > MOST_COLUMNS:
            raise BadTable(f"It has over {MOST_COLUMNS:,} columns.")

    def _text(self) -> Iterator[str]:
        text = io.TextIOWrapper(io.BytesIO(self.content), "utf-8-sig", newline="")
        longest = limits.MAX_TRACE_MB * limits.MB
        for number, line in enumerate(iter(partial(text.readline, longest + 1), ""), 1):
            if len(line) > longest:
                raise BadTable(f"Line {number} is {limits.over('MAX_TRACE_MB')}.")
            yield line

    def _objects(self) -> Iterator[tuple[int, Json | None]]:
        for number, line in enumerate(self._text(), 1):
            if not line.isspace():
                record = parse_json(line)
                yield number, record if isinstance(record, dict) else None

    def _json_rows(self) -> Iterator[Row]:
        for number, record in self._objects():
            if record is None:
                yield Row(number, fault="The line is not one JSON object.")
                continue
            cells = {plain(name): value for name, value in record.items()}
            if len(cells) < len(record):
                yield Row(number, fault="Two of its keys differ only in letter case or spacing.")
            else:
                yield Row(number, cells)

    def _lines(self, separator: str) -> Iterator[_Line]:
        # Unless it is strict, a stray quote swallows the rows below it without a word.
        reader = csv.reader(self._text(), delimiter=separator, skipinitialspace=True, strict=True)
        while True:
            number = reader.line_num + 1
            try:
                yield _Line(number, next(reader))
            except StopIteration:
                return
            except csv.Error:
                lost = f", so nothing is read up to line {reader.line_num}" if reader.line_num > number else ""
                yield _Line(number, [], f"A quote is not closed at the end of its cell{lost}.")

    def _find_header(self, known: Collection[str]) -> tuple[str, _Line]:
        """The first row with a known name. Failing that, the first that is as wide as most."""
        named = []
        usual = []
        for separator in SEPARATORS:
            lines = [line for line in islice(self._lines(separator), TITLE_ROWS) if line.filled > 1]
            widths = Counter(len(line.cells) for line in lines)
            for line in lines:
                if any(plain(cell) in known for cell in line.cells):
                    named.append((separator, line))
                if widths[len(line.cells)] == max(widths.values()):
                    usual.append((separator, line))
        if named:
            return min(named, key=lambda found: found[1].number)
        if usual:
            return min(usual, key=lambda found: (-len(found[1].cells), found[1].number))
        raise BadTable("No header row names two columns. If this is JSON, it needs one object on each line.")

    def _csv_rows(self) -> Iterator[Row]:
        names = [plain(cell) for cell in self._header.cells]
        for line in self._lines(self.separator):
            if line.number <= self._header.number:
                continue
            if line.fault:
                yield Row(line.number, fault=line.fault)
            elif any(cell.strip() for cell in line.cells[len(names) :]):
                yield Row(line.number, fault="The row has more cells than the header. Is a quote missing?")
            elif line.filled and not _repeats(line.cells, names):
                cells = (FORMULA_GUARD.sub("", cell) for cell in line.cells)
                yield Row(line.number, {name: cell for name, cell in zip(names, cells, strict=False) if name})


def plain(name: str) -> str:
    """A column's name without what differs between two people who type it."""
    return re.sub(r"[\s_-]+", "_", storable(name).strip().casefold())


def text_of(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return storable(value.strip())
    return json.dumps(value)


def _repeats(cells: list[str], header: list[str]) -> bool:
    """Files that were joined end to end repeat their header."""
    return len(cells) == len(header) and all(plain(cell) == name for cell, name in zip(cells, header, strict=True))


def _check_encoding(content: bytes) -> None:
    """A piece at a time, since one emoji makes a whole text take four times its size."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    for start in range(0, len(content), limits.MB):
        end = start + limits.MB
        try:
            decoder.decode(content[start:end], final=end >= len(content))
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, start) + error.object.count(b"\n", 0, error.start) + 1
            raise BadTable(f"Line {line} is not UTF-8 text. Save the file as CSV UTF-8.") from error


def _is_json_lines(content: bytes) -> bool:
    start = content[: limits.MB].decode("utf-8-sig", "ignore").lstrip()
    if re.match(r"\[\s*\{|\{\s*\n", start):
        raise BadTable("Line 1 starts a JSON document. Save it as JSON Lines, with one object on each line.")
    return start.startswith("{")
