"""What analysts have done with traces, and what triage needs in order to find them."""

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from ingest.fields import ExactJson, HostileText
from ingest.models import Project, StoredTrace
from reviewer.models.accounts import Member


class State(models.TextChoices):
    OPEN = "open"
    ESCALATED = "escalated"
    CONFIRMED = "confirmed"
    DISMISSED = "dismissed"


class Standing(models.Model):
    """What a trace's latest changes come to. One that nobody has touched has no row, and is open."""

    trace = models.OneToOneField(StoredTrace, models.CASCADE, primary_key=True, related_name="standing")
    state = models.CharField(max_length=20, choices=State, default=State.OPEN, db_index=True)
    assignee = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")


class Tag(models.Model):
    trace = models.ForeignKey(StoredTrace, models.CASCADE, related_name="tags", db_index=False)
    name = models.CharField(max_length=50, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["trace", "name"], name="tag_once")]


class Change(models.Model):
    """One act of triage, on any number of traces. Its id is the version that a later act must have seen."""

    class Kind(models.TextChoices):
        STATE = "state"
        ASSIGNEE = "assignee"
        TAG = "tag"
        UNTAG = "untag"

    project = models.ForeignKey(Project, models.CASCADE, related_name="triage_changes")
    # Null when the product acted by itself.
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    kind = models.CharField(max_length=20, choices=Kind)
    # A state, a username or a tag.
    value = models.CharField(max_length=150)
    note = HostileText(default="")
    theme = HostileText(default="")
    count = models.PositiveIntegerField(default=0)
    created = models.DateTimeField(default=timezone.now)
    undone = models.BooleanField(default=False)

    @property
    def who(self) -> str:
        return self.author.username if self.author else "tracejury"

    @property
    def tag(self) -> str:
        """The tag that it added, if any."""
        return self.value if self.kind == self.Kind.TAG else ""

    @property
    def just_made(self) -> bool:
        return (timezone.now() - self.created).total_seconds() < 5

    @property
    def summary(self) -> str:
        """What was done, to follow its author's name."""
        if self.kind == self.Kind.STATE:
            return "reopened" if self.value == State.OPEN else self.value
        if self.kind == self.Kind.ASSIGNEE:
            return f"assigned to {self.value}" if self.value else "unassigned"
        return f"tagged “{self.value}”" if self.kind == self.Kind.TAG else f"removed the tag “{self.value}”"


class ChangedTrace(models.Model):
    change = models.ForeignKey(Change, models.CASCADE, related_name="reached")
    trace = models.ForeignKey(StoredTrace, models.CASCADE, related_name="triage_history")


class WeighedFinding(models.Model):
    """A copy of a finding that a trace had when it was decided, since rescoring replaces the original."""

    trace = models.ForeignKey(StoredTrace, models.CASCADE, related_name="+")
    risk = models.CharField(max_length=100)
    quote = HostileText()
    evidence = ExactJson()


class SavedView(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="saved_views", db_index=False)
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    name = models.CharField(max_length=60)
    query = models.TextField()

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="saved_view_once")]


class Visit(models.Model):
    """When a member last had triage open, and the newest trace id then and at the end of the visit before."""

    member = models.OneToOneField(Member, models.CASCADE, primary_key=True)
    at = models.DateTimeField()
    newest = models.BigIntegerField()
    newest_before = models.BigIntegerField()


class Facet(models.Model):
    """A tool that a trace called, or one `key=value` of its metadata."""

    trace = models.ForeignKey(StoredTrace, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=10)
    value = HostileText()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["trace", "kind", "value"], name="facet_once")]
        # With `kind` first, SQLite would count a view's tools by reading every tool of every project.
        indexes = [models.Index(fields=["value", "kind", "trace"], name="facet_traces")]


class SearchText(models.Model):
    """A trace's words, between spaces. A hand-written migration keeps the database's own text index on them."""

    trace = models.OneToOneField(StoredTrace, models.CASCADE, primary_key=True, related_name="+")
    words = models.TextField()
