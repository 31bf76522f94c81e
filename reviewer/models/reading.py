"""Reading a project's stored traces again, and what came of it."""

from django.db import models
from django.utils import timezone

from ingest.fields import ExactJson, HostileText
from ingest.models import Job, Project, StoredTrace


class Rereading(models.Model):
    """A project keeps only its latest."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    # Not a foreign key, which every finished job would have to look for.
    job = models.BigIntegerField(default=0)
    total = models.PositiveIntegerField()
    read = models.PositiveIntegerField(default=0)
    # The id of the last trace that has been read, after which it resumes.
    reached = models.BigIntegerField(default=0)
    finished = models.DateTimeField(null=True)

    @property
    def state(self) -> str:
        if self.finished:
            return "done"
        return "failed" if Job.objects.filter(pk=self.job, failed=True).exists() else "running"

    @property
    def percent(self) -> int:
        return 100 if self.finished else min(100 * self.read // (self.total or 1), 99)


class RereadTrace(models.Model):
    """A new revision with what changed, or a trace that stays as it was with why it could not be read."""

    rereading = models.ForeignKey(Rereading, models.CASCADE, related_name="traces")
    trace = models.ForeignKey(StoredTrace, models.CASCADE, related_name="+")
    # For each of the row's fields that changed, its value before and after.
    changes = ExactJson(default=dict)
    error = HostileText(default="")
