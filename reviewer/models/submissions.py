from django.db import models
from django.utils import timezone


class Submission(models.Model):
    """A recent press of a form's button: see `reviewer.web.once`."""

    key = models.CharField(max_length=64, primary_key=True)
    created = models.DateTimeField(default=timezone.now, db_index=True)
    # Its status, where it led and the cookies that it set. Null while it is being handled.
    answer = models.JSONField(null=True)
