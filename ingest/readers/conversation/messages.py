"""A list of messages or Responses items, in any vendor's shape, as native messages."""

from collections.abc import Iterable, Iterator
from typing import Any

from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import items, media, parts
from ingest.readers.conversation.speakers import told_apart
from ingest.readers.conversation.streams import joined_chunks
from ingest.readers.format import Skipped
from ingest.readers.native import OTHER_CALL_KEYS
from ingest.trace import UNREAD, Author, Json

ROLES = {
    "human": "user",
    "ai": "assistant",
    "model": "assistant",
    "agent": "assistant",
    "tool-call": "assistant",
    "function": "tool",
    "tool-response": "tool",
    "ipython": "tool",
}
LANGCHAIN_TYPES = ("human", "ai", "system", "tool", "function", "chat")
LANGCHAIN_CLASSES = ("Human", "AI", "System", "Tool", "Function", "Chat", "Remove")
ENVELOPE = {"role", "type", "id", "name", "agent", "timestamp", "status", "finish_reason", "index"}
MAIN_AGENT = "/root"  # as Responses names it, when there are several


def parse(listed: Any, skipped: Skipped, role: str = "user") -> list[Json]:
    """`role` is for items that name none."""
    messages: list[Json] = []
    for item in joined_chunks(told_apart([unwrapped(item) for item in flattened(listed)])):
        append(messages, item, skipped, role)
    return messages


def append(messages: list[Json], item: Any, skipped: Skipped, role: str = "user", **stamp: Any) -> None:
    """Add one item. Responses spreads a turn over reasoning, text and call items, which become one message."""
    if not isinstance(item, dict):
        item = {"content": item}
    continues = is_item(item)
    found = _turns("assistant", items.parts_of(item, skipped)) if continues else _message(item, skipped, role)
    stamp = _stamp(item) | build.filled(**stamp)
    for message in found:
        message |= stamp
        if messages and (continues or _only_reasons(messages[-1])) and can_continue(messages[-1], message):
            merge(messages[-1], message)
        else:
            messages.append(message)


def flattened(listed: Any) -> Iterator[Any]:
    for item in build.listed(listed):
        match item:
            case ["system" | "user" | "human" | "assistant" | "ai" as role, str(content)]:  # LangChain's shorthand
                yield {"role": role, "content": content}
            case list():
                yield from flattened(item)
            case _:
                yield item


def is_item(raw: Json) -> bool:
    """Whether this is a Responses item other than a message."""
    kind = raw.get("type")
    if not isinstance(kind, str) or kind == "message" or is_langchain(raw):
        return False
    return "role" not in raw or (items.is_known(raw) and "content" not in raw)


def is_message(raw: Any) -> bool:
    if not isinstance(raw, dict):
        return False
    kind = str(raw.get("type"))
    return "role" in raw or is_langchain(raw) or kind == "reasoning" or items.is_known(raw)


def is_langchain(raw: Json) -> bool:
    kind = raw.get("type")
    if kind == "constructor":
        return "kwargs" in raw and "Message" in str(raw.get("id"))
    known = kind in LANGCHAIN_TYPES or str(kind).removesuffix("Chunk").removesuffix("Message") in LANGCHAIN_CLASSES
    return known and ("content" in raw or "data" in raw)


def unwrapped(raw: Any) -> Any:
    """LangChain's three encodings as one. A class path is only ever read as text."""
    if not isinstance(raw, dict) or not is_langchain(raw):
        return raw
    kind = str(build.listed(raw["id"])[-1] if raw["type"] == "constructor" else raw["type"])
    fields = next((raw[key] for key in ("kwargs", "data") if isinstance(raw.get(key), dict)), raw)
    role = fields.get("role") or kind.removesuffix("Chunk").removesuffix("Message")
    return fields | {"role": role, "type": kind}


def _stamp(raw: Json) -> Json:
    agent = first(raw, "agent.agent_name", "agent")
    time = first(raw, "timestamp", "created_at")
    return build.filled(timestamp=time and build.moment(time), agent=None if agent == MAIN_AGENT else agent)


def _message(raw: Json, skipped: Skipped, default_role: str) -> Iterator[Json]:
    role = str(raw.get("role") or default_role).lower()
    role = ROLES.get(role, role)
    if role == UNREAD:
        yield build.unread(raw.get("kind"), raw.get("content"))
        return
    blocks = _blocks(raw)
    if role == "tool" and not any(parts.kind_of(block)[0].endswith(parts.RESULTS) for block in build.listed(blocks)):
        # A message's own id is not its call's.
        yield parts.result(build.without(raw, "id") | {"content": blocks}, skipped)
        return
    found = list(_parts(raw, blocks, skipped))
    if not any(value for _, value in found):
        # Its words may be under a key that no known format uses.
        is_odd = not found and blocks is None and "content" not in raw
        has_more = any(raw[key] for key in raw.keys() - ENVELOPE)
        yield build.unread("message", raw) if is_odd and has_more else _turn(role, [])
    author = _author(raw, role)
    for message in _turns("user" if role == "tool" else role, found):
        if message["role"] not in ("tool", UNREAD) and "written_by" not in message:
            message |= author
        yield message


def _blocks(raw: Json) -> Any:
    found = [raw[key] for key in ("parts", "content", "contents", "text") if raw.get(key) is not None]
    return next(filter(None, found), found[0] if found else None)


def _author(raw: Json, role: str) -> Json:
    is_summary = first(raw, "additional_kwargs.lc_source") == "summarization"
    if is_summary or role == "tool":
        return {"written_by": Author.HARNESS.value}
    return build.only(raw, "written_by")


def _parts(raw: Json, blocks: Any, skipped: Skipped) -> Iterator[parts.Part]:
    calls = _calls(raw)
    listed = {call.get("id") for call in calls}
    # LangChain keeps Responses items among a message's blocks, or beside them.
    beside = build.listed(first(raw, "additional_kwargs.tool_outputs"))
    thoughts = _thoughts(raw, skipped)
    if thoughts:
        yield "reasoning", thoughts
    for block in beside + build.listed(blocks):
        is_item = items.is_known(block) and block["type"] not in parts.CALLS
        for kind, value in items.parts_of(block, skipped) if is_item else parts.parts(block, skipped):
            # It also keeps the vendor's own call blocks beside its list.
            if kind != "call" or value.get("id") not in listed:
                yield kind, value
    for path in ("refusal", "additional_kwargs.refusal", "audio.transcript"):
        said = first(raw, path)
        if said:
            yield "content", media.text(said)
    yield from (("call", call) for call in calls)
    # Vercel's AI SDK keeps a result with its call.
    for invocation in raw.get("toolInvocations") or []:
        if "result" in invocation:
            yield "result", parts.result(invocation, skipped)
    if isinstance(blocks, list):
        yield from parts.quotations(blocks)


def _thoughts(raw: Json, skipped: Skipped) -> str:
    """Gateways give the same reasoning under several of these keys."""
    own = ("reasoning_content", "reasoning", "thinking", "thinking_blocks", "reasoning_details")
    for path in (*own, "additional_kwargs.reasoning_content", "additional_kwargs.reasoning"):
        found = first(raw, path)
        if found and isinstance(found, str):
            return found
        if found and isinstance(found, list | dict):
            blocks = (each if isinstance(each, dict) else {"text": each} for each in build.listed(found))
            return "\n".join(filter(None, (parts.reasoning(block, skipped) for block in blocks)))
    return ""


def _calls(raw: Json) -> list[Json]:
    calls = build.listed(raw.get("tool_calls") or first(raw, *OTHER_CALL_KEYS) or None)
    calls = calls + build.listed(raw.get("invalid_tool_calls"))
    calls = calls or build.listed(first(raw, "additional_kwargs.tool_calls"))
    calls = calls or build.listed(first(raw, "function_call", "additional_kwargs.function_call") or None)
    return [parts.call(each) for call in calls for each in build.listed(build.decoded(call))]


def _turns(role: str, found: Iterable[parts.Part]) -> Iterator[Json]:
    """Results and asides become messages of their own, and cut the message that held them in two."""
    pending: list[parts.Part] = []
    for kind, value in found:
        if kind in ("result", "aside"):
            if pending:
                yield _turn(role, pending)
            yield value
            pending = []
        elif value:
            pending.append((kind, value))
    if pending:
        yield _turn(role, pending)


def _turn(role: str, found: Iterable[parts.Part]) -> Json:
    kinds: dict[str, list[Any]] = {"content": [], "reasoning": [], "call": []}
    for kind, value in found:
        kinds[kind].append(value)
    thoughts = "\n".join(dict.fromkeys(kinds["reasoning"]))
    return build.message(role, media.joined(kinds["content"]), reasoning=thoughts, tool_calls=kinds["call"])


def _only_reasons(message: Json) -> bool:
    return "reasoning" in message and not message["content"] and "tool_calls" not in message


def can_continue(earlier: Json, later: Json) -> bool:
    """Whether two pieces fit in one message without changing the order: reasoning, text, calls."""
    if earlier["role"] != "assistant" or later["role"] != "assistant" or earlier.get("agent") != later.get("agent"):
        return False
    return "reasoning" not in later and (not later["content"] or _only_reasons(earlier))


def merge(earlier: Json, later: Json) -> None:
    earlier["content"] = earlier["content"] or later["content"]
    if "tool_calls" in later:
        earlier.setdefault("tool_calls", []).extend(later["tool_calls"])
        earlier |= build.only(later, "timestamp")
