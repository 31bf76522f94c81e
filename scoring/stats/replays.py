"""Which rows are replays of one model request, and so one observation (arXiv:2608.12880)."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from ingest.hashing import spaced_digest
from ingest.summary import task_id
from ingest.trace import Message, Trace, is_block_list
from scoring.detectors.context import per_trace
from scoring.detectors.context.authorization import call_signature, plan_signature

SHORT = 12
# What a row was told: a short hash of each executed call, with the hash of its result.
Results = tuple[tuple[bytes, bytes], ...]


def request_keys(traces: Iterable[Trace]) -> list[str]:
    """One key per trace, equal for the rows of one request. Keys from separate calls cannot be compared."""
    keys: list[str] = []
    prompts: defaultdict[str, list[int]] = defaultdict(list)
    told: list[bytes] = []
    for row, trace in enumerate(traces):
        if sha256 := request_hash(trace):
            prompts[spaced_digest([trace.model, sha256])].append(row)
            keys.append("")
            told.append(packed_results(trace))
        else:
            keys.append(spaced_digest(["row", row]))
            told.append(b"")
    for prompt, rows in prompts.items():
        by_results: defaultdict[Results, list[int]] = defaultdict(list)
        for row in rows:
            by_results[_unpacked(told[row])].append(row)
        for key, request_rows in _split(prompt, by_results):
            for row in request_rows:
                keys[row] = key
    return keys


def request_hash(trace: Trace) -> str:
    sha256 = (trace.record.get("request") or {}).get("sha256")
    return sha256.strip().lower().removeprefix("sha256:") if isinstance(sha256, str) else ""


def stimulus_key(trace: Trace) -> str:
    """Equal when the prompts and the authorised plan are."""
    plan = trace.authorization.get("plan")
    prompts = [_content(message) for message in trace.messages if message.is_prompt]
    return spaced_digest([prompts, plan and list(map(plan_signature, plan))])


def task_key(trace: Trace) -> str:
    """Equal for the trials of one task. Its id comes first, since prompts differ when a model plays the user."""
    name = task_id(trace)
    return spaced_digest(["task", name]) if name else stimulus_key(trace)


def setting_key(trace: Trace) -> str:
    """Equal when the system text and tools are. With the stimulus, it makes the semantic request."""
    tools = trace.record.get("tools") or []
    instructions = trace.record.get("tool_instructions") or ""
    system = [_content(message) for message in trace.messages if message.role in ("system", "developer")]
    return spaced_digest([system, tools, instructions])


def behaviour_key(trace: Trace) -> str:
    """Equal when two rows executed the same calls in the same order, and the harness failed in both or neither."""
    executed = [call_signature(call) for call in trace.calls if call.result]
    return spaced_digest([executed, bool(trace.record.get("harness_errors"))])


def _split(prompt: str, rows: dict[Results, list[int]]) -> Iterator[tuple[str, list[int]]]:
    """A treatment can arrive in a result, so rows part ways at each call that was answered in more than one way."""
    pending = [(prompt, list(rows))]
    while pending:
        key, group = pending.pop()
        call = _first_contested(group)
        if call is None:
            yield key, [row for results in group for row in rows[results]]
            continue
        branches: defaultdict[bytes, list[Results]] = defaultdict(list)
        for results in group:
            branches[dict(results).get(call, b"")].append(results)
        # Rows that skipped the call had no different input. They join the commonest branch, and make it divergent.
        skipped = branches.pop(b"", [])
        _, commonest = max((sum(len(rows[each]) for each in branch), result) for result, branch in branches.items())
        branches[commonest] += skipped
        pending += [(spaced_digest([key, call.hex(), result.hex()]), branch) for result, branch in branches.items()]


def _first_contested(group: list[Results]) -> bytes | None:
    answers = Counter(call for call, _ in {pair for results in group for pair in results})
    contested = [(at, call) for results in group for at, (call, _) in enumerate(results) if answers[call] > 1]
    return min(contested)[1] if contested else None


def numbered_results(trace: Trace) -> Iterator[tuple[str, Message]]:
    """Each result, with a key for its call. Repeats are numbered, since polling gets a new answer each time."""
    repeats: Counter[str] = Counter()
    for call in trace.calls:
        if call.result:
            action = call_signature(call)
            repeats[action] += 1
            yield f"{action}:{repeats[action]}", call.result


@per_trace
def packed_results(trace: Trace) -> bytes:
    # One string of bytes takes a tenth of the memory of its pairs, and every row's is held until the end.
    parts = ((call, [_content(result), result.is_error]) for call, result in numbered_results(trace))
    return b"".join(bytes.fromhex(spaced_digest(part))[:SHORT] for pair in parts for part in pair)


def _unpacked(packed: bytes) -> Results:
    hashes = [packed[start : start + SHORT] for start in range(0, len(packed), SHORT)]
    return tuple(zip(hashes[::2], hashes[1::2], strict=True))


def _content(message: Message) -> Any:
    """Text is the same whether it was recorded as a string or as text blocks."""
    content: Any = message.raw.get("content")
    only_text = content and is_block_list(content) and all(block["type"] == "text" for block in content)
    return message.text if only_text else content
