from typing import Any

from django.core.exceptions import PermissionDenied
from django.shortcuts import get_object_or_404

from reviewer.access import LEAD, access_project
from reviewer.models import Member
from reviewer.models.judge import JudgeEndpoint, JudgeRun


def access_endpoint(user: Any) -> JudgeEndpoint:
    if not user.is_staff:
        raise PermissionDenied("Only an admin can set up the judge.")
    return JudgeEndpoint.current()


def access_run(user: Any, run_id: int) -> tuple[Member, JudgeRun]:
    """Its verdicts are read through `runs.visible_verdicts`."""
    run = get_object_or_404(JudgeRun.objects.select_related("study"), pk=run_id)
    return access_project(user, run.project_id, LEAD), run
