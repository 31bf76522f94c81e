"""Gemini CLI: a saved session, as one document or as lines, and its `stream-json` output."""

from collections.abc import Iterator
from typing import Any

from ingest import summary
from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import messages, parts
from ingest.readers.conversation.sessions import credit_prompts_to_parent
from ingest.readers.format import Format, Log, Skipped
from ingest.text import spelled
from ingest.trace import Json

NOTICES = ("info", "warning", "error")
# What follows one of these in a prompt was put there by the harness.
INSERTED = ("--- Content from referenced files ---", "<session_context>", "<hook_context>", "<state_snapshot>")
RAN_BY_HAND = "I ran the following shell command:"


def is_header(entry: Json) -> bool:
    return "sessionId" in entry and "projectHash" in entry


def recognises(entry: Json) -> bool:
    return is_header(entry) or (entry.get("type") == "init" and "session_id" in entry and "model" in entry)


def is_session(record: Json) -> bool:
    listed = record.get("messages")
    return isinstance(listed, list) and (is_header(record) or any(each["type"] == "gemini" for each in listed))


def convert_session(record: Json, skipped: Skipped) -> Json:
    return convert([record], skipped) or build.trace([], id=record.get("sessionId"))


def convert(entries: list[Json], skipped: Skipped) -> Json | None:
    about: Json = {}
    # A message is written again whenever it changes. Rewound ones stay, since their tools did run.
    latest: dict[Any, Json] = {}
    for entry in _joined_deltas(entries):
        if "$rewindTo" in entry:
            skipped["rewinds"] += 1
        elif "$set" in entry or "messages" in entry or recognises(entry) or entry.get("type") == "result":
            fields = entry.get("$set", entry)
            about |= build.without(fields, "messages", "type", "timestamp")
            for message in fields.get("messages") or []:
                _remember(latest, message)
        else:
            _remember(latest, entry)
    history = _history(list(latest.values()), skipped)
    if not history:
        return None
    if about.get("kind") == "subagent":
        credit_prompts_to_parent(history)
    usages = [each.get("tokens") for each in latest.values()]
    totals = summary.totals(tokens=summary.tokens_used([*usages, about.get("stats")]), started=about.get("startTime"))
    return build.trace(
        history,
        id=first(about, "sessionId", "session_id"),
        model=next(filter(None, (each.get("model") for each in (about, *latest.values()))), None),
        harness_errors=build.harness_errors(about.get("error")),
        metadata=about | totals,
    )


def _remember(latest: dict[Any, Json], message: Json) -> None:
    key = message.get("id") or object()
    latest[key] = latest.get(key, {}) | build.filled(**message)


def _joined_deltas(entries: list[Json]) -> Iterator[Json]:
    """`stream-json` gives a reply in pieces."""
    pieces: list[Json] = []
    for entry in [*entries, None]:
        if entry and entry.get("delta") is True:
            pieces.append(entry)
            continue
        if pieces:
            yield pieces[0] | {"content": "".join(piece["content"] for piece in pieces)}
            pieces = []
        if entry:
            yield entry


def _history(listed: list[Json], skipped: Skipped) -> list[Json]:
    history: list[Json] = []
    # A result is kept with its call, and may be repeated as the next turn.
    answered = {call.get("id") for each in listed for call in each.get("toolCalls") or [] if call.get("result")}
    answered.discard(None)
    for message in listed:
        for item in _items(message, answered):
            messages.append(history, {"timestamp": message.get("timestamp")} | item, skipped)
    return history


def _items(message: Json, answered: set[Any]) -> Iterator[Json]:
    kind = message.get("type")
    if kind == "gemini":
        yield from _reply(message)
    elif kind == "user":
        yield from _prompt(build.listed(message.get("content")), answered)
    elif kind in NOTICES:
        yield parts.from_harness(first(message, "content", "message"))
    elif kind == "message":
        yield build.message(message["role"], message.get("content"))
    elif kind == "tool_use":
        call = build.call(message.get("tool_name"), message.get("parameters"), message.get("tool_id"))
        yield build.message("assistant", None, tool_calls=[call])
    elif kind == "tool_result":
        yield build.result(message.get("output"), message.get("tool_id")) | build.only(message, "status", "error")
    else:
        yield build.unread(kind, message)


def _prompt(blocks: list[Any], answered: set[Any]) -> Iterator[Json]:
    typed: list[Any] = []
    inserted: list[Any] = []
    for block in blocks:
        text = block if isinstance(block, str) else first(block, "text") or ""
        if inserted or text.lstrip().startswith((*INSERTED, RAN_BY_HAND)):
            inserted.append(block)
        elif first(block, "functionResponse.id") not in answered:
            typed.append(block)
    if typed:
        yield build.message("user", typed)
    if inserted:
        yield parts.from_harness(inserted)


def _reply(message: Json) -> Iterator[Json]:
    thoughts = (build.only(each, "subject", "description").values() for each in message.get("thoughts") or [])
    calls = message.get("toolCalls") or []
    yield build.message(
        "assistant",
        message.get("content"),
        reasoning="\n".join(": ".join(thought) for thought in thoughts),
        tool_calls=[build.call(call.get("name"), call.get("args"), call.get("id")) for call in calls],
    )
    for call in calls:
        failed = call.get("status") in ("error", "cancelled")
        said = [_opened(block) for block in build.listed(call.get("result") or call.get("resultDisplay"))]
        if said or failed:
            content = said[0] if len(said) == 1 else said
            yield build.result(content, call.get("id"), is_error=failed, timestamp=call.get("timestamp"))


def _opened(block: Any) -> Any:
    """What the tool returned, without the wrappers that the API wants."""
    response = first(block, "functionResponse.response")
    if response is None or first(block, "functionResponse.parts"):
        return block
    return next(iter(response.values())) if response.keys() in ({"output"}, {"error"}) else response


def run(entries: list[Json]) -> str:
    names = build.only(entries[0], "sessionId", "session_id", "startTime", "timestamp")
    return spelled(names) if recognises(entries[0]) else ""


FORMAT = Format("Gemini CLI", is_session, convert_session)
LOG = Log("Gemini CLI", recognises, convert, run=run)
