"""Turn a file into traces, one at a time. Its format is recognised from its content, never from its name."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO

from ingest.readers.containers import Member, Unpacker
from ingest.readers.format import Empty, NotJson, Record, Rejected, Skipped, UnreadableFile
from ingest.readers.members import beside_others
from ingest.readers.recognition import ACCEPTED, records

__all__ = ["NotJson", "Record", "Rejected", "Skipped", "UnreadableFile", "read", "read_among_others", "read_together"]


def read(file: IO[bytes], skipped: Skipped | None = None) -> Iterator[Record | Rejected]:
    """Each trace in a file or an archive. A bad record costs only itself, and `skipped` counts what is left out."""
    skipped = Skipped() if skipped is None else skipped
    try:
        yield from Unpacker(partial(records, skipped=skipped), skipped).read(file)
    except Empty:
        return
    except NotJson as error:
        raise NotJson(f"{error}. {ACCEPTED}; plain, or packed with gzip, Zstandard, zip or tar") from error


def read_among_others(file: IO[bytes], name: str, skipped: Skipped) -> Iterator[Record | Rejected]:
    """As `read`, for a file of a folder. One that was never meant to be a log is counted, and is no fault."""
    found = Unpacker(partial(records, skipped=skipped), skipped).read(file)
    return beside_others(name, found, skipped)


def read_together(files: Iterable[Member], skipped: Skipped) -> Iterator[Record | Rejected]:
    """As the members of one archive, for files that hold one run between them."""
    return Unpacker(partial(records, skipped=skipped), skipped).read_members(files)
