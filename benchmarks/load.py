"""`tracejury serve` over HTTP, on 5,000 traces: `python -m benchmarks.load [FILE]`.

DATABASE_URL selects PostgreSQL, and CELERY_BROKER_URL Redis; the run makes a database and a Redis of its own.
"""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles
from typing import Any

from benchmarks.measuring import memory, parse_seconds, score, seconds, signed_in, wait_until_idle, workload
from tests.support.faults import ANSWERS
from tests.support.http import Api
from tests.support.server import Server

TRACES = 5_000
ROUNDS = 50
REVIEWERS = 50
LABELS_EACH = 20
ADD_REVIEWERS = f"""
from reviewer.accounts.tokens import issue_token
from reviewer.accounts.users import add_user
for number in range({REVIEWERS}):
    print(issue_token(add_user(f"reviewer-{{number}}"), "benchmark"))
"""


def label_one(api: Api, study: int) -> None:
    api.post(f"assignments/{api.post(f'studies/{study}/next/')['id']}/label/", {"answers": ANSWERS})


def label_many(api: Api, study: int) -> list[float]:
    return [seconds(lambda: label_one(api, study)) for _ in range(LABELS_EACH)]


def main() -> None:
    content = workload(TRACES)
    parse = parse_seconds(content)

    def report(name: str, took: float, note: Any = "") -> None:
        print(f"{name:<34}{1000 * took:>10,.0f} ms{took / parse:>9.3f} × parse  {note}", flush=True)

    report(f"parse {len(content) / 1e6:.0f} MB", parse)
    began = time.perf_counter()
    with Server() as server:
        report("first start", time.perf_counter() - began)
        owner = server.api()
        with memory(server.process.pid) as samples:
            project, took = score(owner, content)
        report("upload to fully scored", took, f"{max(samples):.0f} MiB in all")
        report("then, until all is searchable", seconds(lambda: wait_until_idle(owner)))

        browser = signed_in(server)
        for name, request in {
            "list through the API": lambda: owner.get(f"projects/{project}/traces/"),
            "triage page": lambda: browser.open(f"{server.url}/projects/{project}/triage/").read(),
        }.items():
            report(f"{name}, median", median(seconds(request) for _ in range(ROUNDS)))

        reviewers = [Api(server.url, token) for token in server.python(ADD_REVIEWERS).split()]
        names = [f"reviewer-{number}" for number in range(REVIEWERS)]
        for name in names:
            owner.post(f"projects/{project}/members/", {"username": name, "role": "reviewer"})
        design = {"name": "Benchmark", "codebook": "security-endpoint", "reviewers": names, "unit": "trace"}
        study = owner.post(f"projects/{project}/studies/", design)["id"]
        rounds = [seconds(lambda: label_one(reviewers[0], study)) for _ in range(ROUNDS)]
        report("next item plus submit, median", median(rounds))

        with ThreadPoolExecutor(REVIEWERS + 1) as pool:
            upload = pool.submit(score, owner, content)
            rounds = [took for each in pool.map(label_many, reviewers, [study] * REVIEWERS) for took in each]
            upload.result()
        report(f"{REVIEWERS} at once during an upload, p95", quantiles(rounds, n=20)[-1], "no error")
        wait_until_idle(owner)

        owner.post(f"studies/{study}/close/")
        with memory(server.process.pid, children=False) as samples:
            began = time.perf_counter()
            exported = owner.send("GET", f"studies/{study}/export.jsonl")[1]
            took = time.perf_counter() - began
        kept = sum(len(json.loads(line)["review"]["labels"]) for line in exported.splitlines())
        report("export the study", took, f"{max(samples):.0f} MiB in the web process")
        print(f"{kept:,} of {ROUNDS + len(rounds):,} acknowledged labels are in the export")


if __name__ == "__main__":
    main()
