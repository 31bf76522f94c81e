"""What twenty paused downloads cost everyone else: `python -m benchmarks.downloads`.

Each asks for a 40 MB export and reads none of it. The baseline is the same server with no download.
DATABASE_URL selects PostgreSQL.
"""

import base64
import os
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from statistics import median

import psutil

from benchmarks.measuring import score, seconds, wait_until_idle
from tests.support.http import Api
from tests.support.processes import PATIENCE, wait_for
from tests.support.server import Server
from tests.support.traces import jsonl

DOWNLOADS = 20
TRACES = 100
ROUNDS = 20


def with_screenshot(number: int) -> dict:
    image = {"url": f"data:image/png;base64,{base64.b64encode(os.urandom(300_000)).decode()}"}
    return {"id": number, "messages": [{"role": "user", "content": [{"type": "image_url", "image_url": image}]}]}


def answer_seconds(api: Api, path: str) -> float:
    def ask() -> None:
        assert api.send("GET", path)[0] == 200

    return median(seconds(ask) for _ in range(ROUNDS))


def is_idle(process: psutil.Process) -> bool:
    return process.cpu_percent(1) < 2


def main() -> None:
    with Server() as server, ExitStack() as stack:
        api, web = server.api(), psutil.Process(server.process.pid)
        project, _ = score(api, jsonl(map(with_screenshot, range(TRACES))))
        wait_until_idle(api)
        export = f"/api/v1/projects/{project}/export.jsonl"
        whole = api.send("GET", export)[1]
        paths = ["/healthz", f"projects/{project}/traces/"]
        baselines = {path: answer_seconds(api, path) for path in paths}
        memory = web.memory_info().rss

        def report(when: str) -> None:
            for path, baseline in baselines.items():
                taken = answer_seconds(api, path)
                print(f"{when}, {path}: {taken * 1000:.1f} ms, {taken / baseline:.1f} times the baseline")
            held = web.memory_info().rss
            print(f"{when}, memory: {held / 2**20:.0f} MiB, {held / memory:.1f} times the baseline")

        clients = [HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE) for _ in range(DOWNLOADS)]
        for client in clients:
            stack.enter_context(closing(client))
            client.request("GET", export, headers={"Authorization": f"Token {api.token}"})
        report("While they are written")
        wait_for(lambda: is_idle(web), "every export to be written")
        report("While they wait")
        assert all(client.getresponse().read() == whole for client in clients)
        print(f"All {DOWNLOADS} resumed, and gave the same {len(whole) / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
