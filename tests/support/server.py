"""The real thing: `tracejury serve`, with its web server and Celery worker."""

import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest

from tests.support.command import TRACEJURY, environment, run_cli
from tests.support.http import Api
from tests.support.processes import free_port, listening, show_on_failure
from tests.support.services import own_database, own_redis

DATABASE_FILE = "tracejury.sqlite3"


@cache
def migrated_database():
    """The bytes of an empty SQLite database. Migrating is most of a first start, so servers share the work."""
    with tempfile.TemporaryDirectory(prefix="tracejury-migrated-") as home:
        migrate = [sys.executable, "-m", "django", "migrate", "--skip-checks", "--settings", "tracejury.settings"]
        subprocess.run(migrate, env=environment(home), check=True, stdout=subprocess.DEVNULL)
        return Path(home, DATABASE_FILE).read_bytes()


class Server:
    """`with Server("--demo") as server:`. It starts with one admin, `owner`.

    It runs on PostgreSQL when DATABASE_URL is set, and on Redis when CELERY_BROKER_URL is.
    """

    def __init__(self, *args, env=None):
        self.args, self.extra_env = args, env or {}
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        with ExitStack() as stack:
            self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tracejury-server-")))
            self.home, self.log = self.folder / "home", self.folder / "serve.log"
            self.env = environment(self.home)
            if url := os.environ.get("DATABASE_URL"):
                self.env["DATABASE_URL"] = stack.enter_context(own_database(url))
            if os.environ.get("CELERY_BROKER_URL"):
                self.env["CELERY_BROKER_URL"] = stack.enter_context(own_redis(self.folder))
            self.env |= self.extra_env
            if self.env["TRACEJURY_HOME"] == str(self.home) and not self.env.get("DATABASE_URL"):
                self.home.mkdir(mode=0o700)
                (self.home / DATABASE_FILE).write_bytes(migrated_database())
            self._running = stack.enter_context(ExitStack())
            self.start()
            self._resources = stack.pop_all()
        return self

    def __exit__(self, *_):
        with self._resources:
            show_on_failure(self.log.read_text())

    def start(self):
        command = [*TRACEJURY, "serve", "--port", str(self.port), *self.args]
        self.process = self._running.enter_context(
            listening(command, self.port, self.log, env=self.env, cwd=self.folder)
        )
        try:
            assert Api(self.url).send("GET", "/healthz")[0] == 200
        except (OSError, AssertionError) as error:
            raise RuntimeError(f"the server did not start:\n{self.log.read_text()}") from error

    def kill(self):
        """End every process at once, as a power cut would. `start` brings it back on the same data."""
        self._running.close()

    def cli(self, *args, stdin=""):
        """What a command prints, when run on this server's data. It must succeed."""
        done = run_cli(self.env, *args, stdin=stdin)
        assert done.returncode == 0, f"tracejury {args} exited {done.returncode}: {done.stderr}"
        return done.stdout.strip()

    def python(self, code):
        """What some code prints, when run on this server's data."""
        shell = [sys.executable, "-m", "django", "shell", "--no-imports", "--settings", "tracejury.settings"]
        return subprocess.check_output([*shell, "--command", code], env=self.env, text=True)

    def sign_in_url(self, name="owner"):
        return self.cli("link", name)

    def api(self, name="owner"):
        return Api(self.url, self.cli("token", name))


@pytest.fixture
def server():
    with Server() as server:
        yield server


@pytest.fixture
def new_install(tmp_path):
    """On PostgreSQL when the tests are, so that a restore also changes database."""
    with ExitStack() as stack:
        url = os.environ.get("DATABASE_URL") and stack.enter_context(own_database(os.environ["DATABASE_URL"]))
        yield {"TRACEJURY_HOME": str(tmp_path), "DATABASE_URL": url or ""}
