"""The lines of a Claude Code log, as messages."""

from collections import deque
from itertools import groupby
from typing import Any

from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import messages
from ingest.readers.conversation.sessions import credited, put_in, set_calls_aside
from ingest.readers.conversation.tools import added
from ingest.readers.format import Skipped
from ingest.readers.formats.claude_code import authors
from ingest.text import spelled
from ingest.trace import Author, Json

SYNTHETIC = "<synthetic>"  # the model's name on a reply that Claude Code made up
ENVELOPE = {"type", "uuid", "parentUuid", "sessionId", "session_id", "timestamp"}
# Lines that the model never sees, or that repeat what another line holds.
BOOKKEEPING = {
    *("summary", "custom-title", "ai-title", "last-prompt", "tag", "mode", "permission-mode", "pr-link"),
    *("agent-name", "agent-color", "agent-setting", "worktree-state", "bridge-session", "continued-in"),
    *("file-history-snapshot", "file-history-delta", "attribution-snapshot", "content-replacement"),
    *("marble-origami-commit", "marble-origami-snapshot", "speculation-accept", "task-summary", "cost-state"),
    *("frame-link", "atis-latch", "artifact-autoreact-ledger", "artifact-comment-monitor"),
    *("system", "progress", "stream_event", "tool_progress", "tool_use_summary", "rate_limit_event"),
    *("auth_status", "prompt_suggestion", "keep_alive", "active_goal", "conversation_reset"),
    *("control_request", "control_response", "control_cancel_request"),
}
UNSEEN_ATTACHMENTS = {
    *("already_read_file", "command_permissions", "edited_image_file", "hook_cancelled", "hook_system_message"),
    *("hook_error_during_execution", "hook_non_blocking_error", "hook_permission_decision", "hook_deferred_tool"),
    "structured_output",
}
HOOKS_THAT_SPEAK = ("SessionStart", "UserPromptSubmit")


def is_turn(line: Json) -> bool:
    return line.get("type") in ("user", "assistant")


class Session:
    def __init__(self, lines: list[Json], skipped: Skipped) -> None:
        self.skipped = skipped
        self.history: list[Json] = []
        self.tools: list[Any] = []
        self.tool_instructions: list[str] = []
        self.usage: dict[Any, Any] = {}  # by reply, since each of a reply's lines repeats it
        self._turns: set[str] = set()
        self._calls: set[Any] = set()
        self._reply: Any = None
        self._system_prompt: Any = None
        self._queue: deque[Any] = deque()
        self._logged_prompts = {spelled(first(line, "attachment.prompt")) for line in lines}
        for line in lines:
            known = len(self.history)
            self._read(line)
            if line.get("forkedFrom"):
                set_calls_aside(self.history[max(known - 1, 0) :], skipped)

    def _read(self, line: Json) -> None:
        match line:
            case {"type": "user" | "assistant"}:
                self._add_turn(line)
            case {"type": "attachment", "attachment": dict(attachment)}:
                self._add_attachment(attachment, line)
            case {"type": "progress", "data": {"message": {"type": "user" | "assistant"} as turn} as data}:
                self._add_turn(turn | {"isSidechain": True} | build.only(data, "agentId"))
            case {"type": "system", "subtype": "local_command", "content": content}:
                self._add_prompt(content, authors.of_line(line), line)
            case {"type": "system", "subtype": "local_command_output" | "memory_recall" | "task_notification"}:
                self.history.append(put_in(build.without(line, *ENVELOPE), **_stamp(line)))
            case {"type": "queue-operation"}:
                self._follow_queue(line)
            case {"type": "control_request", "request": {"subtype": "can_use_tool", "tool_use_id": id} as request}:
                self._add_held_call(request.get("tool_name"), request.get("input"), id)
            case {"type": "result"}:
                self._add_ending(line)
            case _ if line.get("type") in BOOKKEEPING or line.keys() <= ENVELOPE:
                self.skipped[f"“{line.get('type')}” lines"] += 1
            case _:
                self.history.append(build.unread(line.get("type"), build.without(line, *ENVELOPE), **_stamp(line)))

    def _add_turn(self, line: Json) -> None:
        content = line["message"].get("content")
        key = spelled([line.get("uuid", len(self._turns)), content])
        if key in self._turns:
            self.skipped["repeated lines"] += 1
            return
        self._turns.add(key)
        self.tools += added([line["message"]])
        if line["type"] == "user":
            self._add_prompt(content, authors.of_line(line), line)
        else:
            self._add_reply(line["message"], line)

    def _add_prompt(self, content: Any, author: Author | None, line: Json) -> None:
        self._reply = None
        for writer, group in groupby(authors.of_blocks(content, author), lambda pair: pair[0]):
            turn = {"role": "user", "content": [block for _, block in group]} | _stamp(line)
            self.history += credited(messages.parse(turn, self.skipped), writer)

    def _add_reply(self, reply: Json, line: Json) -> None:
        if not line.get("forkedFrom"):
            self.usage[reply.get("id", len(self.usage))] = reply.get("usage")
        for message in messages.parse(reply | {"role": "assistant"} | _stamp(line), self.skipped):
            if not self._keep_new_calls(message):
                self.skipped["repeated lines"] += 1
                continue
            if reply.get("model") == SYNTHETIC and "tool_calls" not in message:
                message["written_by"] = Author.HARNESS.value
            # One reply is written as a line for each of its blocks.
            goes_on = self._reply and self._reply == reply.get("id")
            if goes_on and messages.can_continue(self.history[-1], message):
                messages.merge(self.history[-1], message)
            else:
                self.history.append(message)
            self._reply = reply.get("id")

    def _keep_new_calls(self, message: Json) -> bool:
        """Drop the calls that an earlier line held. Returns whether anything is left."""
        asked = message.pop("tool_calls", None)
        if not asked:
            return True
        message |= build.filled(tool_calls=[call for call in asked if call.get("id") not in self._calls])
        self._calls.update(call["id"] for call in asked if "id" in call)
        return bool(message["content"] or message.keys() & {"tool_calls", "reasoning"})

    def _add_held_call(self, name: Any, arguments: Any, id: Any) -> None:
        """A call that waits for approval or was refused it, unless a reply has shown it."""
        message = build.message("assistant", None, tool_calls=[build.call(name, arguments, id)])
        if self._keep_new_calls(message):
            self.history.append(message)

    def _add_ending(self, line: Json) -> None:
        """With `--output-format json`, this line is all that there is."""
        is_alone = not self._turns
        for denial in line.get("permission_denials") or []:
            self._add_held_call(denial.get("tool_name"), denial.get("tool_input"), denial.get("tool_use_id"))
        if deferred := line.get("deferred_tool_use"):
            self._add_held_call(deferred.get("name"), deferred.get("input"), deferred.get("id"))
        if is_alone:
            advice = "This output leaves the run's steps out. Use --output-format stream-json --verbose."
            self.history.append(build.unread("steps that were not recorded", advice))
            self.history.append(build.message("assistant", line.get("result")))

    def _add_attachment(self, attachment: Json, line: Json) -> None:
        kind = attachment.get("type")
        is_silent_hook = kind == "hook_success" and attachment.get("hookEvent") not in HOOKS_THAT_SPEAK
        if kind in UNSEEN_ATTACHMENTS or is_silent_hook:
            self.skipped[f"“{kind}” attachments"] += 1
        elif kind == "queued_command":
            self._add_prompt(attachment["prompt"], authors.of_line(line | attachment), line)
        elif kind == "prompt_snapshot":
            self._add_system_prompt(attachment, line)
        elif kind == "mcp_instructions_delta":
            self.tool_instructions += map(spelled, build.listed(attachment.get("addedBlocks")))
        elif data := first(attachment, "content.file.base64"):
            source = {"type": "base64", "media_type": first(attachment, "content.file.type"), "data": data}
            shape = "image" if first(attachment, "content.type") == "image" else "document"
            block = {"type": shape, "source": source, "title": attachment.get("filename")}
            self._add_prompt([block], Author.HARNESS, line)
        else:
            # Each release adds kinds, and every one is context for the model: files, skills, reminders.
            self.history.append(put_in(attachment, **_stamp(line)))

    def _add_system_prompt(self, snapshot: Json, line: Json) -> None:
        self.tools.append(snapshot.get("tools"))
        prompt = snapshot.get("systemPrompt")
        if prompt and prompt != self._system_prompt:
            self._system_prompt = prompt
            self.history += messages.parse({"role": "system", "content": prompt} | _stamp(line), self.skipped)

    def _follow_queue(self, line: Json) -> None:
        """Older releases record a prompt that was typed during a turn only as it leaves the queue."""
        self.skipped["“queue-operation” lines"] += 1
        operation = line.get("operation")
        if operation == "enqueue":
            self._queue.append(line.get("content"))
        elif operation == "popAll":  # taken back, to be edited
            self._queue.clear()
        elif self._queue:
            oldest = self._queue.popleft()
            prompt = line.get("content") or oldest
            if operation == "remove" and prompt and spelled(prompt) not in self._logged_prompts:
                self._add_prompt(prompt, None, line)


def _stamp(line: Json) -> Json:
    agent = line.get("parent_tool_use_id")
    if line.get("isSidechain"):
        agent = line.get("agentId", "sub-agent")
    return build.filled(timestamp=build.moment(line.get("timestamp")), agent=agent)
