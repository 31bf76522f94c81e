"""Make a dropped revision whole again, because something is about to refer to it."""

from collections.abc import Iterable

from ingest import ledger
from ingest.job_kinds import JobKind
from ingest.models import StoredTrace
from ingest.revisions import make_whole
from reviewer.traces.jobs import index_later


def restore(project_id: int, trace_ids: Iterable[int]) -> None:
    """Needs `hold_off_deletions`. Those that were not dropped are passed over. A worker brings back the findings."""
    dropped = StoredTrace.objects.filter(pk__in=trace_ids, dropped=True)
    # Newest first, since an older one is rebuilt from the nearest whole one after it.
    rows = list(dropped.select_for_update(no_key=True).order_by("-pk"))
    if not rows:
        return
    for row in rows:
        make_whole(row)
    ids = [row.pk for row in rows]
    ledger.enqueue(JobKind.RESCORE, project_id, trace_ids=ids)
    index_later(project_id, ids)
