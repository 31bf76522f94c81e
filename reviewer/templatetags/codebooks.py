from django import template
from django.urls import reverse

from scoring.models import StoredCodebook

register = template.Library()


@register.filter
def codebook_url(version: StoredCodebook) -> str:
    """A shipped codebook has no row until the project uses it."""
    if version.pk:
        return reverse("codebook", args=[version.pk])
    return reverse("shipped_codebook", args=[version.project_id, version.name])
