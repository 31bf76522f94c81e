import pytest
from django.utils import timezone
from standardwebhooks import Webhook, WebhookVerificationError

from ingest import ledger
from ingest.models import Job
from reviewer.alerts import webhook
from reviewer.alerts.jobs import BACK_OFF_SECONDS
from reviewer.models.alerts import Alert, Delivery, new_secret
from reviewer.web.errors import Refused
from tests.support.command import environment, run_cli
from tests.support.markup import unwrapped
from tests.support.processes import wait_for
from tests.support.receiver import DRIP, receiving
from tests.support.server import Server
from tests.support.traces import benign, leaking


def retry_now():
    Job.objects.update(available_at=timezone.now())
    ledger.work()


@pytest.fixture
def tested(api, lead, add_alert):
    def tested(alert=None):
        """How a test message fared."""
        url = f"/api/v1/alerts/{(alert or add_alert())['id']}/"
        assert api(lead).post(f"{url}test/").status_code == 202
        ledger.work()
        return api(lead).get(url).json()["deliveries"][0]

    return tested


def test_a_retry_waits_and_keeps_its_id_and_is_signed(project, upload, add_alert, later, hook):
    secret = add_alert()["secret"]
    hook.answers = [500, 429]
    upload(project, [benign()])
    assert len(later()) == 1
    ledger.work()
    assert len(hook.calls) == 1
    retry_now()
    retry_now()
    assert len({headers["webhook-id"] for _, headers in hook.calls}) == 1
    assert [Webhook(secret).verify(*call)["data"]["count"] for call in hook.calls] == [1, 1, 1]
    with pytest.raises(WebhookVerificationError):
        Webhook(new_secret()).verify(*hook.calls[0])
    assert Delivery.objects.values_list("state", "attempts").get() == ("sent", 3)
    assert not Job.objects.exists()


def test_retries_end(project, upload, add_alert, later, hook):
    add_alert()
    hook.answers = [503] * 20
    upload(project, [benign()])
    later()
    for _ in range(10):
        retry_now()
    assert len(hook.calls) == len(BACK_OFF_SECONDS) + 1
    assert Delivery.objects.values_list("state", "result").get() == ("failed", "Answered 503.")


def test_deleting_an_alert_ends_its_retries(project, lead, api, upload, add_alert, later, hook):
    alert = add_alert()
    hook.answers = [500]
    upload(project, [benign()])
    later()
    assert api(lead).delete(f"/api/v1/alerts/{alert['id']}/").status_code == 204
    retry_now()
    assert len(hook.calls) == 1
    assert not Job.objects.exists()


@pytest.mark.parametrize("status", [302, 307])
def test_no_redirect_is_followed(tested, hook, status):
    hook.answers = [status]
    assert "redirect" in tested()["result"]
    assert len(hook.calls) == 1


def test_no_proxy_is_used(tested, hook, monkeypatch):
    with receiving() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert tested()["state"] == "sent"
    assert (len(hook.calls), proxy.calls) == (1, [])


def test_an_answer_that_drips_is_cut_off(tested, hook, monkeypatch):
    monkeypatch.setattr(webhook, "TIMEOUT_SECONDS", 0.3)
    hook.answers = [DRIP]
    assert tested()["result"] == "No answer came in 0.3 seconds."


def test_the_host_is_checked_again_at_sending(tested, add_alert, hook, settings):
    alert = add_alert()
    settings.WEBHOOK_HOSTS = []
    assert "TRACEJURY_WEBHOOK_HOSTS" in tested(alert)["result"]
    assert hook.calls == []


@pytest.mark.parametrize(
    "url",
    [
        "http://hooks.example/",
        "https://other.example/",
        "https://hooks.example.other.example/",
        "https://sub.hooks.example/",
        "https://hooks.example@other.example/",
        "https://other.example\\@hooks.example/",
        "https://name:word@hooks.example/",
        "https://hooks.example:99999/",
        "https://hooks.example/a\r\nb",
        "ftp://hooks.example/",
        "http://localhost/",
        "https://[",
    ],
)
def test_an_address_is_refused_without_a_connection(settings, url):
    settings.WEBHOOK_HOSTS = ["hooks.example", "::1"]
    assert webhook.allowed_address("https://HOOKS.example:8443/a?b=c")
    assert webhook.allowed_address("http://[::1]:9/")
    with pytest.raises(Refused):
        webhook.allowed_address(url)


@pytest.mark.parametrize("query", ["rsik=DataLeak", "severity=awful", "where=outcom=1"])
def test_a_query_that_triage_cannot_read_is_refused(api, lead, project, hook, query):
    answer = api(lead).post(f"/api/v1/projects/{project.pk}/alerts/", {"url": hook.url, "query": query})
    assert answer.status_code == 400
    assert not Alert.objects.exists()


def test_the_page_adds_an_alert_and_keeps_its_address_private(page_client, lead, project, add_member, hook, settings):
    url = f"/projects/{project.pk}/alerts/"
    client = page_client(lead)
    assert 'value="tag=urgent"' in client.get(url, {"query": "tag=urgent"}).text
    assert "may not be called" in client.post(url, {"about": "view", "url": "http://localhost/"}).text
    page = client.post(url, {"about": "view", "query": "tag=urgent", "url": hook.url}, follow=True).text
    secret = Alert.objects.get().secret
    assert secret in page
    assert "private-path" not in page
    assert secret not in page_client(add_member("other", "lead")).get(url).text
    settings.WEBHOOK_HOSTS = []
    assert "Nothing is sent anywhere" in unwrapped(client.get(url))


def test_a_real_worker_sends_one_message_and_a_restored_one_goes_on(new_install, tmp_path_factory):
    allowed = {"TRACEJURY_WEBHOOK_HOSTS": "hooks.example, 127.0.0.1"}
    backup = tmp_path_factory.mktemp("backup") / "backup.zip"
    with receiving() as hook:
        with Server(env=allowed) as server:
            api = server.api()
            project = api.post("projects/", {"name": "Campaign"})["id"]
            alert = api.post(f"projects/{project}/alerts/", {"url": hook.url, "query": "flagged=true"})
            api.upload(project, [leaking("a"), leaking("b"), benign()])

            def sent():
                return [each for each in api.get(f"alerts/{alert['id']}/")["deliveries"] if each["state"] == "sent"]

            wait_for(sent, "the message")
            server.cli("backup", str(backup))
        assert run_cli(environment(new_install["TRACEJURY_HOME"]) | new_install, "restore", str(backup)).returncode == 0
        with Server(env=allowed | new_install) as restored:
            restored.api().upload(project, [leaking("c")])
            wait_for(lambda: len(hook.calls) > 1, "the restored server's message")
    first, second = (Webhook(alert["secret"]).verify(*call)["data"] for call in hook.calls)
    assert (first["count"], second["count"]) == (2, 1)
    assert first["url"] == f"{server.url}/projects/{project}/triage/?flagged=true"
