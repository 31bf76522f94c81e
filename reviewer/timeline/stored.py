"""A stored trace, ready to be read."""

import gc
from functools import lru_cache

from ingest.models import StoredTrace
from ingest.store import load
from reviewer.timeline.outline import Outline


def outline_of(stored: StoredTrace) -> Outline:
    """Shared, so never change it: parsing 7,000 steps anew makes each scroll five times slower."""
    return _outline(stored.pk, stored.digest)


def forget_outlines() -> None:
    _outline.cache_clear()


@lru_cache(maxsize=4)
def _outline(trace_id: int, _digest: str) -> Outline:
    """The digest is in the cache's key because a restored database can give an id to another trace."""
    # Parsing makes no garbage, yet its collections took a third of the time to open 7,000 steps.
    gc.disable()
    try:
        return Outline(load(trace_id))
    finally:
        gc.enable()
