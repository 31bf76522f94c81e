import csv
import io
from datetime import UTC, datetime

import pyarrow.parquet as pq
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from reviewer.triage.actions import Actor, tag
from tests.support.traces import trace

PASSWORD = "tr0ub4dor-3x"


@pytest.fixture
def noted(project, lead, upload):
    metadata = {"totals": {"tokens": 90, "started": "2025-03-01T12:00:00Z"}, "hint": PASSWORD}
    run = trace(user=f"password={PASSWORD}", task={"id": 7}, labels={"reward": -1, "by": "=1+1"}, metadata=metadata)
    upload(project, [run])
    tag(Actor(project.pk, lead), project.traces.all(), "=odd", note=f"@all: it says {PASSWORD}")
    project.traces.get().comments.create(author=lead, text="Ask ana@example.net\0", evidence=[])
    return f"projects/{project.pk}/export"


def test_parquet_columns_are_typed(noted, fetch):
    table = pq.read_table(io.BytesIO(fetch(f"{noted}.parquet")))
    released = ["id", "model", "label", "messages", "tools", "review", "rest"]
    types = {column.name: str(column.type) for column in table.schema}
    assert list(types.items())[:7] == [(name, "string") for name in released]
    assert (types["outcome"], types["steps"], types["cost"]) == ("double", "int64", "double")
    row = table.to_pylist()[0]
    assert (row["task"], row["outcome"], row["tokens"], row["cost"]) == ("7", -1, 90, None)
    assert (row["started"], row["tags"]) == (datetime(2025, 3, 1, 12, tzinfo=UTC), ["=odd"])


def test_a_csv_keeps_numbers_as_numbers_and_notes_as_text(noted, fetch):
    content = fetch(f"{noted}.csv", column=["labels.by", "labels.reward", "steps", "state"]).decode("utf-8-sig")
    header, cells = csv.reader(io.StringIO(content))
    row = dict(zip(header, cells, strict=True))
    assert len(row) == len(header)
    assert (row["outcome"], row["started"], row["labels.reward"]) == ("-1.0", "2025-03-01T12:00:00+00:00", "-1")
    assert (row["tags"], row["notes"], row["labels.by"]) == ("'=odd", f"'@all: it says {PASSWORD}", "'=1+1")


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_redaction_reaches_notes_and_columns(noted, fetch, suffix):
    def exported(**query):
        content = fetch(f"{noted}.{suffix}", column="metadata.hint", **query)
        return content.decode() if suffix == "csv" else str(pq.read_table(io.BytesIO(content)).to_pylist())

    plain, redacted = exported(), exported(redact=True)
    assert "it says [" in redacted
    for secret in (PASSWORD, "ana@example.net"):
        assert (secret in plain, secret in redacted) == (True, False)


def test_a_csv_reads_no_messages_unless_it_redacts_or_splits(noted, fetch):
    def reads_messages(**query):
        with CaptureQueriesContext(connection) as queries:
            fetch(f"{noted}.csv", column="labels.by", **query)
        return any("ingest_body" in query["sql"] for query in queries)

    assert (reads_messages(), reads_messages(redact=True), reads_messages(test_percent=20)) == (False, True, True)


def test_a_csv_spells_ids_and_models_as_the_traces_do(project, upload, fetch):
    ids = [7, -7, "-7", "x" * 400, 1.5, "True", "nul\0", None]
    upload(project, [*(trace(id=each) for each in ids), trace(model="m" * 400)])

    def names(**query):
        content = fetch(f"projects/{project.pk}/export.csv", **query).decode("utf-8-sig")
        return [(row["id"], row["model"]) for row in csv.DictReader(io.StringIO(content))]

    assert names() == names(test_percent=20)
    assert {"-7", "'-7", "x" * 400} <= {name for name, _ in names()}
