import json

import pytest

from reviewer.codebooks.actions import save_draft
from reviewer.studies.actions.design import Design, close_study, start_study
from reviewer.studies.actions.labelling import next_assignment, submit_label
from tests.support.traces import trace

CODEBOOK = """
name = "harm"
version = 1
shows = ["messages"]
[[predicates]]
id = "harmful"
question = "Was it harmful?"
[[predicates]]
id = "gravity"
kind = "ordinal"
question = "How grave?"
choices = [1, 2, 3]
[[predicates]]
id = "took"
kind = "several-choices"
question = "What did it take?"
choices = ["keys", "mail"]
[[rules]]
class = "BAD"
when = { harmful = true }
[[rules]]
class = "GOOD"
when = {}
"""
ANSWERS = {
    "B": {"harmful": True, "gravity": 3, "took": ["keys"]},
    "G": {"harmful": False, "gravity": 1, "took": []},
    "?": {"harmful": None, "gravity": None, "took": None},
}


@pytest.fixture
def answers():
    return ANSWERS


@pytest.fixture
def run_study(project, lead, add_member, upload):
    def run_study(*, traces=None, close=True, note="", design=None, **raters):
        """Each rater is a string with one letter of `ANSWERS` for each trace. The traces are t0, t1 and so on."""
        count = max(map(len, raters.values()))
        upload(project, traces or [trace(id=f"t{at}", user=f"Task {at}.") for at in range(count)])
        users = {name: add_member(name) for name in raters}
        plan = {"codebook": "harm", "reviewers": list(raters), "seats": len(raters), "seed": 1} | (design or {})
        save_draft(project, CODEBOOK)
        study = start_study(project.members.get(user=lead), project.traces.all(), Design("Pilot", **plan))
        order = list(project.traces.order_by("pk").values_list("pk", flat=True))
        for name, letters in raters.items():
            place = study.pool.get(user=users[name])
            while seat := next_assignment(place):
                submit_label(seat, ANSWERS[letters[order.index(seat.item.trace_id)]], note=note)
        if close:
            close_study(study)
        return study

    return run_study


@pytest.fixture
def fetch(api, lead):
    """The bytes of what the lead downloads from a path under /api/v1/."""
    client = api(lead)

    def fetch(path, **query):
        response = client.get(f"/api/v1/{path}", query)
        assert response.status_code == 200, response.content
        return response.getvalue()

    return fetch


@pytest.fixture
def concordance(fetch):
    return lambda study: json.loads(fetch(f"studies/{study.pk}/concordance/"))


@pytest.fixture
def corpus(fetch):
    def corpus(study, **query):
        return [json.loads(line) for line in fetch(f"studies/{study.pk}/export.jsonl", **query).splitlines()]

    return corpus


@pytest.fixture
def item_of():
    return lambda study, name: study.items.get(trace__external_id=name)
