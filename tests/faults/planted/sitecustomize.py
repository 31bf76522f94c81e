"""Loaded by every process of a server under test, so that a fault can strike at a chosen moment.

When the test has armed a stage, the first worker to reach it stops inside its open transaction until told to go on.
"""

import os
import time
from pathlib import Path

from django.db.backends.signals import connection_created
from django.db.models.signals import post_save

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


def watch_scoring(**_):
    # The signal lives with the models, which cannot be imported until Django is set up.
    from scoring.models.signals import traces_scored

    traces_scored.connect(scoring)


post_save.connect(storing)
connection_created.connect(watch_scoring)
