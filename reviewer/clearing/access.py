from typing import Any

from django.shortcuts import get_object_or_404

from reviewer.access import access_results
from reviewer.models import Member
from reviewer.models.clearing import Clearing


def access_clearing(user: Any, clearing_id: int) -> tuple[Member, Clearing]:
    """It follows from a study's results, so it is hidden with them."""
    clearing = get_object_or_404(Clearing.objects.select_related("dismissal"), pk=clearing_id)
    return access_results(user, clearing.study_id)[0], clearing
