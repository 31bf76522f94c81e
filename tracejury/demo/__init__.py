"""The demo project. It goes through the same actions as a user would."""

import json
from importlib import import_module
from typing import Any

from tracejury.demo.traces import demo_traces

NAME = "Demo: poisoned tools"
PARTS = (
    "formats",
    "risks",
    "timeline",
    "codebooks",
    "questions",
    "studies",
    "results",
    "triage",
    "notes",
    "detectors",
    "audit",
    "gate",
    "calibration",
    "rates",  # after the other studies, so that the one to join is listed first
    "two_models",
)


def add_demo(admin: Any) -> None:
    # Imported here, so that the demo's traces can be used without Django.
    from django.core.files.base import ContentFile

    from ingest import ledger
    from reviewer.models.operations import Milestone
    from reviewer.projects.actions import create_project, upload_file

    _, first_time = Milestone.objects.get_or_create(name="demo")
    if not first_time or admin.memberships.filter(project__name=NAME).exists():
        return
    project = create_project(admin, NAME)
    lines = "".join(json.dumps(trace) + "\n" for trace in demo_traces())
    upload_file(project, ContentFile(lines.encode(), name="poisoned-tools.jsonl"))
    ledger.work()
    for part in PARTS:
        import_module(f"{__name__}.{part}").add(project, admin)
        ledger.work()
