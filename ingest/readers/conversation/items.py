"""The items of OpenAI's Responses API, other than messages."""

from collections.abc import Iterator
from typing import Any

from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import media, parts
from ingest.readers.format import Skipped
from ingest.text import spelled
from ingest.trace import Author, Json

# Endings, since each built-in tool has types of its own.
CALLS = ("_call", "program", "mcp_approval_request")
RESULTS = ("_call_output", "_call_result", "program_output", "tool_search_output")
OWN_TOOLS = ("function_call", "custom_tool_call", "tool_call")
# `tools.added` reads these.
TOOL_LISTS = ("mcp_list_tools", "additional_tools")
BOOKKEEPING = ("compaction_trigger", "compaction_summary", "context_compaction", "ghost_snapshot")
OTHERS = ("mcp_approval_response", "agent_message", *TOOL_LISTS, *BOOKKEEPING)
OUTPUTS = ("output", "outputs", "results", "result")
ENVELOPE = (
    *("type", "id", "call_id", "callId", "name", "role", "status", "error", "index", "agent", "caller", "created_by"),
    *("namespace", "server_label", "container_id", "execution", "fingerprint", "providerData", *OUTPUTS),
)


def is_known(raw: Any) -> bool:
    kind = first(raw, "type")
    return isinstance(kind, str) and (kind.endswith(CALLS) or kind.endswith(RESULTS) or kind in OTHERS)


def parts_of(item: Json, skipped: Skipped) -> Iterator[parts.Part]:
    kind = item["type"]
    if kind.endswith(CALLS):
        yield "call", _call(item)
        # A hosted tool's result is part of its call.
        if first(item, *OUTPUTS, "error") is not None or item.get("status") == "failed":
            yield "result", _result(item, skipped)
    elif kind.endswith(RESULTS):
        yield "result", _result(item, skipped)
    elif kind == "mcp_approval_response":
        yield "aside", build.message("user", spelled(build.without(item, "id")))
        if not item.get("approve"):
            yield "result", build.result("Not approved.", item.get("approval_request_id"), is_error=True)
    elif kind == "agent_message":
        yield from _between_agents(item, skipped)
    elif kind in BOOKKEEPING:
        skipped[f"“{kind}” items"] += 1
    elif kind not in TOOL_LISTS:
        yield from parts.parts(item, skipped)


def _call_id(item: Json) -> Any:
    return first(item, "call_id", "callId", "tool_call_id", "approval_request_id", "id")


def _call(item: Json) -> Json:
    kind = item["type"]
    if kind in OWN_TOOLS and "name" not in item:
        return parts.call(item)
    name = item.get("name") or kind.removesuffix("_call")
    if kind == "multi_agent_call":
        name = item.get("action")
    name = parts.qualified(first(item, "namespace", "server_label"), name)
    call = build.call(name, _arguments(item), _call_id(item)) | build.only(item, "pending_safety_checks")
    return call if kind in OWN_TOOLS else parts.hosted(call)


def _arguments(item: Json) -> Any:
    given = first(item, "arguments", "input", "args")
    if given is not None:
        return given
    if item.get("actions"):
        return build.only(item, "action", "actions")
    action = first(item, "action", "operation")
    if isinstance(action, dict):
        return action
    return build.filled(**build.without(item, *ENVELOPE, "pending_safety_checks"))


def _result(item: Json, skipped: Skipped) -> Json:
    said = first(item, *OUTPUTS, "tools")
    if said is None and item["type"].endswith(RESULTS):
        said = build.filled(**build.without(item, *ENVELOPE, "approval_request_id", "arguments")) or None
    if item["type"] == "image_generation_call" and said:
        said = {"type": "image", "data": said, "format": item.get("output_format") or "png"}
    outcomes = [first(each, "outcome") for each in said] if item["type"] == "shell_call_output" and said else []
    failed = any(first(each, "exit_code") or first(each, "type") == "timeout" for each in outcomes)
    fields = {"content": said, "call_id": _call_id(item), "is_error": failed}
    return parts.result(build.only(item, "error", "status") | fields, skipped)


def _between_agents(item: Json, skipped: Skipped) -> Iterator[parts.Part]:
    found = list(parts.parts(first(item, "content", "message", "text"), skipped))
    content = media.joined([value for kind, value in found if kind == "content"])
    if content:
        yield "aside", build.message("user", content, written_by=Author.AGENT.value, name=item.get("author"))
    yield from (part for part in found if part[0] != "content")


def approved_once(listed: list[Any], earlier: list[Any]) -> list[Any]:
    """A call that waited for approval is listed again when it runs. The second listing is only its result."""
    waited = {str(item.get("id")) for item in earlier + listed if first(item, "type") == "mcp_approval_request"}
    if not waited:
        return listed
    found = []
    for item in listed:
        ran = first(item, "type") == "mcp_call" and item.get("approval_request_id") in waited
        found.append(item | {"type": "mcp_call_output"} if ran else item)
    return found
