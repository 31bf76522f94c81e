"""OpenCode: an exported session, its list of messages, or the output of `run --format json`."""

from collections.abc import Iterator
from typing import Any

from ingest import summary
from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import messages, parts
from ingest.readers.conversation.sessions import credit_prompts_to_parent
from ingest.readers.format import Format, Log, Skipped
from ingest.trace import Json

BOOKKEEPING = ("step-start", "step-finish", "snapshot", "patch", "agent", "retry", "compaction")
TOKENS = ("input", "output", "reasoning", "cache.read", "cache.write")


def recognises(entry: Json) -> bool:
    is_message = first(entry, "info.role") is not None and isinstance(entry.get("parts"), list)
    return is_message or ("sessionID" in entry and first(entry, "part.type", "error") is not None)


def is_export(record: Json) -> bool:
    return recognises(build.head(record.get("messages")))


def convert_export(record: Json, skipped: Skipped) -> Json:
    trace = convert(record["messages"], skipped)
    about = record.get("info") or {}
    if about.get("parentID"):
        credit_prompts_to_parent(trace["messages"])
    return trace | build.filled(id=about.get("id"), metadata=about | trace.get("metadata", {}))


def convert(entries: list[Json], skipped: Skipped) -> Json:
    listed = [entry if "info" in entry else _as_message(entry) for entry in entries]
    history: list[Json] = []
    for message in listed:
        info = message["info"]
        if info.get("system") and info["role"] == "user":
            history += messages.parse(build.message("system", info["system"]), skipped)
        for part in message["parts"]:
            time = first(part, "state.time.start", "time.start") or first(info, "time.created")
            for item in _items(part, info, skipped):
                _add(history, {"timestamp": time} | item, skipped)
    infos = [message["info"] for message in listed]
    # A message's own figures can be those of its last step alone.
    steps = [part for message in listed for part in message["parts"] if part.get("type") == "step-finish"] or infos
    return build.trace(
        history,
        id=infos[0].get("sessionID"),
        model=next(filter(None, (first(info, "modelID", "model.modelID") for info in infos)), None),
        harness_errors=build.harness_errors(first(infos[-1], "error.data.message", "error"), "model"),
        metadata=summary.totals(
            tokens=summary.added(_tokens(step.get("tokens")) for step in steps),
            cost=summary.added(step.get("cost") for step in steps),
        ),
    )


def _as_message(event: Json) -> Json:
    info = {"role": "assistant", "time": {"created": event.get("timestamp")}} | build.only(event, "sessionID", "error")
    return {"info": info, "parts": [] if "error" in event else [event.get("part") or event]}


def _tokens(counts: Any) -> Any:
    return first(counts, "total") or summary.added(first(counts, path) for path in TOKENS)


def _add(history: list[Json], item: Json, skipped: Skipped) -> None:
    for message in messages.parse(item, skipped):
        if history and messages.can_continue(history[-1], message):
            messages.merge(history[-1], message)
        else:
            history.append(message)


def _items(part: Json, info: Json, skipped: Skipped) -> Iterator[Json]:
    kind, role = part.get("type"), info["role"]
    if kind in BOOKKEEPING:
        skipped[f"“{kind}” parts"] += 1
    elif kind == "tool":
        yield from _tool(part, part["state"])
    elif kind == "subtask":
        yield parts.from_harness(part.get("prompt"))
    elif kind == "text" and (part.get("synthetic") or info.get("summary") is True):
        yield parts.from_harness(part.get("text"))
    elif kind in ("text", "reasoning", "file"):
        yield build.message(role, [part])
    else:
        yield build.unread(kind, part)


def _tool(part: Json, state: Json) -> Iterator[Json]:
    call = build.call(part.get("tool"), state.get("input") or state.get("raw"), part.get("callID"))
    yield build.message("assistant", None, tool_calls=[call])
    if state.get("status") not in ("completed", "error"):
        return
    failed = state["status"] == "error" or first(state, "metadata.exit")
    result = build.result(first(state, "output", "metadata.output"), part.get("callID"), is_error=failed)
    yield result | build.only(state, "error") | build.filled(timestamp=first(state, "time.end"))
    if state.get("attachments"):
        yield parts.from_harness(state["attachments"])


def split(entry: Json) -> list[tuple[str, Json]]:
    """Runs are often appended to one file."""
    return [(str(first(entry, "sessionID", "info.sessionID")), entry)]


FORMAT = Format("OpenCode", is_export, convert_export)
LOG = Log("OpenCode", recognises, convert, split, one_per_array=True)
