"""Each revision reads, scores and indexes its whole run. So the larger a run is, the less often it gets one."""

from datetime import timedelta

from ingest.limits import MB

SMALL_BYTES = MB // 4
PAUSE_PER_MB = timedelta(seconds=4)
LONGEST_PAUSE = timedelta(seconds=30)


def pause_after(size: int) -> timedelta:
    """How long a revision read from this many bytes stays the latest, however fast its run grows."""
    if size <= SMALL_BYTES:
        return timedelta(0)
    return min(PAUSE_PER_MB * size / MB, LONGEST_PAUSE)
