import re

import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from reviewer.projects.actions import set_role
from reviewer.projects.invitations.actions import invite

PASSWORD = {"password1": "four tall larches", "password2": "four tall larches"}


@pytest.fixture
def link(api, lead, study):
    return api(lead).post(f"/api/v1/studies/{study.pk}/invitations/").data["url"]


def test_a_link_makes_one_account_and_seats_it(link, project, study):
    client = Client()
    assert client.get(link).status_code == 200
    assert client.post(link, {"username": "cy", **PASSWORD}).status_code == 302
    assert client.post(f"/studies/{study.pk}/next/").url.startswith("/assignments/")
    assert project.members.get(user__username="cy").role == "reviewer"
    assert not User.objects.get(username="cy").is_staff

    assert Client().post(link, {"username": "di", **PASSWORD}).status_code == 400
    assert not User.objects.filter(username="di").exists()


@pytest.mark.parametrize("username", ["ann", "ANN", "lead"])
def test_a_link_never_signs_in_to_an_existing_account(link, username):
    client = Client()
    assert "already exists" in client.post(link, {"username": username, **PASSWORD}).text
    assert get_user(client).is_anonymous


def test_someone_signed_in_joins_as_themselves_and_keeps_their_role(link, page_client, project, study, add_member):
    analyst = add_member("cy", "analyst")
    page_client(analyst).post(link)
    assert study.pool.get(user=analyst).exposure == {"role": "analyst"}
    assert project.members.get(user=analyst).role == "analyst"


@pytest.mark.parametrize("end", ["expires", "withdrawn", "closed", "sender steps down"])
def test_a_link_can_end_unused(link, page_client, lead, project, study, end):
    if end == "expires":
        project.invitations.update(expires=timezone.now())
    elif end == "withdrawn":
        page_client(lead).post(f"/projects/{project.pk}/invitations/{project.invitations.get().pk}/withdraw/")
    elif end == "closed":
        page_client(lead).post(f"/studies/{study.pk}/close/", {"despite_missing": "yes"})
    else:
        set_role(project, "ann", "lead")
        set_role(project, "lead", "analyst")
    assert Client().post(link, {"username": "cy", **PASSWORD}).status_code == 400


def test_only_a_lead_invites(api, project, add_member):
    assert api(add_member("cy", "analyst")).post(f"/api/v1/projects/{project.pk}/invitations/").status_code == 403


def test_the_people_page_gives_no_sign_in_link(page_client, lead, project, pair):
    page = page_client(lead).post(f"/projects/{project.pk}/people/", {"username": "ann", "role": "lead"}, follow=True)
    assert project.members.get(user=pair[0]).leads
    assert "/accounts/link/" not in page.text


def test_an_invitation_raises_a_members_role(project, page_client, add_member):
    link, client = invite(project.members.get(), "analyst"), page_client(add_member("cy"))
    assert "from reviewer to analyst" in client.get(link).text
    client.post(link)
    assert project.members.get(user__username="cy").role == "analyst"


@pytest.mark.parametrize("role", ["analyst", "lead"])
def test_an_invitation_that_adds_nothing_is_not_spent(project, page_client, add_member, role):
    link, client = invite(project.members.get(), "analyst"), page_client(add_member("cy", role))
    assert "adds nothing" in client.get(link).text
    assert client.post(link).status_code == 400
    assert project.members.get(user__username="cy").role == role
    assert Client().post(link, {"username": "di", **PASSWORD}).status_code == 302


def test_waiting_invitations_are_told_apart_and_the_right_one_is_withdrawn(link, project, lead, page_client):
    client = page_client(lead)
    made = client.post(f"/projects/{project.pk}/invitations/", {"role": "reviewer", "invitee": "Cy <b>"})
    assert "For Cy &lt;b&gt;" in made.text
    page = client.get(f"/projects/{project.pk}/people/").text
    forms = re.findall(r'action="([^"]+/withdraw/)".*?aria-label="Withdraw: ([^"]+)"', page, re.DOTALL)
    assert [name for _, name in forms] == [f"The link that ends in {link[-5:-1]}", "For Cy &lt;b&gt;"]

    client.post(forms[1][0])
    assert Client().get(made.context["link"]).status_code == 400
    assert Client().get(link).status_code == 200


def test_the_invited_person_does_not_see_what_they_were_called(api, lead, project):
    link = api(lead).post(f"/api/v1/projects/{project.pk}/invitations/", {"invitee": "the slow one"}).data["url"]
    assert str(project.invitations.get()) == "For the slow one"
    assert "slow one" not in Client().get(link).text
