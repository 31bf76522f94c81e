"""What is added to a study beside its reviewers' labels. All of it is append-only."""

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from ingest.fields import ExactJson, HostileText
from reviewer.models.studies import Item, Label, Study


class OutsideLabel(models.Model):
    """A model's label or an imported one. It is compared with the reviewers' consensus, and never part of it."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="outside_labels")
    rater = HostileText()
    origin = models.CharField(max_length=20, choices=Label.Origin)
    # Empty when the source gave only a class.
    answers = ExactJson()
    class_name = HostileText()
    cited_steps = ExactJson(default=list)
    note = HostileText(default="")
    # The number of the log entry that began its import. Zero for a model's, and for imports that were not numbered.
    import_number = models.PositiveIntegerField(default=0)
    created = models.DateTimeField(default=timezone.now)


class Adjudication(models.Model):
    """The latest one sets its item's consensus."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="adjudications")
    adjudicator = models.ForeignKey(User, models.PROTECT, db_index=False)
    answers = ExactJson()
    class_name = models.CharField(max_length=200)
    reason = HostileText()
    created = models.DateTimeField(default=timezone.now)


class DeletedItem(models.Model):
    """Takes the place of an item whose trace was deleted. It holds the records that the log hashed, without text."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="deleted_items", db_index=False)
    item = models.BigIntegerField()
    record = ExactJson()
    labels = ExactJson()
    adjudications = ExactJson()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "item"], name="item_deleted_once")]


class LogEntry(models.Model):
    """One link of a study's hash chain. It holds ids and hashes only, so text can still be deleted."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="log", db_index=False)
    number = models.PositiveIntegerField()
    # Text, because the hash covers these very characters.
    at = models.CharField(max_length=40)
    kind = models.CharField(max_length=40)
    data = ExactJson()
    hash = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="log_never_forks")]
        indexes = [models.Index(fields=["study", "kind"], name="log_by_kind")]
