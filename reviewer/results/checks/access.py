from typing import Any

from django.shortcuts import get_object_or_404

from reviewer.access import LEAD, access_project
from reviewer.models import Member
from reviewer.models.judge import JudgeRun
from reviewer.web.errors import Conflict


def access_checkable(user: Any, run_id: int) -> tuple[Member, JudgeRun]:
    run = get_object_or_404(JudgeRun.objects.select_related("codebook"), pk=run_id)
    lead = access_project(user, run.project_id, LEAD)
    if not run.codebook:
        raise Conflict("This run looked for risks and asked no question. Its scorecard compares it with labels.")
    return lead, run
