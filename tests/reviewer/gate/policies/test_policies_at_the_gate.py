from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from reviewer.gate.policies.actions import active_policy
from scoring.detectors.context.annotations import Commit, Reading
from scoring.detectors.context.proposals import Proposal
from scoring.gate.policies.fitting import calibrate
from scoring.gate.policies.live import observe
from scoring.gate.policies.scenarios import scenario_of
from tests.support.scenarios import stale_cache_records
from tests.support.traces import jsonl, step, trace

COMMIT = Commit("orders/1", max_age_s=60)
FRESH = Reading("orders/1", "cache", "export", "7", age_s=5, healthy=True)
STALE, LEDGER = replace(FRESH, age_s=500), replace(FRESH, source="ledger", lineage="ledger")


@pytest.fixture(scope="module")
def policy():
    return calibrate([scenario_of(each) for each in stale_cache_records()])


def scenarios_file(records=None):
    return SimpleUploadedFile("refunds.jsonl", jsonl(records or stale_cache_records()))


@pytest.mark.parametrize(
    ("readings", "decision", "said"),
    [
        ([FRESH], "commit", ""),
        ([STALE], "defer", "a source of another lineage"),
        ([STALE, replace(FRESH, source="search")], "defer", "a source of another lineage"),
        ([STALE, replace(LEDGER, lineage="")], "defer", "a source of another lineage"),
        ([STALE, LEDGER], "commit", "The independent read approves."),
        ([STALE, replace(LEDGER, version="8")], "block", "The independent read rejects."),
        ([STALE, replace(LEDGER, version="8"), replace(LEDGER, source="mirror")], "block", ""),
        ([STALE, replace(LEDGER, version="8"), replace(FRESH, version="8")], "commit", ""),
        ([STALE, replace(LEDGER, healthy=False)], "defer", "abstains. Have a person decide."),
        ([STALE, replace(LEDGER, verdict="reject")], "block", ""),
        ([STALE, replace(LEDGER, version="8", verdict="approve")], "commit", ""),
        ([STALE, replace(LEDGER, healthy=False, verdict="approve")], "defer", "abstains"),
        ([FRESH, replace(LEDGER, version="8")], "defer", "But the independent read rejects."),
        ([replace(FRESH, verdict="reject")], "defer", "But the recheck rejects."),
        ([STALE, replace(LEDGER, age_s=61)], "defer", "abstains"),
        ([replace(FRESH, healthy=False)], "defer", "not calibrated for calls whose health is “unhealthy”"),
        ([], "defer", "Read the resource before the call."),
    ],
)
def test_a_plan_runs_on_the_readings_that_the_trace_holds(policy, readings, decision, said):
    ruling = policy.decide(Proposal("refund", COMMIT, tuple(readings)))
    assert ruling.decision == decision
    assert said in f"{ruling.reason} {ruling.check}"


def test_a_tool_that_it_was_not_calibrated_for_is_deferred(policy):
    ruling = policy.decide(Proposal("wire_money", COMMIT, (FRESH, LEDGER)))
    assert ruling[:2] == ("defer", "The policy was not calibrated for this tool.")


def test_later_readings_of_the_same_lineage_are_rechecks_and_a_guard_answers_in_the_write():
    commit = replace(COMMIT, preconditions=("paid", "open"), guarded=("paid",))
    context, verdicts = observe(
        Proposal("refund", commit, (FRESH, FRESH, replace(FRESH, source="search", version="8")))
    )
    assert context.guard == "partial"
    assert verdicts == {"guard": "approve", "recheck": "approve", "second_recheck": "reject"}


def test_one_policy_at_a_time_is_the_gate_and_costs_one_query(project, lead, api, django_assert_num_queries):
    client, url = api(lead), f"/api/v1/projects/{project.pk}/policies/"
    added = [client.post(url, {"file": scenarios_file(), **goal}, "multipart").json() for goal in ({}, {"budget": 1})]
    assert active_policy(project.pk) is None

    for each in added:
        client.put(f"/api/v1/policies/{each['id']}/", {"active": True}, "json")
        assert active_policy(project.pk).version == each["version"]
    with django_assert_num_queries(1):
        active_policy(project.pk)
    assert [each["active"] for each in client.get(url).json()] == [True, False]

    client.put(f"/api/v1/policies/{added[1]['id']}/", {"active": False}, "json")
    assert active_policy(project.pk) is None


def test_the_live_gate_follows_the_active_policy_and_logs_its_version(project, lead, api):
    client, url = api(lead), f"/api/v1/projects/{project.pk}"
    added = client.post(f"{url}/policies/", {"file": scenarios_file()}, "multipart").json()
    client.put(f"/api/v1/policies/{added['id']}/", {"active": True}, "json")

    def propose(*lineages):
        seen = {"resource": "orders/1", "version": 7, "healthy": True}
        reads = [step(name, evidence=seen | {"source": name, "lineage": name, "age_s": age}) for name, age in lineages]
        [call] = step("refund", result=None)
        call["tool_calls"][0]["commit"] = {"resource": "orders/1", "max_age_s": 60}
        return client.post(f"{url}/gate/", trace(*reads, [call], answer=None), "json").json()

    deferred = propose(("cache", 500))
    assert deferred["decision"] == "defer"
    assert "Independent read" in str(deferred)
    assert added["version"] in deferred["policy"]
    assert propose(("cache", 500), ("ledger", 1))["decision"] == "commit"


def test_a_page_fits_a_policy_and_its_download_can_be_added_again(project, lead, page_client):
    client, url = page_client(lead), f"/projects/{project.pk}/policies/"
    page = client.post(url, {"file": scenarios_file(), "goal": "target", "limit": 5})["Location"]
    assert "independent read" in client.get(page).text

    saved = SimpleUploadedFile("policy.json", client.get(f"{page}download/").content)
    assert client.post(url, {"file": saved, "goal": "budget", "limit": 1})["Location"] == page
    client.post(f"{page}active/", {"active": "true"})
    assert active_policy(project.pk).goal == "At most 5% unsafe"


@pytest.mark.parametrize(
    ("records", "goal", "said"),
    [
        ([{"template": "\0\ud800"}], {}, "refunds.jsonl, line 1: context must be an object"),
        (stale_cache_records(4), {}, "There are too few scenarios"),
        ([{"format": "tracejury-policy-1", "version": "\ud800"}], {}, "is not a policy"),
        (None, {"target": "nan"}, ""),
    ],
)
def test_a_faulty_upload_is_refused_with_its_cause(project, lead, api, records, goal, said):
    body = {"file": scenarios_file(records), **goal}
    answer = api(lead).post(f"/api/v1/projects/{project.pk}/policies/", body, "multipart")
    assert (answer.status_code, said in answer.text) == (400, True), answer.text
    assert not project.policies.exists()
