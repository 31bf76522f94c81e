"""PostgreSQL as teams have it: with a generated password, and behind PgBouncer's transaction pooling."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest

from tests.support.command import ROOT, environment, run_cli
from tests.support.processes import PATIENCE, free_port, listening
from tests.support.require import require
from tests.support.team import Postgres

PASSWORD = "a/b#c@d%2Fe$f g?h:i"
POOLER = """
[databases]
postgres = host=127.0.0.1 port={postgres} user=tracejury
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = {folder}/users.txt
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
; No transaction may rely on what an earlier one left in the session.
server_reset_query_always = {resets}
"""
START = "from tracejury.cli._database import start_django; start_django()"
QUERIES = """
from django.contrib.auth.models import Permission
from django.db import connection, transaction

names = Permission.objects.order_by("pk").values_list("codename")
for _ in range(8):  # by which time psycopg would prepare the statement
    assert list(names.iterator(5)) == list(names.all())
with transaction.atomic(), connection.cursor() as cursor:
    rows = names.iterator(5)
    next(rows)
    cursor.execute("SELECT count(*) FROM pg_cursors")
    assert cursor.fetchone() == (1,), "a transaction's rows stream from the server"
    assert len(list(rows)) == names.count() - 1
"""


@pytest.fixture(scope="module")
def postgres():
    with Postgres() as postgres:
        yield postgres


def pooler(postgres, port, *, resets):
    program = require(shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin"), "PgBouncer is not installed")
    folder = Path(postgres.folder)
    (folder / "users.txt").write_text(f'"tracejury" "{PASSWORD}"')
    settings = POOLER.format(postgres=urlsplit(postgres.url).port, port=port, folder=folder, resets=int(resets))
    (folder / "pgbouncer.ini").write_text(settings)
    return listening([program, folder / "pgbouncer.ini"], port, folder / "pgbouncer.log", user=postgres.user)


def as_in_compose(port):
    """The variables that compose.yaml gives the app for its database, with the pooler in the database's place."""
    text = (ROOT / "compose.yaml").read_text().replace("@postgres/tracejury", f"@127.0.0.1:{port}/postgres")
    text = re.sub(r"\$\{POSTGRES_PASSWORD.*?\}", PASSWORD, text)
    return dict(re.findall(r"^ +(DATABASE_URL|PG\w+): (.*)", text, re.MULTILINE))


def test_two_machines_start_together_behind_pgbouncer_and_rely_on_no_session(postgres, tmp_path):
    port = free_port()
    machines = [environment(tmp_path / name) | as_in_compose(port) for name in ("web", "worker")]
    with pooler(postgres, port, resets=False):
        starting = [subprocess.Popen([sys.executable, "-P", "-c", START], env=env) for env in machines]
        assert [process.wait(PATIENCE) for process in starting] == [0, 0]
        with psycopg.connect(postgres.url) as direct:
            assert direct.execute("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'").fetchone() == (0,)

    with pooler(postgres, port, resets=True):
        shell = [sys.executable, "-m", "django", "shell", "--no-imports", "--settings", "tracejury.settings"]
        subprocess.run([*shell, "--command", QUERIES], env=machines[0], check=True, timeout=PATIENCE)


def test_a_url_that_a_password_breaks_is_explained_and_not_quoted(tmp_path):
    url = f"postgres://tracejury:{PASSWORD}@127.0.0.1/tracejury"
    refused = run_cli(environment(tmp_path) | {"DATABASE_URL": url}, "link", "owner")
    assert refused.returncode == 1
    assert refused.stderr.startswith("Error: DATABASE_URL cannot be read")
    assert PASSWORD not in refused.stderr
