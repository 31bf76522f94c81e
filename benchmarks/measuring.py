"""What the benchmarks against a real server share: a workload, its baseline, and the server's memory."""

import json
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from importlib import import_module
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from urllib.request import HTTPCookieProcessor, OpenerDirector, ProxyHandler, build_opener

import django
import psutil
from django.conf import settings

from tests.support.server import Server
from tracejury.demo.traces import demo_traces


def workload(count: int) -> bytes:
    """Distinct copies of the traces in the file on the command line, or of the demo's, made about 20 kB long."""
    if len(sys.argv) > 1:
        with Path(sys.argv[1]).open("rb") as lines:
            samples = [json.loads(line) for line in islice(lines, count)]
    else:
        samples = [trace | {"messages": trace["messages"] * 10} for trace in demo_traces()]
    numbered = enumerate(islice(cycle(samples), count))
    return b"".join(json.dumps(trace | {"id": f"run-{number}"}).encode() + b"\n" for number, trace in numbered)


def seconds(action: Callable[[], Any]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def parse_seconds(content: bytes) -> float:
    """The baseline: `json.loads` over each line."""
    lines = content.splitlines()
    return median(seconds(lambda: sum(len(json.loads(line)) for line in lines)) for _ in range(3))


def score(api: Any, content: bytes) -> tuple[int, float]:
    """A new project's id, and the seconds from the start of its upload until every trace is scored."""
    project = api.post("projects/", {"name": "Benchmark"})["id"]
    began = time.perf_counter()
    upload = api.upload(project, content, wait=False)["id"]
    while (status := api.get(f"uploads/{upload}/"))["state"] != "done":
        assert status["state"] != "failed", status
        time.sleep(0.2)
    assert status["scored"] == content.count(b"\n"), status
    return project, time.perf_counter() - began


def signed_in(server: Server) -> OpenerDirector:
    cookies = HTTPCookieProcessor()
    browser = build_opener(ProxyHandler({}), cookies)
    link = server.sign_in_url()
    browser.open(link)
    [csrf] = cookies.cookiejar
    browser.open(link, f"csrfmiddlewaretoken={csrf.value}".encode())
    return browser


def wait_until_idle(api: Any) -> None:
    """Indexing goes on after scoring."""
    while any(line.startswith(b"tracejury_jobs") and not line.endswith(b" 0.0") for line in _metrics(api)):
        time.sleep(0.5)


def _metrics(api: Any) -> list[bytes]:
    return api.send("GET", "metrics/")[1].splitlines()


@contextmanager
def memory(pid: int, *, children: bool = True) -> Iterator[list[float]]:
    """Samples of the MiB that a process and its children hold, with shared pages counted once."""
    samples: list[float] = []
    root, done = psutil.Process(pid), threading.Event()

    def sample() -> None:
        while True:
            with suppress(psutil.NoSuchProcess):
                processes = [root, *root.children(recursive=True)] if children else [root]
                samples.append(sum(process.memory_full_info().pss for process in processes) / 2**20)
            if done.wait(1):
                return

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield samples
    finally:
        done.set()
        sampler.join()


class Cost(NamedTuple):
    result: Any
    # Of the processor's time.
    seconds: float
    # The process's most resident memory, in MiB.
    peak: float


def in_fresh_process(task: Callable[[], Any]) -> Cost:
    """Django is set up there, on the data in TRACEJURY_HOME."""
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        return fresh.submit(_cost_of, task).result()


def _cost_of(task: Callable[[], Any]) -> Cost:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tracejury.settings"
    django.setup()
    import_module(settings.ROOT_URLCONF)
    began = time.process_time()
    result = task()
    # Unlike `ru_maxrss`, this does not start from the parent's figure.
    peak = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    return Cost(result, time.process_time() - began, int(peak) / 1024)
