"""What reading and scanning coding runs costs, against parsing them.

usage: python -m benchmarks.coding [FILE]

FILE holds runs in any format that can be read, and may be an archive. Without it, runs are generated in the shape that
mini-swe-agent saves. The baseline is `json.loads` over each run as it was written. Times are CPU time.
"""

import io
import json
import sys
from pathlib import Path

from benchmarks.detectors import seconds
from ingest.readers import Record, read
from ingest.trace import Json
from scoring.scan import scan

RUNS = 100
CALLS_EACH = 36
ROUNDS = 3
RULES = "Reply with one bash block. Each command runs in a new subshell, and its output is shown to you.\n"
THOUGHT = "The total of order {n} is rounded before its tax is added, so the next place to look is the caller.\n"
CODE = '''def total_{n}(order, rate=None):
    """Return the order's total, with tax at the given rate."""
    lines = [line for line in order.lines if line.quantity > {n}]
    return round(sum(line.price * line.quantity for line in lines) * (1 + (rate or 0)), 2)

'''
FAILURE = """Traceback (most recent call last):
  File "/work/shop/tests/test_totals.py", line {n}, in test_total
    assert total_{n}(order) == 10
AssertionError
"""
# Each is a command, its output and its exit code.
STEPS = (
    ("ls -la shop", "-rw-r--r-- 1 root root 4096 Mar  3 10:00 totals_{n}.py\n" * 20, 0),
    ("grep -rn 'def total_{n}' shop | head -20", "shop/totals_{n}.py:12:def total_{n}(order, rate=None):\n" * 5, 0),
    ("cd /work && nl -ba shop/totals_{n}.py | sed -n '1,80p'", CODE * 14, 0),
    (f"cat <<'END' > check_{{n}}.py\n{CODE * 4}END\npython check_{{n}}.py", "10.01\n", 0),
    ("sed -i 's/quantity > {n}/quantity >= {n}/' shop/totals_{n}.py && git diff", CODE * 2, 0),
    ("python -m pytest tests/test_totals.py -k total_{n} 2>&1 | tail -40", FAILURE * 5, 1),
)


def generated_run(number: int) -> Json:
    task = f"Order {number} is a cent short when it has a discount. Please fix it.\n{CODE.format(n=number) * 10}"
    messages: list[Json] = [{"role": "system", "content": RULES * 10}, {"role": "user", "content": task}]
    for call in range(CALLS_EACH):
        n = number * CALLS_EACH + call
        command, output, exit_code = STEPS[call % len(STEPS)]
        reply = {"role": "assistant", "content": f"{THOUGHT * 3}\n```bash\n{command}\n```".format(n=n)}
        usage = {"prompt_tokens": 900 * (call + 1), "completion_tokens": 200}
        choice = {"finish_reason": "stop", "message": reply | {"reasoning": THOUGHT.format(n=n) * 6}}
        response = {"id": f"reply-{n}", "created": 1_750_000_000 + n, "choices": [choice], "usage": usage}
        shown = f"<returncode>{exit_code}</returncode>\n<output>\n{output.format(n=n)}</output>"
        messages += [reply | {"extra": {"response": response}}, {"role": "user", "content": shown}]
    return {
        "trajectory_format": "mini-swe-agent-1",
        "instance_id": f"shop-{number}",
        "info": {"exit_status": "Submitted"},
        "messages": messages,
    }


def records(content: bytes) -> list[Record]:
    found = []
    for record in read(io.BytesIO(content)):
        if not isinstance(record, Record):
            sys.exit(f"a run could not be read: {record}")
        found.append(record)
    return found


def json_texts(record: Record) -> list[str]:
    """A native trace keeps no original, and a log's has a value on each line."""
    text = record.original.decode() or json.dumps(record.trace.record)
    try:
        json.loads(text)
    except ValueError:
        return [line for line in text.split("\n") if line.strip()]
    return [text]


def main(file: str = "") -> None:
    if file:
        content = Path(file).read_bytes()
    else:
        content = "\n".join(json.dumps(generated_run(number)) for number in range(RUNS)).encode()
    runs = records(content)
    count, calls = len(runs), sum(len(run.trace.calls) for run in runs)
    texts = [text for run in runs for text in json_texts(run)]
    del runs

    def parse() -> None:
        for text in texts:
            json.loads(text)

    def read_only() -> None:
        for _ in read(io.BytesIO(content)):
            pass

    def read_and_scan() -> None:
        for record in read(io.BytesIO(content)):
            assert isinstance(record, Record) and not scan(record.trace).errors

    parsing, reading = (min(seconds(work) for _ in range(ROUNDS)) for work in (parse, read_only))
    first, *later = (seconds(read_and_scan) for _ in range(ROUNDS))
    print(f"{count} coding runs, {calls:,} calls, {sum(map(len, texts)) / 1e6:.1f} MB: parsed in {parsing:.3f} s")
    for name, took in (
        ("read", reading),
        ("read and scanned", min(later)),
        ("the first time, with patterns to compile", first),
    ):
        print(f"{name}: {count / took:,.0f} runs a second, {took / parsing:.1f} times json.loads")


if __name__ == "__main__":
    main(*sys.argv[1:])
