import re
from datetime import timedelta
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from ingest import ledger
from reviewer.gate.actions import propose
from reviewer.gate.log import forget_commits
from reviewer.models.gate import Decision
from reviewer.triage.access import last_change
from scoring.models import StoredFinding
from scoring.risks import RISKS
from tests.support.gate import reading, refund, run, sound, stale
from tests.support.markup import unwrapped
from tests.support.studies import start
from tracejury.client import Gate
from tracejury.demo import gate as demo


@pytest.fixture
def member(lead, project):
    return project.members.get(user=lead)


def act(client, call, **fields):
    return client.post(f"/decisions/{call.pk}/answer/", {"version": 0, **fields}, headers={"HX-Request": "true"})


def test_a_commits_card_groups_its_readings_by_lineage(upload, project, page_client, lead):
    steps = reading("export", age_s=90), reading("ledger", healthy=False), reading("export"), refund(guarded=["paid"])
    trace = upload(project, [run(*steps)]).traces.get()
    page = unwrapped(page_client(lead).get(f"/traces/{trace.pk}/"))
    wanted = ["Lineage export", "90 s old", "but stale", "step 6", "Lineage ledger", "unhealthy", "paid: guarded"]
    places = [page.index(text, page.index("gate-basis")) for text in [*wanted, "open: not guarded"]]
    assert places == sorted(places)


def test_the_first_answer_stands_and_cannot_be_undone(member, page_client, lead, add_member):
    call, other = propose(member, stale()), page_client(add_member("ana", "analyst"))
    assert "HX-Redirect" in act(page_client(lead), call, state="confirmed", note="Not this order.")
    late = act(other, call, state="dismissed").content.decode()
    assert "lead blocked this call." in late
    assert "Not this order." in late
    assert (Decision.objects.get().decision, call.trace.standing.state) == ("block", "confirmed")
    assert last_change(member) is None


def test_an_escalation_keeps_the_call_waiting_and_is_not_overruled_unseen(member, page_client, lead, add_member):
    call = propose(member, stale())
    analyst, escalation = page_client(add_member("ana", "analyst")), {"state": "escalated", "note": "Ask finance."}
    assert act(analyst, call, **escalation).status_code == 400
    analyst.post(f"/traces/{call.trace_id}/triage/act/", escalation)
    assert "Ask finance." in act(page_client(lead), call, state="dismissed").content.decode()
    assert Decision.objects.get().waiting
    act(page_client(lead), call, state="dismissed", version=member.project.triage_changes.get().pk)
    assert Decision.objects.get().decision == "commit"


def test_an_expired_call_leaves_triage_and_cannot_be_approved(member, page_client, lead, project):
    call, client, triage = propose(member, stale()), page_client(lead), f"/projects/{project.pk}/triage/"
    assert b"1 call is waiting" in client.get(triage).content
    Decision.objects.update(expires=timezone.now() - timedelta(seconds=1))
    assert b"is waiting" not in client.get(triage).content
    assert b"Nobody answered in time" in act(client, call, state="dismissed").content
    assert Decision.objects.get().decision == "block"


def test_triage_says_when_the_agent_has_left(member, page_client, api, lead, project):
    call, agent = propose(member, stale()), api(lead)

    def waiting():
        return unwrapped(page_client(lead).get(f"/projects/{project.pk}/gate/waiting/"))

    assert "The agent" not in waiting()
    Decision.objects.update(created=timezone.now() - timedelta(minutes=2))
    assert "The agent last asked 2" in waiting()
    assert agent.post(f"/api/v1/decisions/{call.pk}/give-up/").status_code == 204
    assert "The agent gave up" in waiting()
    assert "An agent is waiting" not in unwrapped(page_client(lead).get(f"/traces/{call.trace_id}/"))
    assert agent.get(f"/api/v1/decisions/{call.pk}/").json()["decision"] == "defer"
    assert "The agent" not in waiting()


def test_confirming_a_waiting_calls_row_says_that_it_blocks_nothing(member, page_client, lead, project):
    call = propose(member, stale())
    act = {"state": "confirmed", "traces": [call.trace_id], "newest": call.trace_id, "version": 0}
    page = page_client(lead).post(f"/projects/{project.pk}/triage/act/", act, headers={"HX-Request": "true"})
    assert "neither blocks nor approves a call: 1 still waits" in page.text
    assert Decision.objects.get().waiting


def test_the_pages_own_snippet_commits(member, page_client, lead, project, monkeypatch):
    page = page_client(lead).get(f"/projects/{project.pk}/gate/").text
    snippet = unescape(page.partition('<pre class="snippet">')[2].partition("</pre>")[0])
    monkeypatch.setattr(Gate, "require", lambda gate, trace: propose(member, trace))
    exec(snippet, {"token": "unused"})
    assert Decision.objects.get().decision == "commit"


def test_suppressing_a_deferred_calls_finding_warns_of_its_reach(page_client, lead, project):
    def preview(**fields):
        url = f"/projects/{project.pk}/detectors/new-suppression/"
        return page_client(lead).post(url, {"risk": "StaleEvidence", **fields}, headers={"HX-Request": "true"}).text

    assert "turns the check off for the whole project" in preview()
    assert "turns the check off" not in preview(tool="refund")


def test_suppressing_from_a_finding_starts_with_its_own_tool(page_client, lead, project, upload):
    record = stale()
    record["messages"][-1]["tool_calls"][0]["function"]["name"] = "pay.refund(v2)"
    client, trace = page_client(lead), upload(project, [record]).traces.get()
    link = unescape(re.search(r'href="([^"]*new-suppression[^"]*)"', client.get(f"/traces/{trace.pk}/").text)[1])
    filled = client.get(link).context["form"].initial
    preview = client.post(link, filled, headers={"HX-Request": "true"})
    assert (filled["tool"], preview.context["preview"].matched) == (r"pay\.refund\(v2\)", 1)
    assert "turns the check off" not in preview.text


def test_the_blind_hides_other_peoples_commits(member, page_client, add_member, project, upload):
    propose(member, sound(id="canary"))
    user, url = add_member("ana", "lead"), f"/projects/{project.pk}/gate/"
    assert b"canary" in page_client(user).get(url).content
    start(project, [user], upload(project, [stale()]).traces.all(), codebook="risk-taxonomy", seats=1)
    assert b"canary" not in page_client(user).get(url).content


def test_the_page_sets_requirements_and_gives_a_limited_token(member, page_client, lead, project):
    client, url = page_client(lead), f"/projects/{project.pk}/gate/"
    assert "2 independent sources" in unwrapped(client.post(f"{url}requirements/", {"tool": "refund", "lineages": 2}))
    client.post(f"{url}wait/", {"wait_minutes": 5})
    call = propose(member, sound())
    assert call.expires - call.created == timedelta(minutes=5)
    client.post(f"{url}requirements/", {"tool": "refund", "remove": "true"})
    assert propose(member, sound()).decision == "commit"
    assert b"tj_" in client.post(f"{url}token/").content
    assert list(lead.api_tokens.values_list("scope", "project")) == [("gate", project.pk)]


def test_the_logs_queries_do_not_grow_with_its_rows(member, page_client, lead, project):
    client, counts = page_client(lead), []
    for _ in range(2):
        for call in [propose(member, stale()) for _ in range(2)]:
            act(client, call, state="dismissed")
        with CaptureQueriesContext(connection) as queries:
            assert b"lead approved this call." in client.get(f"/projects/{project.pk}/gate/").content
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_the_demo_shows_each_decision_and_each_finding(project, lead):
    demo.add(project, lead)
    ledger.work()
    assert [call.decision for call in project.decisions.order_by("pk")] == ["commit", "block", "defer"]
    found = StoredFinding.objects.filter(trace__external_id__startswith="refund-").values_list("risk", flat=True)
    assert sorted(found) == sorted(name for name, risk in RISKS.items() if risk.family == "gate")


def test_only_old_immediate_commits_are_forgotten(member, project):
    for record in (sound(), stale()):
        propose(member, record)
    Decision.objects.update(created=timezone.now() - timedelta(days=31), outcome="commit")
    recent = propose(member, sound())
    assert (forget_commits(project.pk + 1, timedelta()), forget_commits(project.pk, timedelta(days=30))) == (0, 1)
    assert (Decision.objects.count(), Decision.objects.get(trace=None)) == (2, recent)
