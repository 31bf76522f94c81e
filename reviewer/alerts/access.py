from typing import Any

from django.db.models import Count, QuerySet
from django.shortcuts import get_object_or_404

from reviewer.access import LEAD, access_project, visible_traces
from reviewer.models import Member, Role
from reviewer.models.alerts import Alert, Delivery

SHOWN_DELIVERIES = 10


def access_alert(user: Any, alert_id: int) -> tuple[Member, Alert]:
    alert = get_object_or_404(Alert, pk=alert_id)
    return access_project(user, alert.project_id, LEAD), alert


def active_leads() -> QuerySet[Member]:
    return Member.objects.filter(role=Role.LEAD, user__is_active=True)


def lead_behind(alert: Alert) -> Member | None:
    """None once its author has left or no longer leads, which stops the alert."""
    return active_leads().filter(project_id=alert.project_id, user_id=alert.author_id).first()


def visible_deliveries(member: Member, alert: Alert) -> list[Delivery]:
    """The latest, each with the number of its traces that this member may see. One with none is left out."""
    deliveries = list(alert.deliveries.order_by("-pk"))
    seen = visible_traces(member).filter(alert_matches__delivery__in=deliveries)
    counts = dict(seen.values_list("alert_matches__delivery").annotate(Count("pk")))
    for delivery in deliveries:
        delivery.count = counts.get(delivery.pk, 0)
    shown = [delivery for delivery in deliveries if delivery.is_test or delivery.count]
    return shown[:SHOWN_DELIVERIES]
