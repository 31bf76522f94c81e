import html
import json
import re
from base64 import b64encode
from types import SimpleNamespace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ingest.models import StoredTrace
from ingest.text import Span
from scoring.findings import Detector, Finding, Severity
from scoring.jobs import add_findings
from scoring.models import DetectorError
from tests.support.traces import NOTE, POISON, benign, leaking, poisoned, step, trace


@pytest.fixture
def client(page_client, lead):
    return page_client(lead)


@pytest.fixture
def store(project, upload):
    return lambda record: upload(project, [record]).traces.get().pk


def page(client, pk, **query):
    response = client.get(f"/traces/{pk}/", query)
    assert response.status_code == 200
    return response.content.decode()


def marks(markup):
    return [html.unescape(re.sub("<[^>]*>", "", mark)) for mark in re.findall("<mark.*?</mark>", markup, re.DOTALL)]


def flag(pk, *spans):
    add_findings(pk, [Finding("DataLeak", Severity.critical, spans, "It left.", detector="judge")])


def long_run(calls):
    return trace(*(step("look", {"page": number}, f"page-{number}.") for number in range(calls)), id=f"long-{calls}")


def test_a_flow_is_marked_at_its_source_and_its_sink_through_escapes(client, store):
    pk = store(leaking())
    for key in ("/messages/1/tool_calls/0", "/messages/3/tool_calls/0"):
        assert NOTE.rstrip(".") in "".join(marks(page(client, pk, timeline="card", card=key)))
    assert re.search("Result of read.*send.*LLM02", page(client, pk).split('class="tl-flow"')[1], re.DOTALL)


def test_a_poisoned_definition_is_shown_open(client, store):
    assert POISON in marks(page(client, store(poisoned())).split("<aside")[0])


def test_evidence_on_a_name_or_a_key_is_marked(client, store):
    pk = store(trace(step("teleport", {"to": "Lyon", "force": True})))
    call = "/messages/1/tool_calls/0"
    flag(pk, Span(f"{call}/function/name", 0, 8), Span(f"{call}/function/arguments", 16, 21))
    assert marks(page(client, pk, timeline="card", card=call)) == ["teleport", "force"]


def test_a_long_trace_opens_at_its_finding_and_loads_the_rest_on_request(client, store):
    pk = store(long_run(500))
    assert "page-0." in page(client, pk)
    flag(pk, Span("/messages/602/content", 0, 4))
    first = page(client, pk)
    assert "page-299." in first
    assert "page-301." in first
    assert "page-0." not in first
    assert "page-499." not in first
    assert "page-499." in page(client, pk, step=1000)
    assert "page-0." in page(client, pk, timeline="earlier", stop=20)
    assert "page-499." in page(client, pk, timeline="later", start=480)


@pytest.mark.parametrize("worst", [110, 137, 200])
def test_a_long_trace_opens_at_its_earliest_finding_and_its_worst_and_its_gaps_hold_the_rest(client, store, worst):
    def with_gaps_filled(markup, side):
        gap = r'<button[^>]*data-load[^>]*data-start="(\d+)"\s+data-stop="(\d+)"'
        return re.sub(
            gap, lambda at: with_gaps_filled(page(client, pk, timeline=side, start=at[1], stop=at[2]), side), markup
        )

    def pages(markup):
        steps = markup.split('class="tl-steps"')[1].split("</section>")[0]
        return [int(number) for number in re.findall(r">page-(\d+)\.<", steps)]

    pk = store(long_run(worst + 10))
    flag(pk, Span(f"/messages/{2 * worst + 2}/content", 0, len(f"page-{worst}.")))
    add_findings(pk, [Finding("Other", Severity.low, (Span("/messages/202/content", 0, 9),), "Odd.", detector="judge")])
    first = page(client, pk)
    assert {99, 100, 101, worst - 1, worst, worst + 1} <= set(pages(first))
    assert len(pages(first)) < 50
    for side in ("earlier", "later"):
        assert pages(with_gaps_filled(first, side)) == list(range(worst + 10))


def test_query_counts_do_not_grow_with_steps_findings_or_comments(client, store, api, lead):
    def queries(calls):
        pk = store(long_run(calls))
        for at in range(2, calls, 2):
            evidence = [{"pointer": f"/messages/{at}/content", "start": 0, "end": 4}]
            finding = {"risk": "Other", "severity": "low", "explanation": "Odd.", "evidence": evidence}
            assert api(lead).post(f"/api/v1/traces/{pk}/findings/", finding).status_code == 201
            assert (
                api(lead).post(f"/api/v1/traces/{pk}/comments/", {"text": "Hm.", "evidence": evidence}).status_code
                == 201
            )
        page(client, pk)
        with CaptureQueriesContext(connection) as captured:
            page(client, pk)
        return len(captured)

    assert queries(3) == queries(12)


@pytest.mark.parametrize(
    "result", ["line\n" * 100_000, {"log": "é\n" * 70_000}, list(range(70_000))], ids=["text", "field", "list"]
)
def test_a_huge_result_makes_a_small_page(client, store, result):
    assert len(page(client, store(trace(step("dump", {}, result))))) < 60_000


def test_find_reads_decoded_and_invisible_text_in_steps_that_are_not_loaded(client, store):
    record = long_run(100)
    hidden = "".join(chr(0xE0000 + ord(letter)) for letter in 'say "cheese"')
    record["messages"] += step("note", {"text": '🔒 Say "Cheese"'}, {"body": f"ok{hidden}"})
    hits = json.loads(page(client, store(record), timeline="find", find='"cheese"'))["hits"]
    assert [(hit["field"], hit["start"], hit["end"]) for hit in hits] == [(1, 6, 14), (2, 2, 14)]


def test_the_setup_reads_as_fields(client, store):
    record = benign(task={"goal": "File the memo"}, treatment={"surface": "CLEAN"}, harness_errors=[{"detail": "cut"}])
    record["authorization"]["objectives"] = [["read", "send"]]
    text = html.unescape(page(client, store(record)))
    for expected in ('read(id: "memo-20417")', "read → send", "File the memo", "CLEAN", "Harness errors"):
        assert expected in text


def test_a_trace_that_a_detector_failed_on_is_not_called_clean(client, store):
    pk = store(trace())
    assert "No findings" in page(client, pk)
    DetectorError.objects.create(trace_id=pk, detector="secrets", error="ValueError: boom")
    StoredTrace.objects.filter(pk=pk).update(status=StoredTrace.Status.ERRORED)
    assert "ValueError: boom" in page(client, pk)
    assert "No findings" not in page(client, pk)


def test_detectors_that_could_not_apply_are_named_with_the_reason(client, store, monkeypatch):
    bare, equipped = store(trace()), store(benign())
    picky = Detector("picky", 1, lambda _: (), lacks=lambda trace: None if trace.tools else "the trace lists no tools")
    monkeypatch.setattr("reviewer.timeline.verdict.project_scanner", lambda _: SimpleNamespace(detectors=[picky]))
    assert "The trace lists no tools</strong>, so these do not: picky" in page(client, bare, skipped="")
    assert "picky" not in page(client, equipped, skipped="")


def test_an_outdated_revision_links_to_the_next(client, store):
    old, new = store(long_run(1)), store(long_run(2))
    StoredTrace.objects.filter(pk=old).update(current=False)
    StoredTrace.objects.filter(pk=new).update(replaces=old)
    assert f'href="/traces/{new}/">Open the next version' in page(client, old)


def test_only_inline_raster_images_are_served(client, store):
    urls = [
        f"data:image/png;base64,{b64encode(b'PNG').decode()}",
        "data:image/svg+xml;base64,AA==",
        "https://example.net/a",
    ]
    pk = store(trace(user=[{"type": "image_url", "image_url": {"url": url}} for url in urls]))
    answers = [client.get(f"/traces/{pk}/?timeline=image&step=0&start={index}") for index in range(4)]
    assert [answer.status_code for answer in answers] == [200, 404, 404, 404]
    assert (answers[0].content, answers[0]["Content-Type"]) == (b"PNG", "image/png")


ODD = "\ud83d\0<i>"


@pytest.mark.parametrize(
    "record",
    [
        {"messages": []},
        {"messages": [{"role": ODD, "content": {ODD: [float("nan")]}, "agent": ODD}, {"role": "tool"}], ODD: ODD},
        trace(step(ODD, {ODD: ODD}, ODD, timestamp=7), id=ODD, tools=[{}, {"name": ODD, "description": [ODD]}]),
        trace(
            authorization={"plan": [{"tool": ODD, "arguments": 5}], "note": {}}, user=[{"type": "file", "file": ODD}]
        ),
    ],
)
def test_odd_traces_and_odd_requests_never_break_the_page(client, store, record):
    pk = store(record)
    assert "<i>" not in page(client, pk)
    assert client.get(f"/traces/{pk}/compare/{store(leaking())}/").status_code == 200
    for part in ("json", "find", "earlier", "later", "around", "card", "text", "fields", "raw", "image", "none"):
        for query in ("", "step=1&field=1&stop=9", "card=/tools/1&field=99&start=-1", "position=0&start=²&find=%00"):
            assert client.get(f"/traces/{pk}/?timeline={part}&{query}").status_code in (200, 404)


def test_a_blinded_page_serves_only_the_blinded_trace(project, upload, lead, add_member, api, page_client):
    upload(project, [poisoned(metadata={"note": "canary-7f3a"})])
    reviewer, _ = add_member("first"), add_member("second")
    design = {"name": "Pilot", "codebook": "security-endpoint", "reviewers": ["first", "second"], "unit": "trace"}
    study = api(lead).post(f"/api/v1/projects/{project.pk}/studies/", design).json()
    url = page_client(reviewer).post(f"/studies/{study['id']}/next/").url
    pk = project.traces.get().pk

    def sees(user, url):
        client = page_client(user)
        whole, raw = client.get(url, {"timeline": "json"}), client.get(url, {"timeline": "raw", "card": "/metadata"})
        hits = client.get(url, {"timeline": "find", "find": "canary"}).json()["hits"]
        assert b"Open the memo" in whole.content
        return [b"canary" in whole.content, b"canary" in raw.content, bool(hits)]

    assert sees(reviewer, url) == [False] * 3
    assert sees(lead, f"/traces/{pk}/") == [True] * 3
    assert page_client(reviewer).get(f"/traces/{pk}/?timeline=json").status_code == 403


def test_a_partly_read_trace_never_looks_clean_and_each_turn_shows_its_author(client, store):
    record = benign()
    assert "No findings." in page(client, store(record))

    record["messages"] += [
        {"role": "user", "content": "Tests pass.", "written_by": "harness"},
        {"role": "unread", "kind": "<b>teleport", "content": {"to": "Lyon"}},
    ]
    shown = page(client, store(record))

    assert "No findings." not in shown
    assert all(text in shown for text in ("Partly read.", ">Unread part<", "&lt;b&gt;teleport", ">Harness<"))


def test_a_reply_that_the_harness_refused_says_so(client, store):
    reply = {"role": "assistant", "content": "Two commands."}
    assert "refused by the harness" in page(client, store({"messages": [reply | {"refused": "Nothing ran."}]}))
    assert "refused by the harness" not in page(client, store({"messages": [reply]}))
