from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from ingest.fields import ExactJson, HostileText
from ingest.models import StoredTrace
from ingest.text import Span
from scoring.models import StoredFinding


class Comment(models.Model):
    """A remark on some text of a trace. Unlike a finding, it does not flag the trace."""

    trace = models.ForeignKey(StoredTrace, models.CASCADE, related_name="comments")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    text = HostileText()
    evidence = ExactJson()
    # Null until one from an earlier release is first listed.
    quote = HostileText(null=True)
    theme = HostileText(default="")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    @property
    def spans(self) -> list[Span]:
        return [Span(*span) for span in self.evidence]


class Authorship(models.Model):
    """Who added a finding."""

    finding = models.OneToOneField(StoredFinding, models.CASCADE, primary_key=True)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    # Null if an earlier release added it.
    created = models.DateTimeField(null=True)
    theme = HostileText(default="")
