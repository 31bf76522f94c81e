"""Open gzip, Zstandard, zip, tar, Parquet and Inspect's `.eval`, by content. A member's path never touches the disk."""

import copy
import gzip
import io
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby, islice
from typing import IO, Any

from ingest import limits, zstd
from ingest.readers import eval_archive, parquet
from ingest.readers.format import Rejected, Skipped, UnreadableFile
from ingest.readers.formats import openhands
from ingest.readers.members import beside_others, event_folder, event_number
from ingest.readers.values import CHUNK, Value, Values, values

ZIP_ZSTANDARD = 93
ROOMY_ZIP_ENTRY = 512
TAR_HEADERS = b"LKxXg"  # the kinds of entry that hold a long name or attributes
LONGEST_TAR_HEADER = 16 * limits.MB
DEEPEST = 4  # enough for an .eval inside a gzipped tar inside a dropped folder
DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, zstd.ZstdError, zipfile.BadZipFile, tarfile.TarError)

# A file's name among others, and how to open it.
Member = tuple[str, Callable[[], Any]]


class _OverLimit(UnreadableFile):
    """Ends the whole file, where other faults end only a member."""


@dataclass
class Unpacker:
    """Calls `reader` with the values of each plain file inside a file, and gives what that yields."""

    reader: Callable[[Values], Iterator[Any]]
    skipped: Skipped
    packed: int = 0  # the outermost file's bytes, as far as it has been read
    unpacked: int = 0
    members: int = 0

    def read(self, file: IO[bytes], depth: int = 0) -> Iterator[Any]:
        if depth > DEEPEST:
            raise UnreadableFile(f"it is packed more than {DEEPEST} times over")
        stream = io.BufferedReader(_Source(file, self._count if depth else self._count_packed), CHUNK)
        head = stream.peek()
        if head.startswith(b"\x1f\x8b"):
            yield from self.read(gzip.GzipFile(fileobj=stream), depth + 1)  # type: ignore[arg-type]
        elif head.startswith(b"\x28\xb5\x2f\xfd"):
            yield from self.read(zstd.ZstdFile(stream), depth + 1)  # type: ignore[arg-type]
        elif head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            if not depth and file.seekable():
                self.packed = file.seek(0, io.SEEK_END)
                yield from self._zip(file, depth)
                return
            # A zip's index is at its end, and seeking in a compressed stream reads it all again.
            with tempfile.TemporaryFile() as spooled:
                shutil.copyfileobj(stream, spooled)
                yield from self._zip(spooled, depth)
        elif head.startswith(b"PAR1"):
            yield from self._parquet(stream)
        elif head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257]:
            yield from self._tar(stream, depth)
        else:
            yield from self.reader(values(stream, self.skipped))

    def _count_packed(self, size: int) -> None:
        self.packed += size

    def _count(self, size: int) -> None:
        self.unpacked += size
        self._check(self.unpacked, self.members)

    def _check(self, size: int, members: int) -> None:
        if size > limits.MAX_UNPACKED_MB * limits.MB:
            raise _OverLimit(f"unpacked, it is {limits.over('MAX_UNPACKED_MB')}")
        if members > limits.MAX_ARCHIVE_MEMBERS:
            raise _OverLimit(f"it is {limits.over('MAX_ARCHIVE_MEMBERS')}")

    def _parquet(self, stream: IO[bytes]) -> Iterator[Any]:
        with tempfile.TemporaryFile() as spooled:  # its index is at its end
            shutil.copyfileobj(stream, spooled)
            size = min(spooled.tell(), self.packed)
            yield from self.reader(parquet.rows(spooled, size, self._count))

    def _tar(self, stream: IO[bytes], depth: int) -> Iterator[Any]:
        try:
            with tarfile.open(fileobj=stream, mode="r|", tarinfo=_TarEntry) as archive:
                yield from self.read_members(self._files_of(archive), depth)
        except tarfile.TarError as error:
            raise UnreadableFile(f"the tar archive is damaged: {error}") from error

    def _files_of(self, archive: tarfile.TarFile) -> Iterator[Member]:
        while info := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # it would keep every header
            self.members += 1
            self._check(self.unpacked + info.size, self.members)
            if info.isfile():
                yield info.name, partial(archive.extractfile, info)
            elif not info.isdir():
                self.skipped["links in an archive"] += 1

    def _zip(self, file: IO[bytes], depth: int) -> Iterator[Any]:
        try:
            self._check(self.unpacked, self.members + _listed(file))
            archive = zipfile.ZipFile(file)
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise UnreadableFile(f"the zip archive is damaged or cut off: {error}") from error
        self.members += len(archive.infolist())
        self._check(self.unpacked + sum(info.file_size for info in archive.infolist()), self.members)
        # Inspect writes a sample again when it is retried, and the last one counts.
        files = {info.filename: info for info in archive.infolist() if not info.filename.endswith("/")}
        if files.keys() >= {"SHA256SUMS", "corpus.jsonl"}:  # a study's bundle, whose Parquet files repeat its corpus
            files = {"corpus.jsonl": files["corpus.jsonl"]}

        def member_values(name: str) -> Values:
            return values(io.BufferedReader(_Source(_open(archive, files[name]), self._count), CHUNK), self.skipped)

        if header := eval_archive.header(files, member_values):
            for name, sample in eval_archive.samples(header, files, member_values):
                yield from self._member(name, self.reader(sample))
        else:
            yield from self.read_members(((name, partial(_open, archive, files[name])) for name in files), depth)

    def read_members(self, members: Iterable[Member], depth: int = 0) -> Iterator[Any]:
        for folder, group in groupby(members, lambda member: event_folder(member[0])):
            events = _Events()
            for name, opener in group:
                found = self._hold_event(name, opener, events) if folder else self._read_member(opener, depth)
                yield from self._member(name, found)
            if folder and events.held:
                yield from self._member(folder, self.reader(events.in_order()))

    def _read_member(self, opener: Callable[[], Any], depth: int) -> Iterator[Any]:
        with opener() as file:
            yield from self.read(file, depth + 1)

    def _hold_event(self, name: str, opener: Callable[[], Any], events: "_Events") -> Iterator[Any]:
        """A file that is only named like an event is read as any other."""
        with opener() as file:
            found = values(io.BufferedReader(_Source(file, self._count), CHUNK), self.skipped)
            opening = list(islice(found, 2))
            match opening:
                case [Value(data=dict(event), array=None) as value] if openhands.is_event(event):
                    events.add(name, value)
                case _:
                    yield from self.reader(chain(opening, found))

    def _member(self, name: str, traces: Iterator[Any]) -> Iterator[Any]:
        try:
            for found in beside_others(name, traces, self.skipped):
                yield replace(found, member=f"{name}/{found.member}" if found.member else name)
        except _OverLimit:
            raise
        except UnreadableFile as error:
            yield Rejected(1, str(error), name)


class _Events:
    """One conversation's, which an archive lists in any order."""

    def __init__(self) -> None:
        self.held: list[tuple[int, Value]] = []
        self.size = 0

    def add(self, name: str, value: Value) -> None:
        self.size += len(value.raw)
        if self.size > limits.MAX_TRACE_MB * limits.MB:
            raise UnreadableFile(f"with it, its conversation is {limits.over('MAX_TRACE_MB')}")
        self.held.append((event_number(name), value))

    def in_order(self) -> Values:
        return (value for _, value in sorted(self.held, key=lambda event: event[0]))


class _TarEntry(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        """tarfile's hook for subclasses. It would read long names and attributes whole, whatever their size."""
        if self.type in TAR_HEADERS and self.offset + self.size - archive.offset > LONGEST_TAR_HEADER:
            raise tarfile.TarError(f"a member's header is over {LONGEST_TAR_HEADER // limits.MB} MB")
        return super()._proc_member(archive)  # type: ignore[misc]


def _listed(file: IO[bytes]) -> int:
    """How many members a zip lists, or its index has room for. zipfile tells only once all of it is in memory."""
    end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
    if not end:
        return 0
    members, index_bytes = end[4:6]
    return max(members, index_bytes // ROOMY_ZIP_ENTRY)


def _open(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Any:
    if info.flag_bits & 1:
        raise UnreadableFile("it is encrypted; zip it again without a password")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, ZIP_ZSTANDARD):
        raise UnreadableFile(f"it is packed with zip method {info.compress_type}; deflate and Zstandard are accepted")
    try:
        if info.compress_type != ZIP_ZSTANDARD:
            return archive.open(info)
        # zipfile reads Zstandard only from Python 3.14, and then only a member's first frame.
        stored: Any = copy.copy(info)
        stored.compress_type, stored.file_size, stored.CRC = zipfile.ZIP_STORED, info.compress_size, None
        return zstd.ZstdFile(archive.open(stored))
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as error:
        raise UnreadableFile(f"it cannot be unpacked: {error}") from error


class _Source(io.RawIOBase):
    """Fills each read, counts what is unpacked, and gives up all that came before any damage."""

    def __init__(self, file: IO[bytes], count: Callable[[int], None]) -> None:
        self.next = getattr(file, "read1", file.read)
        self.count = count
        self.damage: Exception | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = 0
        try:
            while not self.damage and size < len(buffer) and (data := self.next(min(len(buffer) - size, CHUNK))):
                buffer[size : size + len(data)] = data
                size += len(data)
        except DAMAGE as error:
            self.damage = error
        if self.damage and not size:
            raise UnreadableFile(f"the compressed data is damaged or cut off: {self.damage}")
        self.count(size)
        return size
