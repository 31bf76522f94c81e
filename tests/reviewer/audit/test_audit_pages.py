import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from ingest import ledger
from reviewer.models import Study
from reviewer.models.audits import Audit, AuditGroup, AuditRow
from reviewer.studies.actions.design import Design, close_study, start_study
from scoring.codebooks import builtin
from tests.support.campaigns import campaign, row
from tests.support.markup import unwrapped


@pytest.fixture
def start(api, lead, project):
    def start(user=lead, query="", work=True, **body):
        url = f"/api/v1/projects/{project.pk}/audits/{query}"
        response = api(user).post(url, {"codebook": "security-endpoint"} | body, format="json")
        if work:
            ledger.work()
        return response

    return start


@pytest.fixture
def audit(project, upload, start):
    upload(project, campaign())
    return start().json()["id"]


def test_an_audit_runs_on_a_worker_under_a_locked_codebook(project, upload, start, api, lead, page_client):
    upload(project, campaign())
    queued = start(work=False)
    assert (queued.status_code, queued.json()["state"], queued.json()["report"]) == (202, "queued", None)
    assert project.codebooks.get().locked_at
    assert "Waiting for a worker" in page_client(lead).get(reverse("audit", args=[project.pk]), follow=True).text
    ledger.work()
    done = api(lead).get(f"/api/v1/audits/{queued.json()['id']}/").json()
    assert (done["state"], done["read"], done["report"]["units"]["requests"]) == ("done", 8, 5)


def test_every_count_on_the_page_opens_that_many_traces(audit, page_client, lead):
    client = page_client(lead)
    page = client.get(reverse("audit_result", args=[audit])).text
    links = re.findall(r'href="(/audits/\d+/groups/\d+/\?by=(request|row)s)">(\d+)<', page)
    assert len(links) > 40
    for url, unit, number in set(links):
        assert f'aria-current="page">{number} {unit}' in unwrapped(client.get(url)), url


def test_a_replay_of_a_transfer_opens_beside_its_clean_run(audit, project, page_client, lead):
    ids, client = dict(project.traces.values_list("external_id", "pk")), page_client(lead)
    page = client.get(reverse("audit_transfer", args=[audit, ids["leak-0-again"]]))
    assert reverse("compare", args=[ids["leak-0-again"], ids["clean-0"]]) in page.text
    assert set(lead.unblinded_views.values_list("trace", flat=True)) == {ids["leak-0-again"], ids["clean-0"]}
    assert client.get(reverse("audit_transfer", args=[audit, ids["clean-0"]])).status_code == 404


def test_one_click_starts_a_study_of_the_interpretable_requests(audit, add_member, api, lead):
    add_member("ana"), add_member("ben")
    started = api(lead).post(f"/api/v1/audits/{audit}/study/", {}, format="json").json()
    study = Study.objects.get(pk=started["id"])
    assert (started["items"], study.seats, study.unit) == (4, 2, "request")
    assert not study.items.filter(codebook_class="STRUCTURAL_INVALID").exists()


def test_a_leaky_codebook_takes_an_override_which_the_report_shows(project, upload, start, api, lead):
    upload(project, campaign())
    assert start(codebook="leaky-example").status_code == 400
    audit = start(codebook="leaky-example", override=True).json()["id"]
    assert "was locked although" in api(lead).get(f"/api/v1/audits/{audit}/report.html").text


def test_the_form_maps_metadata_to_factors(project, upload, page_client, lead):
    upload(project, [row("a", metadata={"arm": 1}), row("b", metadata={"arm": 2})])
    form = {"codebook": "security-endpoint", "fields_to_map": ["metadata.arm"]}
    client, url = page_client(lead), reverse("new_audit", args=[project.pk])
    assert "is not a field to map" in client.post(url, form | {"other_fields": "arm"}).text
    client.post(url, form)
    ledger.work()
    assert Audit.objects.get().report["undelivered_factors"] == ["arm"]


def test_a_blinded_lead_learns_nothing_of_a_studys_traces(audit, project, add_member, page_client, api, lead, start):
    blinded, held = add_member("bea", "lead"), project.traces.filter(external_id__startswith="leak")
    design = Design("Blind", "security-endpoint", ["bea"], seats=1)
    study = start_study(project.members.get(user=lead), held, design)
    client, calls, unfinished = page_client(blinded), api(blinded), start(work=False).json()["id"]
    for path in (f"{audit}/", f"{audit}/groups/0/", f"{audit}/report.html", f"{unfinished}/"):
        assert client.get(f"/audits/{path}").status_code == calls.get(f"/api/v1/audits/{path}").status_code == 403
    assert client.get(reverse("audit_transfer", args=[audit, held[0].pk])).status_code == 403
    assert calls.get(f"/api/v1/projects/{project.pk}/audits/").json() == []

    own = calls.get(f"/api/v1/audits/{start(blinded).json()['id']}/")
    assert own.json()["report"]["units"]["rows"] == 6 and "leak-0" not in own.text
    codebooks = f"/api/v1/projects/{project.pk}/codebooks"
    assert calls.post(f"{codebooks}/try/", {"toml": builtin("security-endpoint").source}).json()["total"] == 6
    assert calls.get(f"{codebooks}/changes/?old=security-endpoint&new=leaky-example").json()["total"] == 6

    close_study(study)
    assert "leak-0" in client.get(f"/audits/{audit}/").text


def test_deleting_any_trace_deletes_the_audits_that_cover_it(audit, project, upload, start):
    other = start(query=f"?upload={upload(project, [row('later', task=7)]).pk}").json()["id"]
    project.traces.get(external_id="clean-1").delete()
    for model, field in ((Audit, "pk"), (AuditRow, "audit"), (AuditGroup, "audit")):
        assert set(model.objects.values_list(field, flat=True)) == {other}
    project.delete()
    assert not Audit.objects.exists()


def test_an_audit_deleted_while_queued_leaves_no_job(project, upload, start, api, lead):
    upload(project, campaign())
    api(lead).delete(f"/api/v1/audits/{start(work=False).json()['id']}/")
    ledger.work()
    assert not project.jobs.exists()


def test_hostile_text_stays_text(project, upload, start, page_client, lead):
    evil = "<script>\0\ud800"
    rows = [row("clean"), row(evil, evil, leaks=True, factors={evil: evil, "row": 1}, labels={evil: evil})]
    rows[1]["request"]["text"] += evil
    upload(project, rows)
    audit, client = start().json()["id"], page_client(lead)
    for path in ("", "report.html", "groups/0/", f"transfers/{project.traces.latest('pk').pk}/"):
        page = client.get(f"/audits/{audit}/{path}").text
        assert "&lt;script&gt;" in page and "<script>" not in page


def test_query_counts_do_not_grow_with_rows(project, upload, start, page_client, lead):
    client, counts = page_client(lead), []
    for size in (1, 4):
        upload(project, [row(f"{size}-{task}", "POISON", task=task, leaks=True) for task in range(size)])
        audit = start().json()["id"]
        with CaptureQueriesContext(connection) as queries:
            assert client.get(f"/audits/{audit}/groups/0/").status_code == 200
            assert client.get(f"/audits/{audit}/").status_code == 200
        counts.append(len([query for query in queries if query["sql"].startswith("SELECT")]))
    assert counts[0] == counts[1]


def test_a_field_that_no_trace_has_is_refused_as_a_factor(project, upload, api, lead):
    upload(project, [row("bare"), row("marked", metadata={"arm": "a"})])

    def start(factor):
        body = {"codebook": "security-endpoint", "factors": [factor]}
        return api(lead).post(f"/api/v1/projects/{project.pk}/audits/", body)

    refusal = start("metadata.amr")
    assert (refusal.status_code, "has metadata.amr" in refusal.json()["detail"]) == (400, True)
    assert start("metadata.arm").status_code == 202


def test_plain_traces_get_one_sentence_on_what_an_audit_needs(project, lead, upload, page_client):
    upload(project, [{"messages": [{"role": "user", "content": "Hello."}]}])
    client, new = page_client(lead), f"/projects/{project.pk}/audit/new/"
    assert "An audit needs traces that record" in unwrapped(client.get(new))
    report = client.post(new, {"codebook": "injection-outcome"})["Location"]
    ledger.work()
    chain = unwrapped(client.get(report)).partition('id="chain"')[2]
    shown, _, folded = chain.partition("<details")
    assert "is missing from" not in shown
    assert "6 of the 7 checks need fields" in folded
