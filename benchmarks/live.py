"""A run that grows while it is watched, beside one upload of it: `python -m benchmarks.live [SECONDS]`.

SECONDS is how long a paced run lasts. CPU is that of every process, and disk is what the home folder gains, so it
runs on SQLite.
"""

import json
import os
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.measuring import wait_until_idle
from ingest.trace import Json
from tests.support.command import TRACEJURY
from tests.support.formats import chat, claude_lines, otlp, span, tool_run
from tests.support.http import Api
from tests.support.server import Server
from tests.support.traces import jsonl
from tracejury.cli.import_ import WATCH_SECONDS

BATCHES = 200
RESULT_CHARACTERS = 37_000
UPLOADS = 10

Sender = Callable[[Server, Api, int], object]


class Cost(NamedTuple):
    cpu: float
    disk: int
    steps: int


def results() -> Iterator[str]:
    """Real source code, so that it compresses and indexes as a coding run does."""
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    code = "".join(file.read_text(errors="replace") for file in files)
    pieces = (code[at : at + RESULT_CHARACTERS] for at in range(0, len(code), RESULT_CHARACTERS))
    # Marked line by line, since a piece that came twice would cost nothing to store.
    for number, piece in enumerate(islice(cycle(pieces), BATCHES)):
        yield piece.replace("\n\n", f"\n#{number}\n")


def span_batches() -> list[list[Json]]:
    asked = [{"role": "user", "parts": [{"type": "text", "content": "Read the code."}]}]
    batches = [[span(at, tool_run("read", {"part": at}, text))] for at, text in enumerate(results(), 2)]
    batches[0].append(span(1, chat(asked, [])))
    return batches


def log_lines() -> list[Json]:
    messages: list[Json] = [{"role": "user", "content": "Read the code."}]
    for at, text in enumerate(results()):
        call = {"type": "tool_use", "id": f"c{at}", "name": "Read", "input": {"part": at}}
        result = {"type": "tool_result", "tool_use_id": f"c{at}", "content": text}
        messages += [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
    return list(claude_lines(messages))


def stages(lines: list[Json], count: int) -> Iterator[bytes]:
    for stage in range(1, count + 1):
        yield jsonl(lines[: len(lines) * stage // count])


def upload(contents: list[bytes], _server: Server, api: Api, project: int) -> None:
    for content in contents:
        api.upload(project, content)


def send_spans(batches: list[list[Json]], seconds: float, _server: Server, api: Api, project: int) -> None:
    for batch in batches:
        api.post(f"projects/{project}/otlp/v1/traces", otlp(batch))
        time.sleep(seconds / len(batches))


def watch(lines: list[Json], seconds: float, server: Server, api: Api, project: int) -> None:
    """The log rests just long enough for each stage to be noticed, which is the most work."""
    rest = 2.1 * WATCH_SECONDS
    log = server.folder / "session.jsonl"
    first, *later = stages(lines, max(round(seconds / rest), 2))
    log.write_bytes(first)
    command = [*TRACEJURY, "import", str(log), "--project", str(project), "--watch"]
    with subprocess.Popen(command, env=server.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as watcher:
        try:
            for content in later:
                time.sleep(rest)
                log.write_bytes(content)
            while steps(api, project) < len(lines):
                assert watcher.poll() is None
                time.sleep(1)
            wait_until_idle(api)
        finally:
            watcher.terminate()


def steps(api: Api, project: int) -> int:
    return sum(row["steps"] for row in api.rows(f"projects/{project}/traces/"))


def cpu_seconds(server: Server) -> float:
    """Of the server's processes, and of the commands that have ended."""
    root = psutil.Process(server.process.pid)
    ended = os.times()
    running = sum(sum(process.cpu_times()[:4]) for process in (root, *root.children(recursive=True)))
    return running + ended.children_user + ended.children_system


def disk_bytes(server: Server) -> int:
    return sum(file.stat().st_size for file in server.home.rglob("*") if file.is_file())


def cost(send: Sender) -> Cost:
    with Server() as server:
        api = server.api()
        project = api.post("projects/", {"name": "Benchmark"})["id"]
        # The worker's start is no part of the cost.
        api.upload(api.post("projects/", {"name": "Warm"})["id"], list(claude_lines()))
        wait_until_idle(api)
        cpu = cpu_seconds(server)
        disk = disk_bytes(server)
        send(server, api, project)
        wait_until_idle(api)
        return Cost(cpu_seconds(server) - cpu, disk_bytes(server) - disk, steps(api, project))


def compare(content: bytes, what: str, senders: dict[str, Sender]) -> None:
    whole = cost(partial(upload, [content]))
    print(f"{len(content) / 1e6:.1f} MB of {what}, in one upload: {whole.cpu:.1f} s of CPU, {whole.disk / 1e6:.1f} MB")
    for name, send in senders.items():
        grown = cost(send)
        assert grown.steps == whole.steps, (grown, whole)
        cpu = grown.cpu / whole.cpu
        disk = grown.disk / whole.disk
        print(f"  {name:<36}{cpu:>6.1f} × the CPU{disk:>6.1f} × the disk", flush=True)


def main() -> None:
    os.environ.pop("DATABASE_URL", None)
    seconds = float(sys.argv[1]) if len(sys.argv) > 1 else 15
    batches = span_batches()
    senders: dict[str, Sender] = {
        f"{BATCHES} batches, back to back": partial(send_spans, batches, 0),
        f"{BATCHES} batches over {seconds:.0f} s": partial(send_spans, batches, seconds),
    }
    compare(json.dumps(otlp(each for batch in batches for each in batch)).encode(), "spans", senders)
    lines = log_lines()
    senders = {
        f"import --watch over {seconds:.0f} s": partial(watch, lines, seconds),
        f"uploaded {UPLOADS} times as it grew": partial(upload, list(stages(lines, UPLOADS))),
    }
    compare(jsonl(lines), "a log", senders)


if __name__ == "__main__":
    main()
