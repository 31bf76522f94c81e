"""What a study's rates need beside its labels."""

from django.db import models
from django.utils import timezone

from reviewer.models.judge import JudgeRun
from reviewer.models.studies import Item, Study


class Frame(models.Model):
    """The units that a study was drawn from. A trace's risk can change, so its stratum is kept from the start."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="+")
    # The hash of each stratum's name, with the id of each unit's trace. A deleted trace's id stays.
    strata = models.JSONField()


class Meaning(models.Model):
    """What a lead says that one value of an earlier grader's label means."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="meanings", db_index=False)
    # A hash of the label's key and value, since their text must go when their traces do.
    value_sha256 = models.CharField(max_length=64)
    meaning = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "value_sha256"], name="one_meaning")]


class ReadDisagreement(models.Model):
    """The first time that a lead was shown where a judge run and an item's people differ."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="+", db_index=False)
    run = models.ForeignKey(JudgeRun, models.CASCADE, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "run"], name="disagreement_read_once")]
