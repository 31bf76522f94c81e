"""Read earlier labels from CSV or JSON Lines, as people save them."""

import csv
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, islice, takewhile
from typing import IO, Any

from ingest.text import storable
from ingest.trace import Json
from scoring.codebooks import Codebook, CodebookError, Kind, Predicate

# What each column may be called, best name first.
COLUMNS = {
    "id": ("id", "trace_id", "external_id", "trace"),
    "item": ("item",),
    "label": ("label", "class", "consensus"),
    "rater": ("rater", "reviewer", "annotator", "source"),
    "note": ("note", "notes", "comment"),
}
TITLE_ROWS = 20
UNSURE = ("cannot tell", "unsure", "null", "?")
YES_NO = {"y": True, "true": True, "1": True, "n": False, "false": False, "0": False}


class BadLabelFile(Exception):
    """Nothing can be read from the file; the message says why."""


@dataclass
class Row:
    line: int
    id: str = ""
    item: str = ""
    label: str = ""
    rater: str = ""
    note: str = ""
    answers: Json = field(default_factory=dict)
    cited_steps: list[int] = field(default_factory=list)
    fault: str = ""


def read_labels(content: bytes, codebook: Codebook) -> Iterator[Row]:
    try:
        is_json = content.decode("utf-8-sig").lstrip().startswith("{")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise BadLabelFile(f"Line {line} is not UTF-8 text. Save the file as CSV UTF-8.") from error
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", newline="")
    return _json_rows(text, codebook) if is_json else _csv_rows(text, codebook)


def _json_rows(text: IO[str], codebook: Codebook) -> Iterator[Row]:
    for line, written in enumerate(text, 1):
        if written.isspace():
            continue
        try:
            record = json.loads(written)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            yield Row(line, fault="The line is not one JSON object.")
        elif isinstance(record.get("review"), dict):
            for label in _exported(record["review"]):
                yield _row(line, {"id": record.get("id"), **label}, codebook)
        else:
            yield _row(line, record, codebook)


def _exported(review: Json) -> Iterator[Json]:
    """A line of tracejury's own export brings each rater's label, and the consensus as one more."""
    labels = review.get("labels")
    for label in labels if isinstance(labels, list) else []:
        if isinstance(label, dict):
            yield label | {"item": review.get("item")}
    name = review.get("consensus") or review.get("label")
    if name:
        yield {"item": review.get("item"), "label": name}


def _csv_rows(text: IO[str], codebook: Codebook) -> Iterator[Row]:
    keys = {*COLUMNS["id"], "item"}
    values = {*COLUMNS["label"], *(_plain(each.id) for each in codebook.predicates)}
    for delimiter in ",;\t|":
        with suppress(csv.Error):
            text.seek(0)
            reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True)
            headers = ([_plain(cell) for cell in cells] for cells in islice(reader, TITLE_ROWS))
            header = next((names for names in headers if keys & {*names} and values & {*names}), None)
            if header:
                return _csv_body(reader, header, codebook)
    raise BadLabelFile(
        "No header row names an id column with a label column, or with one for each question. "
        "If this is JSON, it needs one object on each line, from the first."
    )


def _csv_body(reader: Any, header: list[str], codebook: Codebook) -> Iterator[Row]:
    twice = [name for at, name in enumerate(header[:1000]) if name and name in header[:at]]
    if twice:
        raise BadLabelFile(f"Line {reader.line_num} names the column {twice[0]} twice.")
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                yield Row(reader.line_num, fault="The row has more cells than the header. Is a quote missing?")
            elif any(map(str.strip, cells)) and list(map(_plain, cells)) != header:
                # An export puts an apostrophe before whatever a spreadsheet would run.
                cells = [re.sub(r"^'(?=[=+\-@])", "", cell) for cell in cells]
                for record in _by_seat(dict(zip(header, cells, strict=False))):
                    yield _row(reader.line_num, record, codebook)
    except csv.Error as error:
        raise BadLabelFile(f"Line {reader.line_num} cannot be read: {error}.") from error


def _by_seat(row: dict[str, str]) -> Iterator[Json]:
    """A row of tracejury's own export brings each seat's label too, in columns such as `class_1`."""
    seats = list(takewhile(lambda end: f"reviewer{end}" in row, (f"_{seat}" for seat in count(1))))
    taken = [end for end in seats if row[f"reviewer{end}"]]
    for end in taken:
        own = {name.removesuffix(end).removeprefix("answer_"): cell for name, cell in row.items() if name.endswith(end)}
        yield {key: row.get(key) for key in ("id", "item")} | own
    if row.get("label") or not taken:
        yield row


def _row(line: int, record: Json, codebook: Codebook) -> Row:
    cells = {_plain(key): value for key, value in record.items()}
    row = Row(line)
    for column, names in COLUMNS.items():
        setattr(row, column, next(filter(None, (_text(cells.get(name)) for name in names)), ""))
    steps = cells.get("cited_steps")
    if isinstance(steps, list):
        row.cited_steps = [step for step in steps if type(step) is int and step >= 0]
    given = [each for each in codebook.predicates if cells.get(_plain(each.id), "") != ""]
    try:
        if isinstance(cells.get("answers"), dict) and cells["answers"]:
            row.answers = codebook.clean_answers(cells["answers"])
        elif given:
            row.answers = codebook.clean_answers({each.id: _answer(each, cells[_plain(each.id)]) for each in given})
    except CodebookError as error:
        # Answers to another codebook's questions do not spoil the class that came with them.
        row.fault = "" if row.label else storable(str(error))
    if not (row.label or row.answers or row.fault):
        row.fault = "The row has no label."
    return row


def _answer(predicate: Predicate, cell: Any) -> Any:
    """A typed cell as the codebook spells it. What cannot be read is left for the codebook to refuse."""
    if not isinstance(cell, str):
        return cell
    known: dict[str, Any] = dict.fromkeys(UNSURE) | (YES_NO if predicate.kind is Kind.YES_NO else {})
    known |= {choice.label.casefold(): choice.value for choice in predicate.choices}
    text = cell.strip().casefold()
    if predicate.kind is not Kind.SEVERAL or text in UNSURE:
        return known.get(text, cell)
    if text in known:
        return [known[text]]
    if text in ("none", "none of these"):
        return []
    return [known.get(part.strip(), part) for part in re.split("[,;|]", text)]


def _text(value: Any) -> str:
    if value is None:
        return ""
    return storable(value.strip()) if isinstance(value, str) else json.dumps(value)


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())
