"""A Parquet file's rows, decoded by a process of their own.

A few bytes of Parquet can stand for gigabytes, and neither its index nor Arrow can say so before they are in memory.
So the process is watched, and ended when it passes the limit.
"""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import IO

import psutil

from ingest import limits
from ingest.readers import parquet_decoder
from ingest.readers.format import Empty, Rejected, UnreadableFile
from ingest.readers.values import Values, line_values

# Arrow holds a page as it is packed, as it is unpacked, and again as a dictionary.
COPIES = 4
WATCH_SECONDS = 0.005
# Arrow's own allocator and NumPy's threads reserve more address space than a capped process has.
FRUGAL = {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1"}


def rows(file: IO[bytes], size: int, count: Callable[[int], None]) -> Values:
    """`size` is what the file took as it arrived. `count` is told of the bytes that it unpacks to, and may raise."""
    file.flush()
    with tempfile.TemporaryFile() as lines, tempfile.TemporaryFile() as errors:
        command = [sys.executable, "-P", parquet_decoder.__file__, str(limits.MAX_TRACE_MB * limits.MB)]
        with subprocess.Popen(command, stdin=file, stdout=lines, stderr=errors, env=os.environ | FRUGAL) as decoder:
            try:
                _watch(decoder, limits.MAX_PARQUET_MEMORY_MB * limits.MB + COPIES * size, lines, count)
            finally:
                decoder.kill()

        read = 0
        lines.seek(0)
        for line in lines:
            if not line.endswith(b"\n"):  # the decoder was ended as it wrote
                break
            read += 1
            if line == b"\n":
                yield Rejected(read, f"the row is {limits.over('MAX_TRACE_MB')}")
            else:
                yield from line_values(read, line[:-1])

        if decoder.returncode == parquet_decoder.TOO_MANY_HUGE_ROWS:
            huge = f"{parquet_decoder.MOST_HUGE_ROWS} of its rows are {limits.over('MAX_TRACE_MB')}"
            raise UnreadableFile(f"{huge}, so nothing after row {read:,} was read")
        if decoder.returncode in (parquet_decoder.OUT_OF_MEMORY, -signal.SIGKILL):
            raise UnreadableFile(
                f"unpacking row {read + 1:,} is {limits.over('MAX_PARQUET_MEMORY_MB')}, or over what is free, "
                "so no more was read. If its rows are not huge, write it with smaller row groups"
            )
        if decoder.returncode:
            errors.seek(0)
            raise UnreadableFile(f"the Parquet file is damaged or cut off: {errors.read(500).decode(errors='replace')}")
        if not read:
            raise Empty("it is empty")


def _watch(decoder: "subprocess.Popen[bytes]", memory: int, lines: IO[bytes], count: Callable[[int], None]) -> None:
    """Returns when the decoder has ended, or holds more than `memory`."""
    process, counted = psutil.Process(decoder.pid), 0
    while decoder.returncode is None:
        with suppress(subprocess.TimeoutExpired):
            decoder.wait(WATCH_SECONDS)
        written = os.fstat(lines.fileno()).st_size
        count(written - counted)
        counted = written
        with suppress(psutil.Error):
            if process.memory_info().rss > memory:
                return
