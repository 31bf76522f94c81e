import pytest
from django.test import Client

from reviewer.projects.actions import create_project
from reviewer.projects.views import people

HTMX = {"HX-Request": "true"}


def says(response, status, words):
    assert response.status_code == status
    assert words in response.text
    assert response.reason_phrase not in response.text
    assert "Your projects" in response.text


def test_opening_a_forms_address_says_so(project, lead, page_client):
    response = page_client(lead).get(f"/projects/{project.pk}/invitations/")
    says(response, 405, "use the button on the page")
    assert response["Allow"] == "POST"


def test_a_garbled_form_says_so(project, lead, page_client):
    garbled = {"data": b"x", "content_type": "multipart/form-data; boundary="}
    says(page_client(lead).post(f"/projects/{project.pk}/people/", **garbled), 400, "nothing was done")


def test_a_fault_in_the_server_says_so(project, lead, monkeypatch):
    monkeypatch.delattr(people, "MemberForm")
    client = Client(raise_request_exception=False)
    client.force_login(lead)
    says(client.get(f"/projects/{project.pk}/people/"), 500, "What you had saved is safe")


def test_a_missing_role_is_named_on_a_page_and_in_a_toast(project, add_member, page_client):
    client = page_client(add_member("cy"))
    says(client.get(f"/projects/{project.pk}/people/"), 403, "This needs the lead role.")
    toast = client.post(f"/projects/{project.pk}/invitations/", headers=HTMX)
    assert (toast.status_code, toast.text) == (403, "This needs the lead role.")


@pytest.mark.parametrize(("page", "words"), [("people", "does not exist"), ("invitations", "use the button")])
def test_an_outsider_cannot_tell_a_project_from_none(lead, add_member, page_client, page, words):
    client = page_client(add_member("cy"))
    closed = create_project(lead, "Closed")
    real, unreal = (client.get(f"/projects/{pk}/{page}/") for pk in (closed.pk, closed.pk + 1))
    assert words in real.text
    assert (real.status_code, real.text) == (unreal.status_code, unreal.text)


def test_the_api_keeps_its_own_words(project, lead, api):
    response = api(lead).get(f"/api/v1/projects/{project.pk}/invitations/")
    assert response.json() == {"detail": 'Method "GET" not allowed.'}
