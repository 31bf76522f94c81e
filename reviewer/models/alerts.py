"""Webhooks, the traces that each has matched, and its messages. No row holds a trace's text."""

from base64 import b64encode
from datetime import timedelta
from secrets import token_bytes
from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from ingest.models import Project, StoredTrace

OVERDUE = timedelta(minutes=3)


def new_secret() -> str:
    return f"whsec_{b64encode(token_bytes(32)).decode()}"


class Alert(models.Model):
    class About(models.TextChoices):
        VIEW = "view", "Traces that come into a view"
        GATE = "gate", "Gate calls that wait for a person"

    project = models.ForeignKey(Project, models.CASCADE, related_name="alerts")
    # It sees what this lead sees, and only while they lead.
    author = models.ForeignKey(User, models.CASCADE, related_name="+")
    name = models.CharField(max_length=100, default="")
    about = models.CharField(max_length=10, choices=About, default=About.VIEW)
    query = models.TextField(default="")
    url = models.CharField(max_length=2000)
    secret = models.CharField(max_length=100, default=new_secret)
    with_text = models.BooleanField(default=False)
    # The address by which its author reached this server. A worker has no request to tell it.
    site = models.CharField(max_length=500)
    created = models.DateTimeField(default=timezone.now)
    checked = models.DateTimeField(default=timezone.now)
    # The id of its latest check in the ledger.
    job = models.BigIntegerField(default=0)
    # Why the latest check could not read the query.
    problem = models.TextField(default="")

    def __str__(self) -> str:
        if self.name:
            return self.name
        if self.about == self.About.GATE:
            return "The gate"
        return f"Alert {self.pk}"

    @property
    def host(self) -> str:
        """The rest of a webhook's address is often its password."""
        return urlsplit(self.url).netloc

    @property
    def filters(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in parse_qsl(self.query))

    @property
    def overdue(self) -> bool:
        return timezone.now() - self.checked > OVERDUE


class Delivery(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting"
        SENT = "sent"
        FAILED = "failed"
        DROPPED = "dropped"

    alert = models.ForeignKey(Alert, models.CASCADE, related_name="deliveries")
    message_id = models.UUIDField(default=uuid4)
    is_test = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.PositiveIntegerField(default=0)
    # In our own words. Nothing that the receiver says is kept.
    result = models.TextField(default="")
    next_attempt = models.DateTimeField(null=True)

    # How many of its traces a reader may see, set by `visible_deliveries`.
    count = 0

    @property
    def webhook_id(self) -> str:
        return f"msg_{self.message_id.hex}"


class Match(models.Model):
    """An alert has seen this trace, and will not tell of it again."""

    alert = models.ForeignKey(Alert, models.CASCADE, related_name="matches", db_index=False)
    trace = models.ForeignKey(StoredTrace, models.CASCADE, related_name="alert_matches")
    # Null for the backlog, for a later revision of a run that was seen, and once the delivery is forgotten.
    delivery = models.ForeignKey(Delivery, models.SET_NULL, null=True, related_name="matches")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["alert", "trace"], name="match_once")]
