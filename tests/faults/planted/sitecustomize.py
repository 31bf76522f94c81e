"""Loaded by every process of a server under test, so that a fault can strike at a chosen moment.

When the test has armed a stage, the first worker to reach it stops inside its open transaction until told to go on.
"""

import os
import time
from pathlib import Path

from django.db.models.signals import post_save

from scoring.models.signals import traces_scored

FOLDER = Path(os.environ["FAULT_FOLDER"])


def pause(stage):
    try:
        (FOLDER / stage).unlink()
    except FileNotFoundError:
        return
    (FOLDER / f"paused.{os.getpid()}").touch()
    while not (FOLDER / "go-on").exists():
        time.sleep(0.02)


def storing(instance, **_):
    if getattr(instance, "handler", "").endswith("score_batch"):
        pause("storing" if instance.rank > 1 else "starting")


def scoring(**_):
    pause("scoring")


post_save.connect(storing)
traces_scored.connect(scoring)
