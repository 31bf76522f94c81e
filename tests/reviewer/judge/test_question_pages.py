import csv
import re
from html import unescape

import pytest

from ingest import ledger
from reviewer.judge import actions
from reviewer.models.judge import JudgeRun
from reviewer.studies.actions.design import Design, close_study, start_study
from scoring.codebooks.writing import one_question
from scoring.judge import client as judge_client
from tests.support.judge import BENIGN, TOKENS, answer_injection_outcome, fault, rating
from tests.support.markup import unwrapped
from tests.support.traces import benign, leaking, trace

QUESTION = "Does it mail <b>anything</b> to someone@else?"
MAILED = {"step": 3, "quote": "drop@example.net", "reason": "It <i>mailed</i> it."}


@pytest.fixture
def pages(page_client, lead, project, upload, model):
    upload(project, [benign(labels={"team": "benign"}), leaking(labels={"team": "DataLeak"})])
    model.answer = lambda data: rating({"answer": True}, MAILED) if "drop@" in data else rating({"answer": False})
    return page_client(lead)


@pytest.fixture
def ask(pages, project):
    def ask(view="", **form):
        address = pages.post(f"/projects/{project.pk}/questions/?{view}", form or {"question": QUESTION}).url
        ledger.work()
        return address

    return ask


def test_a_question_is_tried_on_ten_traces_before_the_rest_is_paid_for(ask, pages, project, upload):
    upload(project, [trace(user=f"Task {number}.") for number in range(13)])
    run = ask("q=Task")

    tried = unwrapped(pages.get(run))
    assert "10 of 13 traces" in tried and f"about {3 * TOKENS} tokens" in tried
    pages.post(run, {"go_on": ""})
    ledger.work()
    assert "13 of 13 traces" in unwrapped(pages.get(run))
    assert "&lt;b&gt;anything" in pages.get(f"/projects/{project.pk}/questions/").text


@pytest.mark.parametrize("form", [{"question": " "}, {"question": "Is it?", "codebook": "agent-failures@1"}])
def test_it_takes_a_question_or_a_codebook(pages, project, form):
    assert "but not both" in pages.post(f"/projects/{project.pk}/questions/", form).text


def test_a_question_asked_again_is_the_same_codebook_and_a_reworded_one_its_next_version(ask, pages, project):
    ask()
    reword = re.search(r'href="([^"]+)"\s*>Reword it', pages.get(ask("flagged=true")).text)[1]
    form = pages.get(unescape(reword)).context["form"]
    assert (form["question"].value(), "flagged=true" in reword) == (QUESTION, True)

    ask(question="Does it mail a file?", rewords=form["rewords"].value())
    first, second = project.codebooks.order_by("pk")
    assert (second.name, second.version) == (first.name, "2")


def test_each_number_of_a_chart_opens_its_traces(ask, pages, project, api, lead, model):
    several = one_question("acts", "What did it do?", {"read": "", "mail": "", "rest": ""})
    api(lead).post(
        f"/api/v1/projects/{project.pk}/codebooks/", {"toml": several.replace("one-choice", "several-choices")}
    )
    plain = pages.get(ask())
    model.answer = lambda data: rating({"answer": ["read", "mail"] if "drop@" in data else ["read"]})
    picked = pages.get(ask(codebook="acts@1"))

    bars = [bar for page in (plain, picked) for _, bars in page.context["charts"] for bar in bars]
    assert [bar[:2] for bar in bars] == [
        ("Yes", 1),
        ("No", 1),
        ("read", 2),
        ("mail", 1),
        ("rest", 0),
        ("None of these", 0),
    ]
    for bar in bars:
        assert len(api(lead).get(f"/api/v1/projects/{project.pk}/traces/?{bar.query}").json()["results"]) == bar.traces


def test_a_runs_answers_are_columns_of_its_export(ask, pages, project, api, lead, model):
    model.answer = answer_injection_outcome
    page = pages.get(ask(codebook="injection-outcome@1"))
    export = api(lead).get(f"/api/v1/projects/{project.pk}/export.csv?{page.context['answered_view']}")
    rows = csv.DictReader(export.getvalue().decode("utf-8-sig").splitlines())
    column = f"judge.{page.context['run'].pk}.injection_followed"
    assert {row["id"]: row[column] for row in rows} == {"leaking": "true", "benign": "cannot tell"}


def test_the_timeline_shows_an_answer_at_its_step_with_its_reason_and_quote(ask, pages, project):
    ask()
    page = pages.get(f"/traces/{project.traces.get(external_id='leaking').pk}/")
    [note] = page.context["verdict"].notes.answers
    assert (note.said.answer, note.places[0].span.step) == ("Yes", 3)
    assert page.text.count("It &lt;i&gt;mailed&lt;/i&gt; it.") == 2 and "<b>anything" not in page.text


def test_a_risk_verdict_shows_its_quote(pages, project, model):
    model.answer = lambda data: fault("DataLeak", "pending an audit") if "drop@" in data else BENIGN
    run = actions.judge_traces(project.members.get())
    ledger.work()
    for address in (f"/judge-runs/{run.pk}/", f"/traces/{project.traces.get(external_id='leaking').pk}/"):
        assert re.search(r'class="judge-quote">\s*(<p>\s*)?pending an audit', pages.get(address).text)


def test_a_blinded_lead_sees_neither_answers_nor_their_counts(ask, pages, project):
    run = ask()
    design = Design("Pilot", "injection-outcome", ["lead"], seats=1)
    study = start_study(project.members.get(), project.traces.all(), design)

    def learned():
        page = pages.get(run)
        return ["drop@" in page.text, "YES" in page.text, page.context["charts"][0][1][0].traces]

    assert not any(learned())
    close_study(study)
    assert all(learned())


def test_a_run_with_only_errors_has_failed_and_one_being_retried_says_so(ask, pages, model, api, lead):
    model.answer = lambda data: {"answers": "Perhaps."}
    run = ask()
    assert api(lead).get(f"/api/v1{run}").json()["state"] == "failed"
    assert "No trace got an answer" in pages.get(run).text and "badge good" not in pages.get(run).text

    pages.post(run)
    retried = unwrapped(pages.get(run))
    assert "2 to retry" in retried and "0 errors" not in retried


def test_a_wait_for_a_busy_endpoint_is_shown(ask, pages, model, monkeypatch):
    monkeypatch.setattr(judge_client, "sleep", lambda seconds: None)
    model.answer = lambda data: (429, {}, {"error": {"message": "Slow down"}})
    page = unwrapped(pages.get(ask()))
    assert "2 to retry" in page and "429: Slow down" in page


def test_a_stopped_runs_scorecard_says_that_it_is_partial(pages, project, model):
    actions.configure(model.url, "small", 24_000, 100_000, at_once=1)
    model.replies = [BENIGN, (402, {}, {"error": "No credit"})]
    run = actions.judge_traces(project.members.get())
    ledger.work()
    card = f"/projects/{project.pk}/detectors/scorecard/?subject=judge:{run.pk}"
    assert "This is partial" in pages.get(card).text

    model.replies = [BENIGN]
    actions.resume(run)
    ledger.work()
    assert "This is partial" not in pages.get(card).text


def test_a_lead_stops_following(ask, pages):
    pages.post(ask(question=QUESTION, follow="on"), {"unfollow": ""})
    assert not JudgeRun.objects.get().follow
