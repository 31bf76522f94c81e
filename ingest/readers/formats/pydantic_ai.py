"""Pydantic AI's messages, as `all_messages_json()` writes them."""

from collections.abc import Iterator
from typing import Any

from ingest import summary
from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import messages, parts
from ingest.readers.format import Log, Skipped
from ingest.readers.formats.wrapped import wrapped
from ingest.text import spelled
from ingest.trace import Author, Json

RESULTS = ("tool-return", "builtin-tool-return")
RETRIES = ("retry-prompt", "retry-feedback")
INSTRUCTIONS = ("system-prompt", "instruction", "instruction-delta")
BOOKKEEPING = ("instruction-digest", "model-settings-delta", "tool-availability-delta", "capability-load-delta")
# Who is behind a capability's part. The rest are files, tools and other models.
SOURCES = {"operator": Author.OPERATOR, "user": Author.PERSON}


def recognises(entry: Json) -> bool:
    return entry.get("kind") in ("request", "response") and isinstance(entry.get("parts"), list)


def convert(entries: list[Json], skipped: Skipped) -> Json:
    history: list[Json] = []
    instructions = None
    for entry in entries:
        if not recognises(entry):
            history.append(build.unread(entry.get("kind"), entry))
            continue
        # Every request repeats them.
        if entry.get("instructions") and entry["instructions"] != instructions:
            instructions = entry["instructions"]
            history.append(build.message("system", instructions))
        history += messages.parse(list(_items(entry, skipped)), skipped)
    totals = summary.totals(
        tokens=summary.tokens_used(entry.get("usage") for entry in entries),
        cost=summary.added(_number(first(entry, "usage.cost")) for entry in entries),
    )
    return build.trace(
        history,
        id=first(entries[0], "conversation_id", "run_id"),
        model=next(filter(None, (entry.get("model_name") for entry in entries)), None),
        metadata=totals,
    )


def _number(cost: Any) -> Any:
    """A decimal is written as text."""
    return float(cost) if isinstance(cost, str) else cost


def _items(entry: Json, skipped: Skipped) -> Iterator[Json]:
    if entry["kind"] == "response":
        blocks = [_reply_block(part) for part in entry["parts"]]
        yield {"role": "assistant", "content": blocks, "timestamp": entry.get("timestamp")}
        return
    for part in entry["parts"]:
        if part["part_kind"] in BOOKKEEPING:
            skipped[f"“{part['part_kind']}” parts"] += 1
        else:
            yield _request_item(part) | build.only(part, "timestamp")


def _reply_block(part: Json) -> Any:
    kind = part["part_kind"]
    if kind in RESULTS:
        return _result(part) | {"type": "tool_result"}
    if kind == "file":
        return _user_block(part["content"])
    if kind == "speech":
        return part.get("transcript") or ""
    return part


def _request_item(part: Json) -> Json:
    kind, content = part["part_kind"], part.get("content")
    if kind in RESULTS or (kind in RETRIES and part.get("tool_name")):
        return _result(part) | {"role": "tool"}
    if kind in RETRIES:
        return parts.from_harness(spelled(content))
    if kind in INSTRUCTIONS:
        return build.message("system", content)
    if kind == "user-prompt":
        return build.message("user", [_user_block(each) for each in build.listed(content)])
    if kind == "speech":
        return build.message("user", part.get("transcript"))
    if kind == "capability" and content:
        author = SOURCES.get(first(part, "source.source_kind"), Author.HARNESS)
        return build.message("user", spelled(content), written_by=author.value)
    return build.unread(kind, part)


def _result(part: Json) -> Json:
    failed = part["part_kind"] in RETRIES or part.get("outcome") not in (None, "success")
    return build.only(part, "tool_call_id", "tool_name") | {"content": part.get("content"), "is_error": failed}


def _user_block(block: Any) -> Any:
    return block | {"type": block.get("kind")} if isinstance(block, dict) else block


LOG = Log("Pydantic AI", recognises, convert, one_per_array=True)
FORMAT = wrapped(LOG)
