from functools import cached_property
from typing import Any

from django.db import models
from django.utils import timezone

from ingest.fields import ExactJson
from ingest.models import Project
from scoring.codebooks import Codebook, CodebookError, parse


class StoredCodebook(models.Model):
    """One version of a codebook: a draft until it is locked, and then unchangeable.

    A shipped codebook is copied here when it is locked, so a later release's edit cannot reach a study.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="codebooks")
    name = models.CharField(max_length=200)
    version = models.CharField(max_length=200)
    source = models.TextField()
    sha256 = models.CharField(max_length=64)
    saved_at = models.DateTimeField(default=timezone.now)
    locked_at = models.DateTimeField(null=True)
    # What the linter found, in sentences, when a lead locked it all the same.
    overridden_leaks = ExactJson(default=list)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "sha256"], name="codebook_once"),
            models.UniqueConstraint(fields=["project", "name", "version"], name="codebook_version_once"),
        ]

    def __str__(self) -> str:
        return f"{self.name} v{self.version}"

    def save(self, *args: Any, **options: Any) -> None:
        if StoredCodebook.objects.filter(pk=self.pk, locked_at__isnull=False).exists():
            raise CodebookError(f"{self} is locked, and can never change.")
        super().save(*args, **options)

    @property
    def is_draft(self) -> bool:
        return self.state == "draft"

    @property
    def state(self) -> str:
        if self.locked_at:
            return "locked"
        return "draft" if self.pk else "shipped"

    @property
    def reference(self) -> str:
        return f"{self.name}@{self.version}"

    @cached_property
    def parsed(self) -> Codebook:
        codebook = parse(self.source)
        if codebook.sha256 != self.sha256:
            raise CodebookError(f"The stored text of {self} no longer has the hash that it was saved with.")
        return codebook
