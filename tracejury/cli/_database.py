"""What the commands that use the database share."""

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import click

from tracejury.home import home

if TYPE_CHECKING:
    from django.contrib.auth.models import User

    from ingest.models import Project

MIGRATION_LOCK = 0x74726163
BAD_URL = "DATABASE_URL cannot be read. Percent-encode its password, or leave that out and set PGPASSWORD"


def start_django(*, migrate: bool = True) -> None:
    import django
    from dj_database_url import ParseError
    from django.core.management import call_command
    from django.db import OperationalError, connection
    from django.db.migrations.executor import MigrationExecutor

    os.environ["DJANGO_SETTINGS_MODULE"] = "tracejury.settings"
    try:
        django.setup()
    except ParseError as error:
        raise click.ClickException(BAD_URL) from error
    if not migrate:
        return
    try:
        with _alone_on_this_machine():
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):  # the command is slow even with none
                with _alone_in_the_database():
                    call_command("migrate", verbosity=0, skip_checks=True)
    except OperationalError as error:
        raise click.ClickException(f"cannot use the database: {error}") from error


@contextmanager
def _alone_on_this_machine() -> Iterator[None]:
    from django.core.files import locks

    with (home() / "migrate.lock").open("w") as lock:
        locks.lock(lock, locks.LOCK_EX)
        yield


@contextmanager
def _alone_in_the_database() -> Iterator[None]:
    """A second connection holds the lock in a transaction, since a pooler such as PgBouncer keeps no sessions."""
    from django.db import connection

    if connection.vendor != "postgresql":
        yield
        return
    with closing(connection.copy()) as holder, holder.cursor() as cursor:
        holder.set_autocommit(False)
        while True:
            cursor.execute("SELECT pg_try_advisory_xact_lock(%s)", [MIGRATION_LOCK])
            if cursor.fetchone()[0]:
                break
            holder.rollback()  # those who wait must leave the pool's connections to the one who migrates
            time.sleep(0.2)
        cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        yield
        holder.rollback()


def find_user(name: str) -> "User":
    from django.contrib.auth.models import User

    if user := User.objects.filter(username=name).first():
        return user
    raise click.ClickException(f"there is no account named {name}; add it with `tracejury adduser`")


def find_project(name: str) -> "Project":
    from ingest.models import Project

    named = Project.objects.filter(name=name)
    found = list(named or Project.objects.filter(pk=int(name) if name.isdecimal() else 0))
    if len(found) == 1:
        return found[0]
    ids = ", ".join(str(project.pk) for project in found)
    raise click.ClickException(f"give one of these ids: {ids}" if found else f"there is no project named {name}")


def sign_in_url(user: "User") -> str:
    from django.conf import settings

    from reviewer.accounts.links import sign_in_path

    served = home() / "url"
    origin = settings.PUBLIC_URL or (served.read_text() if served.exists() else "http://127.0.0.1:8000")
    return origin + sign_in_path(user)
