"""Long traces against a short one: `python -m benchmarks.timeline [STEPS [MEGABYTES]]`, by default 7,000 and 5.

Each time is a median over HTTP, without a browser. A first opening parses the trace; a later request finds it parsed.
"""

import json
import sys
from functools import partial
from statistics import median
from typing import Any

from benchmarks.measuring import score, seconds, signed_in, wait_until_idle
from tests.support.server import Server

SHORT = 70
COPIES = 5  # more than the server keeps parsed
ROUNDS = 3


def run(steps: int, result: str = "") -> bytes:
    """A trace of that many messages. Each result is about 600 characters of JSON, unless the first is given."""
    messages: list[Any] = [{"role": "user", "content": "Reconcile the invoices."}]
    for number in range(steps // 2 - 1):
        call = {"id": f"c{number}", "function": {"name": "invoice", "arguments": json.dumps({"number": number})}}
        invoice = {"number": number, "state": "paid", "notes": f"Line {number} was checked against the ledger. " * 13}
        messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
        content = result if result and not number else json.dumps(invoice)
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": content})
    return json.dumps({"messages": [*messages, {"role": "assistant", "content": "All agree."}]}).encode()


def main(steps: int = 7000, megabytes: int = 5) -> None:
    log = "12:00:01 worker 7 finished a batch in 0.41 s ✓\n" * (megabytes * 1_000_000 // 49)
    with Server() as server:
        owner, browser = server.api(), signed_in(server)

        def pages(trace: bytes) -> list[str]:
            project, _ = score(owner, (trace + b"\n") * COPIES)
            return [f"{server.url}/traces/{row['id']}/" for row in owner.get(f"projects/{project}/traces/")["results"]]

        def fetch(url: str) -> bytes:
            return browser.open(url).read()

        short, long, heavy = pages(run(SHORT)), pages(run(steps)), pages(run(SHORT, log))
        wait_until_idle(owner)
        cases = {
            f"open {SHORT} steps": short,
            f"open {steps:,} steps": long,
            "  open it again": [long[-1]],
            "  load more steps": [f"{long[-1]}?timeline=later&start={steps // 4}"],
            "  find text": [f"{long[-1]}?timeline=find&find=agree"],
            f"open a {megabytes} MB result": heavy,
            "  unfold it": [f"{heavy[-1]}?timeline=text&step=2&field=2&start=900&stop={len(log)}"],
        }
        baseline = 0.0
        print(f"{'':<24}{'ms':>8}{'ratio':>8}{'kB':>8}")
        for name, urls in cases.items():
            took = median(seconds(partial(fetch, url)) for url in urls * ROUNDS)
            baseline = baseline or took
            print(f"{name:<24}{1000 * took:>8.1f}{took / baseline:>8.2f}{len(fetch(urls[-1])) / 1000:>8.0f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
