from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from datetime import timedelta
from threading import Barrier

import pytest
from django.contrib.auth import get_user
from django.db import connection
from django.test import Client
from django.utils import timezone

from ingest.models import Project
from reviewer.accounts.links import sign_in_path
from reviewer.models import ApiToken
from reviewer.models.submissions import Submission
from reviewer.projects.invitations.actions import invite
from reviewer.web import once
from tests.support.traces import benign

TOKEN = "0123456789abcdef" * 2
PRESS = {"submission": TOKEN}
HTMX = {"HX-Request": "true", "X-Submission": TOKEN}
PASSWORD = {"password1": "four tall larches", "password2": "four tall larches"}
racing = pytest.mark.django_db(transaction=True)


def copy_of(client):
    """The same browser, before any answer has reached it."""
    twin = Client()
    twin.cookies = deepcopy(client.cookies)
    return twin


def press_together(client, path, values, headers=None):
    clients = [copy_of(client) for _ in range(4)]
    barrier = Barrier(len(clients))

    def press(each):
        try:
            barrier.wait()
            return each.post(path, values, headers=headers)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(clients)) as threads:
        return list(threads.map(press, clients))


@racing
def test_presses_at_once_make_one_project_and_all_land_on_it(lead, page_client):
    answers = press_together(page_client(lead), "/", {"name": "Runs", **PRESS})
    assert {each["Location"] for each in answers} == {f"/projects/{Project.objects.get().pk}/"}


@racing
def test_presses_at_once_start_one_study(lead, project, upload, page_client):
    upload(project, [benign()])
    design = {"name": "Pilot", "codebook": "security-endpoint", "unit": "trace", "method": "all", "seed": 1, "seats": 2}
    design["warned"] = "model"
    answers = press_together(page_client(lead), f"/projects/{project.pk}/studies/new/", design | PRESS)
    assert {each["Location"] for each in answers} == {f"/studies/{project.studies.get().pk}/"}


@racing
def test_presses_at_once_on_an_invitation_all_sign_the_new_member_in(project):
    link = invite(project.members.get(), "analyst")
    for answer in press_together(Client(), link, {"username": "cy", **PASSWORD, **PRESS}):
        assert answer["Location"] == f"/projects/{project.pk}/"
        assert get_user(answer.client).username == "cy"
        assert answer.cookies["tracejury_session"]["httponly"]


@racing
def test_an_htmx_form_runs_once_and_its_secret_is_not_stored(lead, page_client):
    answers = press_together(page_client(lead), "/accounts/tokens/", {"name": "ci", "scope": "all"}, HTMX)
    assert sorted(each.status_code for each in answers) == [200, 204, 204, 204]
    assert ApiToken.objects.count() == 1
    assert "tj_" not in str(Submission.objects.values().get())


def test_a_second_press_on_set_password_stays_signed_in(lead):
    first = Client()
    first.post(sign_in_path(lead))
    second = copy_of(first)
    for client in (first, second):
        answer = client.post("/accounts/", {f"new_{name}": value for name, value in PASSWORD.items()} | PRESS)
        assert (answer["Location"], get_user(client)) == ("/", lead)


def test_a_repeat_signs_no_one_in_after_signing_out(lead):
    link, client = sign_in_path(lead), Client()
    client.post(link, PRESS)
    client.post("/accounts/logout/")
    client.post(link, PRESS)
    assert get_user(client).is_anonymous


@pytest.mark.parametrize(
    ("first", "second"),
    [(PRESS, PRESS | {"name": "Changed"}), (PRESS, {"submission": "f" * 32}), ({}, {})],
    ids=["changed", "used again", "no token"],
)
def test_what_is_no_repeat_is_done(lead, page_client, first, second):
    client = page_client(lead)
    for values in (first, second):
        client.post("/", {"name": "Runs"} | values)
    assert Project.objects.count() == 2


def test_a_refused_press_can_be_tried_again(lead, project, page_client, add_member):
    client, path, values = page_client(lead), f"/projects/{project.pk}/people/", {"username": "cy", "role": "lead"}
    assert "no account named cy" in client.post(path, values | PRESS).text
    cy = add_member("cy")
    client.post(path, values | PRESS)
    assert cy.memberships.get().leads


def test_a_press_while_signed_out_leads_back_to_its_form_and_can_be_tried_again(lead, project):
    client, path = Client(), f"/projects/{project.pk}/rename/"
    page = f"http://testserver/projects/{project.pk}/"
    sign_in = client.post(path, {"name": "New", **PRESS}, headers={"Referer": page}, follow=True)
    assert sign_in.context["next"] == page
    client.force_login(lead)
    client.post(path, {"name": "New", **PRESS})
    assert Project.objects.get().name == "New"


def test_a_press_that_never_finished_is_not_done_again_in_silence(lead, page_client, monkeypatch):
    monkeypatch.setattr(once, "PATIENCE_SECONDS", 0)
    client = page_client(lead)
    client.post("/", {"name": "Runs", **PRESS})
    Submission.objects.update(answer=None)
    assert "already sent" in client.post("/", {"name": "Runs", **PRESS}).text
    assert Project.objects.count() == 1


def test_old_presses_are_forgotten(lead, page_client):
    Submission.objects.create(key="old", created=timezone.now() - once.LIFETIME - timedelta(seconds=1))
    page_client(lead).post("/", {"name": "Runs", **PRESS})
    assert Submission.objects.get().key != "old"


def test_a_repeat_must_pass_the_csrf_check(lead):
    link = sign_in_path(lead)
    Client().post(link, PRESS)
    assert Client(enforce_csrf_checks=True).post(link, PRESS).status_code == 403
