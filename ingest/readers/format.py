"""What a reader is, and what reading gives."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from ingest.trace import Json, Trace

# What readers left out of their traces, counted by kind.
Skipped = Counter[str]


@dataclass(frozen=True)
class Format:
    """A format in which one JSON object holds a whole trace, or several."""

    name: str
    recognises: Callable[[Json], Any]
    convert: Callable[[Json, Skipped], Json]
    # Cuts an object with several traces into objects of the same format that hold one each.
    split: Callable[[Json], Iterable[Json]] = lambda record: [record]


@dataclass(frozen=True)
class Log:
    """A format in which a trace is spread over many entries: the lines of a file, or the items of an array."""

    name: str
    recognises: Callable[[Json], Any]
    convert: Callable[[list[Json], Skipped], Json | None]
    # Takes entries out of their envelope, and says which of the file's traces each belongs to.
    split: Callable[[Json], Iterable[tuple[str, Json]]] = lambda entry: [("", entry)]
    # Names the run, so that more of it, arriving later, makes a revision and not a second trace.
    run: Callable[[list[Json]], str] = lambda entries: ""
    one_per_array: bool = False
    # Whether a record that would be a trace of its own elsewhere is an entry, once the file is known to be this log.
    claims: Callable[[Json], Any] = lambda record: False


@dataclass(frozen=True)
class Record:
    line: int
    trace: Trace
    member: str = ""  # the path inside an archive
    format: str = "native"
    original: bytes = b""  # empty for a native trace, which is its own original
    run: str = ""
    added: Json = field(default_factory=dict)  # see `ingest.additions`


@dataclass(frozen=True)
class Rejected:
    line: int
    cause: str
    member: str = ""


class UnreadableFile(Exception):
    """Nothing more can be read from the file; the message says why."""


class NotJson(UnreadableFile):
    """The file was never meant to hold traces. Among others it is passed over, unless it is named as a log."""


class Empty(NotJson):
    """The file holds nothing but white space."""
