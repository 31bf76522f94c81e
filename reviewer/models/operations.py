from django.db import models

from ingest.fields import ExactJson


class Worker(models.Model):
    """A `tracejury worker`, as it last reported. Jobs do not depend on this row."""

    name = models.CharField(max_length=300, primary_key=True)
    # By queue.
    processes = ExactJson()
    seen = models.DateTimeField()


class FilePart(models.Model):
    """Part of a file in `DatabaseStorage`."""

    name = models.CharField(max_length=300)
    number = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "number"], name="file_part_once")]


class Milestone(models.Model):
    """Something that an installation does once, such as adding the demo."""

    name = models.CharField(max_length=50, primary_key=True)
