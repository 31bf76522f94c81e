from typing import Any

from django.shortcuts import get_object_or_404

from reviewer.access import LEAD, access_project
from reviewer.models import Member
from reviewer.models.judge import JudgeRun


def access_checkable(user: Any, run_id: int) -> tuple[Member, JudgeRun]:
    run = get_object_or_404(JudgeRun.objects.select_related("codebook"), pk=run_id)
    return access_project(user, run.project_id, LEAD), run
