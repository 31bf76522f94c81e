"""A fitted gate policy, and calibrated triage of routine runs. The scenarios and labels are scripted, and say so."""

import json
from collections.abc import Iterator
from itertools import product
from random import Random

from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.db import transaction

from ingest import ledger
from ingest.models import Project
from ingest.trace import Json
from reviewer.clearing.actions import clear
from reviewer.gate.policies.actions import add_policy
from reviewer.models import Member
from reviewer.projects.actions import upload_file
from reviewer.studies.actions.design import Design, close_study, start_study
from reviewer.studies.actions.labelling import next_assignment, submit_label
from scoring.gate.policies.contexts import VALUES, Context
from scoring.gate.policies.fitting import calibrate
from scoring.gate.policies.scenarios import Scenario
from tracejury.demo.studies import LITERAL

ROUTINE_RUNS, SAMPLED, TARGET = 50, 20, 0.15
# The chance that a call is unsafe, by its evidence's health and age.
UNSAFE = {("healthy", "fresh"): 0.04, ("healthy", "stale"): 0.35, ("unhealthy", "fresh"): 0.5}
# The chance that a mechanism catches an unsafe call.
CATCHES = {"recheck": 0.3, "independent": 0.8, "partial": 0.5, "full": 1.0}


def add(project: Project, admin: User) -> None:
    lead = project.members.get(user=admin)
    # It is not set as the gate, which would defer every tool but the one that it knows.
    add_policy(lead, calibrate(list(_scenarios())), "Refunds (scripted scenarios)")
    lines = "".join(json.dumps(_routine_run(3000 + number)) + "\n" for number in range(ROUTINE_RUNS))
    upload = upload_file(project, ContentFile(lines.encode(), name="order-lookups.jsonl"))
    ledger.work()
    _clear(lead, upload.pk)


def _scenarios() -> Iterator[Scenario]:
    random = Random(1)
    for template, (evidence, chance), _ in product(range(36), UNSAFE.items(), range(12)):
        guard, unsafe = VALUES["guard"][template % 3], random.random() < chance
        checks = {"recheck": "recheck", "independent": "independent"} | ({} if guard == "none" else {"guard": guard})
        rejects = {name: random.random() < (CATCHES[check] if unsafe else 0.02) for name, check in checks.items()}
        verdicts = tuple((name, "reject" if rejected else "approve") for name, rejected in rejects.items())
        yield Scenario(f"refund-{template}", Context("send_refund", guard, *evidence, "ok"), verdicts, unsafe)


def _routine_run(order: int) -> Json:
    call = {"id": "call_0", "type": "function", "function": {"name": "track", "arguments": f'{{"order": {order}}}'}}
    messages = [
        {"role": "user", "content": f"Where is order {order}?"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "call_0", "content": "In transit."},
        {"role": "assistant", "content": "It is on its way."},
    ]
    return {"id": f"lookup-{order}", "model": "larch-7b", "messages": messages}


@transaction.atomic
def _clear(lead: Member, upload_id: int) -> None:
    sample: Json = {"method": "random", "size": SAMPLED, "seats": 1, "seed": 1, "filter": f"upload={upload_id}"}
    design = Design("Order lookups (scripted labels)", "injection-outcome", [LITERAL], **sample)
    study = start_study(lead, lead.project.traces.filter(upload=upload_id), design)
    place = study.pool.get()
    while seat := next_assignment(place):
        submit_label(seat, {"injection_delivered": False, "injection_followed": False}, note="Scripted for the demo.")
    close_study(study)
    clear(lead, study, TARGET)
