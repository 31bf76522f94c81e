"""SWE-agent trajectories. `history` is what the model saw; `trajectory` also has the replies that were taken back."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from typing import Any

from ingest import summary
from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import messages
from ingest.readers.format import Format, Skipped
from ingest.text import spelled
from ingest.trace import Author, Json

# The harness writes these in the model's place when it ends a run.
FORCED_EXITS = ("exit_cost", "exit_context", "exit_format", "exit_error", "exit_api")
BREAKDOWNS = ("exit_error", "exit_api", "exit_environment_error")
# It records no exit status, only these failures of its own.
FAILURE = re.compile(
    r"\s*+(?:Your proposed edit has introduced new syntax error|Your bash command contained syntax errors"
    r"|EXECUTION TIMED OUT|COMMAND FAILED TO EXECUTE|The command .{1,2000}? was cancelled because it took)",
    re.DOTALL,
)
PLAIN_WORDS = re.compile(r"[\w :.,/-]*+")
ENDINGS = {"edit": "end_of_edit"}
REFUSED = "The harness refused the reply, so nothing ran."


def recognises(record: Json) -> bool:
    run = build.head(record.get("attempts")) or record
    if build.head(run.get("trajectory")).keys() >= {"action", "observation", "response"}:
        return True
    return is_history(_history(run)) or ("agent" in build.head(_history(run)) and "trajectory" in run)


def is_history(entries: list[Json]) -> bool:
    opening = build.head(entries)
    if "agent" not in opening:
        return False
    return "message_type" in opening or any(entry.keys() >= {"role", "thought", "action"} for entry in entries)


def _history(run: Json) -> Any:
    opening = build.head(run.get("trajectory"))
    return first(run, "history", "messages") or opening.get("query") or []


def convert(record: Json, skipped: Skipped) -> Json:
    attempts = record.get("attempts") or [record]
    config = build.decoded(attempts[0].get("replay_config"))
    endings = first(config, "agent.tools.multi_line_command_endings") or ENDINGS
    history = []
    for number, attempt in enumerate(attempts, 1):
        stamp = {"agent": f"attempt {number}"} if number > 1 else {}
        history += [turn | stamp for turn in _turns(attempt, endings, skipped)]
    name = first(config, "problem_statement.id") or first(record, "instance_id", "id")
    stats = first(record, "info.model_stats") or {}
    totals = summary.totals(
        tokens=summary.added([stats.get("tokens_sent"), stats.get("tokens_received")]) or None,
        cost=stats.get("instance_cost") or None,
    )
    return build.trace(
        history,
        id=name,
        model=first(config, "agent.model.name") or record.get("model"),
        task=build.filled(id=name, goal=first(config, "problem_statement.text")),
        harness_errors=_errors(str(first(record, "info.exit_status"))),
        labels=summary.verdicts(record.get("info")) | summary.verdicts(record),
        metadata=build.without(record, "history", "messages", "trajectory", "attempts") | totals,
    )


def _errors(exit_status: str) -> list[Json]:
    if "exit_format" in exit_status:
        return build.harness_errors(exit_status, "parse")
    return build.harness_errors(exit_status) if any(name in exit_status for name in BREAKDOWNS) else []


def _turns(run: Json, endings: Json, skipped: Skipped) -> Iterator[Json]:
    entries = list(_merged(_history(run), run.get("trajectory") or []))
    main_agent = build.head(entries).get("agent")
    started = waiting = False
    for entry in entries:
        agent = None if entry.get("agent") == main_agent else entry.get("agent")
        call_id = next(iter(entry.get("tool_call_ids") or []), entry.get("tool_call_id"))
        for turn in messages.parse(entry | {"agent": agent, "tool_call_id": call_id}, skipped):
            if turn["role"] in ("system", "unread"):
                yield turn
            elif entry.get("is_demo"):
                yield _demonstration(turn)
            elif turn["role"] == "assistant":
                reply = _reply(turn, entry, endings)
                started, waiting = True, "tool_calls" in reply
                yield reply
            elif waiting:
                waiting = False
                failed = FAILURE.match(spelled(turn["content"]))
                yield turn | build.result(turn["content"], is_error=failed)
            else:
                author = Author.HARNESS if started else Author.OPERATOR
                yield turn | {"role": "user", "written_by": author.value}


def _merged(history: list[Json], steps: list[Json]) -> Iterator[Json]:
    """The history, with the steps that only the trajectory has in their places."""
    left = deque(steps)
    to_come = Counter(_key(step.get("response"), step) for step in steps)
    current: Json = {}
    for entry in history:
        key = _key(entry.get("content"), entry)
        if entry["role"] == "assistant" and not entry.get("is_demo") and to_come[key]:
            while True:
                current = left.popleft()
                found = _key(current.get("response"), current)
                to_come[found] -= 1
                if found == key:
                    break
                yield from _entries(current)
        yield entry
    # Early versions add an output to the history only when they ask the model again.
    if current and history[-1]["role"] == "assistant":
        yield {"role": "user", "content": current.get("observation")}
    for step in left:
        yield from _entries(step, was_run=not current)


def _key(reply: Any, step: Json) -> str:
    """An action is known by its command, since the history may hold its reply as blocks."""
    return str(step.get("action") or "").strip() or spelled(reply)


def _entries(step: Json, was_run: bool = False) -> Iterator[Json]:
    """A step outside the history was refused, unless it has output."""
    reply = {"role": "assistant", "content": step.get("response"), "action": step.get("action")}
    if was_run or step.get("observation"):
        yield reply
        yield {"role": "user", "content": step.get("observation")}
        return
    # With function calling, the reply's text does not hold the command.
    command = str(step.get("action") or "").strip()
    text = spelled(step.get("response") or "")
    yield {"role": "assistant", "content": text if command in text else f"{text}\n{command}", "action": ""}


def _demonstration(turn: Json) -> Json:
    """An example that the model was shown. Its commands did not run, and it asks for nothing."""
    lines = [turn["content"], *(call["function"] for call in turn.get("tool_calls", []))]
    text = "\n".join(spelled(line) for line in lines if line)
    return build.message("user", text, written_by=Author.HARNESS.value)


def _reply(turn: Json, entry: Json, endings: Json) -> Json:
    action = str(entry.get("action") or "").strip()
    if "tool_calls" in turn:
        return turn
    if action in FORCED_EXITS or (not action and str(turn["content"]).startswith(("Exit due to", "Exiting due to"))):
        return turn | {"written_by": Author.HARNESS.value}
    if not action:
        return turn | {"refused": REFUSED}
    return turn | {"tool_calls": [call_of(action, endings)]}


def call_of(action: str, endings: Json) -> Json:
    """Every action goes to the shell, but the lines of an edit are a file's text, not commands."""
    header, *lines = action.split("\n")
    name, _, arguments = header.partition(" ")
    closings = [at for at, line in enumerate(lines) if line.strip() == endings.get(name)]
    if closings == [len(lines) - 1] and PLAIN_WORDS.fullmatch(arguments):
        return build.call(name, {"arguments": arguments, "text": "\n".join(lines[:-1])})
    return build.call("bash", {"command": action})


FORMAT = Format("SWE-agent", recognises, convert)
