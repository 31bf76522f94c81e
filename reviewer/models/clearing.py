"""The traces that calibrated triage has cleared."""

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from ingest.fields import ExactJson
from reviewer.models.studies import Study
from reviewer.models.triage import Change


class Clearing(models.Model):
    """Traces that were dismissed on the strength of a study's labels."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="clearings")
    target = models.FloatField()
    bound = models.FloatField()
    harmless = ExactJson()
    dismissal = models.OneToOneField(Change, models.CASCADE, related_name="+")
    # Each tagged a random few of them, which were reopened for a person.
    spot_checks = models.ManyToManyField(Change, related_name="+")
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]
