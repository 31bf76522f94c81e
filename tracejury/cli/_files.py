"""Read the files and folders named on a command line."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

import click

from ingest.readers import Record, Rejected, Skipped, UnreadableFile, read, read_among_others, read_together
from ingest.readers.members import event_folder
from ingest.trace import Trace

files_argument = click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))


def files_in(path: Path) -> list[Path]:
    """A file itself, or what a folder holds at any depth, apart from hidden files and folders."""
    if not path.is_dir():
        return [path]
    found = (each for each in path.rglob("*") if not any(part[0] == "." for part in each.relative_to(path).parts))
    return sorted(each for each in found if each.is_file())


def printable(message: str) -> str:
    """Messages quote files, whose control characters must not reach a terminal."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in message)


def warn(message: str) -> None:
    click.echo(printable(message), err=True)


def warn_rejected(path: Path, member: str, line: int, cause: str) -> None:
    warn(f"{path}{'/' if member else ''}{member}:{line}: {cause}")


def warn_skipped(path: Path, skipped: Mapping[str, int]) -> None:
    if counts := [f"{kind} ({count:,})" for kind, count in skipped.items() if count > 0]:
        warn(f"{path}: skipped {', '.join(counts)}")


@dataclass
class TraceFiles:
    """Yields every readable trace, and reports the rest on standard error."""

    paths: Sequence[Path]
    faults: int = 0
    traces: int = 0

    def __iter__(self) -> Iterator[Trace]:
        return (record.trace for _, record in self.records())

    def records(self) -> Iterator[tuple[Path, Record]]:
        """Each with its file."""
        for path in self.paths:
            skipped, before = Skipped(), (self.traces, self.faults)
            for place, found in _readings(path, skipped):
                try:
                    yield from self._sound(place, found)
                except (UnreadableFile, OSError) as error:
                    self.faults += 1
                    warn(f"{place}: {error}")
            warn_skipped(path, skipped)
            if (self.traces, self.faults) == before:
                warn(f"{path}: it holds no trace")

    def _sound(self, path: Path, found: Iterator[Record | Rejected]) -> Iterator[tuple[Path, Record]]:
        for record in found:
            if isinstance(record, Record):
                self.traces += 1
                yield path, record
            else:
                self.faults += 1
                warn_rejected(path, record.member, record.line, record.cause)


def _readings(path: Path, skipped: Skipped) -> Iterator[tuple[Path, Iterator[Record | Rejected]]]:
    """Each file with what it holds. A folder of one conversation's events is read as one."""
    for folder, files in groupby(files_in(path), lambda file: event_folder(file.as_posix())):
        if folder and path.is_dir():
            members = [(f"events/{file.name}", partial(file.open, "rb")) for file in files]
            yield Path(folder).parent, read_together(members, skipped)
        else:
            yield from ((file, _read(file, skipped, in_folder=file != path)) for file in files)


def _read(path: Path, skipped: Skipped, *, in_folder: bool) -> Iterator[Record | Rejected]:
    with path.open("rb") as file:
        yield from read_among_others(file, path.as_posix(), skipped) if in_folder else read(file, skipped)
