import re

import pytest
from django.db.models import F

from ingest import ledger
from ingest.models import Job
from reviewer.models.tallies import Tally
from reviewer.overview import tallies
from reviewer.overview.figures import overview
from reviewer.studies.actions.design import close_study
from tests.support.markup import unwrapped
from tests.support.studies import start
from tests.support.traces import benign


def run(name, reward=1, **keys):
    return benign(name, task={"id": name}, labels={"reward": reward}, **keys)


@pytest.fixture
def member(project, lead, upload):
    upload(project, [run("a"), run("b"), run("c", 0)])
    return lead.memberships.get(project=project)


def test_a_worker_counts_a_large_project_once_and_gets_the_same(member, request):
    direct = overview(member, "model").figures
    request.getfixturevalue("large")
    waiting = [overview(member, "model") for _ in range(2)]
    assert [(each.figures, each.working) for each in waiting] == [(None, True)] * 2
    assert Job.objects.count() == 1
    ledger.work()
    done = overview(member, "model")
    assert (done.figures, done.working, Job.objects.count()) == (direct, False, 0)


def test_older_figures_stand_and_say_so_until_newer_come(member, large, project, upload, lead, page_client):
    overview(member, "model")
    ledger.work()
    upload(project, [run("d")])
    Tally.objects.update(counted=F("counted") - tallies.FRESH)
    page = unwrapped(page_client(lead).get(f"/projects/{project.pk}/overview/"))
    assert all(text in page for text in ("A worker is counting", "these are the figures of", "2 passed", "<progress"))
    ledger.work()
    assert overview(member, "model").figures["all"]["outcome"]["count"] == 3


def test_deleting_a_trace_takes_its_names_from_every_tally(member, large, project, lead, api):
    overview(member, "task")
    ledger.work()
    assert Tally.objects.exists()
    assert api(lead).post(f"/api/v1/traces/{project.traces.first().pk}/delete/", {}).status_code < 300
    assert not Tally.objects.exists()


def test_the_api_can_leave_a_comparison_to_a_worker(member, large, project, lead, api):
    client, address = api(lead), f"/api/v1/projects/{project.pk}/comparison/?a=&b="
    direct = client.get(address).json()
    assert client.get(f"{address}&wait=false").status_code == 202
    ledger.work()
    later = client.get(f"{address}&wait=false").json()
    assert later.pop("counted")
    assert later == direct


@pytest.mark.parametrize("on_a_worker", [False, True])
def test_a_blinded_member_learns_nothing_of_a_studys_traces(
    member, project, lead, upload, page_client, request, on_a_worker
):
    if on_a_worker:
        request.getfixturevalue("large")
    secret = [run("canary-task", reward, model="canary-model", user=f"Try {reward}") for reward in (0, 717)]
    upload(project, secret, "canary-file.jsonl")
    client = page_client(lead)
    views = "a=outcome<1&b=outcome>=1"
    paths = [f"overview/{part}?by={by}" for part in ("", "report/") for by in ("model", "upload", "task", "outcome")]
    paths += ["comparison/", "comparison/?by=task", f"comparison/?{views}", f"comparison/report/?{views}"]

    def seen():
        first = [client.get(f"/projects/{project.pk}/{path}").text for path in paths]
        ledger.work()
        later = [client.get(f"/projects/{project.pk}/{path}").text for path in paths]
        return set(re.findall(r"canary-\w+|\b717\b", "".join(first + later)))

    secrets = {"canary-task", "canary-model", "canary-file", "717"}
    assert seen() == secrets
    study = start(project, [lead], project.traces.filter(model="canary-model"))
    assert seen() == set()
    assert overview(member, "model").figures["all"]["outcome"]["of"] == 3
    close_study(study)
    assert seen() == secrets
