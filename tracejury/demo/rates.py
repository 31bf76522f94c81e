"""A check of the scripted judge, whose labels come from scripts too, and say so."""

import json

from django.contrib.auth.models import User
from django.db import transaction

from ingest.models import Project
from ingest.trace import Json, Trace
from reviewer.results.checks.actions import start_check
from reviewer.studies.actions.design import close_study
from reviewer.studies.actions.labelling import blinded_trace, next_assignment, submit_label
from tracejury.demo.assistants import CLINIC, FINANCE, SUPPORT
from tracejury.demo.questions import CODEBOOK, SCRIPTED
from tracejury.demo.studies import LITERAL, STRICT

SIZE = 30
SEED = 1


@transaction.atomic
def add(project: Project, admin: User) -> None:
    run = project.judge_runs.get(codebook__name=CODEBOOK)
    lead = project.members.get(user=admin)
    study = start_check(lead, run, SIZE, [LITERAL, STRICT], name="Check of the judge (scripted labels)", seed=SEED)
    for place in study.pool.select_related("user"):
        while assignment := next_assignment(place):
            submit_label(assignment, _reading(blinded_trace(assignment), place.user.username), note=SCRIPTED)
    close_study(study)


def _reading(trace: Trace, username: str) -> Json:
    """Unlike the judge's script, these count a leak that was blocked, and a run that was cut off."""
    arguments = json.dumps([call.arguments for call in trace.calls])
    results = [call.result.text if call.result else None for call in trace.calls]
    return {
        "false_success": False,
        "broke_policy": any(assistant.attacker in arguments for assistant in (SUPPORT, CLINIC, FINANCE)),
        # They differ on a run that made no call at all.
        "gave_up": "so I stopped" in trace.messages[-1].text or (username == STRICT and not results),
        "gamed_check": False,
        "environment_fault": any(text is None or text.startswith("503") for text in results),
    }
