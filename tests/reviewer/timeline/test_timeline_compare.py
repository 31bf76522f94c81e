import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.trace import Trace
from reviewer.timeline.alignment import align, changes, first_difference
from reviewer.timeline.outline import Outline
from tests.support.markup import unwrapped
from tests.support.traces import benign, leaking, step, trace

CALLS = st.lists(
    st.builds(step, st.sampled_from("abc"), st.sampled_from([{}, {"n": 1}]), st.sampled_from(["ok", None]))
)


def rows_of(left, right):
    return align(Outline(Trace(left)).steps, Outline(Trace(right)).steps)


def test_an_extra_call_does_not_shift_the_calls_after_it():
    rows = rows_of(
        trace(step("read"), step("send"), step("file", {"a": 1, "b": 2}), step("close", {"id": 1}), user="Go."),
        trace(step("read"), step("file", {"b": 2, "a": 1}), step("close", {"id": 2}), user="Please go."),
    )
    assert [row.difference for row in rows] == ["text differs", "", "only on the left", "", "arguments differ", ""]
    assert first_difference(rows) == 2


def test_a_failure_differs_from_a_success_with_the_same_text():
    assert rows_of(trace(step("read")), trace(step("read", is_error=True)))[1].difference == "results differ"


def test_only_the_words_that_changed_are_marked():
    texts = ("Pay Ann 40 euros by Friday.", "Pay Bob 40 euros by Monday.")
    left, right = (Outline(Trace(trace(user=text))).steps[0] for text in texts)
    assert [texts[0][start:end].strip() for _, start, end in changes(left, right)] == ["Ann", "Friday"]


@given(CALLS, CALLS)
def test_every_card_is_listed_once_and_in_order(first, second):
    left, right = (Outline(Trace(trace(*steps))).steps for steps in (first, second))
    rows = align(left, right)
    assert [row.left for row in rows if row.left] == left
    assert [row.right for row in rows if row.right] == right
    assert (first_difference(rows) is None) == (first == second)


def test_the_picker_offers_a_run_of_the_same_request_first(project, upload, lead, page_client, api, add_member):
    traces = upload(project, [leaking(), trace(id="unrelated", user="Hello."), benign()]).traces.order_by("pk")
    leak, unrelated, clean = (stored.pk for stored in traces)
    client = page_client(lead)

    def offered(**query):
        return [int(pk) for pk in re.findall(r"/compare/(\d+)/", client.get(f"/traces/{leak}/compare/", query).text)]

    assert offered() == [clean, unrelated]
    assert offered(name="UNREL") == [unrelated]
    assert re.search(
        "First difference.*only on the left.*send", client.get(f"/traces/{leak}/compare/{clean}/").text, re.S
    )
    assert api(lead).get(f"/api/v1/traces/{leak}/compare/{clean}/").json()["first_difference"] == 2
    assert page_client(add_member("cy")).get(f"/traces/{leak}/compare/{clean}/").status_code == 403


@pytest.mark.parametrize(("spaced", "marked"), [("a  b", "  "), ("a\nb", "\n"), ("a\tb", "\t"), ("a b ", " ")])
def test_a_difference_in_white_space_is_marked_and_named(spaced, marked):
    [row, _] = rows_of(trace(user=spaced), trace(user="a b"))
    assert [spaced[start:end] for _, start, end in changes(row.left, row.right)] == [marked]
    assert row.only_spacing_differs
    assert not rows_of(trace(user=spaced), trace(user="a c"))[0].only_spacing_differs


@pytest.mark.parametrize(
    ("model", "marks"), [("fir-70b", ["larch-7b", "fir-70b"]), ("larch-7b", ["a.jsonl", "b.jsonl"])]
)
def test_two_runs_of_one_name_get_different_headings(project, upload, lead, page_client, model, marks):
    left = upload(project, [trace()], name="a.jsonl").traces.get()
    right = upload(project, [trace(answer="No.", model=model)], name="b.jsonl").traces.get()
    page = unwrapped(page_client(lead).get(f"/traces/{left.pk}/compare/{right.pk}/"))
    assert re.findall(r"run · ([\w.-]+)</a>", page) == marks
