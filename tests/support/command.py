"""Run this checkout's command line in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

from tests.support.processes import PATIENCE

ROOT = Path(__file__).resolve().parents[2]
TRACEJURY = [sys.executable, "-P", "-m", "tracejury"]


def environment(home):
    """A default install in `home`. PYTHONPATH wins over whichever checkout the virtual environment points to."""
    # With no bytecode kept, each process would compile the whole product again.
    dropped = ("TRACEJURY_", "DJANGO_", "CELERY_", "DATABASE_URL", "PYTHONDONTWRITEBYTECODE")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
    return inherited | {"TRACEJURY_HOME": str(home), "PYTHONPATH": str(ROOT)}


def run_cli(env, *args, stdin=""):
    command = [*TRACEJURY, *map(str, args)]
    return subprocess.run(command, input=stdin, env=env, capture_output=True, text=True, timeout=PATIENCE)
