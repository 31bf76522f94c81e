import gzip
import json
from datetime import timedelta
from hashlib import sha256

import pytest

from ingest import ledger, limits, store, uploads
from ingest.models import Job, Toolset
from ingest.readers import Record
from ingest.trace import Trace
from reviewer.projects.actions import create_project
from tests.support.traces import benign, jsonl, poisoned, step, trace


@pytest.fixture(autouse=True)
def small_batches_and_no_delay(monkeypatch):
    monkeypatch.setattr(uploads, "BATCH_RECORDS", 2)
    monkeypatch.setattr(ledger, "RETRY_DELAY", timedelta(0))


def counts(upload):
    return upload.state, upload.stored, upload.duplicates, upload.rejected


def test_tool_lists_that_only_compare_equal_keep_their_own_spelling(project, upload):
    lists = [[{"a": 1, "b": 2}], [{"a": 1.0, "b": 2}], [{"a": True, "b": 2}], [{"b": 2, "a": 1}]]
    stored = upload(project, [benign(f"run-{at}") | {"tools": tools} for at, tools in enumerate(lists)]).traces
    kept = [store.load(row.pk).record["tools"] for row in stored.order_by("pk")]
    assert json.dumps(kept) == json.dumps(lists)


def test_replicates_in_one_file_are_all_kept_and_share_their_tools(project, upload):
    assert counts(upload(project, [benign()] * 5)) == ("done", 5, 0, 0)
    assert Toolset.objects.count() == 1


def test_a_longer_version_of_a_file_stores_only_what_is_new(project, upload):
    first = [benign(), benign(), poisoned()]
    upload(project, first)
    assert counts(upload(project, gzip.compress(jsonl(first)))) == ("done", 0, 3, 0)
    assert counts(upload(project, [*first, benign(), benign("new")])) == ("done", 2, 3, 0)


def test_key_order_does_not_make_a_new_trace_but_another_project_does(lead, project, upload):
    upload(project, [benign()])
    assert counts(upload(project, [dict(reversed(benign().items()))])) == ("done", 0, 1, 0)
    assert counts(upload(create_project(lead, "Other"), [benign()])) == ("done", 1, 0, 0)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"messages": [', "not JSON"),
        (b'{"id": "\xff"}', "not UTF-8 text: byte 9 is 0xff"),
        (b"7", "the record must be an object, but is a number"),
        (b'{"messages": [{}]}', "messages[0].role must be text, but is missing"),
        (b'{"messages": [], "metadata": ' + b"[" * 300 + b"]" * 300 + b"}", "over the limit of 256 levels"),
        (b"[" * 100_000, "over the limit of 256 levels"),
        (b"x" * 3 * limits.MB, "over the limit of 1 MB"),
    ],
    ids=["cut off", "not UTF-8", "not an object", "no role", "deep", "too deep to parse", "too long"],
)
def test_a_bad_line_costs_only_itself(project, upload, monkeypatch, line, cause):
    monkeypatch.setattr(limits, "MAX_TRACE_MB", 1)
    done = upload(project, jsonl([benign()]) + b"\n" + line + b"\n" + jsonl([poisoned()]))

    assert counts(done) == ("done", 2, 0, 1)
    assert done.rejections.get().line == 3
    assert cause in done.rejections.get().cause


@pytest.mark.parametrize(
    ("content", "error"), [(b"", "it is empty"), (b"a,b\n", "not JSON but text that begins 'a,b'")]
)
def test_a_file_without_traces_fails_with_the_reason(project, upload, content, error):
    failed = upload(project, content)
    assert failed.state == "failed"
    assert error in failed.error


def test_what_precedes_damage_in_a_gzip_file_is_kept(project, upload):
    failed = upload(project, gzip.compress(jsonl([benign()] * 3)) + gzip.compress(jsonl([poisoned()]))[:30])
    assert (failed.state, failed.scored) == ("failed", 3)
    assert "damaged" in failed.error


def test_a_file_that_has_gone_missing_fails_its_upload(project, upload):
    accepted = upload(project, [benign()], work=False)
    accepted.file.delete(save=False)
    for _ in range(ledger.MAX_STRIKES):
        if job := ledger.claim():
            ledger.run(job)

    accepted.refresh_from_db()
    assert accepted.state == "failed"
    assert not Job.objects.exists()


@pytest.mark.parametrize("record", [benign(), trace(), trace(tools=None), trace(tools=[], é={"b": 1, "a": 2})])
def test_the_digest_is_the_hash_of_the_sorted_record(record):
    expected = sha256(json.dumps(record, separators=(",", ":"), sort_keys=True).encode()).hexdigest()
    assert [store.pack(Record(1, Trace(record))).row.digest for _ in range(2)] == [expected] * 2


def test_text_that_databases_refuse_comes_back_unchanged(project, upload):
    odd = "nul \x00 half \ud83d"
    record = poisoned(odd, model=odd, metadata={odd: [float("nan"), 2**80]})
    record["messages"] += step(odd, {odd: odd}, odd)

    assert upload(project, [record]).scored == 1
    assert json.dumps(store.load(project.traces.get().pk).record) == json.dumps(record)


def test_an_interrupted_read_resumes_where_it_stopped(project, upload, monkeypatch):
    crashes = [False, True]
    store_batch = uploads.store_batch

    def crash_in_second_batch(*args, **options):
        store_batch(*args, **options)
        if crashes and crashes.pop(0):
            raise RuntimeError

    monkeypatch.setattr(uploads, "store_batch", crash_in_second_batch)
    done = upload(project, b"oops\n" + jsonl([trace()] * 4))

    assert (counts(done), done.scored, crashes) == (("done", 4, 0, 1), 4, [])
    assert sorted(project.traces.values_list("occurrence", flat=True)) == [1, 2, 3, 4]
