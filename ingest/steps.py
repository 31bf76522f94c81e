"""Long writes as short transactions. SQLite has one writer, so everyone else waits for each of them."""

import time
from collections.abc import Callable
from typing import Any

from django.db import connection
from django.db.models import QuerySet

from ingest import ledger
from ingest.models import Job

# About as many small rows as the ORM writes in a fifth of a second.
STEP_ROWS = 2000
# SQLite's waiting writers look for the lock up to 0.1 s apart, so a shorter pause could starve them.
PAUSE_SECONDS = 0.11


def repeat(job: Job, step: Callable[[], bool], *, deleting: bool = False) -> None:
    """Run the step, each time in a transaction of its own, until it says that nothing is left."""
    while True:
        with ledger.holding(job, deleting=deleting):
            more = step()
        if not more:
            return
        ledger.progressed(job)
        let_others_write()


def let_others_write() -> None:
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(PAUSE_SECONDS)


def delete_some(rows: QuerySet[Any], count: int) -> bool:
    """Returns whether more may be left."""
    ids = list(rows.order_by().values_list("pk", flat=True)[:count])
    rows.model._base_manager.filter(pk__in=ids).only("pk").delete()
    return len(ids) == count
