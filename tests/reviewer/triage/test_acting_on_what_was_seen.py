"""An act reaches exactly the traces that its author saw, in the state that they saw."""

import re

import pytest

from ingest.revisions import revise
from ingest.text import Span
from reviewer.traces import counts
from reviewer.traces.rows import rows_of
from reviewer.triage.actions import Actor, tag
from reviewer.triage.views import listing
from scoring.findings import Finding, Severity
from scoring.jobs import add_findings
from tests.support.markup import unwrapped
from tests.support.traces import benign, leaking, poisoned

HTMX = {"HTTP_HX_REQUEST": "true"}
EVIDENCE = [{"pointer": "/messages/0/content", "start": 0, "end": 4}]


class Triage:
    """The list as one person has it on screen."""

    def __init__(self, client, project, query):
        self.client = client
        self.act_url = f"/projects/{project.pk}/triage/act/?{query}"
        self.drawn = client.get(f"/projects/{project.pk}/triage/?{query}").context

    def dismiss(self, **chosen):
        return self.client.post(self.act_url, {"state": "dismissed", **self.drawn["sight"], **chosen}, **HTMX)

    def dismiss_group(self, place):
        row = self.drawn["rows"][place]
        return self.dismiss(groups=row.group, shown=row.count)

    def dismiss_all(self):
        return self.dismiss(all=True, shown=self.drawn["total"])


@pytest.fixture
def look(project, lead, page_client):
    return lambda query="": Triage(page_client(lead), project, query)


def dismissed(project):
    return [row.name for row in rows_of(list(project.traces.order_by("pk"))) if row.state == "dismissed"]


def flag(project, name, severity=Severity.critical):
    finding = Finding("ApiKeyLeak", severity, (Span(**EVIDENCE[0]),), "A key.", detector="judge")
    add_findings(project.traces.get(external_id=name).pk, [finding])


def test_a_group_is_one_decision_that_spares_worse_and_later_traces(project, upload, look):
    upload(project, [poisoned("a"), poisoned("b"), leaking(tools=poisoned()["tools"]), benign()])
    screen = look("grouped=1")
    upload(project, [poisoned("later")])
    screen.dismiss_group(1)
    assert dismissed(project) == ["a", "b"]


def test_a_group_whose_first_trace_got_worse_is_decided_without_it(project, upload, look):
    upload(project, [poisoned(name) for name in "abc"])
    screen = look("grouped=1")
    flag(project, "a")
    answer = screen.dismiss_group(0)
    assert dismissed(project) == ["b", "c"]
    assert "Left out: 1 that changed after you saw it." in answer.text


def test_a_group_and_its_link_outlive_its_first_trace(project, lead, api, upload, look):
    upload(project, [poisoned(name) for name in "abc"])
    screen = look("grouped=1")
    [group] = api(lead).get(f"/api/v1/projects/{project.pk}/traces/groups/").json()
    assert group["group"] == screen.drawn["rows"][0].group
    project.traces.filter(external_id="a").delete()
    assert [row.name for row in look(f"group={group['group']}").drawn["rows"]] == ["b", "c"]
    screen.dismiss_group(0)
    assert dismissed(project) == ["b", "c"]


@pytest.mark.parametrize(("limit", "reached"), [(10, ["a", "b", "leaking"]), (2, ["a", "leaking"])])
def test_all_of_a_grouped_view_is_what_its_groups_hold(project, upload, look, monkeypatch, limit, reached):
    monkeypatch.setattr(counts, "LIMIT", limit)
    upload(project, [benign(), poisoned("a"), poisoned("b"), leaking()])
    look("grouped=1").dismiss_all()
    assert dismissed(project) == reached


def test_a_whole_view_spans_its_pages_but_not_what_changed(project, upload, look, monkeypatch):
    monkeypatch.setattr(listing, "PAGE_SIZE", 1)
    upload(project, [benign(name) for name in "abc"])
    screen = look()
    flag(project, "b")
    upload(project, [benign("later")])
    screen.dismiss_all()
    assert dismissed(project) == ["a", "c"]


def test_a_view_that_an_old_trace_has_joined_is_not_decided(project, lead, upload, look):
    upload(project, [benign("a"), benign("b")])
    tag(Actor(project.pk, lead), project.traces.filter(external_id="a"), "drill")
    screen = look("tag=drill")
    tag(Actor(project.pk, lead), project.traces.all(), "drill")
    assert screen.dismiss_all().status_code == 409
    assert dismissed(project) == []


def test_a_row_that_gained_a_finding_is_not_decided(project, upload, look):
    upload(project, [benign("a")])
    screen = look()
    flag(project, "a")
    refusal = screen.dismiss(traces=project.traces.get().pk, shown=1)
    assert (refusal.status_code, dismissed(project)) == (409, [])
    assert "changed since you saw it" in refusal.text


@pytest.mark.parametrize("seen_as", [Severity.info, Severity.low])
def test_a_finding_that_was_raised_counts_as_unseen_and_one_that_was_lowered_does_not(project, upload, look, seen_as):
    upload(project, [benign("raised"), benign("lowered")])
    flag(project, "raised", seen_as)
    flag(project, "lowered", Severity.critical)
    screen = look()
    flag(project, "raised", Severity.critical)
    flag(project, "lowered", Severity.low)
    screen.dismiss_all()
    assert dismissed(project) == ["lowered"]


def test_a_trace_that_gained_a_finding_is_shown_again_unless_it_is_ones_own(project, lead, api, page_client, upload):
    page = f"/traces/{upload(project, [benign('a')]).traces.get().pk}/"
    client = page_client(lead)
    act = {"state": "dismissed", **client.get(page).context["sight"]}
    own = {"risk": "Other", "severity": "low", "explanation": "Odd.", "evidence": EVIDENCE}
    api(lead).post(f"/api/v1{page}findings/", own)
    assert client.post(f"{page}triage/act/", act | {"state": "escalated"}, **HTMX).status_code == 200

    flag(project, "a")
    refusal = client.post(f"{page}triage/act/", act, **HTMX)
    assert (refusal.status_code, dismissed(project)) == (409, [])
    assert refusal["HX-Redirect"].startswith(page)
    assert "changed since you saw it" in client.get(page).text


def test_an_unsent_note_is_kept_under_a_name_that_outlasts_a_traces_first_revision(project, lead, page_client, upload):
    def subject(trace):
        return re.search(r'data-subject="([^"]+)"', page_client(lead).get(f"/traces/{trace.pk}/").text)[1]

    first, other = upload(project, [benign("a"), benign("b")]).traces.order_by("pk")
    before = subject(first)
    assert before == subject(revise(first, benign("a", labels={"reward": 1}))) != subject(other)


def test_a_program_can_send_back_what_it_read(project, lead, api, upload):
    upload(project, [benign("a"), benign("b")])
    read = api(lead).get(f"/api/v1/projects/{project.pk}/traces/").json()
    flag(project, "a")
    sight = {name: read[name] for name in ("version", "newest", "newest_finding")}
    api(lead).post(f"/api/v1/projects/{project.pk}/triage/", {"all": True, "state": "dismissed", **sight})
    assert dismissed(project) == ["b"]


def test_a_saved_view_keeps_its_grouping(project, lead, page_client):
    client = page_client(lead)
    root = f"/projects/{project.pk}/triage/"
    offered = client.get(f"{root}menu/?by=view&risk=DataLeak&grouped=1").context["this_view"]
    saved = client.post(f"{root}views/", {"name": "Leaks", "query": offered}, **HTMX)
    assert saved["HX-Redirect"] == f"{root}?risk=DataLeak&grouped=1"


def test_a_search_says_what_it_left_out_and_offers_the_phrase(project, lead, page_client, upload, look):
    upload(project, [benign("wipes", user="Run rm -rf on it."), benign("removes", user="Run rm on it.")])
    page = page_client(lead).get(f"/projects/{project.pk}/triage/", {"q": "rm -rf"})
    assert [row.name for row in page.context["rows"]] == ["removes"]
    assert "<bdi>rf</bdi>" in unwrapped(page)
    assert [row.name for row in look(page.context["exclusion"]["query"]).drawn["rows"]] == ["wipes"]
