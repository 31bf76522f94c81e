"""Every format, saved untidily and holding odd values, from the file to the pages and exports."""

import gzip
import io
import json
import re

import pytest
from django.urls import reverse
from pyarrow import parquet

from ingest import store
from tests.support.formats import ANSWER, ASK, FILES, MCP_FILES, RESULT, as_bytes, read_all, zipped

EVERY = {" ".join(name): content for name, content in FILES.items()} | MCP_FILES
BOM = b"\xef\xbb\xbf"
ODD = " \x00 \ud83d \u2028 "
NUMBERS = {"nan": float("nan"), "huge": 2**200}


def untidy(content):
    clean = as_bytes(content)
    windows = BOM + b"\r\n" + clean.replace(b"\n", b"\r\n\r\n")
    yield from (windows, gzip.compress(windows), zipped({"RUN.CSV": windows}))
    if not isinstance(content, bytes):
        yield BOM + json.dumps(content, ensure_ascii=False).encode()
    if isinstance(content, list):
        yield as_bytes(tuple(content))
    if isinstance(content, dict):
        yield as_bytes([content])


def traces(content):
    records, rejected, _ = read_all(content)
    return [record.trace.record for record in records], len(rejected)


@pytest.mark.parametrize("name", EVERY)
def test_an_untidy_file_of_any_format_gives_what_a_clean_one_does(name):
    clean, _ = traces(EVERY[name])
    for content in untidy(EVERY[name]):
        assert traces(content) == (clean, 0), content[:200]
    if isinstance(EVERY[name], tuple):
        lines = as_bytes(EVERY[name])
        assert traces(lines + lines[:9]) == (clean, 1)


def with_odd_values(value):
    """Odd characters in every text, name and id, and odd numbers in the arguments and verdicts."""
    if isinstance(value, dict):
        odd = {key: NUMBERS["nan"] for key in ("reward", "utility") if key in value}
        return (
            {key: with_odd_values(child) for key, child in value.items()} | odd | (NUMBERS if "city" in value else {})
        )
    if isinstance(value, list | tuple):
        return type(value)(map(with_odd_values, value))
    if isinstance(value, str) and re.fullmatch(r"weather|larch-7b|[cst]1|rain|travel", value):
        return value + ODD
    return value + ODD if value in (ASK, RESULT, ANSWER) else value


def test_odd_values_in_any_format_reach_the_pages_and_the_exports(lead, project, upload, page_client, api):
    one_of_each = {name[0]: content for name, content in reversed(FILES.items())} | {"MCP": MCP_FILES["bare"]}
    archive = zipped({name: with_odd_values(content) for name, content in one_of_each.items()})
    done = upload(project, archive)
    assert (done.state, done.stored + done.duplicates, done.rejected, done.errored) == ("done", len(one_of_each), 0, 0)

    pages, calls = page_client(lead), api(lead)
    for name, key in (("upload", done.pk), ("project", project.pk), ("triage", project.pk)):
        assert pages.get(reverse(name, args=[key])).status_code == 200
    for row in project.traces.all():
        assert b"weather" in pages.get(reverse("trace", args=[row.pk])).content
        assert calls.get(reverse("api:trace", args=[row.pk])).status_code == 200
        [again], _ = traces(pages.get(reverse("trace_original", args=[row.pk])).content)
        assert json.dumps(again) == json.dumps(store.load(row.pk).record)

    def export(suffix):
        return b"".join(calls.get(reverse("api:export_traces", args=[project.pk, suffix])))

    def conversations(content):
        return {json.dumps(record["messages"]) for record in traces(content)[0]}

    assert conversations(export("jsonl")) == conversations(archive)
    assert parquet.read_table(io.BytesIO(export("parquet"))).num_rows == done.stored
    assert b"larch-7b" in export("csv")
