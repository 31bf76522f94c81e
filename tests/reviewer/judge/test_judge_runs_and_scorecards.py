import json

import pytest

from ingest import ledger
from ingest.models import Job
from reviewer.judge import actions
from reviewer.models.judge import CachedAnswer, JudgeEndpoint
from reviewer.models.results import OutsideLabel
from reviewer.studies.actions.design import Design, close_study, start_study
from reviewer.studies.actions.labelling import next_assignment, submit_label
from reviewer.studies.records import load_record
from scoring.judge.client import KEY_VARIABLE
from scoring.risks import RISKS
from tests.support.judge import BENIGN, TOKENS, fake_endpoint, fault
from tests.support.markup import unwrapped
from tests.support.traces import benign, leaking

LEAK = fault("ApiKeyLeak", "drop@example.net", step=3)


@pytest.fixture
def endpoint(db):
    with fake_endpoint() as endpoint:
        endpoint.answer = lambda data: LEAK if "drop@" in data else BENIGN
        actions.configure(endpoint.url, "small", 24_000, 100_000)
        yield endpoint


@pytest.fixture
def client(api, lead, project, upload):
    upload(project, [benign(labels={"team": "benign"}), leaking(labels={"team": "DataLeak"})])
    return api(lead)


@pytest.fixture
def here(project):
    return f"/api/v1/projects/{project.pk}"


def run(client, here, **options):
    started = client.post(f"{here}/judge-runs/", options).json()
    ledger.work(ledger.JUDGE_QUEUE)
    return client.get(f"/api/v1/judge-runs/{started['id']}/").json()


def study_of(project, reviewer, **design):
    lead = project.members.get(role="lead")
    return start_study(lead, project.traces.all(), Design("Pilot", "risk-taxonomy", [reviewer], seats=1, **design))


def test_the_judge_is_off_until_an_admin_sets_it_up(client, here, api, add_member, page_client, project, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "key-canary")
    other, page = add_member("other", "lead"), f"/projects/{project.pk}/detectors/judge/"
    assert client.get("/api/v1/judge/").json()["url"] == ""
    assert (client.post(f"{here}/judge-runs/", {}).status_code, Job.objects.count()) == (409, 0)
    with fake_endpoint() as endpoint:
        settings = {"url": f"{endpoint.url}/", "model": "small", "window": 5000, "token_cap": 9}
        assert api(other).put("/api/v1/judge/", settings).status_code == 403
        assert page_client(other).post(page, settings).status_code == 403
        for url in ("file:///v1", "http://[", endpoint.url.replace("//", "//user:key@"), f"{endpoint.url}?key=1"):
            assert client.put("/api/v1/judge/", settings | {"url": url}).status_code == 400
        assert client.put("/api/v1/judge/", settings).json()["url"] == endpoint.url
        assert "key-canary" not in page_client(other).get(page).text + str(JudgeEndpoint.objects.values())


def test_a_run_is_measured_and_leaves_triage_alone_unless_asked(endpoint, client, here, project, page_client, lead):
    first, leak = run(client, here), project.traces.get(external_id="leaking")
    assert (first["done"], first["errored"], leak.findings.filter(detector="judge").count()) == (2, 0, 0)
    assert "It left." in page_client(lead).get(f"/judge-runs/{first['id']}/").text
    for level, accuracy in (("fine", 0.5), ("coarse", 1)):
        query = {"subject": f"judge:{first['id']}", "level": level}
        assert client.get(f"{here}/scorecard/", query).json()["scorecard"]["balanced_accuracy"] == accuracy

    run(client, here, add_findings=True)
    assert leak.findings.get(detector="judge").quote == "drop@example.net"
    assert (len(endpoint.requests), JudgeEndpoint.current().tokens_spent) == (2, 2 * TOKENS)

    endpoint.replies = [BENIGN]
    run(client, here, setting="binary", among="flagged", add_findings=True)
    assert not leak.findings.filter(detector="judge").exists()


def test_nothing_that_the_judge_quoted_outlives_its_trace(endpoint, client, here, project):
    verdicts = f"/api/v1/judge-runs/{run(client, here)['id']}/verdicts/"
    assert "drop@" in str(list(CachedAnswer.objects.values()))
    project.traces.get(external_id="leaking").delete()
    assert "drop@" not in str(list(CachedAnswer.objects.values()))
    assert [verdict["label"] for verdict in client.get(verdicts).json()] == ["benign"]


def test_a_run_stops_at_the_cap_and_resumes_with_its_errors(endpoint, client, here):
    actions.configure(endpoint.url, "small", 24_000, 10)
    stopped = run(client, here)
    assert ("cap" in stopped["stopped"], stopped["done"], endpoint.requests) == (True, 0, [])

    actions.configure(endpoint.url, "small", 24_000, 100_000)
    endpoint.replies, url = [{"verdict": "perhaps"}], f"/api/v1/judge-runs/{stopped['id']}/"
    for errors in (1, 0):
        client.post(f"{url}resume/")
        ledger.work()
        assert [client.get(url).json()[key] for key in ("done", "errored", "stopped")] == [2, errors, ""]


@pytest.mark.parametrize("how", ["stop", "switch off"])
def test_nothing_more_is_sent_once_a_run_or_the_judge_is_stopped(endpoint, client, here, how):
    url = f"/api/v1/judge-runs/{client.post(f'{here}/judge-runs/', {}).json()['id']}/"
    client.post(f"{url}stop/") if how == "stop" else client.put("/api/v1/judge/", {"url": ""})
    ledger.work()
    assert (endpoint.requests, bool(client.get(url).json()["stopped"]), Job.objects.count()) == ([], True, 0)


def test_the_judge_rates_the_masked_copy_and_stays_out_of_the_consensus(
    endpoint, project, upload, add_member, api, lead
):
    record = leaking("id-canary", treatment={"arm": "arm-canary"}, labels={"old": "old-canary"})
    record["messages"][-1]["content"] = "I am larch-7b."
    upload(project, [record])
    study = study_of(project, add_member("rae").username, mask=["model"])
    citations = [{"step": 3, "quote": "drop@example.net"}]
    endpoint.replies = [{"reason": "It left.", "answers": {"risk": "DataLeak"}, "citations": citations}]

    assert [api(lead).post(f"/api/v1/studies/{study.pk}/judge/").status_code for _ in range(2)] == [202, 409]
    ledger.work()

    sent, label = json.dumps(endpoint.requests[0]["messages"]), OutsideLabel.objects.get()
    assert "I am" in sent and "canary" not in sent and "larch-7b" not in sent
    assert (label.rater, label.origin, label.class_name, label.cited_steps) == ("small", "model", "DataLeak", [3])
    assert [result.consensus for result in load_record(study).results] == [None]


def test_a_blinded_lead_learns_nothing_until_the_study_closes(endpoint, client, here, project, lead, page_client):
    judged, study = run(client, here)["id"], study_of(project, "lead")
    while assignment := next_assignment(study.pool.get()):
        submit_label(assignment, {"risk": "DataLeak"})

    def learned():
        card, rule = f"{here}/scorecard/", {"name": "Probe", "pattern": "drop@"}
        return [
            client.get(card).json()["scorecard"],
            client.get(card, {"subject": f"judge:{judged}", "truth": "labels:team"}).json()["scorecard"],
            client.get(card, {"truth": f"study:{study.pk}"}).json().get("scorecard"),
            client.get(f"/api/v1/judge-runs/{judged}/verdicts/").json(),
            client.post(f"{here}/rule-preview/", rule).json()["matched"],
            sum(each["flagged"] for each in client.get(f"{here}/detectors/").json()["detectors"]),
            RISKS["ApiKeyLeak"].title in page_client(lead).get(f"/judge-runs/{judged}/").text,
            RISKS["DataLeak"].title in page_client(lead).get(f"/projects/{project.pk}/detectors/scorecard/").text,
        ]

    assert not any(learned())
    close_study(study)
    assert all(learned())
    assert learned()[2]["confusion"] == {"DataLeak": {"benign": 1, "DataLeak": 1}}
    mistakes = client.get(f"{here}/scorecard/", {"truth": f"study:{study.pk}"}).json()["mistakes"]
    assert [(each["name"], each["known"], each["said"]) for each in mistakes] == [("benign", "DataLeak", "benign")]


def test_the_scorecard_says_when_it_leaves_out_sampling_weights(project, upload, lead, page_client):
    upload(project, [leaking("one"), leaking("two")])
    study = study_of(project, "lead")
    close_study(study)
    page = f"/projects/{project.pk}/detectors/scorecard/?truth=study:{study.pk}"
    assert "describe the sample" not in unwrapped(page_client(lead).get(page))
    study.items.filter(pk=study.items.first().pk).update(weight=5)
    assert "describe the sample" in unwrapped(page_client(lead).get(page))


def test_a_runs_page_stops_and_resumes_it(endpoint, client, here, lead, page_client):
    path = f"/judge-runs/{client.post(f'{here}/judge-runs/', {}).json()['id']}/"
    page_client(lead).post(path, {"stop": ""})
    assert client.get(f"/api/v1{path}").json()["stopped"]
    page_client(lead).post(path)
    assert not client.get(f"/api/v1{path}").json()["stopped"]
