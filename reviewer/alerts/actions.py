"""Add an alert, test it, and say how a project's alerts are doing."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.http import QueryDict

from ingest.locks import hold_off_deletions, lock_for_storing
from reviewer.alerts import matching, webhook
from reviewer.alerts.access import lead_behind, visible_deliveries
from reviewer.alerts.jobs import queue_delivery
from reviewer.models import Member
from reviewer.models.alerts import Alert, Delivery
from reviewer.traces.filters import filtered
from reviewer.traces.query import NAMES, changed
from reviewer.web.errors import Conflict, Refused

MAX_ALERTS = 20
# They arrange a page of triage, and select nothing.
ARRANGING = {"grouped", "cursor"}


@dataclass
class Status:
    alert: Alert
    # Why it sends nothing, if it does not.
    stopped: str
    deliveries: list[Delivery]

    @property
    def sending(self) -> bool:
        return any(each.state == Delivery.State.WAITING for each in self.deliveries)


def add_alert(lead: Member, site: str, url: str, about: str, query: str, **options: Any) -> Alert:
    """`site` is this server's address, for links."""
    webhook.allowed_address(url)
    alert = Alert(project=lead.project, author=lead.user, site=site.rstrip("/"), url=url, about=about, **options)
    backlog = []
    if about == Alert.About.VIEW:
        alert.query = _filters(lead, query)
        backlog = matching.backlog(lead, alert)
    with transaction.atomic():
        project = lock_for_storing(lead.project_id)
        if project.alerts.count() >= MAX_ALERTS:
            raise Refused(f"The limit is {MAX_ALERTS} alerts in a project. Delete one first.")
        alert.save()
        matching.remember(alert, backlog)
    return alert


@transaction.atomic
def send_test(alert: Alert) -> Delivery:
    hold_off_deletions(alert.project_id)
    if not lead_behind(alert):
        raise Conflict(_why_stopped(alert))
    on_its_way = alert.deliveries.filter(is_test=True, state=Delivery.State.WAITING).first()
    return on_its_way or queue_delivery(alert, is_test=True)


@transaction.atomic
def delete_alert(alert: Alert) -> None:
    # Its row is locked first, so that a check which is under way adds nothing behind the deletion.
    Alert.objects.select_for_update().filter(pk=alert.pk).first()
    alert.matches.all().delete()
    alert.delete()


def statuses(member: Member) -> list[Status]:
    return [status(member, alert) for alert in member.project.alerts.select_related("author").order_by("-pk")]


def status(member: Member, alert: Alert) -> Status:
    return Status(alert, _why_stopped(alert), visible_deliveries(member, alert))


def _filters(lead: Member, query: str) -> str:
    """Triage passes over a name that it does not know. Here that would be an alert on every trace."""
    given = QueryDict(query.removeprefix("?"))
    unknown = sorted(given.keys() - {*NAMES, *ARRANGING})
    if unknown:
        raise Refused(f"A view has no filter called “{unknown[0][:50]}”. Copy what follows the ? in triage's address.")
    # What an alert tells of is new anyway, and `new` would move with each visit.
    filters = changed(given, new=None)
    filtered(lead, filters)
    return filters.urlencode()


def _why_stopped(alert: Alert) -> str:
    if not lead_behind(alert):
        return f"{alert.author.username} no longer leads this project, so their alert has stopped."
    try:
        webhook.allowed_address(alert.url)
    except Refused as refusal:
        return str(refusal)
    return alert.problem
