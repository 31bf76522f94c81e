"""Each of a Codex log's calls once, with its outcome: the model's own, those in its scripts, and those in events."""

import re
from collections import defaultdict, deque
from dataclasses import dataclass, field
from typing import Any

from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import parts, scripts
from ingest.readers.format import Skipped
from ingest.readers.formats.codex.events import SHELL_TOOL, Run, command_line
from ingest.trace import Json

SCRIPT_TOOLS = ("exec", "js_repl")
EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,9})$", re.MULTILINE)
REFUSALS = (
    *("Script failed", "Script terminated", "aborted", "apply_patch verification failed", "unsupported call"),
    *("exec command rejected", "patch rejected", "failed in sandbox", "failed to parse function arguments"),
    *("exec_command failed", "write_stdin failed", "execution error"),
)


@dataclass
class _Call:
    raw: Json
    is_exact: bool = True
    has_event: bool = False


@dataclass
class _Script:
    id: Any
    source: str
    message: Json
    is_whole: bool
    calls: list[_Call] = field(default_factory=list)


class Calls:
    def __init__(self, history: list[Json], item_ids: set[Any]) -> None:
        self.history = history
        self.item_ids = item_ids - {None}
        self.failed: set[Any] = set()
        self.scripts: list[_Script] = []
        self.by_id: dict[Any, _Call] = {}
        self.answered: set[Any] = set()
        # Calls that an event may yet report under an id of its own.
        self.waiting: defaultdict[tuple[str, str], deque[_Call]] = defaultdict(deque)

    def note(self, item: Json) -> None:
        """Take in the item that was just added to the history."""
        message = self.history[-1] if self.history else {}
        if not str(item.get("type")).endswith("_call") or "tool_calls" not in message:
            return
        raw = message["tool_calls"][-1]
        if item.get("name") in SCRIPT_TOOLS and isinstance(item.get("input"), str):
            self._open_script(item["input"], raw, message)
        else:
            self.by_id[raw.get("id")] = self._await(_Call(raw))

    def _open_script(self, source: str, raw: Json, message: Json) -> None:
        found, is_whole = scripts.tool_calls(source)
        if found:
            # Free text given to a tool named exec would be taken for shell.
            raw["function"]["arguments"] = {"javascript": source}
            message = build.message("assistant", None, timestamp=message.get("timestamp")) | {"tool_calls": []}
            self.history.append(message)
        script = _Script(raw.get("id"), source, message, is_whole)
        self.scripts.append(script)
        for number, each in enumerate(found, 1):
            inner = build.call(each.name, each.arguments, f"{script.id}.{number}")
            message["tool_calls"].append(inner)
            script.calls.append(self._await(_Call(inner, each.is_exact)))

    def _await(self, call: _Call) -> _Call:
        name, command = _likeness(call.raw["function"]["name"], call.raw["function"]["arguments"])
        self.waiting[name, command if call.is_exact else ""].append(call)
        return call

    def add_run(self, run: Run, time: str | None) -> None:
        if run.id in self.item_ids:
            if run.id in self.by_id:
                self.by_id[run.id].has_event = True
            if run.failed:
                self.failed.add(run.id)
            return
        call = self.by_id.get(run.id) if run.id else None
        call = call or self._take(run) or self._add_call(run, time)
        self.by_id[run.id] = call
        call.has_event = True
        call_id = call.raw.get("id")
        if not call.is_exact:
            call.raw["function"]["arguments"] = run.arguments
        if run.failed:
            self.failed.add(call_id)
        if run.ended and call_id not in self.item_ids and call_id not in self.answered:
            self.answered.add(call_id)
            self.history.append(build.result(parts.output(run.output, Skipped()), call_id, timestamp=time))

    def _take(self, run: Run) -> _Call | None:
        name, command = _likeness(run.name, run.arguments)
        for key in ((name, command), (name, "")):
            while self.waiting[key]:
                call = self.waiting[key].popleft()
                if not call.has_event:
                    return call
        return None

    def _add_call(self, run: Run, time: str | None) -> _Call:
        raw = build.call(run.name, run.arguments, run.id or f"run {len(self.history)}")
        self.history.append(build.message("assistant", None, tool_calls=[raw], timestamp=time))
        return _Call(raw)

    def finished(self) -> list[Json]:
        results = [message for message in self.history if message["role"] == "tool"]
        for result in results:
            if result.get("tool_call_id") in self.failed or self._says_it_failed(result):
                result["is_error"] = True
        succeeded = {result.get("tool_call_id") for result in results if not result.get("is_error")}
        after: defaultdict[int, list[Json]] = defaultdict(list)
        for script in self.scripts:
            after[id(script.message)] += _unreported(script, script.id in succeeded)
        return [each for message in self.history for each in (message, *after[id(message)])]

    def _says_it_failed(self, result: Json) -> bool:
        """Codex's own words come before the output. A result from an event is output alone."""
        if result.get("tool_call_id") in self.answered:
            return False
        header = str(result["content"]).partition("\nOutput:")[0][:300]
        if stated := EXIT_CODE.search(header):
            return int(stated[1]) != 0
        return header.startswith(REFUSALS) or bool(first(build.decoded(result["content"]), "metadata.exit_code"))


def _likeness(name: str, arguments: Any) -> tuple[str, str]:
    """A command is known by its text, whichever tool ran it. Any other call is known by its tool."""
    command = first(build.decoded(arguments), "cmd", "command")
    is_argv = isinstance(command, list) and all(isinstance(word, str) for word in command)
    if ("shell" in name or name == SHELL_TOOL) and (is_argv or isinstance(command, str)):
        return SHELL_TOOL, command_line(command)
    return name, ""


def _unreported(script: _Script, succeeded: bool) -> list[Json]:
    """What is known of a script's calls when no event reported them."""
    has_events = any(call.has_event for call in script.calls)
    left = [call for call in script.calls if not call.has_event]
    found = []
    if succeeded and not has_events:
        # Their output is in the script's result.
        found = [build.result(None, call.raw["id"]) for call in left]
    if not script.is_whole or not all(call.is_exact for call in left):
        found.append(build.unread("a script that computes its calls", script.source))
    return found
