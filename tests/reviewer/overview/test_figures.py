import re
from html import unescape

import pytest
from django.http import QueryDict

from reviewer.overview.figures import overview
from reviewer.traces.filters import filtered
from tests.support.markup import unwrapped
from tests.support.traces import benign, leaking, trace


@pytest.fixture
def member(project, lead):
    return lead.memberships.get(project=project)


@pytest.fixture
def runs(project, upload):
    def run(build, number, reward, shard, started, **keys):
        metadata = {"shard": shard, "totals": {"started": started}}
        return build(f"r{number}", task={"id": number % 3}, labels={"reward": reward}, metadata=metadata, **keys)

    upload(
        project, [run(benign, 0, 1, 1, "2024-05-01T10:00Z"), run(leaking, 1, 0.0, 1.0, "2024-05-01T23:59Z")], "a.jsonl"
    )
    later = [
        run(benign, 2, True, "yes", "2024-05-09T00:00Z", model="a&b=<c>"),
        run(leaking, 3, 0, "x y&z", "2024-05-20T00:00Z", model=""),
        benign("bare"),
    ]
    upload(project, later, "b.jsonl")


@pytest.mark.parametrize(
    "by", ["model", "upload", "task", "metadata.shard", "outcome", "started", "severity", "errored"]
)
def test_each_groups_query_selects_what_it_counts(runs, member, by):
    figures = overview(member, by).figures
    assert sum(group["traces"] for group in figures["groups"]) == 5
    for group in figures["groups"] + figures["periods"]:
        counts = {"": group["traces"], "flagged=true": group["flagged"]["count"]}
        counts |= {"where=outcome=1": group["outcome"]["count"], "where=outcome=0": group["outcome"]["failed"]}
        counts |= {f"risk={each['risk']}": each["count"] for each in group["risks"]}
        assert {extra: filtered(member, QueryDict(f"{group['query']}&{extra}")).count() for extra in counts} == counts


def test_time_is_the_runs_own(runs, member):
    figures = overview(member, "model").figures
    days = {each["label"]: each["traces"] for each in figures["periods"] if each["traces"]}
    assert days == {"1 May 2024": 2, "9 May 2024": 1, "20 May 2024": 1}
    assert (figures["period"], figures["undated"]) == ("day", 1)


def test_each_count_on_the_page_opens_that_many_traces(runs, project, member, lead, page_client):
    page = unwrapped(page_client(lead).get(f"/projects/{project.pk}/overview/?by=upload"))
    links = re.findall(r'href="/projects/\d+/triage/\?([^"]+)">(\d+)(?: passed| failed| without| of|<)', page)
    assert len(links) > 10
    assert [filtered(member, QueryDict(unescape(query))).count() for query, _ in links] == [int(n) for _, n in links]
    assert ">50%<" in page


def test_an_unknown_field_is_named_and_the_figures_stay(runs, project, lead, page_client):
    page = unwrapped(page_client(lead).get(f"/projects/{project.pk}/overview/?by=shard"))
    assert "The nearest is “metadata.shard”" in page
    assert "2 passed" in page


def test_the_download_loads_nothing_and_keeps_names_as_text(runs, project, lead, page_client):
    report = page_client(lead).get(f"/projects/{project.pk}/overview/report/")
    body = report.text.partition("<body>")[2]
    assert "attachment" in report["Content-Disposition"]
    assert "a&amp;b=&lt;c&gt;" in body
    assert "2 passed" in body
    assert not re.search(r"href=|src=|<script|<form|hx-", body)


def test_a_failed_run_without_findings_is_not_called_good(project, lead, upload, page_client):
    upload(project, [trace(labels={"reward": 0})])
    client, address = page_client(lead), f"/traces/{project.traces.get().pk}/"
    page = unwrapped(client.get(address))
    assert "Outcome: failed." in page
    assert "No findings." in page
    assert "notice good" not in page
    listed = re.findall(r"do not: ([^<]+)", client.get(f"{address}?skipped").text)
    count = len(", ".join(listed).split(", "))
    assert f"{count} detectors could not apply" in unwrapped(client.get(f"{address}?skipped=count"))
