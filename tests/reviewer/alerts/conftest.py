import pytest
from django.db.models import F

from ingest import ledger
from reviewer.alerts.jobs import LONGEST_PAUSE, queue_checks
from reviewer.models.alerts import Alert
from tests.support.receiver import receiving


@pytest.fixture
def hook(settings):
    settings.WEBHOOK_HOSTS = ["127.0.0.1"]
    with receiving() as receiver:
        yield receiver


@pytest.fixture
def add_alert(api, lead, project, hook):
    def add_alert(query="", user=lead, **more):
        body = {"url": hook.url, "query": query, **more}
        answer = api(user).post(f"/api/v1/projects/{project.pk}/alerts/", body, format="json")
        assert answer.status_code == 201, answer.content
        return answer.json()

    return add_alert


@pytest.fixture
def later(hook):
    def later(pause=LONGEST_PAUSE):
        """Do what a worker would after this pause. Returns the messages that came."""
        before = len(hook.calls)
        Alert.objects.update(checked=F("checked") - pause)
        queue_checks()
        ledger.work(ledger.ALERT_QUEUE)
        return hook.messages[before:]

    return later
