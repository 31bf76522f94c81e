"""What it costs to refuse a small file that unpacks to a huge one: `python -m benchmarks.refusals [NAME…]`.

`tracejury scan` reads each file with 1 GB of address space, where the system can cap that. The baseline is a scan
of one small trace. The last file is large and sound, and must be read.
"""

import base64
import gzip
import json
import os
import resource
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from typing import IO

from ingest import zstd
from tests.support.command import TRACEJURY, environment

MB = 1024 * 1024
CAP = 1024 * MB
SMALL = {"messages": [{"role": "user", "content": "Hello."}]}


def huge_object(between: bytes) -> Iterator[bytes]:
    """600 MB of an Inspect log."""
    sample = json.dumps({"id": 1, "messages": [{"role": "user", "content": "Go on. " * 20}] * 4}).encode()
    yield b'{%s"samples": [' % between
    yield from repeat((sample + b"," + between) * (MB // len(sample)), 600)
    yield b"{}]}\n"


def gzipped_line(file: IO[bytes]) -> None:
    with gzip.open(file, "wb", 1) as packed:
        for piece in huge_object(b""):
            packed.write(piece)


def zstd_document(file: IO[bytes]) -> None:
    with zstd.ZstdFile(file, "wb") as packed:
        for piece in huge_object(b"\n"):
            packed.write(piece)


def eval_archive(file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("header.json", json.dumps({"eval": {"task": "huge"}}))
        with archive.open("samples/1_epoch_1.json", "w") as member:
            member.writelines(huge_object(b"\n"))


def tar_name(file: IO[bytes]) -> None:
    name = tarfile.TarInfo("name")
    name.type, name.size = tarfile.GNUTYPE_LONGNAME, 1500 * MB
    with zstd.ZstdFile(file, "wb") as packed:
        packed.write(name.tobuf(tarfile.GNU_FORMAT))
        for piece in repeat(b"x" * MB, 1500):
            packed.write(piece)


def write_parquet(file: IO[bytes], column: object, **options: object) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pa.table({"messages": column})
    pq.write_table(table, file, compression="zstd", store_schema=False, write_statistics=False, **options)


def repeated(text: str, times: int) -> object:
    import pyarrow as pa

    return pa.DictionaryArray.from_arrays([0] * times, [text])


def parquet_rows(file: IO[bytes]) -> None:
    write_parquet(file, repeated("x" * 70 * MB, 1000))


def parquet_page(file: IO[bytes]) -> None:
    write_parquet(file, ["x" * 900 * MB], use_dictionary=False)


def parquet_list(file: IO[bytes]) -> None:
    import pyarrow as pa

    write_parquet(file, pa.ListArray.from_arrays([0, 100_000], repeated("x" * MB, 100_000)))


def screenshots(count: int) -> Iterator[str]:
    for _ in range(count):
        image = {"url": f"data:image/png;base64,{base64.b64encode(os.urandom(3 * MB // 2)).decode()}"}
        yield json.dumps([{"role": "user", "content": [{"type": "image_url", "image_url": image}]}])


def sound_parquet(file: IO[bytes]) -> None:
    write_parquet(file, list(screenshots(100)))


def baseline(file: IO[bytes]) -> None:
    file.write(json.dumps(SMALL).encode())


# Each file, and the words that must be in its refusal.
FILES = {
    baseline: "",
    gzipped_line: "MAX_DOCUMENT_MB",
    zstd_document: "MAX_DOCUMENT_MB",
    eval_archive: "MAX_DOCUMENT_MB",
    tar_name: "header is over",
    parquet_rows: "MAX_TRACE_MB",
    parquet_page: "MAX_PARQUET_MEMORY_MB",
    parquet_list: "MAX_PARQUET_MEMORY_MB",
    sound_parquet: "",
}


def cap() -> None:
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))


def scan(path: Path) -> tuple[str, int, float, float]:
    """What it printed, its exit code, the peak MB of its largest process, and its CPU seconds."""
    env = environment(path.parent / "home") | {"OPENBLAS_NUM_THREADS": "1"}
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*TRACEJURY, "scan", path], env=env, preexec_fn=cap, **pipes) as process:
        said = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    peak = usage.ru_maxrss / (MB if sys.platform == "darwin" else 1024)
    return said, os.waitstatus_to_exitcode(status), peak, usage.ru_utime + usage.ru_stime


def main(names: list[str]) -> None:
    base = None
    with tempfile.TemporaryDirectory() as folder:
        for write, words in FILES.items():
            if base and names and write.__name__ not in names:
                continue
            path = Path(folder, write.__name__)
            # In a process of its own, since a child's peak starts from its parent's.
            subprocess.run([sys.executable, "-m", __spec__.name, "--write", path], check=True)
            said, code, peak, seconds = scan(path)
            base = base or (peak, seconds)
            print(
                f"{path.name:14} {path.stat().st_size / 1024:9,.0f} kB {'refused' if words else 'read':8} "
                f"peak {peak:.0f} MB, {peak / base[0]:.1f} times the baseline; "
                f"{seconds:.1f} CPU s, {seconds / base[1]:.1f} times"
            )
            assert (path.name in said and words in said) if words else code == 0, said


if __name__ == "__main__":
    if sys.argv[1:2] == ["--write"]:
        target = Path(sys.argv[2])
        with target.open("wb") as output:
            next(write for write in FILES if write.__name__ == target.name)(output)
    else:
        main(sys.argv[1:])
