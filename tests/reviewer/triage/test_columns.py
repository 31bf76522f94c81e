import re
from html import unescape

import pytest
from django.utils.html import strip_tags

from reviewer.triage.actions import Actor, tag, undo
from tests.support.traces import leaking, step, trace


@pytest.fixture
def get(project, lead, upload, page_client):
    failing = trace(step("book", is_error=True), id="b", user="Book <i>it</i>.", labels={"reward": 0.0, "by": "<b>"})
    upload(project, [leaking("a", task={"goal": "Read the\n memo."}, labels={"reward": 1}), failing])
    client = page_client(lead)
    return lambda path, **query: client.get(f"/projects/{project.pk}/triage/{path}", query)


def rows(response):
    found = re.findall(r"<li\s[^>]*data-trace.*?</li>", response.content.decode(), re.DOTALL)
    return [" ".join(unescape(strip_tags(row)).split()) for row in found]


def test_a_row_tells_its_task_outcome_size_and_finding(get):
    flagged, failed = rows(get(""))
    assert flagged.startswith("a Read the memo. critical ")
    assert failed == "b Book <i>it</i>. Outcome 0 Model larch-7b Steps 4 Failed calls 1"


def test_an_opening_that_every_row_shares_is_left_out(get, project, upload):
    opening = "Consider the following description of a task:"
    upload(project, [trace(id=name, model="fir", user=f"{opening} {name} broke.") for name in "xy"])
    assert [row[:12] for row in rows(get("", model="fir"))] == ["x … x broke.", "y … y broke."]
    assert opening in rows(get("", where="external_id=x"))[0]


def test_the_sorted_field_joins_the_chosen_columns(get):
    assert rows(get("", column="labels.by", sort="outcome"))[0] == "b Book <i>it</i>. labels.by <b> Outcome 0"


def test_a_note_marks_its_row_until_it_is_undone(get, project, lead):
    change = tag(Actor(project.pk, lead), project.traces.filter(external_id="b"), "odd", note="Why?")
    assert [" note " in row for row in rows(get(""))] == [False, True]
    undo(change)
    assert [" note " in row for row in rows(get(""))] == [False, False]


def test_the_menu_adds_a_condition_or_names_the_mistake(get):
    typed = {"by": "where", "apply": 1, "where": "steps>1", "operator": "<=", "value": "0"}
    assert get("menu/", field="outcome", **typed)["HX-Redirect"].endswith("?where=steps%3E1&where=outcome%3C%3D0")
    refused = get("menu/", field="reward", **typed)
    assert (refused.status_code, "labels.reward" in refused.content.decode()) == (400, True)


def test_a_view_keeps_its_columns_and_sort(get, project, lead, api):
    path = f"/api/v1/projects/{project.pk}/views/"
    query = "where=outcome%3D0&sort=-steps&column=cost&column=labels.by"
    assert api(lead).post(path, {"name": "Mine", "query": query}).json()["query"] == query
    assert api(lead).post(path, {"name": "Bad", "query": "column=nothing"}).status_code == 400
