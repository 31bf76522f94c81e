import json
from urllib.parse import urlencode

import pytest
from django.http import QueryDict

from ingest import ledger
from ingest.job_kinds import JobKind
from ingest.models import StoredTrace, TraceFields
from reviewer.models.triage import Facet
from reviewer.traces import filters, paging
from reviewer.traces.fields import ROW_FIELDS, field_named, values_of
from reviewer.traces.filters import filtered
from reviewer.traces.sorting import sort_of
from reviewer.web.errors import Conflict, Refused
from tests.support.traces import benign, leaking, poisoned

pytestmark = pytest.mark.database
ODD_KEY = 'a "b".é%'


@pytest.fixture
def member(project, lead):
    return lead.memberships.get()


@pytest.fixture
def runs(project, upload):
    totals = {"cost": 0.3, "started": "2025-03-01T12:00:00.123456Z"}
    records = [
        benign("a", task={"id": 9}, labels={"reward": 0.0, "ok": True}, metadata={"totals": totals, "n": 2**62}),
        benign("b", task={"id": "10"}, labels={"reward": 1, "ok": "False"}, metadata={"n": 2**62 + 1}),
        poisoned("c", task={"id": "x"}, labels={"reward": "0.5"}, treatment={ODD_KEY: "x=\0y"}),
        leaking("d", model="", labels={"reward": "n/a", "ok": float("nan")}),
        benign("e", task={"id": 9}, labels={"reward": 0}, metadata={"totals": totals}),
        benign("f"),
    ]
    upload(project, records)


def names(member, **query):
    return "".join(trace.external_id for trace in filtered(member, QueryDict(urlencode(query, doseq=True))))


@pytest.mark.parametrize("few", [1, 1500])
def test_where_compares_numbers_as_numbers_and_the_rest_as_text(member, runs, monkeypatch, few):
    monkeypatch.setattr(filters, "FEW", few)
    Facet.objects.all().delete()  # as before the indexing
    expected = {
        "labels.reward=0": "ae",
        "labels.reward == 1.0": "b",
        "labels.reward>=.5": "cb",
        "labels.reward!=0": "dcb",
        "labels.reward!=n/a": "cabe",
        "labels.reward=n/a": "d",
        "labels.reward=null": "f",
        "labels.ok=TRUE": "a",
        "labels.ok=no": "b",
        "labels.ok!=": "ab",
        f"metadata.n={2**62}": "a",
        f"treatment.{ODD_KEY}=x=\ufffdy": "c",
        "outcome=false": "ae",
        "outcome<1": "cae",
        "outcome!=0": "cb",
        "outcome=null": "df",
        "task<10": "ae",
        "task=x": "c",
        "task!=9": "cb",
        "task.id=10": "b",
        "model=null": "d",
        "model!=fir": "cabef",
        "steps>0.5": "dcabef",
        "steps=0.5": "",
        "cost=0.3": "ae",
        "started>=2025-03-01": "ae",
        "severity>=critical": "d",
        "risk=DataLeak": "d",
        "state=open": "dcabef",
        "errored=true": "",
    }
    assert {where: names(member, where=where) for where in expected} == expected
    assert names(member, where=["outcome>0", "outcome<1"]) == "c"


def test_a_whole_number_compares_with_a_fraction(member, runs):
    steps = StoredTrace.objects.get(external_id="a").steps
    for where in (f"steps={steps}.5", f"steps>={steps}.5", f"steps<{steps - 1}.5"):
        assert "a" not in names(member, where=where), where
    for where in (f"steps!={steps}.5", f"steps<{steps}.5", f"steps>{steps - 1}.5"):
        assert "a" in names(member, where=where), where


def test_the_released_filter_finds_a_number_however_it_is_written(member, runs):
    assert names(member, meta="labels.reward=0") == names(member, meta="labels.reward=0.0") == "ae"
    assert names(member, meta="labels.ok=false") == "b"


def test_numbers_sort_first_and_missing_values_last(member, runs):
    assert names(member, sort="labels.reward") == "aecbdf"
    assert names(member, sort="-labels.reward") == "bceadf"
    assert names(member, sort="task") == "aebcdf"
    assert names(member, sort="model") == "abcefd"


def test_pages_cover_every_sort_once_in_both_directions(member, runs):
    for name in [*ROW_FIELDS, "labels.reward", "metadata.totals.cost"]:
        for query in (QueryDict(f"sort={name}"), QueryDict(f"sort=-{name}")):
            selected, sort = filtered(member, query), sort_of(member, query)
            pages = [paging.page_of(selected, None, 2, sort)]
            while pages[-1].next:
                pages.append(paging.page_of(selected, pages[-1].next, 2, sort))
            assert [trace for page in pages for trace in page.traces] == list(selected), query
            assert [paging.page_of(selected, page.previous, 2, sort) for page in pages[1:]] == pages[:-1], query


def test_each_value_selects_its_own_traces(member, runs):
    everything = filtered(member, QueryDict())
    rewards = values_of(everything, field_named(member, "labels.reward"))
    assert [rewards[pk] for pk in sorted(rewards)] == [0, 1, 0.5, "n/a", 0, None]
    for name in [*ROW_FIELDS, "labels.reward", "labels.ok", "metadata.n"]:
        values = values_of(everything, field_named(member, name))
        for value in set(values.values()):
            query = QueryDict(urlencode({"where": f"{name}={'null' if value is None else value}"}))
            found = set(filtered(member, query).values_list("pk", flat=True))
            assert found == {pk for pk in values if values[pk] == value}, query


def test_a_mistake_is_named(project, lead, api, runs):
    expected = {
        "where=labels.rewrd=0": "no field “labels.rewrd”. The nearest is “labels.reward”",
        "where=reward=0": "“labels.reward”",
        "sort=-Steps": "“steps”",
        "sort=judge.1.x": "no field",
        "where=steps": "steps>20",
        "where=steps>many": "takes a number",
        "where=steps>": "Give a value",
        "where=started>0001-01-01T00:00%2B23:00": "ISO date",
        f"where=labels.reward={'x' * 201}": "200 characters",
        "sort=steps&cursor=1-1": "cursor",
    }
    for query, message in expected.items():
        answer = api(lead).get(f"/api/v1/projects/{project.pk}/traces/?{query}")
        assert (answer.status_code, message in answer.json()["detail"]) == (400, True), query
    view = {"name": "Bad", "query": "where=nothing=1"}
    assert api(lead).post(f"/api/v1/projects/{project.pk}/views/", view).status_code == 400


def test_acts_studies_exports_and_next_follow_the_view(project, lead, add_member, api, page_client, runs):
    view = urlencode({"where": "labels.reward<1", "sort": "-labels.reward"})
    root = f"/api/v1/projects/{project.pk}"
    assert api(lead).post(f"{root}/triage/?{view}", {"all": True, "tag": "x"}).json()["count"] == 3
    exported = b"".join(api(lead).get(f"{root}/export.jsonl?{view}").streaming_content)
    assert [json.loads(line)["id"] for line in exported.splitlines()] == ["c", "e", "a"]
    for path in ("traces/groups/?", "traces/counts/?by=model&"):
        assert api(lead).get(f"{root}/{path}{view}").status_code == 200
    ids = dict(project.traces.values_list("external_id", "pk"))
    following = page_client(lead).get(f"/traces/{ids['e']}/triage/next/", {"from": view})
    assert following.url.startswith(f"/traces/{ids['a']}/")
    reviewers = [add_member(name).username for name in ("ana", "ben")]
    design = {"name": "Pilot", "codebook": "security-endpoint", "reviewers": reviewers, "unit": "trace", "filter": view}
    assert api(lead).post(f"{root}/studies/", design).status_code == 201
    assert project.studies.get().items.count() == 3


def test_a_hidden_trace_s_field_is_as_unknown_as_any(project, lead, add_member, api, upload):
    upload(project, [leaking(labels={"canary": 1})])
    analyst = add_member("ana", "analyst")
    add_member("rev")
    design = {"name": "Pilot", "codebook": "security-endpoint", "reviewers": ["ana", "rev"], "unit": "trace"}
    study = api(lead).post(f"/api/v1/projects/{project.pk}/studies/", design).json()
    upload(project, [benign()])
    member = analyst.memberships.get()
    for name in ("labels.canary", "labels.canari"):
        with pytest.raises(Refused) as refusal:
            field_named(member, name)
        assert "canary" not in str(refusal.value).partition("nearest")[2]
    api(lead).post(f"/api/v1/studies/{study['id']}/close/")
    assert names(member, where="labels.canary=1") == "leaking"


def test_after_an_upgrade_a_filter_waits_rather_than_miss(project, member, runs):
    TraceFields.objects.all().delete()
    project.traces.update(task_number=None)
    ledger.enqueue(JobKind.SUMMARISE, project.pk, after=0)
    with pytest.raises(Conflict):
        names(member, where="labels.reward=0")
    ledger.work()
    assert names(member, where=["labels.reward=0", "task=9"]) == "ae"
