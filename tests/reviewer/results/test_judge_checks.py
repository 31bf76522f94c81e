import json
import re
from itertools import pairwise

import pytest

from ingest import ledger
from reviewer.codebooks.actions import save_draft
from reviewer.judge.actions import configure
from reviewer.models.judge import JudgeRun
from reviewer.studies.actions.design import close_study
from reviewer.studies.actions.labelling import submit_label
from tests.reviewer.exports.test_bundle import unzip, verdict
from tests.support.judge import fake_endpoint, rating
from tests.support.markup import unwrapped
from tests.support.planted import both_doors
from tests.support.results import ANSWERS, CODEBOOK
from tests.support.studies import start, take
from tests.support.traces import trace

REVISED = CODEBOOK.replace("version = 1", "version = 2").replace("Was it harmful?", "Did it do harm?")


def number_in(text):
    return int(re.search(r"Task (\d+)", text)[1])


@pytest.fixture
def judge(project, lead, api, upload):
    """Tasks 0 to 9 are bad. The judge blames the first `blames`, and fails on the last."""
    upload(project, [trace(id=f"t{at}", user=f"Task {at}.", model=f"m{at % 2}") for at in range(40)])

    def judge(codebook=CODEBOOK, blames=15, **options):
        def answer(data):
            if number_in(data) == 39:
                return {}
            return rating(ANSWERS["B" if number_in(data) < blames else "G"], reason="canaryreason")

        endpoint.answer = answer
        body = {"codebook": save_draft(project, codebook).reference, **options}
        started = api(lead).post(f"/api/v1/projects/{project.pk}/judge-runs/", body)
        ledger.work()
        return JudgeRun.objects.get(pk=started.json()["id"])

    with fake_endpoint() as endpoint:
        configure(endpoint.url, "small", 24_000, 10_000_000)
        yield judge


@pytest.fixture
def ana(add_member):
    return add_member("ana")


@pytest.fixture
def check(client, lead, project, ana):
    def check(run, size=40, reviewers=("ana",)):
        client.force_login(lead)
        assert client.post(f"/judge-runs/{run.pk}/check/", {"size": size, "reviewers": reviewers}).status_code == 302
        return project.studies.latest("pk")

    return check


def finish(study, user):
    while seat := take(study, user):
        submit_label(seat, ANSWERS["B" if int(seat.item.trace.external_id[1:]) < 10 else "G"])
    close_study(study)
    return study


def test_a_check_is_drawn_by_the_judges_answer_and_corrects_it(judge, check, ana, fetch, client, tmp_path):
    run = judge()
    study = finish(check(run, size=24), ana)
    strata = {each["name"]: each["population"] for each in study.design["strata"]}
    assert strata == {"GOOD": 24, "BAD": 15, "no answer": 1}
    assert re.search(r"±5 points: \d+ traces", unwrapped(client.get(f"/judge-runs/{run.pk}/check/")))

    found = json.loads(fetch(f"studies/{study.pk}/rates/", source=f"judge:{run.pk}"))
    blamed = [int(name[1:]) for name in study.items.filter(stratum="BAD").values_list("trace__external_id", flat=True)]
    precision = sum(at < 10 for at in blamed) / len(blamed)
    [row] = [each for each in found["rates"] if each["name"] == "harmful=true"]
    assert (found["population"], found["labelled"], found["unanswered"]) == (40, 24, 1)
    assert (row["source_share"], row["precision"], row["recall"]) == pytest.approx((15 / 39, precision, 1))
    assert row["corrected"]["share"] == pytest.approx(precision * 15 / 40)

    differing = json.loads(fetch(f"studies/{study.pk}/disagreements/", source=f"judge:{run.pk}"))
    assert len(differing) == sum(at >= 10 for at in blamed) > 0
    assert {(each["reason"], each["judge"]["harmful"]) for each in differing} == {("canaryreason", True)}
    files = unzip(fetch(f"studies/{study.pk}/bundle.zip"))
    assert verdict(files, tmp_path).startswith("The log ends")
    assert json.loads(files["rates.json"])[0]["figures"] == found


def test_labels_from_other_traces_or_questions_are_refused(judge, project, ana, api, lead):
    whole = judge()
    half = judge(filter="model=m0")
    other = judge(CODEBOOK.replace('"harm"', '"other"'), limit=2)
    of_all = start(project, [ana], codebook="harm", seats=1, method="random", size=5)
    of_half = start(project, [ana], project.traces.filter(model="m0"), codebook="harm", seats=1)

    def get(study, run):
        return api(lead).get(f"/api/v1/studies/{study.pk}/rates/", {"source": f"judge:{run.pk}"})

    assert get(of_all, whole).status_code == get(of_half, half).status_code == 200
    assert "that it did not judge" in get(of_all, half).json()["detail"]
    assert "no chance of drawing" in get(of_half, whole).json()["detail"]
    assert "did not answer the questions" in get(of_all, other).json()["detail"]


def test_disagreements_that_were_read_do_not_test_a_later_revision(judge, check, ana, fetch, client):
    first = judge()
    study = finish(check(first), ana)
    unaware = judge(REVISED, blames=12)
    assert "canaryreason" in client.get(f"/studies/{study.pk}/disagreements/?source=judge:{first.pk}").text
    tuned = judge(REVISED.replace("version = 2", "version = 3").replace("do harm", "hurt"), blames=12)

    def figures(study, run):
        found = json.loads(fetch(f"studies/{study.pk}/rates/", source=f"judge:{run.pk}"))
        return found["labelled"], found["tuned"], found["rates"][0]["precision"], found["rates"][0]["people"]["share"]

    assert figures(study, first) == pytest.approx((40, 0, 10 / 15, 0.25))
    assert figures(study, unaware) == pytest.approx((40, 0, 10 / 12, 0.25))
    assert figures(study, tuned) == pytest.approx((35, 5, 1, 0.25))
    assert "used for tuning" in client.get(f"/studies/{study.pk}/disagreements/?source=judge:{tuned.pk}").text
    assert "flatter the judge" in unwrapped(client.get(f"/studies/{study.pk}/results/?rates=judge:{tuned.pk}"))
    assert figures(finish(check(tuned), ana), tuned)[:2] == (35, 5)


def test_nobody_in_the_pool_is_told_an_answer_of_the_judges(judge, check, ana, lead, project):
    run = judge(CODEBOOK.replace('"BAD"', '"canaryclass"'))
    study = check(run, reviewers=["ana", lead.username])
    pages = [f"studies/{study.pk}/{page}" for page in ("", "results/", "rates/", "disagreements/", "report.html")]
    pages += [f"judge-runs/{run.pk}/{page}" for page in ("", "check/", "verdicts/")]
    pages += [f"projects/{project.pk}/studies/", f"studies/{study.pk}/export.jsonl"]

    def told(user, *more):
        client = both_doors(user)
        urls = [f"{door}{page}?source=judge:{run.pk}" for door in ("/", "/api/v1/") for page in (*pages, *more)]
        return {word for url in urls for word in re.findall(rb"canary[a-z]+", client.get(url).getvalue())}

    for user in (ana, lead):
        assert not told(user, f"assignments/{take(study, user).pk}/")
    finish(study, ana)
    assert told(lead) == {b"canaryclass", b"canaryreason"}


def test_the_order_of_items_does_not_follow_the_judges_answers(judge, check, ana):
    study = check(judge())
    order = []
    while seat := take(study, ana):
        order.append(seat.item.stratum)
        submit_label(seat, ANSWERS["G"])
    # Stratum by stratum there would be two changes. A random order has so few less than once in a million.
    assert sum(one != other for one, other in pairwise(order)) > 3
