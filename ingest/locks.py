"""Whoever writes about a project's traces takes one of these locks first, and holds it until the transaction ends.

A deletion locks rows of many tables, in an order that no other writer shares. So it runs alone.
"""

import time

from django.db import connection

from ingest.models import Project

LOCK_SPACE = 0x64656C65
TRIES = 40
SECONDS_BETWEEN_TRIES = 0.025


def hold_off_deletions(project_id: int) -> None:
    """Any number of writers can hold this together."""
    _lock("pg_advisory_xact_lock_shared", project_id)


def lock_for_storing(project_id: int) -> Project:
    """One at a time, so that two uploads of one file do not both find a trace missing."""
    hold_off_deletions(project_id)
    return Project.objects.select_for_update(no_key=True).get(pk=project_id)


def lock_for_deleting(project_id: int) -> None:
    _lock("pg_advisory_xact_lock", project_id)
    Project.objects.select_for_update(no_key=True).get(pk=project_id)


def try_lock_alone(project_id: int) -> bool:
    """For work that can come back later. Queueing for this lock would hold up every writer that came after.

    Call it before `hold_off_deletions`, or two callers would each be in the other's way.
    """
    for _ in range(TRIES):
        if _lock("pg_try_advisory_xact_lock", project_id):
            return True
        time.sleep(SECONDS_BETWEEN_TRIES)
    return False


def _lock(function: str, project_id: int) -> bool:
    if connection.vendor != "postgresql":  # SQLite has one writer anyway
        return True
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s, %s)", [LOCK_SPACE, project_id])
        return cursor.fetchone()[0] is not False
