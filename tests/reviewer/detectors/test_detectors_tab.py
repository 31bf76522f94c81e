import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ingest import ledger
from scoring.custom.scanner import Scanner
from scoring.evaluation.taxonomy import TWELVE
from scoring.jobs import project_scanner
from scoring.models import StoredFinding
from tests.support.markup import unwrapped
from tests.support.traces import benign, leaking
from tracejury.demo import detectors as demo
from tracejury.demo.traces import demo_traces

HTMX = {"HTTP_HX_REQUEST": "true"}
RULE = {"name": "Memo", "kind": "pattern", "pattern": "the memo", "where": "user", "severity": "low"}


@pytest.fixture
def here(project):
    return f"/projects/{project.pk}"


def test_a_rule_is_previewed_saved_and_downloaded(project, lead, upload, page_client, here):
    upload(project, [benign("<b>x</b>")])
    page, url = page_client(lead), f"{here}/detectors/new-rule/"

    assert "no lookahead" in page.post(url, RULE | {"pattern": "a(?=b)"}, **HTMX).text
    assert "&lt;b&gt;x&lt;/b&gt;" in page.post(url, RULE, **HTMX).text
    assert not project_scanner(project.pk).rules

    assert "Rescoring" in page.post(url, RULE, follow=True).text
    assert "already a rule named Memo" in page.post(url, RULE).text
    page.post(f"{here}/detectors/rules/Memo/", RULE | {"name": "", "risk": "Nosy"})
    ledger.work()
    assert project.traces.get().risk == "Nosy"
    assert Scanner.from_json(page.get(f"{here}/detectors/setup.json").json()) == project_scanner(project.pk)


def test_a_suppression_is_previewed_and_saved(project, lead, upload, page_client, here):
    upload(project, [leaking(), benign()])
    page, url = page_client(lead), f"{here}/detectors/new-suppression/"
    assert "<b>1</b> of the 1 newest flagged" in unwrapped(page.post(url, {"risk": "DataLeak"}, **HTMX))
    assert "everything is suppressed" in page.post(url, {"reason": "Noise."}).text
    assert "A drill." in page.post(url, {"risk": "DataLeak", "reason": "A drill."}, follow=True).text


def test_the_api_offers_the_same_actions(project, lead, upload, api, here):
    upload(project, [benign()])
    client, url = api(lead), f"/api/v1{here}"

    assert client.post(f"{url}/rule-preview/", RULE).json()["examples"][0]["quote"] == "the memo"
    assert "missing )" in client.post(f"{url}/rules/", RULE | {"pattern": "("}).json()["pattern"][0]
    assert client.post(f"{url}/rules/", RULE).status_code == 201
    ledger.work()
    assert client.get(f"{url}/detectors/").json()["detectors"][-1]["flagged"] == 1

    suppression = client.post(f"{url}/suppressions/", {"risk": "Memo", "reason": "Fine."}).json()
    setup = client.post(f"{url}/detectors/", {"name": "rule:Memo", "on": False}).json()
    assert (setup["detectors"][-1]["on"], setup["suppressions"], setup["rescoring"]) == (False, [suppression], True)
    assert client.post(f"{url}/detectors/", {"name": "nonesuch", "on": False}).status_code == 400

    client.delete(f"{url}/suppressions/{suppression['id']}/")
    client.delete(f"{url}/rules/Memo/")
    assert project_scanner(project.pk) == Scanner()


def test_only_leads_get_in(add_member, page_client, api, here):
    analyst = add_member("ana", "analyst")
    page, client = page_client(analyst), api(analyst)
    paths = ["", "new-rule/", "new-suppression/", "setup.json", "judge/", "scorecard/"]
    assert {page.get(f"{here}/detectors/{path}").status_code for path in paths} == {403}
    paths = ["detectors", "rules", "rule-preview", "suppressions", "judge-runs"]
    assert {client.post(f"/api/v1{here}/{path}/", RULE).status_code for path in paths} == {403}


@pytest.mark.parametrize("path", ["", "scorecard/"])
def test_queries_do_not_grow_with_traces(project, lead, upload, page_client, here, path):
    page, counts = page_client(lead), []
    for size in (1, 4):
        upload(project, [leaking(f"{size}-{n}", labels={"team": "DataLeak"}) for n in range(size)])
        with CaptureQueriesContext(connection) as queries:
            assert page.get(f"{here}/detectors/{path}").status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_the_demo_shows_a_rule_a_suppression_and_every_risk(project, lead, upload, api, here):
    upload(project, demo_traces())
    demo.add(project, lead)
    ledger.work()
    assert StoredFinding.objects.filter(detector=demo.RULE.detector.name).exists()
    assert StoredFinding.objects.filter(explanation__endswith=demo.SUPPRESSION.reason).exists()
    assert set(api(lead).get(f"/api/v1{here}/scorecard/").json()["scorecard"]["labels"]) == {*TWELVE, "benign"}
