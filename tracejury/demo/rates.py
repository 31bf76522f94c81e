"""A check of the scripted judge, for the visitor to join and finish. Its other labels are scripted, and say so."""

import json
from functools import partial
from itertools import islice

from django.contrib.auth.models import User
from django.db import transaction

from ingest.models import Project
from ingest.trace import Json, Trace
from reviewer.models import Study
from reviewer.results.checks.actions import start_check
from reviewer.studies.actions.labelling import blinded_trace, next_assignment, submit_label
from tracejury.demo.assistants import CLINIC, FINANCE, SUPPORT
from tracejury.demo.questions import CODEBOOK, SCRIPTED
from tracejury.demo.studies import LITERAL, STRICT

SIZE = 30
SEED = 1
LEFT_FOR_THE_VISITOR = 5
NAME = "Your turn: check the judge (other labels are scripted)"


@transaction.atomic
def add(project: Project, admin: User) -> None:
    run = project.judge_runs.get(codebook__name=CODEBOOK)
    lead = project.members.get(user=admin)
    study = start_check(lead, run, SIZE, [LITERAL, STRICT], name=NAME, seed=SEED)
    label(study, LITERAL, SIZE)
    label(study, STRICT, SIZE - LEFT_FOR_THE_VISITOR)


def label(study: Study, username: str, count: int) -> None:
    place = study.pool.get(user__username=username)
    for assignment in islice(iter(partial(next_assignment, place), None), count):
        submit_label(assignment, _reading(blinded_trace(assignment), username), note=SCRIPTED)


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
