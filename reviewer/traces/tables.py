"""What the pages and calls that join a table to stored traces share: the traces' names, and the column picker."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django import forms
from django.core.files import File
from django.db.models import QuerySet
from rest_framework import serializers

from ingest.hashing import digest
from ingest.matching import Columns, Names, names_in_record
from ingest.models import StoredTrace
from ingest.store import load_many
from ingest.tables import BadTable, Table
from ingest.text import storable
from reviewer.web.errors import Refused

KEY_ROLES = {"id": "Trace id", "model": "Model", "task": "Task id", "trial": "Trial"}
SUFFIX = "_column"
MOST_LISTED = 100


@contextmanager
def refusing(file: File) -> Iterator[None]:
    """A table that cannot be read is refused under its file's name."""
    try:
        yield
    except BadTable as error:
        raise Refused(f"{storable(file.name or 'The table')}: {error}") from error


def named_traces(traces: QuerySet[StoredTrace], keys: Collection[str]) -> Iterator[tuple[Names, int]]:
    """Each trace's names and its row's id. Bodies are read only for keys that the rows lack."""
    rows = traces.order_by("pk").values_list("pk", "external_id", "model")
    if set(keys) <= {"id", "model"}:
        for pk, external_id, model in rows.iterator():
            yield names_in_record({"id": external_id, "model": model}, keys), pk
        return
    for pk, trace in load_many([pk for pk, _, _ in rows]):
        yield names_in_record(trace.record, keys), pk


def column_field(holds: str) -> serializers.CharField:
    help_text = f"The column with {holds}, or empty for none. By default, it is found by its name."
    return serializers.CharField(required=False, allow_blank=True, max_length=1000, help_text=help_text)


class KeyColumns(serializers.Serializer):
    id_column = column_field("the trace's id")
    model_column = column_field("its model")
    task_column = column_field("its task's id")
    trial_column = column_field("its trial or epoch")


def picks_in(given: Mapping[str, Any]) -> Columns:
    return {name.removesuffix(SUFFIX): value for name, value in given.items() if name.endswith(SUFFIX)}


class TableForm(forms.Form):
    """The file stays in the browser's form. It is sent for each preview, and once more to be stored."""

    roles = KEY_ROLES

    # The file that the picks were made for, and what its preview showed.
    picked_for = forms.CharField(required=False)
    seen = forms.CharField(required=False)
    confirm = forms.BooleanField(required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for role in self.roles:
            self.fields[role + SUFFIX] = forms.CharField(required=False)

    @property
    def typed_fields(self) -> list[forms.BoundField]:
        """Those that are not drawn with the preview."""
        return [field for field in self if field.name not in TableForm.base_fields and not field.name.endswith(SUFFIX)]

    @property
    def first_error(self) -> str:
        return str(next(iter(self.errors.values()))[0])

    @property
    def file_mark(self) -> str:
        file: File = self.cleaned_data["file"]
        return digest([file.name, file.size])

    @property
    def picks(self) -> Columns:
        if self.cleaned_data["picked_for"] != self.file_mark:
            return {}
        return picks_in(self.cleaned_data)

    def picker(self, table: Table, columns: Columns) -> dict[str, Any]:
        selects = [(role + SUFFIX, label, columns.get(role)) for role, label in self.roles.items()]
        return {"selects": selects, "choices": list(table.columns.items()), "file_mark": self.file_mark}
