"""Codex's events. A rollout's older events, its newer completed items and `exec --json` spell them three ways."""

import shlex
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from ingest.readers import build
from ingest.readers.build import first
from ingest.trace import Json

SHELL_TOOL = "exec_command"
SHELLS = ("sh", "bash", "zsh", "dash")
SPEAKERS = {"usermessage": "user", "agentmessage": "assistant"}
ENDINGS = ("error", "turn.failed", "taskcomplete", "turncomplete")
COMMANDS = ("commandexecution", "execcommandend", "execapprovalrequest")
PATCHES = ("filechange", "patchapplyend", "applypatchapprovalrequest")
# A rollout has an item for each of these calls, under another id.
HOSTED = {"websearch": "web_search", "collabtoolcall": "collaborate", "todolist": "update_plan"}
BOOKKEEPING = (
    *("token", "task", "turn", "thread", "session", "context", "agentreasoning", "reasoning", "plan", "hook"),
    *("websearch", "image", "viewimage", "collab", "subagent", "enteredreview", "exitedreview", "extension"),
    *("execcommand", "patchapply", "mcp", "dynamictool", "terminal", "guardian", "undo", "warning", "stream"),
    *("background", "deprecation", "modelreroute", "shutdown", "itemstarted", "todolist", *COMMANDS),
)


@dataclass
class Run:
    id: Any
    name: str
    arguments: Any
    output: Any = None
    failed: bool = False
    ended: bool = True


def unwrapped(entry: Json) -> Json:
    """The event that a line holds, or nothing."""
    match entry:
        case {"type": "event_msg", "payload": {"type": "item_completed", "item": dict(item)}}:
            return item
        case {"type": "event_msg", "payload": dict(event)}:
            return event
        case {"type": "item.completed", "item": dict(item)}:
            return item
        case {"type": "item.started", "item": dict(item)}:
            return item | {"status": "in_progress"}
        case {"type": "error" | "turn.failed"}:
            return entry
    return {}


def kind(event: Json) -> str:
    return str(event.get("type")).replace("_", "").lower()


def is_bookkeeping(event: Json) -> bool:
    return kind(event).startswith(BOOKKEEPING)


def texts(event: Json) -> list[str]:
    blocks = (first(block, "text") for block in build.listed(event.get("content")))
    return [text for text in (event.get("message"), event.get("text"), *blocks) if text]


def typed(event: Json) -> list[str]:
    """What an event says that the user sent."""
    if kind(event) != "usermessage" or event.get("kind") not in (None, "plain"):
        return []
    said = texts(event)
    return [text.strip() for text in ("".join(said), *said)]


def run(event: Json, *, hosted_too: bool) -> Run | None:
    """The tool run that an event reports, if it does."""
    call = _call(event, hosted_too)
    if not call:
        return None
    outcome = first(event, "result.Ok", "result") or {}
    error = first(event, "error.message", "error", "result.Err")
    printed = "\n".join(build.only(event, "stdout", "stderr").values())
    output = first(event, "aggregated_output", "content_items") or outcome or printed or error
    if not output and event.get("status") == "declined":
        output = "The call was declined."
    failed = error or event.get("exit_code") or first(outcome, "isError") or event.get("success") is False
    return Run(
        first(event, "call_id", "id"),
        *call,
        output=output,
        failed=bool(failed) or event.get("status") in ("failed", "declined"),
        ended=event.get("status") != "in_progress" and not kind(event).endswith("request"),
    )


def _call(event: Json, hosted_too: bool) -> tuple[str, Any] | None:
    name = kind(event)
    # The person's own commands and input to a running one have items of their own.
    if name in COMMANDS and event.get("source") not in ("user_shell", "unified_exec_interaction"):
        return SHELL_TOOL, {"cmd": command_line(event["command"])}
    if name in PATCHES:
        return "apply_patch", build.only(event, "changes")
    if name in ("mcptoolcall", "mcptoolcallend"):
        asked = event.get("invocation") or event
        return f"mcp__{asked['server']}__{asked['tool']}", asked.get("arguments")
    if name == "dynamictoolcall":
        return event["tool"], event.get("arguments")
    if name in HOSTED and hosted_too:
        return event.get("tool") or HOSTED[name], build.without(event, "id", "type", "status", "tool")
    return None


def command_line(command: Any) -> str:
    """A command as the model wrote it, without the shell that Codex puts around it."""
    match _words(command):
        case [shell, "-c" | "-lc", script] if PurePosixPath(shell).name in SHELLS:
            return script
    return command if isinstance(command, str) else shlex.join(command)


def _words(command: Any) -> list[str]:
    if not isinstance(command, str):
        return list(command)
    if PurePosixPath(command.partition(" ")[0]).name not in SHELLS:
        return []
    try:
        return shlex.split(command)
    except ValueError:
        return []
