"""The files of an archive or a folder. Content tells a file's format; its name tells whether it should have had one."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import TypeVar

from ingest.readers.format import NotJson, Skipped, UnreadableFile

Found = TypeVar("Found")

LOG_NAME = re.compile(r"\.(?:json|jsonl|ndjson|eval|traj|parquet|zip|tar|tgz|gz|zst)\Z", re.IGNORECASE)
# Notes can quote a trace, and agents keep indexes and long outputs beside their logs.
BESIDE_LOGS = re.compile(
    r"(?:readme(?:\.(?:txt|rst))?|.*\.md|.*\.meta\.json|\._.*|\.ds_store"
    r"|sessions-index\.json|session_index\.jsonl|listing\.json|eval-set\.json)",
    re.IGNORECASE,
)


def beside_others(name: str, found: Iterator[Found], skipped: Skipped) -> Iterator[Found]:
    """What one of many files holds. Raises UnreadableFile when it was meant to be a log, and cannot be read."""
    path = PurePosixPath(name)
    if BESIDE_LOGS.fullmatch(path.name) or path.parent.name == "tool-results":
        skipped["notes and indexes beside the logs"] += 1
        return
    try:
        yield from found
    except NotJson as error:
        if LOG_NAME.search(name):
            raise UnreadableFile(str(error)) from error
        skipped["files that are not JSON"] += 1
