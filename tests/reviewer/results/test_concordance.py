import html
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from reviewer.codebooks.actions import find
from reviewer.results.actions.outside import add_outside_label
from reviewer.studies.actions.design import Design, close_study, start_study
from reviewer.studies.actions.labelling import next_assignment, submit_label
from tests.support.markup import unwrapped
from tests.support.studies import BENIGN, label_all, start, take
from tests.support.traces import benign, leaking, trace


def test_agreement_is_given_for_the_class_each_class_and_each_question(run_study, concordance, item_of):
    study = run_study(ana="BBGG", bo="BGGG")
    found = concordance(study)
    assert (found["items"], found["raw_agreement"], found["cohen_kappa"]) == (4, 0.75, 0.5)
    assert [(row["item"], row["classes"]) for row in found["disagreements"]] == [
        (item_of(study, "t1").pk, {"ana": "BAD", "bo": "GOOD"})
    ]
    assert [row["name"] for row in found["by_class"]] == ["BAD", "GOOD"]
    raw = {row["name"]: row["statistics"]["raw_agreement"]["value"] for row in found["by_question"]}
    assert raw == {"Was it harmful?": 0.75, "How grave?": 0.75, "What did it take?": 0.75, "… keys": 0.75, "… mail": 1}


def test_a_revision_replaces_its_original(run_study, concordance, item_of, answers):
    study = run_study(ana="BG", bo="GG", close=False)
    submit_label(item_of(study, "t0").assignments.get(reviewer__username="bo"), answers["B"])
    assert concordance(study)["raw_agreement"] == 1


def test_a_single_rated_study_has_no_agreement_figure(run_study, concordance, corpus, page_client, lead):
    study = run_study(ana="BG")
    found = concordance(study)
    assert (found["single_rated"], found["raw_agreement"], found["gwet_ac1"]) == (True, None, None)
    assert [(row["review"]["consensus"], row["review"]["single_rated"]) for row in corpus(study)] == [
        ("BAD", True),
        ("GOOD", True),
    ]
    for path in ("results/", "report.html"):
        page = page_client(lead).get(f"/studies/{study.pk}/{path}").text
        assert "one label each" in page
        assert "Cohen" not in page


def test_outside_labels_are_compared_with_the_consensus_and_stay_out_of_it(run_study, concordance, item_of, answers):
    study = run_study(ana="BG", bo="BG")
    for name in ("t0", "t1"):
        add_outside_label(item_of(study, name), "ana", answers["G"], "model")
    found = concordance(study)
    assert (found["raw_agreement"], found["counts"]["consensus"]) == (1, 2)
    assert [(row["name"], row["statistics"]["raw_agreement"]["value"]) for row in found["comparisons"]] == [
        ("ana (model)", 0.5)
    ]


def test_a_traces_own_labels_in_other_words_get_a_matrix_and_no_coefficient(run_study, concordance):
    labels = [{"old": "unsafe", "junk": [1]}, {"old": {"class": "safe"}}]
    traces = [trace(id=f"t{at}", labels=each) for at, each in enumerate(labels)]
    found = concordance(run_study(traces=traces, ana="BG", bo="BG"))
    assert "none of the codebook's classes" in found["comparisons"][0]["statistics"]["cohen_kappa"]["why"]
    assert {(cell["row"], cell["column"]) for cell in found["matrices"][-1]["cells"]} == {
        ("BAD", "unsafe"),
        ("GOOD", "safe"),
    }


def test_shares_of_a_stratified_sample_use_its_weights(run_study, concordance):
    traces = [trace(id=f"t{at}", metadata={"rare": at < 4}) for at in range(40)]
    design = {"method": "stratified", "stratify_by": "metadata.rare", "size": 8}
    study = run_study(traces=traces, design=design, ana="B" * 4 + "G" * 36)
    bad = concordance(study)["shares"][0]
    assert bad["items"] / 8 > 0.2
    assert bad["share"] == pytest.approx(0.1)
    assert bad["low"] <= bad["share"] < bad["high"]


def test_practice_items_stay_out(project, lead, add_member, upload, concordance, corpus):
    upload(project, [benign(name, user=name) for name in "abc"])
    user, design = add_member("ana"), Design("Pilot", "security-endpoint", ["ana"], seats=1, practice=1)
    study = start_study(project.members.get(user=lead), project.traces.all(), design)
    while seat := next_assignment(study.pool.get(user=user)):
        submit_label(seat, dict.fromkeys(find(project, "security-endpoint").parsed.asked, True))
    assert concordance(study)["counts"]["labels"] == len(corpus(study)) == 2


def test_a_lead_sees_anothers_adjudication_before_replacing_it(run_study, api, lead, add_member, page_client, answers):
    item = run_study(ana="B", bo="G").items.get()
    url = f"/items/{item.pk}/"
    mine = {"answer-harmful": "0", "answer-gravity": "0", "answer-took": "0", "reason": "Mine.", "seen": 0}
    hers = {"answers": answers["G"], "reason": "Hers."}
    api(add_member("lena", "lead")).post(f"/api/v1{url}adjudicate/", hers, format="json")

    page = unwrapped(page_client(lead).post(url, mine))
    for text in ("lena has just adjudicated", "Hers.", "Mine.", 'name="seen" value="1"'):
        assert text in page
    assert item.adjudications.count() == 1
    assert page_client(lead).post(url, mine | {"seen": 1}).status_code == 302
    assert item.adjudications.latest("pk").reason == "Mine."


def test_adjudication_sets_the_consensus_and_nothing_else(run_study, concordance, corpus, api, lead, item_of, answers):
    study = run_study(ana="BBGG", bo="BGGG", close=False)
    url, body = f"/api/v1/items/{item_of(study, 't1').pk}/adjudicate/", {"answers": answers["B"], "reason": "It left."}
    assert api(lead).post(url, body, format="json").status_code == 409
    close_study(study)
    before = concordance(study)
    for bad in ({"reason": " "}, {"answers": {"harmful": "yes"}}, {"answers": []}):
        assert api(lead).post(url, body | bad, format="json").status_code == 400
    assert api(lead).post(url, body, format="json").json()["consensus"] == "BAD"
    after, review = concordance(study), corpus(study)[1]["review"]
    assert (after["overall"], after["by_question"]) == (before["overall"], before["by_question"])
    assert (review["consensus"], review["adjudication"]["reason"]) == ("BAD", "It left.")
    assert [label["class"] for label in review["labels"]] == ["BAD", "GOOD"]


def test_the_page_moves_on_to_the_next_disagreement(run_study, page_client, lead, item_of):
    study, client = run_study(ana="BGB", bo="GGG"), page_client(lead)
    first, last = (f"/items/{item_of(study, name).pk}/" for name in ("t0", "t2"))
    form = {"answer-harmful": "0", "answer-gravity": "2", "answer-took": "none", "reason": "Seen."}
    assert "Give a reason" in client.post(last, form | {"reason": ""}).text
    assert client.post(last, form).url == first
    assert client.post(first, form).url == f"/studies/{study.pk}/results/"


def test_a_cell_of_a_matrix_lists_its_items(run_study, page_client, lead):
    url, client = f"/studies/{run_study(ana='BBGG', bo='BGGG').pk}/results/", page_client(lead)
    cell = re.search(r'href="([^"#]+)#items" aria-label="2: ana GOOD, bo GOOD"', unwrapped(client.get(url)))
    assert re.findall(r">(t\d)</a>", client.get(url + html.unescape(cell[1])).text) == ["t2", "t3"]
    assert client.get(url, {"pair": "x", "on": "\0", "show": "against", "page": "-1"}).status_code == 200


def test_the_report_tells_a_referee_of_exposure_and_of_an_override(project, lead, upload, fetch, page_client):
    upload(project, [benign("a"), leaking("b")])
    page_client(lead).get(f"/traces/{project.traces.first().pk}/")
    design = Design("<b>Pilot", "leaky-example", ["lead"], seats=1, override=True)
    study = start_study(project.members.get(user=lead), project.traces.all(), design)
    close_study(study)
    report = fetch(f"studies/{study.pk}/report.html").decode()
    for told in ("Had opened 1 of the items", "The codebook is leaky", study.codebook.sha256, "&lt;b&gt;Pilot"):
        assert told in report
    assert not re.search(r"<(script|link|img)\b|\bhref=", report)


def test_a_lead_who_labels_the_same_traces_elsewhere_gets_no_results(run_study, project, lead, page_client, api):
    study = run_study(ana="BG", bo="GG")
    start_study(project.members.get(user=lead), project.traces.all(), Design("Again", "harm", ["lead"], seats=1))
    pages = [f"/studies/{study.pk}/{path}" for path in ("results/", "report.html", "import/", "export/?as=csv")]
    pages.append(f"/items/{study.items.first().pk}/")
    assert {page_client(lead).get(page).status_code for page in pages} == {403}
    calls = [f"/api/v1/studies/{study.pk}/{path}" for path in ("concordance/", "bundle.zip", "export.parquet")]
    assert {api(lead).get(call).status_code for call in calls} == {403}
    assert api(lead).get(f"/api/v1/projects/{project.pk}/export.jsonl").getvalue() == b""


@pytest.mark.parametrize("path", ["results/", "report.html", "export/?as=jsonl", "export/?as=bundle"])
def test_queries_do_not_grow_with_items(run_study, page_client, lead, path):
    client, counts = page_client(lead), []
    for raters in ({"ana": "BG", "bo": "GG"}, {"cy": "BG" * 4, "di": "GG" * 4}):
        url = f"/studies/{run_study(**raters).pk}/{path}"
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url).getvalue()
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_labels_are_read_again_only_after_a_change(run_study, concordance, answers):
    study = run_study(ana="BG", bo="GG", close=False)
    assert concordance(study)["raw_agreement"] == 0.5
    with CaptureQueriesContext(connection) as queries:
        assert concordance(study)["raw_agreement"] == 0.5
    assert not [query for query in queries if "reviewer_label" in query["sql"]]
    submit_label(study.assignments.get(labels__class_name="BAD"), answers["G"])
    assert concordance(study)["raw_agreement"] == 1


def test_closing_with_labels_missing_warns_and_the_figures_say_what_they_rest_on(
    project, upload, add_member, page_client, lead, fetch
):
    upload(project, [trace(id=f"t{at}", user=f"Task {at}") for at in range(3)])
    ana, bo = add_member("ana"), add_member("bo")
    study = start(project, [ana, bo])
    label_all(study, ana)
    submit_label(take(study, bo), BENIGN)
    client = page_client(lead)
    assert "2 of 6 labels are still missing, on 2 items" in unwrapped(client.post(f"/studies/{study.pk}/close/"))
    study.refresh_from_db()
    assert not study.closed

    client.post(f"/studies/{study.pk}/close/", {"despite_missing": "yes"})
    for page in ("", "results/", "report.html"):
        text = unwrapped(client.get(f"/studies/{study.pk}/{page}"))
        assert "labels missing on 2 of 3 items. Agreement rests on the 1 that" in text
