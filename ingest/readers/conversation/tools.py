"""Tool definitions, in any vendor's shape, as OpenAI's."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import items
from ingest.readers.conversation.parts import qualified
from ingest.text import spelled
from ingest.trace import Json

SCHEMAS = ("parameters", "input_schema", "inputSchema", "parameters_json_schema", "parametersJsonSchema")
GROUPS = ("function_declarations", "functionDeclarations", "tools")
# A hosted tool has only a type, such as web_search_preview, while its calls say web_search.
HOSTED_SUFFIX = re.compile(r"(_use)?_preview.*|_\d.*")


def definitions(tools: Any) -> list[Json]:
    """Each distinct definition once. A tool that was redefined during the run appears in each of its forms."""
    found = {spelled(function): function for function in _functions(tools)}
    return [{"type": "function", "function": function} for function in found.values()]


def added(listed: Iterable[Any]) -> Iterator[Any]:
    """Tools that items, or a message's blocks, give the model during a run."""
    for item in listed:
        blocks = first(item, "content")
        for each in [item, *blocks] if isinstance(blocks, list) else [item]:
            kind = first(each, "type")
            if kind in (*items.TOOL_LISTS, "tool_search_output", "mcp_tool_listing"):
                yield build.only(each, "server_label", "mcp_server_name") | {"tools": each.get("tools") or []}
            elif kind == "tool_addition":
                yield first(each, "tool.definition", "tool")


def with_hosted(offered: list[Json], history: list[Json]) -> list[Json]:
    """A provider runs only tools that were offered, though a request may name just their server or family."""
    if not offered:
        return []
    calls = (call for message in history for call in message.get("tool_calls", ()))
    called = dict.fromkeys(call["function"]["name"] for call in calls if call.get("hosted"))
    names = {spelled(tool["function"]["name"]) for tool in offered}
    return offered + definitions([{"name": name} for name in called if name not in names])


def _functions(tools: Any) -> Iterator[Json]:
    for tool in map(build.decoded, build.listed(build.decoded(tools or None))):
        if isinstance(tool, list):
            yield from _functions(tool)
        elif not isinstance(tool, dict):
            if tool:
                yield {"name": str(tool)}
        elif isinstance(first(tool, *GROUPS), list):
            yield from _group(tool)
        elif "cachePoint" not in tool:
            yield _function(tool)


def _group(group: Json) -> Iterator[Json]:
    """A namespace, an MCP server or a list of declarations. The model reads a group's description too."""
    namespace = first(group, "server_label", "mcp_server_name")
    if group.get("type") == "namespace":
        namespace = group.get("name")
    if group.get("description"):
        yield {"name": namespace or group.get("name") or "", "description": group["description"]}
    for function in _functions(first(group, *GROUPS)):
        yield function | {"name": qualified(namespace, function["name"])}


def _function(tool: Json) -> Json:
    inner = first(tool, "function", "custom", "toolSpec", "systemTool")
    function = inner if isinstance(inner, dict) else tool
    schema = build.decoded(first(function, "inputSchema.json", *SCHEMAS))
    rest = build.without(function, "type", "name", *SCHEMAS)
    kept = {key: value for key, value in rest.items() if value is not None}
    # Gemini names a hosted tool by its only key.
    kind = function.get("type") or (next(iter(kept)) if len(kept) == 1 else "")
    name = function.get("name") or HOSTED_SUFFIX.sub("", str(kind))
    return {"name": name} | kept | build.filled(parameters=_lower_types(schema))


def _lower_types(schema: Any) -> Any:
    """Gemini writes JSON Schema's types in capitals."""
    if not isinstance(schema, dict):
        return schema
    return {
        key: value.lower() if key == "type" and isinstance(value, str) else _lower_types(value)
        for key, value in schema.items()
    }
