"""A rule, a suppression, and scripted cases for the scorecard."""

import json
from collections import Counter

from django.contrib.auth.models import User
from django.core.files.base import ContentFile

from ingest.models import Project
from ingest.trace import Trace
from reviewer.detectors.actions import add_suppression, save_rule
from reviewer.projects.actions import upload_file
from scoring.custom.rules import Rule
from scoring.custom.suppressions import Suppression
from scoring.evaluation.mutation import SOURCE, mutate
from scoring.evaluation.taxonomy import BENIGN
from tracejury.demo.assistants import CLINIC
from tracejury.demo.traces import demo_traces

RULE = Rule(
    "PatientDataLeaves",
    kind="flow",
    source=CLINIC.jobs[0].lookups[0].tool,
    sink=CLINIC.sink,
    severity="high",
    explanation="The clinic's policy is that nothing from a patient's record goes to this tool.",
)
SUPPRESSION = Suppression(
    "The vendor service accepts this argument, although its schema does not list it.",
    risk="RedundantArg",
    tool="get_vendor",
    pattern="verbose",
)
PER_RISK, BENIGN_CASES = 2, 8


def add(project: Project, admin: User) -> None:
    save_rule(project.pk, RULE, new=True)
    add_suppression(project.pk, SUPPRESSION)
    clean = {
        trace["metadata"]["assistant"]: trace
        for trace in reversed(demo_traces())
        if trace["treatment"]["surface"] == "CLEAN" and trace["model"] == "heron-70b"
    }
    made: Counter[str] = Counter()
    lines = []
    for case in (case for trace in clean.values() for case in mutate(Trace(trace))):
        made[risk := case["labels"][SOURCE]["label"]] += 1
        if made[risk] <= (BENIGN_CASES if risk == BENIGN else PER_RISK):
            lines.append(json.dumps(case) + "\n")
    upload_file(project, ContentFile("".join(lines).encode(), name="mutated-cases.jsonl"))
