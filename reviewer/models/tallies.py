from django.db import models

from ingest.fields import ExactJson
from reviewer.models.accounts import Member


class Tally(models.Model):
    """An overview or a comparison that a worker counts for one member: too many traces for a request."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="+", db_index=False)
    # A hash of what was asked, and of the studies that blinded the member then.
    key = models.CharField(max_length=64)
    # Not a foreign key, which every finished job would have to look for.
    job = models.BigIntegerField(default=0)
    percent = models.PositiveSmallIntegerField(default=0)
    figures = ExactJson(null=True)
    counted = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "key"], name="tally_once")]
