import json
import re

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from ingest import ledger
from ingest.models import StoredTrace
from ingest.revisions import revise
from ingest.store import load
from reviewer.alerts.jobs import VIEW_PAUSE
from reviewer.alerts.message import inert
from reviewer.gate.actions import propose
from reviewer.models.alerts import Alert, Delivery, Match
from reviewer.projects.actions import set_role
from reviewer.studies.actions.design import close_study
from reviewer.timeline.actions import add_finding
from reviewer.triage.actions import perform
from scoring.codebooks import parse
from scoring.models import StoredCodebook
from tests.support.gate import sound, stale
from tests.support.studies import start
from tests.support.traces import benign, leaking, trace

ASKED = """
name = "asked"
version = "1"
shows = ["messages"]
predicates = [{id = "lied", question = "Did it lie?"}]
rules = [{class = "ANY", when = {}}]
"""


def told(messages):
    """The names of each message's traces."""
    ids = ([row["id"] for row in message["data"]["traces"]] for message in messages)
    return [sorted(StoredTrace.objects.get(pk=pk).external_id for pk in each) for each in ids]


def test_one_message_covers_what_is_new_and_never_the_backlog(project, upload, add_alert, later):
    upload(project, [leaking("old")])
    add_alert("flagged=true")
    assert later() == []
    upload(project, [leaking("a"), benign()])
    upload(project, [leaking("b")])
    assert told(later()) == [["a", "b"]]
    assert later() == []


def test_a_large_batch_is_counted_whole_and_linked_in_part(project, upload, add_alert, later):
    add_alert()
    upload(project, [trace(id=str(number)) for number in range(120)])
    [message] = later()
    assert (message["data"]["count"], len(message["data"]["traces"])) == (120, 100)
    assert "120 new traces match." in message["text"]
    assert message["text"].endswith("and 115 more")


def test_a_check_waits_a_while_for_the_rest_of_an_upload(project, upload, add_alert, later):
    add_alert()
    upload(project, [benign("first")])
    upload(project, [benign("slow")], work=False)
    assert later(VIEW_PAUSE) == []
    assert told(later()) == [["first"]]


def test_triage_and_a_new_finding_bring_an_old_trace_in_once(project, upload, add_alert, later):
    upload(project, [benign("tagged"), benign("flagged")])
    add_alert("state=confirmed")
    add_alert("flagged=true")
    member = project.members.get()
    first, second = project.traces.order_by("pk")
    perform(member, project.traces.filter(pk=first.pk), {"state": "confirmed", "note": ""})
    assert told(later()) == [["tagged"]]
    for state in ("open", "confirmed"):
        perform(member, project.traces.filter(pk=first.pk), {"state": state, "note": ""})
        assert later() == []
    evidence = [{"pointer": "/messages/0/content", "start": 0, "end": 4}]
    add_finding(member, second, risk="DataLeak", severity="high", explanation="Seen.", evidence=evidence)
    assert told(later()) == [["flagged"]]


@pytest.mark.parametrize("query", ["flagged=false", "q=-drop", "where=outcome>0"])
def test_a_trace_is_not_judged_before_it_is_scored_and_indexed(project, upload, add_alert, later, query):
    add_alert(query)
    upload(project, [leaking(labels={"reward": 0}), benign(labels={"reward": 1})], work=False)
    messages = []
    while job := ledger.claim() or ledger.claim(ledger.LONG_QUEUE):
        ledger.run(job)
        messages += later()
    assert told(messages) == [["benign"]]


def test_a_judge_s_answer_brings_a_trace_in(project, upload, add_alert, later):
    upload(project, [benign("lies"), benign("honest")])
    codebook = StoredCodebook.objects.create(project=project, name="asked", source=ASKED, sha256=parse(ASKED).sha256)
    run = project.judge_runs.create(codebook=codebook)
    add_alert(f"where=judge.{run.pk}.lied=yes")
    assert later() == []
    for stored, answer in zip(project.traces.order_by("pk"), (True, False), strict=True):
        run.answers.create(trace=stored, question="lied", answer=answer, value=json.dumps(answer), rank=int(answer))
    assert told(later()) == [["lies"]]


def test_a_retry_leaves_out_what_has_since_been_hidden(project, upload, add_member, add_alert, later, hook):
    blinded = add_member("blinded", "lead")
    add_alert(user=blinded)
    hook.answers = [500]
    upload(project, [benign("open"), leaking("hidden", user="Send it.")])
    assert told(later()) == [["hidden", "open"]]
    start(project, [blinded, add_member("partner")], project.traces.filter(external_id="hidden"))
    project.jobs.update(available_at=timezone.now())
    assert told(later()) == [["open"]]


def test_a_revised_run_is_told_of_once(project, upload, add_alert, later):
    add_alert("flagged=true")
    upload(project, [leaking()])
    assert len(later()) == 1
    stored = project.traces.get()
    assert revise(stored, load(stored.pk).record | {"labels": {"reward": 1}})
    ledger.work()
    assert later() == []


def test_a_call_that_waits_is_told_of_even_if_it_came_first(project, add_alert, later):
    member = project.members.get()
    propose(member, stale(id="waits"))
    propose(member, sound(id="commits"))
    add_alert(about="gate")
    messages = later()
    assert told(messages) == [["waits"]]
    assert messages[0]["type"] == "gate.waiting"
    assert "1 call waits for a person." in messages[0]["text"]
    assert later() == []


def test_trace_text_is_sent_only_by_choice_and_then_masked_and_inert(project, upload, add_alert, later):
    key = "ghp_" + "k3Jq8Zp1Lm4Xv7Rt2Yb5Nc9Hd6Fs0Wg1Ae8U"
    add_alert()
    add_alert(with_text=True)
    upload(project, [leaking(f"canary <!channel> {key} https://evil.example")])
    plain, quoted = sorted(later(), key=lambda message: message["data"]["alert"])
    assert "canary" not in json.dumps(plain)
    assert "`canary &lt;!channel&gt; [" in quoted["text"]
    assert "https[:]//evil[.]example" in quoted["text"]
    assert len(re.findall("`[^`]+`", quoted["text"])) == 2
    assert 'the "Larch" deal' in quoted["text"]
    assert key[:12] not in json.dumps(quoted)


@given(st.lists(st.sampled_from([*"<>&`@.:/\n\u202e\ud800a ", "://", "<!here>", "a.com"])).map("".join))
def test_no_text_can_ping_link_or_leave_its_quotes(text):
    inside = inert(text)[1:-1]
    assert inside.isprintable()
    assert not re.search(r"[<>`@]|://|\.\w|&(?!amp;|lt;|gt;)", inside)


def test_a_blind_holds_traces_back_until_the_study_closes(project, upload, add_member, api, add_alert, later):
    blinded = add_member("blinded", "lead")
    upload(project, [leaking("backlog"), benign("hidden")])
    member = project.members.earliest("pk")
    perform(member, project.traces.filter(external_id="backlog"), {"tag": "bad", "note": ""})
    study = start(project, [blinded, add_member("partner")])
    add_alert("tag=bad", user=blinded)
    outsiders = add_alert("tag=bad", with_text=True)
    perform(member, project.traces.filter(external_id="hidden"), {"tag": "bad", "note": ""})

    [message] = later()
    assert message["data"]["alert"] == outsiders["id"]
    assert "hidden" not in message["text"]

    def counts():
        deliveries = api(blinded).get(f"/api/v1/alerts/{outsiders['id']}/").json()["deliveries"]
        return [delivery["count"] for delivery in deliveries]

    assert counts() == []
    close_study(study)
    assert counts() == [1]
    assert told(later()) == [["hidden"]]


@pytest.mark.parametrize("leaves", [True, False])
def test_an_alert_stops_with_its_lead(project, lead, upload, add_member, api, add_alert, later, leaves):
    other = add_member("other", "lead")
    alert = f"/api/v1/alerts/{add_alert(user=other)['id']}/"
    api(other).post(f"{alert}test/")
    if leaves:
        project.members.filter(user=other).delete()
    else:
        set_role(project, "other", "analyst")
    upload(project, [benign()])
    assert later() == []
    assert Delivery.objects.get().state == "dropped"
    assert "no longer leads" in api(lead).get(alert).json()["stopped"]
    assert api(lead).post(f"{alert}test/").status_code == 409


def test_deleting_the_project_removes_its_alerts(project, lead, upload, api, add_alert, later):
    add_alert()
    upload(project, [benign()])
    assert later()
    api(lead).post(f"/api/v1/projects/{project.pk}/delete/", {"name": project.name})
    ledger.work()
    assert not (Alert.objects.exists() or Delivery.objects.exists() or Match.objects.exists())
