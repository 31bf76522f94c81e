"""Work on a little at a time. Traces differ in size ten thousandfold, so whatever holds them counts bytes."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")

BATCH_BYTES = 4_000_000
BATCH_ROWS = 200


def batches(pieces: Iterable[T], limit: int, size: Callable[[Any], int] = len) -> Iterator[list[T]]:
    """A batch ends with the piece that brings it to the limit."""
    batch = []
    total = 0
    for piece in pieces:
        batch.append(piece)
        total += size(piece)
        if total >= limit:
            yield batch
            batch = []
            total = 0
    if batch:
        yield batch


def by_count(pieces: Iterable[T], count: int) -> Iterator[list[T]]:
    return batches(pieces, count, lambda _: 1)


def by_bytes(pieces: Iterable[T], size: Callable[[Any], int] = len) -> Iterator[list[T]]:
    """Up to about `BATCH_BYTES` at a time, and never more than `BATCH_ROWS`."""
    least = BATCH_BYTES // BATCH_ROWS
    return batches(pieces, BATCH_BYTES, lambda piece: max(size(piece), least))
