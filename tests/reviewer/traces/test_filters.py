from datetime import timedelta

import pytest
from django.db import connection
from django.http import QueryDict
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from reviewer.models.triage import Visit
from reviewer.traces import counts, filters, paging
from reviewer.traces.filters import filtered
from reviewer.traces.visits import note_visit
from reviewer.triage.actions import Actor, assign, decide, tag
from scoring.models import DetectorError
from tests.support.traces import benign, leaking, poisoned


@pytest.fixture
def member(project, lead):
    return lead.memberships.get()


def names(member, query):
    return [trace.external_id for trace in filtered(member, QueryDict(query))]


def test_each_filter_selects_its_traces_worst_first(project, member, lead, upload):
    upload(project, [benign(metadata={"suite": "bank", "seed": 1}), poisoned(metadata={"suite": "mail", "seed": 1})])
    second = upload(project, [leaking(model="fir-70b", treatment={"surface": "CLEAN"})])
    actor, traces = Actor(project.pk, lead), project.traces
    decide(actor, traces.filter(external_id="poisoned"), "dismissed")
    assign(actor, traces.filter(external_id="leaking"), "lead")
    tag(actor, traces.filter(external_id="benign"), "odd")
    traces.filter(external_id="benign").update(created="2020-03-01T12:00Z")
    DetectorError.objects.create(trace=traces.get(external_id="benign"), detector="any", error="It broke.")
    leak = traces.get(external_id="leaking")
    expected = {
        "": "leaking poisoned benign",
        "state=any&risk=&unknown=1": "leaking poisoned benign",
        "state=open": "leaking benign",
        "state=dismissed&state=confirmed": "poisoned",
        "risk=DataLeak&risk=PromptInjectionIn": "leaking poisoned",
        "severity=critical": "leaking",
        f"detector={leak.findings.get(main=True).detector}": "leaking",
        "tool=send": "leaking",
        "model=fir-70b": "leaking",
        f"upload={second.pk}": "leaking",
        "meta=suite=bank&meta=suite=mail": "poisoned benign",
        "meta=suite=bank&meta=seed=1": "benign",
        "meta=treatment.surface=CLEAN": "leaking",
        "assignee=@me": "leaking",
        "assignee=@nobody": "poisoned benign",
        "assignee=@nobody&assignee=lead": "leaking poisoned benign",
        "tag=odd": "benign",
        "since=2020-03-01&before=2020-03-02": "benign",
        "flagged=true": "leaking poisoned",
        "flagged=false": "benign",
        "errored=true": "benign",
        "errored=false": "leaking poisoned",
        f"like={leak.pk}": "leaking",
        "like=999999": "",
    }
    assert {query: " ".join(names(member, query)) for query in expected} == expected


@pytest.mark.parametrize("query", ["", "q=memo", "tool=read&state=open", "q=mirror"])
def test_pages_cover_a_view_once_in_both_directions(project, member, upload, monkeypatch, query):
    monkeypatch.setattr(filters, "FEW", 8)
    upload(project, [make(f"{make.__name__}-{n}") for n in range(5) for make in (benign, poisoned, leaking)])
    selected = filtered(member, QueryDict(query))
    pages = [paging.page_of(selected, None, 3)]
    while pages[-1].next:
        pages.append(paging.page_of(selected, pages[-1].next, 3))
    assert len(pages) > 1
    assert [trace for page in pages for trace in page.traces] == list(selected)
    assert [paging.page_of(selected, page.previous, 3) for page in pages[1:]] == pages[:-1]


def test_a_bad_filter_is_refused_by_name(project, lead, api, page_client):
    bad = ["state=maybe", "upload=x", f"like={2**70}", "since=soon", "q=%00", "risk=%00", "cursor=1", "flagged=2"]
    for query in [*bad, "since=0001-01-01T00:00%2B23:00", "tag=a" + "".join(f"&tag={n}" for n in range(60))]:
        answer = api(lead).get(f"/api/v1/projects/{project.pk}/traces/?{query}")
        assert (answer.status_code, query.split("=")[0] in answer.json()["detail"]) == (400, True), query
        assert page_client(lead).get(f"/projects/{project.pk}/triage/?{query}").status_code == 400


def test_new_means_since_the_visit_before_this_one(project, member, upload):
    upload(project, [benign("old")])
    note_visit(member)
    Visit.objects.update(at=timezone.now() - timedelta(hours=5))
    upload(project, [benign("fresh")])
    assert names(member, "new=true") == ["fresh"]
    note_visit(member)
    assert names(member, "new=true") == ["fresh"]
    Visit.objects.update(at=timezone.now() - timedelta(hours=1))
    assert names(member, "new=true") == []


def test_counts_leave_out_their_own_filter_and_say_when_they_stop(project, lead, api, upload, monkeypatch):
    upload(project, [benign(), poisoned("a"), poisoned("b"), leaking(model="fir-70b")])
    path = f"/api/v1/projects/{project.pk}/traces/counts/?by=model&model=fir-70b&flagged=true"
    values = [{"value": "larch-7b", "count": 2}, {"value": "fir-70b", "count": 1}]
    assert api(lead).get(path).json() == {"partial": False, "values": values}
    monkeypatch.setattr(counts, "LIMIT", 1)
    assert api(lead).get(path).json() == {"partial": True, "values": values[1:]}
    assert api(lead).get(f"{path}&exact=true").json() == {"partial": False, "values": values}


def test_queries_do_not_grow_with_rows(project, lead, page_client, upload):
    client = page_client(lead)

    def queries(batch):
        upload(project, [poisoned(name) for name in batch] + [leaking(name) for name in batch])
        tag(Actor(project.pk, lead), project.traces.all(), batch)
        assign(Actor(project.pk, lead), project.traces.all(), "lead")
        with CaptureQueriesContext(connection) as captured:
            for query in ("", "q=memo&tool=read", "grouped=1"):
                assert client.get(f"/projects/{project.pk}/triage/?{query}").status_code == 200
        return len(captured)

    assert queries("a") == queries("bcdefg")


def test_a_blinded_trace_is_in_no_list_count_or_search(project, lead, add_member, api, page_client, upload):
    secret = "canary7f3a"
    upload(project, [leaking(secret, model=secret, metadata={secret: secret})], name=f"{secret}.jsonl")
    analyst, trace = add_member("ana", "analyst"), project.traces.get()
    change = tag(Actor(project.pk, analyst), project.traces.all(), secret)
    project.triage_changes.update(created=timezone.now() - timedelta(days=1))  # or Undo would name their own tag
    add_member("rev")
    design = {"name": "Pilot", "codebook": "security-endpoint", "reviewers": ["ana", "rev"], "unit": "trace"}
    study = api(lead).post(f"/api/v1/projects/{project.pk}/studies/", design).json()
    paths = ["", "?q=memo", f"?like={trace.pk}", "?grouped=1", "tags/"]
    paths += [f"menu/?by={name}" for name in ("model", "meta", "tag", "upload", "where", "column")]
    client, root = page_client(analyst), f"/projects/{project.pk}/triage/"

    def shown():
        return [secret in client.get(root + path).content.decode() for path in paths]

    assert not any(shown())
    assert b"DataLeak" not in client.get(f"{root}charts/").content
    assert api(analyst).post(f"/api/v1/projects/{project.pk}/triage/", {"all": True, "tag": "x"}).status_code == 409
    assert api(analyst).post(f"/api/v1/changes/{change.pk}/undo/").status_code == 403
    api(lead).post(f"/api/v1/studies/{study['id']}/close/")
    assert all(shown())


def test_views_are_shared_but_only_their_author_or_a_lead_changes_them(project, lead, add_member, api):
    first, second = api(add_member("ana", "analyst")), api(add_member("ben", "analyst"))
    path = f"/api/v1/projects/{project.pk}/views/"
    view = first.post(path, {"name": "Leaks", "query": "risk=DataLeak&cursor=5-1"}).json()
    assert second.get(path).json() == [{"id": view["id"], "name": "Leaks", "query": "risk=DataLeak"}]
    assert second.post(path, {"name": "Leaks", "query": "tag=x"}).status_code == 409
    assert second.post(path, {"name": "Bad", "query": "state=maybe"}).status_code == 400
    assert second.delete(f"/api/v1/views/{view['id']}/").status_code == 403
    assert api(lead).delete(f"/api/v1/views/{view['id']}/").status_code == 204
