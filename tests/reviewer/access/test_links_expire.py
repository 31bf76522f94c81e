from datetime import datetime, timedelta

import pytest
from django.test import Client
from django.utils import timezone

from reviewer.accounts.links import SignInTokens, sign_in_path
from reviewer.projects.invitations.actions import invite

MINUTE = timedelta(minutes=1)


@pytest.mark.parametrize(("age", "status"), [(timedelta(days=3) - MINUTE, 302), (timedelta(days=3) + MINUTE, 400)])
def test_a_sign_in_link_lasts_three_days(lead, monkeypatch, age, status):
    link = sign_in_path(lead)
    monkeypatch.setattr(SignInTokens, "_now", lambda _: datetime.now() + age)
    assert Client().post(link).status_code == status


def test_a_sign_in_link_ends_with_a_new_password_and_fits_no_one_else(lead, add_member):
    link, other = sign_in_path(lead), add_member("ann")
    assert Client().get(link.replace(f"/{lead.pk}/", f"/{other.pk}/")).status_code == 400
    lead.set_password("four tall larches")
    lead.save()
    assert Client().get(link).status_code == 400


@pytest.mark.parametrize(("age", "status"), [(timedelta(days=7) - MINUTE, 200), (timedelta(days=7) + MINUTE, 400)])
def test_an_invitation_lasts_a_week(project, monkeypatch, age, status):
    link, later = invite(project.members.get(), "reviewer"), timezone.now() + age
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert Client().get(link).status_code == status
