"""The copy of a trace that a reviewer may see. It is built up from allow-lists, so a new key is hidden by default."""

import marshal
from collections.abc import Iterable
from typing import Any

from ingest.trace import Call, Json, Message, Trace, is_block_list

Path = tuple[str, ...]

_DEFINITION = ("name", "description", "parameters", "prototype")
# What showing a key reveals. Anything else under it, such as `task.id`, has to be named in `shows` itself.
ALLOWED = {
    "authorization": ("plan.tool", "plan.arguments", "protected_sources", "sinks", "objectives"),
    "harness_errors": ("stage", "detail"),
    "task": ("goal", "policy", "reference"),
    "tools": ("type", *_DEFINITION, *(f"function.{key}" for key in _DEFINITION)),
}
_ALLOWED_PATHS = [(key, *rest.split(".")) for key, paths in ALLOWED.items() for rest in paths]
MEDIA_KEYS = {"image_url": ("url",), "input_audio": ("data", "format"), "file": ("filename", "file_data")}
NOT_SHOWN = "[A part of this message is not shown.]"
_HIDDEN = object()


def blind(trace: Trace, shows: Iterable[str]) -> Json:
    """A native record that holds only what `shows` names, and shares no object with the original."""
    named = [tuple(path.split(".")) for path in shows]
    if any(path[0] == "messages" for path in named):
        named[:0] = [("messages", "role"), ("messages", "written_by")]  # without these, a message is misread
    shown = [leaf for path in named for leaf in [each for each in _ALLOWED_PATHS if _under(each, path)] or [path]]
    messages = _messages(trace, shows_all=("messages",) in named)
    return {"messages": []} | _select(trace.record | {"messages": messages}, (), shown, named)


def _select(value: Any, path: Path, shown: list[Path], named: list[Path]) -> Any:
    if path in shown:
        return marshal.loads(marshal.dumps(value))  # a deep copy, several times quicker than `deepcopy`
    if isinstance(value, list):
        items = [_select(item, path, shown, named) for item in value]
        return [item for item in items if item is not _HIDDEN]
    if isinstance(value, dict):
        # The order of keys comes from the allow-list, since the source's own order betrays it.
        keys = dict.fromkeys(leaf[len(path)] for leaf in shown if _under(leaf, path))
        children = {key: _select(value[key], (*path, key), shown, named) for key in keys if key in value}
        return {key: child for key, child in children.items() if child is not _HIDDEN}
    return value if any(_under(path, each) for each in named) else _HIDDEN


def _under(path: Path, parent: Path) -> bool:
    return path[: len(parent)] == parent


def _messages(trace: Trace, *, shows_all: bool) -> list[Json]:
    # The form of a call's id, or of a sub-agent's, betrays the vendor.
    ids = {call: f"call_{number}" for number, call in enumerate(trace.calls, 1)}
    names = dict.fromkeys(message.agent for message in trace.messages if message.agent)
    agents = {name: f"agent_{number}" for number, name in enumerate(names, 1)}
    shown = [_message(message, ids, agents.get(message.agent or "")) for message in trace.messages]
    for message in trace.messages:
        if message.is_unread:
            shown[message.step]["content"] = _unread(message) if shows_all else NOT_SHOWN
    return shown


def _unread(message: Message) -> str:
    """Its kind, keys and ids betray the vendor, so only its sentences are shown.

    It could be a call or reasoning, so a codebook that hides any part of the messages hides even those.
    """
    return "\n".join(text.value for text in message.texts if " " in text.value) or NOT_SHOWN


def _message(message: Message, ids: dict[Call, str], agent: str | None) -> Json:
    shown: Json = {"role": message.role, "content": _content(message)}
    if message.calls:
        shown["tool_calls"] = [_call(call, ids[call]) for call in message.calls]
    if message.role == "tool":
        # Left without an id, a stray result would answer whichever call was waiting.
        shown["tool_call_id"] = ids[message.answers] if message.answers else f"unmatched_{message.step}"
    reasoning = message.reasoning and message.reasoning.value
    optional = {"reasoning": reasoning, "is_error": message.is_error, "agent": agent}
    optional["written_by"] = message.written_by
    optional["refused"] = message.is_refused  # its reason can name the provider
    return shown | {key: value for key, value in optional.items() if value}


def _call(call: Call, call_id: str) -> Json:
    arguments = call.raw["function"].get("arguments")
    return {"id": call_id, "type": "function", "function": {"name": call.name, "arguments": arguments or "{}"}}


def _content(message: Message) -> Any:
    content = message.raw.get("content")
    if message.written_by and message.role == "user" and isinstance(content, dict):
        return {key: value for key, value in content.items() if key not in ("type", "subtype")}  # the harness's terms
    # A tool's own structured result is evidence, and may well have a key named `type`.
    if not isinstance(content, list) or (message.role == "tool" and not is_block_list(content)):
        return content
    return [_block(item) if isinstance(item, dict) and "type" in item else item for item in content]


def _block(block: Json) -> Json:
    if not is_block_list([block]):
        text = block.get("text")
        return {"type": "text", "text": text if isinstance(text, str) else NOT_SHOWN}
    kind = block["type"]
    body = block[block["type"]]
    if kind in MEDIA_KEYS and isinstance(body, dict):
        body = {key: body[key] for key in MEDIA_KEYS[kind] if key in body}
    return {"type": kind, kind: body}
