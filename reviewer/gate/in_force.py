"""Everything that a project has set for its gate, read in one query."""

import json
from typing import NamedTuple

from reviewer.gate.policies.actions import active_policy
from reviewer.gate.sql import first_row
from reviewer.models.gate import GateSetup, StoredPolicy
from scoring.custom.scanner import Scanner
from scoring.gate.rules import Policy
from scoring.jobs import project_scanner
from scoring.models.setups import DetectorSetup

SETTINGS = f"""
SELECT detectors.source, gate.requirements, gate.wait_minutes,
    EXISTS (SELECT 1 FROM {StoredPolicy._meta.db_table} WHERE project_id = detectors.project_id AND active)
FROM {DetectorSetup._meta.db_table} detectors
LEFT JOIN {GateSetup._meta.db_table} gate ON gate.project_id = detectors.project_id
WHERE detectors.project_id = %s
"""


class InForce(NamedTuple):
    scanner: Scanner
    setup: GateSetup
    policy: Policy | None


def in_force(project_id: int) -> InForce:
    if not (row := first_row(SETTINGS, project_id)):  # nothing has been scanned in this project yet
        return InForce(project_scanner(project_id), GateSetup.of(project_id), active_policy(project_id))
    source, requirements, wait_minutes, calibrated = row
    setup = GateSetup(requirements=json.loads(requirements), wait_minutes=wait_minutes) if requirements else GateSetup()
    return InForce(DetectorSetup(source=source).scanner, setup, active_policy(project_id) if calibrated else None)
