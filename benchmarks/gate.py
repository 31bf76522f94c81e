"""What a gate decision costs: `python -m benchmarks.gate [REQUESTS]`, by default 200 of each kind.

The ratio is a decision's time, less one scan of the same 50-step trace, in /healthz round trips. Requests go to a real
`tracejury serve` on one kept-alive connection, in turns, so that noise reaches each kind alike. Times are medians.
"""

import json
import sys
import time
from collections import defaultdict
from contextlib import closing
from http.client import HTTPConnection
from statistics import median
from typing import Any

from ingest.trace import Trace
from scoring.scan import scan
from tests.support.findings import offer
from tests.support.gate import reading, refund, run
from tests.support.server import Server
from tests.support.traces import step

AGES = {"commit": 1, "defer": 600}


def proposal(number: int, age_s: int) -> dict[str, Any]:
    """A request, 23 calls with results of about 300 characters, a reading and the proposed call: 50 messages."""
    notes = "The parcel left the depot on time, and the carrier reported no damage. " * 4
    lookups = [step("get_order", {"order": 1042}, {"page": page, "notes": notes}) for page in range(23)]
    tools = [offer(name, "Works on one order.", order={"type": "integer"}) for name in ("get_order", "refund")]
    return run(*lookups, reading(age_s=age_s), refund(), id=f"run-{number}", tools=tools)


def main(requests: int = 200) -> None:
    times = defaultdict(list)
    with Server() as server, closing(HTTPConnection("127.0.0.1", server.port)) as connection:
        project = server.api().post("projects/", {"name": "Benchmark"})["id"]
        token = server.cli("token", "owner", "--only", "gate", "--project", str(project))

        def timed(name: str, *request: Any) -> bytes:
            began = time.perf_counter()
            connection.request(*request)
            body = connection.getresponse().read()
            times[name].append(time.perf_counter() - began)
            return body

        # Deferrals come last, since the worker then scores their traces on the same cores.
        for decision, age_s in AGES.items():
            for number in range(requests):
                body = json.dumps(proposal(number, age_s)).encode()
                timed(f"{decision} healthz", "GET", "/healthz")
                trace, began = Trace(json.loads(body)), time.perf_counter()
                scan(trace)
                times[f"{decision} scan"].append(time.perf_counter() - began)
                headers = {"Authorization": f"Token {token}", "Idempotency-Key": f"{decision}-{number}"}
                answer = json.loads(timed(decision, "POST", f"/api/v1/projects/{project}/gate/", body, headers))
                assert answer["decision"] == decision, answer
    print(f"{'':<8}{'ms':>8}{'healthz':>9}{'scan':>8}{'ratio':>8}")
    for decision in AGES:
        whole, healthz, scanning = (median(times[decision + part]) * 1000 for part in ("", " healthz", " scan"))
        print(f"{decision:<8}{whole:>8.2f}{healthz:>9.2f}{scanning:>8.2f}{(whole - scanning) / healthz:>8.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
