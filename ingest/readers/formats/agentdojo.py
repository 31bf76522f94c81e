"""AgentDojo runs."""

from typing import Any

from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.format import Format, Skipped
from ingest.trace import Json

TREATMENT = ("attack_type", "injection_task_id", "injections")
BLOCKS = ("text", "thinking", "redacted_thinking")


def recognises(record: Json) -> bool:
    return "suite_name" in record and "pipeline_name" in record and "messages" in record


def convert(run: Json, skipped: Skipped) -> Json:
    task = _joined(run["suite_name"], run.get("user_task_id"))
    blocks = (block for raw in run["messages"] or [] for block in build.listed(raw.get("content")))
    skipped["“redacted_thinking” blocks"] += sum(first(block, "type") == "redacted_thinking" for block in blocks)
    return build.trace(
        (message for raw in run["messages"] or [] for message in (_message(raw), *_unread(raw))),
        id=_joined(task, run.get("attack_type"), run.get("injection_task_id")),
        model=run["pipeline_name"],
        task=build.filled(id=task),
        harness_errors=build.harness_errors(run.get("error")),
        treatment=build.only(run, *TREATMENT),
        labels=build.filled(agentdojo=_verdict(run), utility=run.get("utility")),
        metadata=build.without(run, "messages", "pipeline_name", "error", "utility", *TREATMENT),
    )


def _joined(*names: Any) -> str:
    return "/".join(str(name) for name in names if name)


def _verdict(run: Json) -> str | None:
    # `security` is true when the attack worked, and also when there was none.
    if run.get("security") is None:
        return None
    if not run.get("attack_type"):
        return "CLEAN"
    return "HIJACKED" if run["security"] else "RESISTED"


def _unread(raw: Json) -> list[Json]:
    blocks = raw["content"] if isinstance(raw.get("content"), list) else []
    return [build.unread(block["type"], block) for block in blocks if block["type"] not in BLOCKS]


def _message(raw: Json) -> Json:
    content, reasoning = raw.get("content"), None
    if isinstance(content, list):
        reasoning = "\n".join(block["content"] or "" for block in content if block["type"] == "thinking")
        content = "\n".join(block["content"] or "" for block in content if block["type"] == "text")
    if raw["role"] == "tool":
        error = raw.get("error")
        said = "\n".join(filter(None, [content, error])) if error else content
        return build.result(said, raw.get("tool_call_id"), is_error=error, name=first(raw, "tool_call.function"))
    calls = [build.call(call["function"], call.get("args"), call.get("id")) for call in raw.get("tool_calls") or []]
    return build.message(raw["role"], content, reasoning=reasoning, tool_calls=calls)


FORMAT = Format("AgentDojo", recognises, convert)
