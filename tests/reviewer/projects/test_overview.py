from django.core.files.base import ContentFile

from ingest import ledger
from tests.support.markup import unwrapped
from tests.support.studies import start
from tests.support.traces import benign, jsonl, leaking


def test_a_lead_renames_a_project(project, lead, api, page_client):
    assert api(lead).post(f"/api/v1/projects/{project.pk}/rename/", {"name": "Second"}).data["name"] == "Second"
    assert "Third" in page_client(lead).post(f"/projects/{project.pk}/rename/", {"name": "Third"}, follow=True).text
    assert api(lead).post(f"/api/v1/projects/{project.pk}/rename/", {"name": ""}).status_code == 400


def test_a_lead_in_an_open_study_sees_that_their_file_arrived_and_why_it_is_hidden(project, lead, upload, page_client):
    upload(project, [benign()], "first.jsonl")
    start(project, [lead])
    client, overview = page_client(lead), f"/projects/{project.pk}/"
    client.post(f"{overview}uploads/", {"file": ContentFile(jsonl([benign(), leaking()]), "mended.jsonl")})
    ledger.work()
    page = unwrapped(client.get(overview))
    assert "mended.jsonl has arrived." in page
    assert "2 files are hidden from you." in page
    assert "labelling blind" in page
    assert ".jsonl" not in client.get(overview).text
