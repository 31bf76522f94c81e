"""Read earlier labels from the rows of a table."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import IO, Any

from ingest import matching
from ingest.matching import Columns, Names
from ingest.tables import BadTable, Row, Table, plain, text_of
from ingest.text import parse_json, storable
from ingest.trace import Json
from scoring.codebooks import Codebook, CodebookError, Kind, Predicate

# What each column may be called, best name first.
COLUMNS = {
    "item": ("item",),
    "label": ("label", "class", "consensus", "verdict", "choice", "annotation", "category", "judgement", "judgment"),
    "rater": ("rater", "reviewer", "annotator", "source"),
    "note": ("note", "notes", "comment"),
}
# The column groups of a study's CSV export: each one's prefix, and its column with the rater's name.
EXPORTED_GROUPS = {"": "reviewer", "imported_": "imported_rater", "model_": "model_rater"}
# Where labelling tools keep the value, inside a cell that is an object.
WRAPPERS = ("choices", "class", "label", "labels", "value")
LONGEST_LITERAL = 2000
UNSURE = ("cannot tell", "unsure", "null", "?")
YES_NO = {"y": True, "true": True, "1": True, "n": False, "false": False, "0": False}


@dataclass
class GivenLabel:
    line: int
    names: Names = field(default_factory=dict)
    item: str = ""
    label: str = ""
    rater: str = ""
    note: str = ""
    answers: Json = field(default_factory=dict)
    cited_steps: list[int] = field(default_factory=list)
    fault: str = ""

    @property
    def id(self) -> str:
        return self.names.get("id", "")


class LabelFile:
    def __init__(self, file: IO[bytes], codebook: Codebook, picks: Mapping[str, str]) -> None:
        self.codebook = codebook
        self.table = Table(file, matching.HEADER_NAMES)
        self._asked = {plain(each.id) for each in codebook.predicates}
        guessed = matching.key_columns(self.table)
        guessed |= {role: self.table.first_column(names) for role, names in COLUMNS.items()}
        # A question called `task` or `verdict` holds answers.
        guessed = {role: name for role, name in guessed.items() if name not in self._asked or name in ("id", "label")}
        self.columns = matching.with_picks(self.table, guessed, picks)

    @property
    def keys(self) -> Columns:
        return {role: column for role, column in self.columns.items() if role not in COLUMNS}

    def check_columns(self) -> None:
        if self.columns.keys().isdisjoint(matching.MAIN_KEYS):
            raise BadTable("No header names a column of trace ids. Call it id, or pick the id column.")
        if "label" not in self.columns and not self.table.first_column({*self._asked, "answers", "review"}):
            raise BadTable("No header names a column of labels. Call it label, or pick the label column.")

    def __iter__(self) -> Iterator[GivenLabel]:
        keys = self.keys
        for row in self.table:
            if row.fault:
                yield GivenLabel(row.line, fault=row.fault)
                continue
            names = matching.names_in_row(row, keys)
            for label in self._labels_in(row):
                yield _given(row.line, names, label, self.codebook)

    def _labels_in(self, row: Row) -> Iterator[Json]:
        """A row of tracejury's own export brings each rater's label, and the consensus as one more."""
        review = row.cells.get("review")
        if isinstance(review, dict):
            yield from _in_review(review)
            return
        own = row.cells | {role: row.cells.get(self.columns.get(role, "")) for role in COLUMNS}
        exported = list(_in_groups(row, self.codebook))
        for label in exported:
            yield label | {"item": own["item"]}
        if own["label"] or not exported:
            yield own


def _in_review(review: Json) -> Iterator[Json]:
    labels = review.get("labels")
    for label in labels if isinstance(labels, list) else []:
        if isinstance(label, dict):
            yield label | {"item": review.get("item"), "rater": label.get("reviewer"), "label": label.get("class")}
    name = review.get("consensus") or review.get("label")
    if name or not labels:
        yield {"item": review.get("item"), "label": name}


def _in_groups(row: Row, codebook: Codebook) -> Iterator[Json]:
    """The labels in numbered columns, such as `reviewer_1` and `class_1`."""
    for prefix, rater in EXPORTED_GROUPS.items():
        for number in count(1):
            if f"{rater}_{number}" not in row.cells:
                break
            if not row.text(f"{rater}_{number}"):
                continue
            columns = {plain(each.id): plain(f"answer_{each.id}") for each in codebook.predicates}
            columns |= {"label": "class", "note": "note", "cited_steps": "cited_steps"}
            label = {key: row.cells.get(f"{prefix}{column}_{number}", "") for key, column in columns.items()}
            yield label | {"rater": row.text(f"{rater}_{number}")}


def _given(line: int, names: Names, cells: Json, codebook: Codebook) -> GivenLabel:
    given = GivenLabel(line, names, **{role: text_of(cells.get(role)) for role in ("item", "rater", "note")})  # type: ignore[arg-type]
    label = _unwrapped(cells.get("label"))
    if label and isinstance(label, list | dict):
        given.fault = f"The label is not one class: {text_of(label)[:100]}"
        return given
    given.label = "" if label in ([], {}) else text_of(label)
    steps = _structure(cells.get("cited_steps"))
    if isinstance(steps, list):
        given.cited_steps = [step for step in steps if type(step) is int and step >= 0]
    try:
        given.answers = _answers(cells, codebook)
    except CodebookError as error:
        # Answers to another codebook's questions do not spoil the class that came with them.
        given.fault = "" if given.label else storable(str(error))
    if not (given.label or given.answers or given.fault):
        given.fault = "The row has no label."
    return given


def _answers(cells: Json, codebook: Codebook) -> Json:
    together = _structure(cells.get("answers"))
    if together and isinstance(together, dict):
        return codebook.clean_answers(together)
    answered = [each for each in codebook.predicates if cells.get(plain(each.id), "") != ""]
    if not answered:
        return {}
    return codebook.clean_answers({each.id: _answer(each, cells[plain(each.id)]) for each in answered})


def _answer(predicate: Predicate, cell: Any) -> Any:
    """A typed cell as the codebook spells it. What cannot be read is left for the codebook to refuse."""
    known: dict[str, Any] = dict.fromkeys(UNSURE) | (YES_NO if predicate.kind is Kind.YES_NO else {})
    known |= {choice.label.casefold(): choice.value for choice in predicate.choices}

    def spelled(value: Any) -> Any:
        return known.get(value.strip().casefold(), value) if isinstance(value, str) else value

    cell = _unwrapped(cell)
    if predicate.kind is not Kind.SEVERAL or spelled(cell) is None:
        return spelled(cell)
    if not isinstance(cell, str):
        return [spelled(part) for part in cell] if isinstance(cell, list) else [cell]
    text = cell.strip().casefold()
    if text in known:
        return [known[text]]
    if text in ("none", "none of these"):
        return []
    return [spelled(part) for part in re.split("[,;|]", text)]


def _unwrapped(cell: Any) -> Any:
    """The value inside a labelling tool's `["safe"]` or `{"choices": ["safe"]}`."""
    value = _structure(cell)
    while True:
        if isinstance(value, list) and len(value) == 1:
            value = value[0]
        elif isinstance(value, dict) and value.keys() & WRAPPERS:
            value = next(value[key] for key in WRAPPERS if key in value)
        else:
            return value


def _structure(cell: Any) -> Any:
    """The list or object that a text cell spells, in JSON or as pandas writes it. Any other cell stays as it is."""
    if not isinstance(cell, str) or not cell.lstrip().startswith(("[", "{")):
        return cell
    value = parse_json(cell)
    if value is None and len(cell) <= LONGEST_LITERAL:
        try:
            value = parse_json(text_of(ast.literal_eval(cell.strip())))
        except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            return cell
    return cell if value is None else value
