import base64
import random
import tracemalloc
from collections import deque
from functools import partial

import pytest

from ingest import batching, ledger
from ingest.batching import BATCH_BYTES, BATCH_ROWS, by_bytes
from ingest.hashing import digest, list_digest
from ingest.store import load_many
from tests.support.traces import trace

TRACES = 40
PICTURE_BYTES = 150_000


def test_a_batch_ends_at_its_bytes_or_at_its_rows():
    def lengths(sizes):
        return [len(batch) for batch in by_bytes(sizes, int)]

    assert lengths([1] * (BATCH_ROWS + 1)) == [BATCH_ROWS, 1]
    assert lengths([BATCH_BYTES // 2] * 5) == [2, 2, 1]
    assert lengths([BATCH_BYTES * 10] * 2) == [1, 1]


@pytest.fixture
def pictured(project, upload, monkeypatch):
    def with_picture(number):
        picture = base64.b64encode(random.Random(number).randbytes(PICTURE_BYTES)).decode()
        return trace(id=number, screenshot=f"data:image/png;base64,{picture}")

    upload(project, [with_picture(number) for number in range(TRACES)], work=False)
    monkeypatch.setattr("reviewer.traces.jobs.index_batch", lambda job, trace_ids: ledger.finish(job))
    ledger.work()
    monkeypatch.setattr(batching, "BATCH_BYTES", 2 * PICTURE_BYTES)
    return list(project.traces.order_by("-pk").values_list("pk", flat=True))


def peak_of(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_large_traces_are_loaded_a_few_at_a_time_and_in_order(pictured):
    loaded = []
    peak = peak_of(lambda: loaded.extend(pk for pk, _ in load_many([0, *pictured])))
    assert loaded == pictured
    assert peak < TRACES * PICTURE_BYTES / 2


def test_an_export_holds_a_few_large_traces_at_a_time(pictured, project, lead, api, monkeypatch):
    monkeypatch.setattr("scoring.corpus.writers.CHUNK", PICTURE_BYTES)
    client = api(lead)
    for name in ("jsonl", "csv?test_percent=20"):
        answer = client.get(f"/api/v1/projects/{project.pk}/export.{name}")
        assert peak_of(partial(deque, answer, 0)) < TRACES * PICTURE_BYTES / 2


@pytest.mark.parametrize("values", [[], [1], [{"b": "é\ud83d", "a": None}, [], 0.5]])
def test_a_list_hashes_alike_whole_and_piece_by_piece(values):
    assert list_digest(iter(values)) == digest(values)
