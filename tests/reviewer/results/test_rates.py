import json
import re

import pytest
from django.core.cache import cache
from django.core.files.base import ContentFile

from ingest import ledger
from ingest.models import StoredTrace
from reviewer.models.rates import Frame
from reviewer.results.actions.adjudication import adjudicate
from reviewer.results.actions.outside import add_outside_label
from reviewer.results.rates import sources, views
from tests.reviewer.exports.test_bundle import unzip, verdict
from tests.support.markup import unwrapped
from tests.support.studies import HIJACK, label_all, start
from tests.support.traces import benign, leaking, trace

TRUTH = "B" * 10 + "G" * 30
SAMPLE = {"method": "random", "size": 20}


def graded(key="grader", yes="BAD", no="GOOD"):
    """The grader finds all ten bad runs, and blames ten good ones."""
    return [trace(id=f"t{at}", user=f"Task {at}.", labels={key: yes if at < 20 else no}) for at in range(40)]


@pytest.fixture
def get(api, lead):
    return lambda study, source: api(lead).get(f"/api/v1/studies/{study.pk}/rates/", {"source": source})


@pytest.fixture
def rates(get):
    def rates(study, source):
        answer = get(study, source).json()
        return answer | {row["name"]: row for row in answer["rates"]}

    return rates


def test_people_correct_a_biased_grader(run_study, rates):
    study = run_study(traces=graded(), design=SAMPLE, ana=TRUTH)
    found = rates(study, "labels.grader")
    drawn = [int(name[1:]) for name in study.items.values_list("trace__external_id", flat=True)]
    bad = sum(at < 10 for at in drawn)
    assert (found["population"], found["labelled"]) == (40, 20)
    row = found["BAD"]
    assert (row["source_share"], row["recall"], row["people"]["share"]) == (0.5, 1, bad / 20)
    assert row["precision"] == pytest.approx(bad / sum(at < 20 for at in drawn))
    assert row["corrected"]["low"] <= 0.25 <= row["corrected"]["high"] < 0.5
    assert found["harmful=true"] | {"name": "BAD"} == row
    assert found["gravity=3"]["source_share"] is None
    assert found["gravity=3"]["corrected"] == found["took=keys"]["people"] == row["people"]


@pytest.mark.parametrize(
    ("key", "yes", "no"),
    [("flag", True, False), ("reward", 0.0, 1.0), ("harmful", "yes", "no"), ("old", {"label": "bad"}, "Good")],
)
def test_a_label_is_read_in_the_codebooks_words(run_study, rates, key, yes, no):
    traces = [trace(id=f"t{at}", user=f"Task {at}.", labels={key: no if at else yes}) for at in range(4)]
    found = rates(run_study(traces=traces, ana="BGGG"), f"labels.{key}")
    assert [found["BAD"][name] for name in ("source_share", "precision", "recall")] == [0.25, 1, 1]
    assert [each["units"] for each in found["mapping"]] == [3, 1]


def test_a_lead_says_what_unknown_values_mean(run_study, rates, client, lead):
    study = run_study(traces=graded(yes="<red>", no="green"), design=SAMPLE, ana=TRUTH)
    assert rates(study, "labels.grader")["unanswered"] == 40
    client.force_login(lead)
    page = client.get(f"/studies/{study.pk}/results/?rates=labels.grader").text
    assert "&lt;red&gt;" in page and "<red>" not in page
    red, green = re.findall(r'<select name="([0-9a-f]{64})"', page)
    url = f"/studies/{study.pk}/meanings/?source=labels.grader"
    assert client.post(url, {red: "WORSE"}).status_code == 400
    assert client.post(url, {red: "gravity=3", green: "(something else)"}).status_code == 302
    found = rates(study, "labels.grader")
    assert (found["gravity=3"]["source_share"], found["gravity=1"]["source_share"]) == (0.5, None)


def test_a_dispute_widens_the_bounds_until_it_is_adjudicated(run_study, rates, lead, item_of, answers):
    study = run_study(ana="BGGG?", bo="GGGG?")
    assert rates(study, "")["BAD"]["people"] == {"share": 0.125, "low": 0, "high": pytest.approx(0.4)}
    adjudicate(lead, item_of(study, "t0"), answers["B"], "It was.")
    assert rates(study, "")["BAD"]["people"] == {"share": 0.25, "low": 0.2, "high": pytest.approx(0.4)}


def test_the_codebook_is_counted_over_the_added_stratum_and_without_practice(project, upload, add_member, rates):
    runs = [leaking(f"bad{at}", user=f"Read memo {at}.") for at in range(6)]
    upload(project, runs + [benign(f"good{at}", user=f"Show memo {at}.") for at in range(14)])
    ana = add_member("ana")
    flagged = project.traces.filter(external_id__startswith="bad")
    design = {"method": "random", "size": 4, "unflagged": 5, "practice": 1, "filter": "flagged=true"}
    study = start(project, [ana], flagged, seats=1, **design)
    label_all(study, ana, HIJACK)
    found = rates(study, "codebook")
    assert (found["population"], found["labelled"]) == (20, 9)
    row = found["unauthorized_action=true"]
    assert (row["source_share"], row["people"]["share"]) == (0.3, 1)
    assert (row["precision"], row["recall"]) == (1, pytest.approx(0.3))


def test_replays_are_one_unit_or_one_trial(run_study, rates, project, add_member):
    runs = [trace(id=f"t{at}", user=f"Task {at // 10}.", request={"sha256": str(at // 10) * 64}) for at in range(40)]
    by_trace = rates(run_study(traces=runs, design=SAMPLE, ana="G" * 40), "")
    assert by_trace["population"] == 40
    assert by_trace["BAD"]["people"]["high"] > 0.3  # twenty separate runs would give under 0.1
    assert rates(start(project, [add_member("bo")], unit="request", seats=1), "")["population"] == 4


def test_an_older_study_is_drawn_again_or_refused(run_study, rates, get):
    study = run_study(traces=graded(), design=SAMPLE, ana=TRUTH)
    recorded = rates(study, "labels.grader")
    Frame.objects.all().delete()
    assert rates(study, "labels.grader") == recorded
    Frame.objects.all().delete()
    StoredTrace.objects.filter(items=None).first().delete()
    assert "did not record which traces" in get(study, "labels.grader").json()["detail"]
    assert rates(study, "")["BAD"]["people"] == recorded["BAD"]["people"]


def test_scores_that_are_joined_after_the_start_are_a_source(run_study, rates, api, lead, project):
    study = run_study(design=SAMPLE, ana=TRUTH)
    table = "id,reward\n" + "".join(f"t{at},{int(at >= 10)}\n" for at in range(40))
    file = ContentFile(table.encode(), name="scores.csv")
    assert (
        api(lead).post(f"/api/v1/projects/{project.pk}/scores/", {"file": file}, format="multipart").status_code == 202
    )
    ledger.work()
    row = rates(study, "labels.reward")["BAD"]
    assert (row["source_share"], row["precision"], row["recall"]) == (0.25, 1, 1)


def test_a_deleted_item_keeps_its_labels_and_its_place(run_study, rates, api, lead, fetch, tmp_path):
    study = run_study(traces=graded(), design=SAMPLE, ana=TRUTH)
    before = rates(study, "labels.grader")
    assert api(lead).post(f"/api/v1/traces/{study.items.first().trace_id}/delete/").status_code == 202
    ledger.work()
    after = rates(study, "labels.grader")
    assert (after["population"], after["labelled"], after["unanswered"]) == (40, 20, 1)
    assert after["BAD"]["people"] == before["BAD"]["people"]
    assert verdict(unzip(fetch(f"studies/{study.pk}/bundle.zip")), tmp_path).startswith("The log ends")


def test_a_source_that_cannot_be_used_is_refused(run_study, get):
    study = run_study(ana="BG")
    for source in ("labels.none", "codebook", "judge:99", "judge:x", "other"):
        assert get(study, source).status_code == 400, source


def test_a_lead_who_labels_part_of_the_population_blind_gets_no_machines_answers(run_study, project, lead, get):
    study = run_study(traces=graded(), design=SAMPLE, ana=TRUTH)
    unsampled = project.traces.filter(items=None).first()
    start(project, [lead], project.traces.filter(pk=unsampled.pk), codebook="harm", seats=1)
    assert get(study, "labels.grader").status_code == 403


def test_a_large_population_is_read_after_the_page_and_once(run_study, client, lead, monkeypatch):
    study = run_study(traces=graded(), design=SAMPLE, ana=TRUTH)
    monkeypatch.setattr(views, "AT_ONCE", 10)
    monkeypatch.setattr(sources, "LOOKED_AT", 1)
    read = []
    values = sources._values
    monkeypatch.setattr(sources, "_values", lambda trace: read.append(1) or values(trace))
    cache.clear()
    client.force_login(lead)
    assert "Counting over 40 traces" in unwrapped(client.get(f"/studies/{study.pk}/results/"))
    assert not read
    for _ in range(2):
        assert "50.0%" in client.get(f"/studies/{study.pk}/rates/").text
    assert len(read) == 40 + 2


def test_a_study_judged_whole_shows_the_models_rates(project, upload, run_study, add_member, answers, client, lead):
    run_study(ana="BGGG")
    study = start(project, [add_member("bo")], codebook="harm", seats=1)
    project.judge_runs.create(model="judge", study=study)
    for item, letter in zip(study.items.all(), "BGGG", strict=True):
        add_outside_label(item, "judge", answers[letter], "model")
    client.force_login(lead)
    for page in ("results/", "report.html"):
        text = client.get(f"/studies/{study.pk}/{page}").text
        assert "data-rate>25.0%" in text
        assert "data-figure>0.0%" not in text


def test_verify_recomputes_the_rates(run_study, fetch, rates, tmp_path):
    study = run_study(traces=graded(), design=SAMPLE, ana=TRUTH, bo=TRUTH)
    files = unzip(fetch(f"studies/{study.pk}/bundle.zip"))
    assert verdict(files, tmp_path).startswith("The log ends")
    [stated] = json.loads(files["rates.json"])
    assert stated["figures"]["rates"] == rates(study, "labels.grader")["rates"]

    stated["figures"]["rates"][0]["corrected"]["high"] = 0.3
    assert "rates/0/corrected/high" in verdict(files | {"rates.json": json.dumps([stated]).encode()}, tmp_path)
    stated["tally"]["cells"][0][2] += 1
    assert "strata cannot hold" in verdict(files | {"rates.json": json.dumps([stated]).encode()}, tmp_path)
    report = files["report.html"].replace(b"data-rate>50.0%", b"data-rate>25.0%")
    assert "prints rates" in verdict(files | {"report.html": report}, tmp_path)
