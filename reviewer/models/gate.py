"""What a project asks of its agents' calls, and what its gate has answered."""

from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from ingest.fields import ExactJson, HostileText
from ingest.models import Project, StoredTrace
from reviewer.models.accounts import ApiToken
from reviewer.models.triage import Change
from scoring.gate.policies.policy import Policy

# An agent polls every second or so. After this long, it may be gone.
SILENCE = timedelta(seconds=15)


class Outcome(models.TextChoices):
    COMMIT = "commit"
    BLOCK = "block"
    DEFER = "defer"


class GateSetup(models.Model):
    """One row, so that a decision reads it in one query."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    # Each tool's name, with the fields of its `Requirement`.
    requirements = ExactJson(default=dict)
    wait_minutes = models.PositiveIntegerField(default=30)

    @classmethod
    def of(cls, project_id: int) -> "GateSetup":
        return next(iter(cls.objects.filter(pk=project_id)), None) or cls(project_id=project_id)


class Decision(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="decisions")
    # Kept for a call that was blocked or deferred. Keeping it for each commit would store a run once per write.
    trace = models.OneToOneField(StoredTrace, models.CASCADE, null=True, related_name="gate_decision")
    proposer = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", db_index=False)
    token = models.ForeignKey(ApiToken, models.SET_NULL, null=True, related_name="proposals")
    # The hash of the idempotency key, if there was one.
    key = models.CharField(max_length=64, default="")
    proposal_sha256 = models.CharField(max_length=64)
    run = HostileText()
    step = models.PositiveIntegerField()
    tool = HostileText()
    resource = HostileText()
    evidence = ExactJson()
    findings = ExactJson()
    policy = models.CharField(max_length=200)
    reason = HostileText()
    further_check = HostileText()
    created = models.DateTimeField(default=timezone.now)
    # Only `defer` ever changes, once: by a person's answer, or to `block` when nobody answers in time.
    outcome = models.CharField(max_length=10, choices=Outcome)
    expires = models.DateTimeField(null=True)
    answer = models.OneToOneField(Change, models.SET_NULL, null=True, related_name="answered_call")
    answered = models.DateTimeField(null=True)
    # When the agent last asked about its deferral, and whether it then said that it would ask no more.
    polled = models.DateTimeField(null=True)
    given_up = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "key"], condition=~models.Q(key=""), name="decision_once")
        ]
        indexes = [
            models.Index(fields=["project", "expires"], condition=models.Q(outcome="defer"), name="decision_waiting")
        ]

    @classmethod
    def waiting_calls(cls) -> "models.QuerySet[Decision]":
        return cls.objects.filter(outcome=Outcome.DEFER, expires__gt=timezone.now())

    @property
    def waiting(self) -> bool:
        return self.outcome == Outcome.DEFER and self.expires is not None and timezone.now() < self.expires

    @property
    def last_heard(self) -> datetime:
        return self.polled or self.created

    @property
    def agent_waits(self) -> bool:
        """A call can still be answered after its agent has left, since the agent may come back with the same key."""
        return self.waiting and not self.given_up and timezone.now() - self.last_heard < SILENCE

    @property
    def expired(self) -> bool:
        return self.expires is not None and not self.answered and not self.waiting

    @property
    def decision(self) -> str:
        return Outcome.BLOCK if self.expired else self.outcome

    @property
    def history(self) -> str:
        """What became of a deferral."""
        if self.answered:
            verb = "approved" if self.outcome == Outcome.COMMIT else "blocked"
            return f"{self.answer.who if self.answer else 'A person'} {verb} this call."
        return "Nobody answered in time, so the call was blocked." if self.expired else ""


class StoredPolicy(models.Model):
    """Never changed or deleted, since the gate's log names its version."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="policies", db_index=False)
    version = models.CharField(max_length=12)
    name = HostileText()
    document = ExactJson()
    active = models.BooleanField(default=False)
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(fields=["project", "version"], name="policy_once"),
            models.UniqueConstraint(fields=["project"], condition=models.Q(active=True), name="one_active_policy"),
        ]

    @property
    def policy(self) -> Policy:
        return Policy(self.document)
