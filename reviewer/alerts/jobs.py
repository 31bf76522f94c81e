"""Check alerts and send their messages, on a queue of their own, so that a slow host holds up no other work."""

import json
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from ingest import ledger
from ingest.job_kinds import JobKind
from ingest.models import Job
from reviewer.alerts import matching, webhook
from reviewer.alerts.access import active_leads, lead_behind
from reviewer.alerts.message import message
from reviewer.models.alerts import Alert, Delivery
from reviewer.web.errors import Refused

GATE_PAUSE = timedelta(seconds=3)
VIEW_PAUSE = timedelta(seconds=10)
# While traces are still coming in, a check waits for the rest, but no longer than this.
LONGEST_PAUSE = timedelta(seconds=40)
BACK_OFF_SECONDS = (5, 20, 60, 300, 1800, 7200, 21_600)
KEPT_DELIVERIES = 50


def queue_checks() -> None:
    """Workers call this every few seconds."""
    now = timezone.now()
    of_project = {"project_id": OuterRef("project_id")}
    arriving = Job.objects.filter(queue__in=(ledger.DEFAULT_QUEUE, ledger.LONG_QUEUE), failed=False, **of_project)
    due = Q(checked__lte=now - LONGEST_PAUSE)
    due |= Q(~Exists(arriving), checked__lte=now - VIEW_PAUSE)
    due |= Q(about=Alert.About.GATE, checked__lte=now - GATE_PAUSE)
    led = Exists(active_leads().filter(user_id=OuterRef("author_id"), **of_project))
    queued = Exists(Job.objects.filter(pk=OuterRef("job"), handler=JobKind.CHECK_ALERT))
    for alert in Alert.objects.filter(due, led, ~queued):
        with transaction.atomic():
            unchanged = Alert.objects.filter(pk=alert.pk, job=alert.job)
            if unchanged.update(job=alert.job):  # of several workers, the first to lock the row queues the check
                job = ledger.enqueue(JobKind.CHECK_ALERT, alert.project_id, queue=ledger.ALERT_QUEUE, alert_id=alert.pk)
                unchanged.update(job=job.pk)


def check(job: Job, alert_id: int) -> None:
    alert = Alert.objects.filter(pk=alert_id).first()
    lead = alert and lead_behind(alert)
    if not alert or not lead:
        ledger.finish(job)
        return
    started = timezone.now()
    problem = ""
    try:
        new, revised = matching.unseen(lead, alert)
    except Refused as refusal:
        new, revised = [], []
        problem = str(refusal)
    with ledger.holding(job):
        still_there = Alert.objects.filter(pk=alert_id).update(checked=started, problem=problem)
        if still_there:
            matching.remember(alert, revised)
        if still_there and new:
            matching.remember(alert, new, queue_delivery(alert))
        ledger.finish(job)


def queue_delivery(alert: Alert, *, is_test: bool = False) -> Delivery:
    over = alert.deliveries.exclude(state=Delivery.State.WAITING).order_by("-pk")
    forgotten = list(over.values_list("pk", flat=True)[KEPT_DELIVERIES:])
    Delivery.objects.filter(pk__in=forgotten).delete()
    delivery = alert.deliveries.create(is_test=is_test)
    _queue_attempt(delivery)
    return delivery


def send(job: Job, delivery_id: int) -> None:
    delivery = Delivery.objects.select_related("alert__project").filter(pk=delivery_id).first()
    if not delivery:
        ledger.finish(job)
        return
    delivery.next_attempt = None
    _attempt(delivery)
    changes = {name: getattr(delivery, name) for name in ("state", "attempts", "result", "next_attempt")}
    with ledger.holding(job):
        still_there = Delivery.objects.filter(pk=delivery_id).update(**changes)
        if still_there and delivery.state == Delivery.State.WAITING:
            _queue_attempt(delivery)
        ledger.finish(job)


def _attempt(delivery: Delivery) -> None:
    alert = delivery.alert
    lead = lead_behind(alert)
    body = lead and message(lead, delivery)
    if not body:
        delivery.state = Delivery.State.DROPPED
        delivery.result = "Nothing was left to tell." if lead else "The alert has stopped."
        return
    delivery.attempts += 1
    try:
        status = webhook.post(alert.url, alert.secret, delivery.webhook_id, json.dumps(body).encode())
    except webhook.NotDelivered as failure:
        delivery.result = str(failure)
        _back_off(delivery)
    else:
        delivery.state = Delivery.State.SENT
        delivery.result = f"Answered {status}."


def _back_off(delivery: Delivery) -> None:
    if delivery.is_test or delivery.attempts > len(BACK_OFF_SECONDS):
        delivery.state = Delivery.State.FAILED
        return
    delivery.next_attempt = timezone.now() + timedelta(seconds=BACK_OFF_SECONDS[delivery.attempts - 1])


def _queue_attempt(delivery: Delivery) -> None:
    """Its rank puts a retry behind checks and first attempts."""
    project_id = delivery.alert.project_id
    job = ledger.enqueue(
        JobKind.SEND_ALERT, project_id, queue=ledger.ALERT_QUEUE, rank=delivery.attempts, delivery_id=delivery.pk
    )
    if delivery.next_attempt:
        Job.objects.filter(pk=job.pk).update(available_at=delivery.next_attempt)
