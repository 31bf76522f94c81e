import pytest
from django.core.cache import caches
from django.core.files.base import ContentFile
from rest_framework.test import APIClient

from ingest.models import Project
from reviewer.accounts import rates
from reviewer.accounts.tokens import issue_token
from reviewer.accounts.users import add_user
from reviewer.models import ApiToken
from reviewer.projects.actions import create_project
from tests.support.traces import benign, jsonl


@pytest.fixture(autouse=True)
def fresh_counts():
    caches["rates"].clear()
    yield
    caches["rates"].clear()


def client_with(key):
    return APIClient(HTTP_AUTHORIZATION=f"Token {key}")


def send(client, project):
    file = ContentFile(jsonl([benign()]), name="traces.jsonl")
    return client.post(f"/api/v1/projects/{project.pk}/uploads/", {"file": file}, format="multipart")


def test_an_uploads_token_sends_to_its_project_and_does_nothing_else(lead, project, upload):
    other = create_project(lead, "Other")
    client = client_with(issue_token(lead, "harness", "uploads", project))

    assert client.get(f"/api/v1/uploads/{send(client, project).json()['id']}/").status_code == 200
    assert send(client, other).status_code == 403
    assert client.get(f"/api/v1/uploads/{upload(other, [benign()]).pk}/").status_code == 403
    assert client.get(f"/api/v1/projects/{project.pk}/traces/").status_code == 403
    assert send(client_with(issue_token(lead, "agent", "gate", project)), project).status_code == 403


def test_a_token_is_shown_once_stored_hashed_and_revocable(lead, project, page_client):
    page = page_client(lead)
    key = page.post("/accounts/tokens/", {"name": "ci", "scope": "uploads", "project": project.pk}).context["key"]
    assert key not in str(ApiToken.objects.values().get()) + page.get("/accounts/").text
    assert send(client_with(key), project).status_code == 202

    page.post(f"/accounts/tokens/{ApiToken.objects.get().pk}/revoke/")

    assert send(client_with(key), project).status_code == 401


@pytest.mark.parametrize("scope", ["all", "gate"])
def test_half_a_limit_makes_no_token(lead, project, page_client, scope):
    form = {"name": "ci", "scope": scope, "project": project.pk if scope == "all" else ""}
    assert page_client(lead).post("/accounts/tokens/", form).status_code == 400
    assert not ApiToken.objects.exists()


def test_each_token_has_its_own_calls_per_minute(lead, api, settings, monkeypatch):
    assert settings.API_CALLS_PER_MINUTE >= 12_000
    settings.API_CALLS_PER_MINUTE = 2
    monkeypatch.setattr("time.time", lambda: 1_800_000_030.0)
    busy = api(lead)

    answers = [busy.get("/api/v1/projects/") for _ in range(3)]

    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert answers[2].headers["Retry-After"] == "30"
    assert api(lead).get("/api/v1/projects/").status_code == 200


def test_failed_sign_ins_lock_a_name_and_successful_ones_do_not_count(db, client):
    for name in ("first", "second"):
        add_user(name, password="a long passphrase")

    def sign_in(username, password="a long passphrase"):
        return client.post("/accounts/login/", {"username": username, "password": password})

    for _ in range(rates.FAILURES_PER_NAME):
        assert sign_in("first").status_code == 302
        assert "correct username" in sign_in("first", "a guess").text
    assert "Too many failed sign-ins" in sign_in("first").text
    assert sign_in("second").status_code == 302


def test_only_tokens_that_can_work_are_offered(project, add_member, page_client):
    analyst = add_member("cy", "analyst")
    client = page_client(analyst)
    offer = client.get("/accounts/").text
    assert "Only ask the gate" in offer
    assert "Only send traces" not in offer

    Project.objects.create(name="Own").members.create(user=analyst, role="lead")
    refused = client.post("/accounts/tokens/", {"name": "ci", "scope": "uploads", "project": project.pk})
    assert "That needs the lead role in Campaign." in refused.text
    assert not analyst.api_tokens.exists()
