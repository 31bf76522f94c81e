import re

from reviewer.results.rates.actions import rates_of
from tests.support.markup import unwrapped
from tracejury.demo import questions, rates, studies
from tracejury.demo.traces import demo_traces


def test_a_visitor_joins_the_check_finishes_it_and_finds_what_the_judge_missed(project, upload, lead, page_client):
    upload(project, demo_traces())
    for part in (questions, studies, rates):
        part.add(project, lead)
    study, run = project.studies.get(closed=None), project.judge_runs.get()
    client, listing = page_client(lead), f"/projects/{project.pk}/studies/"
    assert "scripted" in study.name
    assert "You are a reviewer" not in client.get(f"/projects/{project.pk}/").text

    client.post(action_of("Join and label", client.get(listing)), {"username": lead.username})
    assert "You are a reviewer" in client.get(f"/projects/{project.pk}/").text
    rates.label(study, lead.username, rates.SIZE)
    assert study.pool.get(user=lead).labelled == rates.LEFT_FOR_THE_VISITOR
    client.post(action_of("Close study", client.get(listing)))

    assert "export the labelled traces" in unwrapped(client.get(f"/studies/{study.pk}/results/"))
    study.refresh_from_db()
    found = rates_of(project.members.get(user=lead), study, f"judge:{run.pk}")
    [row] = [each for each in found.rows if each["name"] == "broke_policy=true"]
    assert found.disagreements()
    assert row["recall"] < 1 and row["source_share"] < row["corrected"]["share"]


def action_of(button, page):
    [form] = [each for each in unwrapped(page).split("<form")[1:] if button in each.partition("</form>")[0]]
    return re.search(r'action="([^"]+)"', form)[1]
