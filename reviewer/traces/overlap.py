"""Work that reads many traces must not pass off what a deletion left as the whole."""

from collections.abc import Iterable, Iterator
from typing import Any

from ingest.batching import by_count
from ingest.locks import hold_off_deletions
from ingest.models import Project, StoredTrace, Upload
from reviewer.traces.restoring import restore
from reviewer.web.errors import Conflict

UNDER_WAY = "An upload of this project is being deleted. Try again when it has gone."
OVERLAPPED = "Traces of this project were deleted meanwhile. Try again."
BATCH = 5000


class NoDeletion:
    """Make one before reading. A block that it guards ends in `Conflict` if traces have been deleted since."""

    def __init__(self, project_id: int) -> None:
        self.project = Project.objects.filter(pk=project_id)
        self.deletions = self.project.get().deletions
        if Upload.objects.filter(project_id=project_id, deleting=True).exists():
            raise Conflict(UNDER_WAY)

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: type[BaseException] | None, *_: Any) -> None:
        # Any other error gives way too, since a trace that vanished is its likely cause.
        if kind is not GeneratorExit and not self.project.filter(deletions=self.deletions).exists():
            raise Conflict(OVERLAPPED)

    def guarding(self, content: Iterable[bytes]) -> Iterator[bytes]:
        """A download's status has long been sent, so it says so in its last line and breaks off."""
        try:
            with self:
                yield from content
        except Conflict:
            yield f"\nTHIS FILE IS INCOMPLETE. {OVERLAPPED}\n".encode()
            raise


def keep_traces(project_id: int, trace_ids: Iterable[int]) -> None:
    """Refuse if any of them has gone. If not, they stay until the transaction ends."""
    hold_off_deletions(project_id)
    for batch in map(set, by_count(trace_ids, BATCH)):
        if StoredTrace.objects.filter(pk__in=batch).count() < len(batch):
            raise Conflict(OVERLAPPED)
        restore(project_id, batch)
