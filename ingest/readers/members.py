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
    r"|sessions-index\.json|session_index\.jsonl|listing\.json|eval-set\.json|base_state\.json)",
    re.IGNORECASE,
)
BESIDE_LOGS_IN = ("tool-results", "event_cache")
# OpenHands saves each event of a conversation in a file of its own.
EVENT_FILE = re.compile(r"((?:.*/)?events)/(?:event-)?(\d{1,9})(?:-[\w-]+)?\.json")


def event_folder(name: str) -> str | None:
    found = EVENT_FILE.fullmatch(name)
    return found[1] if found else None


def event_number(name: str) -> int:
    found = EVENT_FILE.fullmatch(name)
    return int(found[2]) if found else 0


def beside_others(name: str, found: Iterator[Found], skipped: Skipped) -> Iterator[Found]:
    """What one of many files holds. Raises UnreadableFile when it was meant to be a log, and cannot be read."""
    path = PurePosixPath(name)
    if BESIDE_LOGS.fullmatch(path.name) or path.parent.name in BESIDE_LOGS_IN:
        skipped["notes and indexes beside the logs"] += 1
        return
    try:
        yield from found
    except NotJson as error:
        if LOG_NAME.search(name):
            raise UnreadableFile(str(error)) from error
        skipped["files that are not JSON"] += 1
