from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User

pytestmark = pytest.mark.django_db


def test_adduser_reads_a_password_from_standard_input(cli):
    assert cli("adduser", "ada", "--admin", "--password-stdin", stdin="correct horse\n").stdout == "Added ada.\n"
    ada = User.objects.get()
    assert ada.is_staff
    assert ada.check_password("correct horse")


def test_adduser_without_a_password_prints_a_link_that_works_once(cli, client):
    link = urlsplit(cli("adduser", "ada").stdout.split()[-1]).path
    assert not User.objects.get().is_staff
    assert client.post(link).status_code == 302
    assert client.post(link).status_code == 400


@pytest.mark.parametrize(
    ("args", "reason"),
    [
        (["adduser", "lead"], "already exists"),
        (["adduser", "two words"], "valid username"),
        (["adduser", "ada", "--password-stdin"], "no password"),
        (["token", "ada"], "no account named ada"),
        (["link", "ada"], "no account named ada"),
    ],
)
def test_a_refusal_gives_its_reason_and_changes_nothing(cli, lead, args, reason):
    refused = cli(*args)
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert reason in refused.stderr
    assert list(User.objects.all()) == [lead]


def test_token_prints_a_working_token_and_nothing_else(cli, client, project):
    [token] = cli("token", "lead").stdout.splitlines()
    answer = client.get("/api/v1/projects/", headers={"Authorization": f"Token {token}"})
    assert answer.json() == [{"id": project.pk, "name": project.name}]
