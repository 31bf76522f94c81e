import json
import re

import pytest
from click.testing import CliRunner

from ingest import ledger
from reviewer.comparison.sides import likeliest_split, selection, split
from tests.support.markup import unwrapped
from tests.support.studies import start
from tests.support.traces import benign, jsonl, leaking
from tracejury.cli import main
from tracejury.demo import two_models


def run(task, trial, reward, build=benign):
    keys = {"task": {"id": task}, "labels": {"reward": reward}, "metadata": {"trial": trial}}
    return build(f"{task}-{trial}", user=f"Do {task}.", model="new" if trial > 1 else "old", **keys)


OLD = [run(task, trial, int(task != "up")) for task in ("down", "up", "same") for trial in (0, 1)]
NEW = [run("down", 2, 1), run("down", 3, 0, leaking), run("up", 2, 1), run("same", 3, 1), run("extra", 2, 0)]


@pytest.fixture
def member(project, lead, upload):
    upload(project, OLD, "old.jsonl")
    upload(project, NEW, "new.jsonl")
    return lead.memberships.get(project=project)


@pytest.fixture
def compared(member, lead, api):
    return lambda **query: api(lead).get(f"/api/v1/projects/{member.project_id}/comparison/", query)


def test_the_api_and_the_command_agree(compared, tmp_path):
    files = []
    for name, traces in (("old", OLD), ("new", NEW)):
        files.append(str(tmp_path / name))
        (tmp_path / name).write_bytes(jsonl(traces))
    printed = json.loads(CliRunner().invoke(main, ["compare", *files, "--json"]).stdout)
    answer = compared(a="model=old", b="where=metadata.trial>=2").json()
    for key in ("a", "b", "tasks", "better", "worse", "difference", "measures"):
        assert answer[key] == printed[key], key
    assert (answer["tasks"], answer["better"], answer["worse"]) == (3, 1, 1)
    assert answer["difference"]["value"] == pytest.approx(0.5 / 3)
    assert answer["b"]["unpaired_tasks"]["names"] == ["extra"]


@pytest.mark.parametrize("query", [{"a": "modle=old", "b": ""}, {"a": "old", "b": ""}, {"a": "upload=x", "b": ""}, {}])
def test_a_view_that_cannot_be_read_is_refused_and_never_selects_everything(compared, query):
    assert compared(**query).status_code == 400


def test_a_blinded_member_compares_only_what_they_may_see(compared, project, lead):
    start(project, [lead], project.traces.filter(task="down"))
    answer = compared(a="model=old", b="model=new")
    assert (answer.data["tasks"], answer.data["worse"], "down" in answer.text) == (2, 0, False)


def test_a_view_can_be_typed_or_pasted():
    pasted = "https://example.org/projects/1/triage/?where=steps%3E3&cursor=0-4&sort=cost"
    assert selection(pasted) == selection("steps>3") == selection("where=steps>3") == "where=steps%3E3"


def test_the_likeliest_two_views_are_chosen(member):
    assert likeliest_split(member).suggested == ("model=old", "model=new")
    assert split(member, "metadata.trial").suggested == tuple(
        map(selection, ["metadata.trial<=1", "metadata.trial>=2"])
    )
    assert split(member, "task").suggested is None


def test_the_earlier_file_is_the_baseline_even_if_it_was_read_later(member, project):
    first, second = project.uploads.order_by("pk")
    project.traces.filter(model="old").update(upload=second)
    project.traces.filter(model="new").update(upload=first)
    assert likeliest_split(member).suggested == ("model=new", "model=old")


def test_a_task_opens_the_two_runs_that_show_its_change(member, project, lead, page_client):
    page = unwrapped(page_client(lead).get(f"/projects/{project.pk}/comparison/"))
    assert "within noise" in page
    assert "1 task got worse" in page
    left, right = re.search(r'id="worse".*?/traces/(\d+)/compare/(\d+)/', page, re.DOTALL).groups()
    assert [project.traces.get(pk=pk).external_id for pk in (left, right)] == ["down-1", "down-3"]


def test_the_picker_offers_the_tasks_other_trials_first(member, project, lead, page_client):
    first = project.traces.get(external_id="down-0")
    offered = page_client(lead).get(f"/traces/{first.pk}/compare/").context["candidates"]
    assert [(str(other), why) for other, why in offered[:3]] == [(f"down-{n}", "same task") for n in (3, 2, 1)]


def test_the_download_stands_alone(member, project, lead, page_client):
    report = page_client(lead).get(f"/projects/{project.pk}/comparison/report/", {"a": "model=old", "b": "model=new"})
    body = report.text.partition("<body>")[2]
    assert all(text in body for text in ("within noise", "down", "1 of 2 passed", "extra"))
    assert not re.search(r"href=|src=|<script|<form|hx-", body)


def test_a_mistyped_filter_stays_on_the_page_with_its_reason(member, project, lead, page_client):
    page = page_client(lead).get(f"/projects/{project.pk}/comparison/", {"a": "trial<=1", "b": "trial>=2"})
    assert page.status_code == 400
    assert "The nearest is “metadata.trial”" in page.text
    assert 'value="where=trial&lt;=1"' in page.text


def test_the_demo_opens_on_its_two_models(project, lead, page_client):
    two_models.add(project, lead)
    ledger.work()
    shown = page_client(lead).get(f"/projects/{project.pk}/comparison/").context
    assert (shown["a"].label, shown["b"].label, shown["figures"]["tasks"]) == ("rowan-1", "rowan-2", 24)
    assert shown["figures"]["better"] and shown["figures"]["worse"]
