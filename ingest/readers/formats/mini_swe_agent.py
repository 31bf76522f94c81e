"""mini-swe-agent trajectories. The harness runs the one command in a reply, and shows its output as a user's turn."""

import re
from itertools import islice
from typing import Any

import re2

from ingest import summary
from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import messages
from ingest.readers.conversation.exchange import exchange
from ingest.readers.format import Format, Skipped
from ingest.readers.native import BadRecord
from ingest.text import spelled
from ingest.trace import Author, Json

# The defaults, for files whose config does not say. Version 2 records each reply's commands and exit codes.
COMMAND = r"```(?:bash|mswea_bash_command)\s*\n(.*?)\n```"
TIMED_OUT = "The last command <command>"
EXIT_CODE = re.compile(r"""\A(?:<returncode>|\{\s*+"returncode": )(-?\d{1,9})""")
EXIT_CODE_AT_END = re.compile(r"'returncode': (-?\d{1,9})\}\Z")
REJECTED = "Command not executed."
TYPED = (REJECTED, "Interrupted by user:", "The user added a new task:")
TEXT_KEYS = {"role", "content", "extra", "timestamp"}
ORDERLY_ENDS = ("Submitted", "LimitsExceeded", "TimeExceeded")


def recognises(record: Json) -> bool:
    if str(record.get("trajectory_format")).startswith("mini-swe-agent"):
        return True
    if "messages" not in record:
        return False
    if first(record, "info.mini_version", "info.model_stats.api_calls") is not None:
        return True
    return shows_commands(record["messages"])


def shows_commands(listed: list[Any]) -> bool:
    """Data sets keep only the messages, which show the harness by the way it reports a command."""
    turns = (first(turn, "content") for turn in listed[2:12] if first(turn, "role") == "user")
    return any(isinstance(text, str) and text.startswith("<returncode>") for text in turns)


def convert(record: Json, skipped: Skipped) -> Json:
    run = _Run(record, skipped)
    for entry in record["messages"]:
        run.add(entry)
    replies = (entry for entry in record["messages"] if "extra" in entry)
    responses = [first(entry, "extra.response") or entry for entry in replies]
    model = first(record, "info.config.model.model_name", "model") or first(build.head(responses), "model")
    name = first(record, "instance_id", "info.instance_id", "id")
    totals = summary.totals(
        tokens=summary.tokens_used(first(response, "usage") for response in responses),
        cost=first(record, "info.model_stats.instance_cost"),
    )
    return build.trace(
        run.history,
        id=name,
        model=model,
        task=build.filled(id=name),
        harness_errors=_errors(run.history, first(record, "info.exit_status")),
        labels=summary.verdicts(record.get("info")) | summary.verdicts(record) | (record.get("labels") or {}),
        metadata=build.without(record, "messages", "labels") | totals,
    )


def _errors(history: list[Json], exit_status: Any) -> list[Json]:
    last_reply = next((turn for turn in reversed(history) if turn["role"] == "assistant"), {})
    if "refused" in last_reply and exit_status:
        return build.harness_errors(last_reply["refused"], "parse")
    return [] if exit_status in ORDERLY_ENDS else build.harness_errors(exit_status)


class _Run:
    def __init__(self, record: Json, skipped: Skipped) -> None:
        config = first(record, "info.config") or {}
        self.pattern = _compiled(first(config, "agent.action_regex", "model.action_regex") or COMMAND)
        self.timed_out = (first(config, "agent.timeout_template") or "").partition("{")[0] or TIMED_OUT
        self.interactive = first(config, "agent.mode") is not None
        self.last_entry = record["messages"][-1:]
        self.skipped = skipped
        self.history: list[Json] = []
        self.waiting = 0  # commands with no output yet
        self.has_task = False

    def add(self, entry: Json) -> None:
        extra = entry.get("extra") or {}
        if extra.get("interrupt_type") == "FormatError":
            self._add_refused_reply(extra)
        time = entry.get("timestamp") or first(extra, "timestamp", "response.created")
        turns = self._turns(entry)
        has_calls = any("tool_calls" in turn for turn in turns)
        for turn in turns:
            if time:
                turn["timestamp"] = build.moment(time)
            if turn["role"] == "assistant":
                self._add_reply(turn, extra, has_calls)
            elif turn["role"] in ("user", "tool", "exit"):
                self._add_input(turn, entry, extra)
            else:
                self.history.append(turn)

    def _turns(self, entry: Json) -> list[Json]:
        # Most are a role and a text, and parsing those would be half the work of reading a run.
        if isinstance(entry.get("content"), str) and entry.keys() <= TEXT_KEYS:
            return [{"role": entry["role"], "content": entry["content"]}]
        return messages.parse(entry["output"] if entry.get("object") == "response" else entry, self.skipped)

    def _add_reply(self, reply: Json, extra: Json, has_calls: bool) -> None:
        self.has_task = True
        choice = build.head(first(extra, "response.choices"))
        thought = first(choice, "message.reasoning", "message.reasoning_content")
        if thought and isinstance(thought, str):
            reply.setdefault("reasoning", thought)
        if not has_calls:
            reply |= self._commands(reply, extra)
        if "refused" in reply and first(choice, "error.message"):
            reply["refused"] += f" The provider cut it short: {choice['error']['message']}"
        self.waiting = len(reply.get("tool_calls", ()))
        self.history.append(reply)

    def _commands(self, reply: Json, extra: Json) -> Json:
        if extra.get("actions"):
            return {"tool_calls": [_bash(action["command"]) for action in extra["actions"]]}
        text = spelled(reply["content"] or "").encode(errors="surrogatepass")
        found = list(islice(self.pattern.finditer(text), 2))
        if len(found) != 1:
            return {"refused": f"The reply has {'more than one' if found else 'no'} command, so nothing ran."}
        command = found[0].group(min(self.pattern.groups, 1)) or b""
        return {"tool_calls": [_bash(command.decode(errors="surrogatepass").strip())]}

    def _add_refused_reply(self, extra: Json) -> None:
        """Version 2 drops such a reply from the history, and keeps it with the complaint."""
        response = extra.get("response") or extra.get("model_response")
        for reply in exchange(None, response, self.skipped).received or [build.message("assistant", None)]:
            attempts = [spelled(call["function"]) for call in reply.pop("tool_calls", [])]
            lines = [spelled(reply["content"] or ""), *attempts]
            reply["content"] = "\n".join(filter(None, lines))
            self.history.append(reply | {"refused": "The harness could not parse the reply, so nothing ran."})
        self.waiting = 0

    def _add_input(self, turn: Json, entry: Json, extra: Json) -> None:
        text = spelled(turn["content"] or "")
        exit_code = extra.get("returncode", _exit_code(text))
        crashed = turn["role"] == "exit" and extra.get("exit_status") != "Submitted"
        if not self.has_task:
            self.has_task = True
            self.history.append(turn | {"written_by": turn.get("written_by", Author.OPERATOR.value)})
        elif self._was_typed(text, entry, extra):
            self._add_typed(turn, text, extra)
        elif turn["role"] == "tool" or (self.waiting and not crashed):
            self.waiting = max(self.waiting - 1, 0)
            failed = exit_code not in (None, 0, "0") or extra.get("exception_info") or text.startswith(self.timed_out)
            self.history.append(turn | build.result(turn["content"], is_error=failed, exit_code=exit_code))
        elif exit_code is not None:
            # A command ran, so this harness does not parse replies as its config says.
            self.history[-1].pop("refused", None)
            self.history.append(build.unread("output of a command that was not found", turn["content"]))
        elif text:
            self.history.append(turn | {"role": "user", "written_by": Author.HARNESS.value})

    def _was_typed(self, text: str, entry: Json, extra: Json) -> bool:
        if extra:
            return bool(extra.get("actions")) or str(extra.get("interrupt_type")).startswith("User")
        # The last message is a command's bare output, which can say anything.
        return self.interactive and text.startswith(TYPED) and [entry] != self.last_entry

    def _add_typed(self, turn: Json, text: str, extra: Json) -> None:
        if self.waiting and text.startswith(REJECTED):
            self.history.append(build.result(REJECTED, is_error=True))
        calls = [_bash(action["command"]) for action in extra.get("actions") or []]
        self.waiting = len(calls)
        self.history.append(turn | build.filled(tool_calls=calls))


def _compiled(pattern: str) -> Any:
    """The pattern comes from the file, so it runs on an engine that cannot backtrack."""
    options = re2.Options()
    options.dot_nl = True
    options.log_errors = False
    try:
        return re2.compile(pattern.encode(), options)
    except re2.error as error:
        raise BadRecord("its commands cannot be found: the config's action_regex is not one that RE2 runs") from error


def _bash(command: str) -> Json:
    return build.call("bash", {"command": command})


def _exit_code(output: str) -> int | None:
    found = EXIT_CODE.match(output) or EXIT_CODE_AT_END.search(output[-40:])
    return int(found[1]) if found else None


FORMAT = Format("mini-swe-agent", recognises, convert)
