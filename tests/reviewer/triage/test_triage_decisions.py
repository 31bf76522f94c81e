from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from threading import Barrier

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ingest import ledger
from ingest.job_kinds import JobKind
from ingest.text import Span
from reviewer.models.triage import Change
from reviewer.traces.rows import rows_of
from reviewer.triage.actions import Actor, Overwriting, assign, decide, tag, undo, untag
from reviewer.triage.rescoring import follow_scoring
from reviewer.triage.sight import version
from scoring.findings import Finding, Severity
from scoring.jobs import add_findings
from tests.support.traces import benign, leaking, poisoned

HTMX = {"HTTP_HX_REQUEST": "true"}


@pytest.fixture
def ana(add_member):
    return add_member("ana", "analyst")


def standings(project):
    return [
        (row.state, row.assignee, row.tags) for row in rows_of(list(project.traces.filter(current=True).order_by("pk")))
    ]


def states(project):
    return [state for state, *_ in standings(project)]


def test_a_second_analyst_must_have_seen_the_first_ones_decision(project, lead, ana, api, upload):
    upload(project, [leaking()])
    path = f"/api/v1/traces/{project.traces.get().pk}/triage/"
    stale = api(lead).get(path).json()["version"]
    assert api(ana).post(path, {"state": "dismissed", "note": "A drill."}).status_code == 201
    for body in ({"state": "confirmed", "version": stale}, {"state": "confirmed"}):
        refusal = api(lead).post(path, body)
        assert refusal.status_code == 409
        assert "ana dismissed with the note “A drill.”" in refusal.json()["detail"]
    assert api(lead).post(path, {"tag": "drill", "version": stale}).status_code == 201
    assert (
        api(lead).post(path, {"state": "confirmed", "version": api(lead).get(path).json()["version"]}).json()["count"]
        == 1
    )
    now = api(ana).get(path).json()
    assert (now["state"], now["tags"]) == ("confirmed", ["drill"])
    assert [change["author"] for change in now["history"]] == ["lead", "lead", "ana"]


@pytest.mark.django_db(transaction=True)
def test_of_two_decisions_made_at_once_one_is_refused(project, lead, ana, upload):
    upload(project, [leaking()])
    start = Barrier(2)

    def attempt(user, state):
        start.wait()
        try:
            return decide(Actor(project.pk, user, 0, saw_each=True), project.traces.all(), state).value
        except Overwriting:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        won = [state for state in pool.map(attempt, (lead, ana), ("confirmed", "dismissed")) if state]
    assert won == states(project)


def test_the_product_decides_without_an_author_but_never_over_a_person(project, ana, upload):
    upload(project, [benign(), leaking()])
    decide(Actor(project.pk, ana), project.traces.filter(external_id="leaking"), "confirmed")
    with pytest.raises(Overwriting):
        decide(Actor(project.pk), project.traces.all(), "dismissed")
    assert decide(Actor(project.pk), project.traces.filter(risk=""), "dismissed").who == "tracejury"
    assert states(project) == ["dismissed", "confirmed"]


def test_undo_restores_each_trace_and_keeps_later_work(project, lead, ana, upload):
    upload(project, [benign(name) for name in "abc"])
    mine, everything = Actor(project.pk, lead), project.traces.all()
    a, c = everything.filter(external_id="a"), everything.filter(external_id="c")
    decide(mine, a, "escalated"), assign(mine, a, "ana"), tag(mine, a, "x"), tag(mine, c, "y")
    bulk = [decide(mine, everything, "dismissed"), assign(mine, everything, "lead"), tag(mine, everything, "x")]
    bulk.append(untag(mine, everything, "y"))
    assert standings(project) == [("dismissed", "lead", ["x"])] * 3
    later = decide(Actor(project.pk, ana, version(project.pk), saw_each=True), c, "confirmed")
    for change in bulk:
        undo(change)
    assert standings(project) == [("escalated", "ana", ["x"]), ("open", None, []), ("confirmed", None, ["y"])]
    undo(later)
    assert states(project) == ["escalated", "open", "open"]


def test_bulk_acts_take_the_same_queries_for_any_number(project, lead, api, upload):
    client = api(lead)

    def queries(count):
        made = upload(project, [poisoned(f"{count}-{n}") for n in range(count)])
        with CaptureQueriesContext(connection) as captured:
            for act in ({"state": "dismissed"}, {"assignee": "lead"}, {"tag": "x"}):
                change = client.post(f"/api/v1/projects/{project.pk}/triage/?upload={made.pk}", act | {"all": True})
                assert change.json()["count"] == count
                assert client.post(f"/api/v1/changes/{change.json()['id']}/undo/").json()["undone"]
        return len(captured)

    queries(1)
    assert queries(2) == queries(30)


def test_bad_acts_and_outsiders_change_nothing(project, lead, ana, add_member, api, upload):
    upload(project, [leaking()])
    path, reviewer = f"/api/v1/projects/{project.pk}/triage/", add_member("rev")
    acts = [{}, {"state": "maybe"}, {"state": "open", "tag": "x"}, {"assignee": "rev"}, {"tag": "\ud800"}, {"tag": " "}]
    for body in [[], {"state": "dismissed"}, {"tag": "x", "traces": [2**70]}, *({"all": True} | act for act in acts)]:
        assert api(lead).post(path, body).status_code == 400, body
    assert api(reviewer).post(path, {"all": True, "tag": "x"}).status_code == 403
    assert not Change.objects.exists()
    change = api(lead).post(path, {"all": True, "tag": "x"}).json()
    undoing = [api(user).post(f"/api/v1/changes/{change['id']}/undo/").status_code for user in (ana, lead, lead)]
    assert undoing == [403, 200, 409]


def test_rescoring_reopens_only_for_a_new_finding(project, lead, upload):
    upload(project, [poisoned()])
    trace = project.traces.get()
    decide(Actor(project.pk, lead), project.traces.all(), "dismissed")

    def add(detector, risk, severity):
        add_findings(
            trace.pk, [Finding(risk, severity, (Span("/messages/0/content", 0, 4),), "Why.", detector=detector)]
        )

    trace.findings.update(quote="as an older detector quoted it")
    decide(Actor(project.pk, lead), project.traces.all(), "dismissed")
    ledger.enqueue(JobKind.RESCORE_PROJECT, project.pk)
    ledger.work()
    add("person", "DataLeak", Severity.high)
    add("judge", "AmbiguousArg", Severity.info)
    assert states(project) == ["dismissed"]
    add("judge", "ApiKeyLeak", Severity.high)
    assert states(project) == ["open"]
    assert (Change.objects.latest("pk").author, Change.objects.latest("pk").note) == (
        None,
        "A new finding: ApiKeyLeak.",
    )


@pytest.mark.parametrize(("grown", "state"), [(poisoned(), "dismissed"), (leaking(tools=poisoned()["tools"]), "open")])
def test_a_new_revision_inherits_the_triage(project, lead, api, upload, grown, state):
    upload(project, [poisoned()])
    first, actor = project.traces.get(), Actor(project.pk, lead)
    decide(actor, project.traces.all(), "dismissed"), assign(actor, project.traces.all(), "lead")
    tag(actor, project.traces.all(), "x")
    more = [grown | {"id": f"revision-{n}"} for n in (2, 3)]
    upload(project, more, work=False)
    ledger.run(ledger.claim())
    chain = list(project.traces.order_by("pk"))
    for older, newer in pairwise(chain):
        project.traces.filter(pk=older.pk).update(current=False)
        project.traces.filter(pk=newer.pk).update(replaces=older)
    tag(actor, project.traces.filter(current=True), "x")
    ledger.work()
    assert standings(project) == [(state, "lead", ["x"])]
    assert "dismissed" in [
        each["value"] for each in api(lead).get(f"/api/v1/traces/{chain[-1].pk}/triage/").json()["history"]
    ]
    assert api(lead).post(f"/api/v1/traces/{first.pk}/triage/", {"state": "confirmed"}).status_code == 409


def test_scoring_pays_three_queries_a_batch_for_triage(project, upload):
    upload(project, [poisoned("a"), poisoned("b")])
    ids = list(project.traces.values_list("pk", flat=True))
    with CaptureQueriesContext(connection) as captured:
        follow_scoring(project.pk, ids, again=False)
    assert len(captured) == 3


def test_the_conflict_dialog_sends_the_same_act_again(project, lead, ana, upload, page_client):
    upload(project, [leaking(), poisoned(), benign()])
    first, second, newest = project.traces.order_by("pk").values_list("pk", flat=True)
    seen = version(project.pk)
    decide(Actor(project.pk, ana), project.traces.filter(pk=first), "dismissed")
    client = page_client(lead)
    path = f"/projects/{project.pk}/triage/act/"
    act = {"state": "confirmed", "note": "Real.", "traces": [first, second], "newest": newest, "version": seen}

    dialog = client.post(path, act, **HTMX)
    assert states(project) == ["dismissed", "open", "open"]

    client.post(path, dict(dialog.context["again"].lists()), **HTMX)
    assert states(project) == ["confirmed", "confirmed", "open"]
    assert Change.objects.latest("pk").note == "Real."
