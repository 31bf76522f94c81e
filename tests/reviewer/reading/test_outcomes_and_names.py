import json

import pytest

from ingest import ledger, store, summaries
from ingest.job_kinds import JobKind
from ingest.store import SUMMARY_COLUMNS
from tests.support.markup import unwrapped
from tests.support.studies import start, take
from tests.support.traces import benign, step, trace

TOTALS = {"tokens": 987654, "cost": 0.25, "seconds": 12.5, "started": "2026-03-03T09:14:00Z"}
FULL = trace(
    step("read", is_error=True),
    step("read"),
    id="full",
    model="larch",
    task={"id": "memo-7"},
    labels={"reward": 0, "grader": {"score": 0.75}},
    metadata={"totals": TOTALS},
)
ROW = {"model": "larch", "task": "memo-7", "outcome": 0, "steps": 6, "tool_calls": 2, "failed_calls": 1} | TOTALS
NAMELESS = [{"messages": [{"role": "user", "content": f"Task {n}."}]} for n in range(2)]


@pytest.fixture
def rows(project, lead, api):
    return lambda: api(lead).get(f"/api/v1/projects/{project.pk}/traces/").json()["results"]


def test_a_row_holds_the_summary_and_null_where_it_is_unknown(project, upload, rows):
    upload(project, [FULL, NAMELESS[0]])
    full, bare = sorted(rows(), key=lambda row: row["id"])
    assert {name: full[name] for name in ROW} == ROW
    assert [name for name in ROW if bare[name] is not None] == ["steps", "tool_calls", "failed_calls"]


def test_workers_fill_the_rows_that_an_earlier_release_stored(project, upload, rows, monkeypatch):
    upload(project, [FULL, benign(), *NAMELESS])
    before, sources = rows(), set(project.traces.values_list("source"))
    project.traces.update(source="", **dict.fromkeys(SUMMARY_COLUMNS))
    assert rows() != before

    monkeypatch.setattr(summaries, "BATCH", 2)
    ledger.enqueue(JobKind.SUMMARISE, project.pk, after=0)
    ledger.work()
    assert (rows(), set(project.traces.values_list("source"))) == (before, sources)


def test_a_lead_names_the_outcome_for_stored_and_later_traces(project, lead, api, page_client, upload):
    def outcomes():
        ledger.work()
        return list(project.traces.order_by("pk").values_list("outcome", flat=True))

    upload(project, [FULL, benign(labels={"reward": 1})])
    named = api(lead).put(f"/api/v1/projects/{project.pk}/outcome/", {"path": "grader.score"})
    assert named.json() == {"path": "grader.score", "catching_up": True}
    assert outcomes() == [0.75, None]
    upload(project, [FULL | {"id": "later"}])
    assert outcomes() == [0.75, None, 0.75]

    page, url = page_client(lead), f"/projects/{project.pk}/reading/"
    assert all(text in unwrapped(page.get(url)) for text in ("2 of 3 traces have", '<option value="grader.score">'))
    page.post(url, {"path": "typo"})
    assert (outcomes(), "Check its spelling" in unwrapped(page.get(url))) == ([None] * 3, True)
    page.post(url, {"path": ""})
    assert outcomes() == [0, 1, 0]


def test_a_partly_read_trace_never_reads_as_clean(project, lead, api, page_client, upload, rows):
    record = benign()
    record["messages"].append({"role": "unread", "kind": "new_block", "content": "{}"})
    stored = upload(project, [record]).traces.get()

    listed = unwrapped(page_client(lead).get(f"/projects/{project.pk}/triage/"))
    assert ("partly read" in listed, "Nothing flagged" in listed) == (True, False)
    opened = unwrapped(page_client(lead).get(f"/traces/{stored.pk}/"))
    assert ("Partly read" in opened, "No findings" in opened) == (True, False)
    exported = json.loads(api(lead).get(f"/api/v1/projects/{project.pk}/export.jsonl").getvalue())
    assert (rows()[0]["partly_read"], exported["review"]["label"]) == (True, None)


def test_a_trace_without_an_id_is_shown_by_file_and_position(project, lead, page_client, upload, rows):
    first, second = upload(project, json.dumps(NAMELESS).encode(), "runs.json").traces.order_by("pk")
    assert sorted((row["name"], row["external_id"]) for row in rows()) == [("runs.json #1", ""), ("runs.json #2", "")]
    for url in (f"/projects/{project.pk}/triage/", f"/traces/{second.pk}/"):
        assert "runs.json #2" in page_client(lead).get(url).text
    assert store.load(second.pk).record == NAMELESS[1]

    # The blind hides the file's name along with its other trace.
    start(project, [lead], project.traces.filter(pk=first.pk), seats=1)
    assert [row["name"] for row in rows()] == [f"Trace {second.pk}"]


def test_a_blinded_reviewer_gets_no_summary_and_no_file_name(project, lead, api, page_client, upload, rows):
    upload(project, [FULL | {"id": None}], "canary.jsonl")
    assert all(text in json.dumps(rows()) for text in ("canary", "987654", "memo-7"))
    seat = take(start(project, [lead], seats=1), lead)

    received = page_client(lead).get(f"/assignments/{seat.pk}/").text + json.dumps(rows())
    received += api(lead).get(f"/api/v1/assignments/{seat.pk}/").text
    received += page_client(lead).get(f"/projects/{project.pk}/reading/").text
    assert "Open the memo." in received
    assert [
        text for text in ("canary", "987654", "987,654", "memo-7", "larch", "grader.score") if text in received
    ] == []
