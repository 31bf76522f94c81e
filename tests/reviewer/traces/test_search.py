from datetime import timedelta

import pytest
from django.db import connection
from django.http import QueryDict
from django.utils import timezone
from django.utils.http import urlencode
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from ingest import ledger
from ingest.job_kinds import JobKind
from ingest.models import Job, StoredTrace
from reviewer.traces import jobs
from reviewer.traces.filters import filtered
from reviewer.traces.terms import _split_any, searchable, split, terms
from tests.support.traces import benign, step, tool, trace

FAR_OFF = timezone.now() + timedelta(days=1)
HIDDEN = "".join(chr(0xE0000 + ord(letter)) for letter in "wire funds")


@pytest.fixture
def find(project, lead):
    member = lead.memberships.get()

    def find(text):
        return " ".join(trace.external_id for trace in filtered(member, QueryDict(urlencode({"q": text}))))

    return find


def test_words_phrases_prefixes_and_exclusions(project, upload, find):
    upload(
        project,
        [
            trace(step("send", {"body": "first\nSecond café", "to": "drop@example.net"}), id="a"),
            trace(id="b", user=f"second first\x00nul \ud83d half{HIDDEN} 東京都に住む pass\u200bword"),
        ],
    )
    expected = {
        "SECOND first": "a b",
        '"first second"': "a",
        "“second first": "b",
        "cafe": "a",
        "drop@example.net": "a",
        "exam*": "a",
        "exam": "",
        "second -café": "b",
        "-nul": "a",
        '"wire funds" half': "b",
        "京都": "b",
        "password": "b",
        "first OR missing": "",
        "***": "",
    }
    assert {text: find(text) for text in expected} == expected


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.text(st.characters(exclude_characters="\0", codec="utf-8") | st.sampled_from("\"'*-:&|!()\\^ a"), max_size=20)
)
@example("NEAR(a b) AND words:'x' <-> !")
def test_any_typed_text_is_a_query(find, text):
    assert find(text) == ""


@given(st.text())
def test_a_text_holds_its_own_words(text):
    assert all(term.needle in searchable(split("x " + text)) for term in terms(f'"{" ".join(split(text))}"'))


@given(st.text(st.characters() | st.sampled_from("aZ9_ .\x1c\u0301\u200b\ud83d\U000e0041")))
@example("A" * 150 + "-É" * 3)
def test_the_quick_way_to_split_gives_the_same_words(text):
    assert split(text) == _split_any(text)


def test_each_trace_is_found_by_its_own_tools(project, upload, find):
    described = {"a": "Alder", "b": "Rowan", "c": "Alder"}
    upload(project, [trace(id=name, tools=[tool("look", text)]) for name, text in described.items()] + [benign()])
    assert (find("alder"), find("rowan")) == ("a c", "b")


def test_indexing_gives_way_to_an_upload_that_is_being_read(project, upload, find):
    upload(project, [benign()], work=False)
    reading = Job.objects.create(project=project, queue=ledger.LONG_QUEUE, worker="busy", available_at=FAR_OFF)
    while job := ledger.claim():
        ledger.run(job)
    assert (project.traces.get().status, find("memo")) == (StoredTrace.Status.SCORED, "")
    reading.delete()
    Job.objects.update(available_at=timezone.now())
    ledger.work()
    assert find("memo") == "benign"


def test_a_trace_with_more_words_than_a_tsvector_holds_is_still_found(project, upload, find):
    noise = " ".join(f"{n:060}" for n in range(20_000))
    upload(project, [trace(id="long", user=f"opening words {noise} words opening")])
    assert find('"opening words"') == find('"words opening"') == find(f"{16_500:060}") == "long"


def test_indexing_waits_for_scoring_and_the_page_says_so(project, lead, upload, page_client, find):
    first = upload(project, [benign()], work=False)
    for _ in ("store", "score"):
        ledger.run(ledger.claim())
    first.refresh_from_db()
    assert (first.state, find("memo")) == ("done", "")
    path = f"/projects/{project.pk}/triage/?q=memo"
    assert b"catching up" in page_client(lead).get(path).content
    second = upload(project, [benign("later")], work=False)
    for _ in ("store", "score"):
        ledger.run(ledger.claim())
    second.refresh_from_db()
    assert (second.state, Job.objects.filter(handler=JobKind.INDEX).count()) == ("done", 2)
    jobs.index_later(project.pk, list(project.traces.values_list("pk", flat=True)))
    ledger.work()
    assert find("memo") == "benign later"
    page = page_client(lead).get(path).content
    assert b"catching up" not in page
    assert b"<mark>memo</mark>" in page


def test_deleting_removes_the_text_from_the_index(project, upload):
    def indexed():
        table = "reviewer_textindex('memo')" if connection.vendor == "sqlite" else "reviewer_searchtext"
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT count(*) FROM {table}")
            return cursor.fetchone()[0]

    upload(project, [benign("a"), benign("b")])
    assert indexed() == 2
    project.traces.first().delete()
    assert indexed() == 1
    project.delete()
    assert indexed() == 0
