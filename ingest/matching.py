"""Find the traces that a row of a table names. Ids repeat across models and trials, so every identifying column counts.

A key is something that names a trace: `id`, `model`, `task`, `trial`, or a dotted path such as `treatment.attack`.
"""

import re
from collections.abc import Collection, Hashable, Iterable, Mapping
from itertools import islice
from typing import Generic, TypeVar

from ingest.readers.build import first
from ingest.tables import BadTable, Row, Table, plain, text_of
from ingest.trace import Json

# What each key's column may be called, best name first. A bare `id` is often another tool's own.
KEY_COLUMNS = {
    "id": ("external_id", "externalid", "trace_id", "traceid", "id", "instance_id", "sample_id", "trace"),
    "model": ("model", "model_name", "model_name_or_path"),
    "task": ("task_id", "task.id", "task"),
    "trial": ("trial", "epoch"),
}
PATHS = {"task": ("task.id",), "trial": ("metadata.trial", "metadata.epoch")}
PATH_ROOTS = ("task.", "treatment.", "metadata.")
# A row needs one of these. The other keys only narrow what it names.
MAIN_KEYS = ("id", "item", "task")
HEADER_NAMES = {*KEY_COLUMNS["id"], *KEY_COLUMNS["task"], "item"}
DECIMAL = re.compile(r"-?[0-9]+[.,][0-9]+")
SAMPLE_ROWS = 100
LONGEST_NAME = 300

# Each key with its value, or with the plain name of its column.
Names = dict[str, str]
Columns = dict[str, str]
Found = TypeVar("Found", bound=Hashable)


def key_columns(table: Table) -> Columns:
    """The column that seems to hold each key."""
    columns = {key: table.first_column(names) for key, names in KEY_COLUMNS.items()}
    sample = [row for row in islice(table, SAMPLE_ROWS) if not row.fault]
    if columns["id"] == "id" and all(row.text("id").isdigit() for row in sample):
        columns["id"] = table.first_column(("instance_id", "sample_id", "id"))
    if columns["task"] == "task" and any(" " in row.text("task") for row in sample):
        columns["task"] = ""  # the task's wording, not its id
    for name, written in table.columns.items():
        if name.startswith("metadata.") and any(DECIMAL.fullmatch(row.text(name)) for row in sample):
            continue  # a measurement, which a spreadsheet may have rounded
        if name.startswith(PATH_ROOTS) and name not in columns.values():
            columns[written] = name
    return {key: column for key, column in columns.items() if column}


def with_picks(table: Table, guessed: Columns, picked: Mapping[str, str]) -> Columns:
    """What a person picked replaces the guess. An empty pick means that no column holds that."""
    picks = {role: plain(name) for role, name in picked.items()}
    for role, column in picks.items():
        if column and column not in table.columns:
            raise BadTable(f"It has no column {picked[role]}.")
    kept = {role: column for role, column in guessed.items() if column not in picks.values()}
    return {role: column for role, column in (kept | picks).items() if column}


def names_in_row(row: Row, columns: Columns) -> Names:
    return _tidy((key, row.text(column)) for key, column in columns.items())


def names_in_record(record: Json, keys: Collection[str]) -> Names:
    return _tidy((key, text_of(first(record, *PATHS.get(key, (key,))))) for key in keys)


def _tidy(names: Iterable[tuple[str, str]]) -> Names:
    return {key: value[:LONGEST_NAME] for key, value in names if value}


def listed(keys: Iterable[str]) -> str:
    """Such as "id, model and trial"."""
    *others, last = keys
    return f"{', '.join(others)} and {last}" if others else last


class Index(Generic[Found]):
    """Traces by their names. Each stands for whatever it was added with."""

    def __init__(self, traces: Iterable[tuple[Names, Found]]) -> None:
        # Under each main name, such as an id: each key that those traces state, and the traces with each value.
        self._groups: dict[tuple[str, str], dict[str, dict[str, set[Found]]]] = {}
        self._answers: dict[tuple[tuple[str, str], ...], set[Found]] = {}
        for names, found in traces:
            for main in names.keys() & MAIN_KEYS:
                group = self._groups.setdefault((main, names[main]), {})
                for key, value in names.items():
                    group.setdefault(key, {}).setdefault(value.casefold(), set()).add(found)

    def find(self, wanted: Names) -> set[Found]:
        """Those that agree on every key. A key that no trace with this id states cannot disagree.

        The id is exact. People retype the other names, so their letter case does not count.
        """
        main = next((key for key in MAIN_KEYS if key in wanted), None)
        if not main or (main, wanted[main]) not in self._groups:
            return set()
        question = tuple(wanted.items())
        if question not in self._answers:
            group = self._groups[main, wanted[main]]
            agreeing = [group[key].get(value.casefold(), set()) for key, value in question if key in group]
            self._answers[question] = set.intersection(*sorted(agreeing, key=len))
        return self._answers[question]
