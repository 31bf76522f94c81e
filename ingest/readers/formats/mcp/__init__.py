"""Recorded MCP sessions. There is no standard log file, so JSON-RPC messages are found inside any wrapper."""

from collections.abc import Iterator
from typing import Any

from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation.messages import is_langchain
from ingest.readers.conversation.tools import definitions
from ingest.readers.format import Format, Log, Skipped
from ingest.readers.formats.mcp.session import Session
from ingest.text import spelled
from ingest.trace import Json

WRAPPER_DEPTH = 4
CHAT_ROLES = ("system", "user", "assistant", "tool")


def _rpc(value: Any, time: Any = None, depth: int = WRAPPER_DEPTH) -> Iterator[tuple[Json, Any]]:
    """Each JSON-RPC message, with the time on its wrapper."""
    if isinstance(value, str) and '"jsonrpc"' in value:
        value = build.decoded(value)
    if isinstance(value, dict):
        time = first(value, "timestamp", "time", "ts") or time
        if _is_request(value) or "jsonrpc" in value or value.keys() in ({"id", "result"}, {"id", "error"}):
            yield value, time
            return
    if depth and isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _rpc(child, time, depth - 1)


def _is_request(value: Json) -> bool:
    """Some recorders leave `jsonrpc` out."""
    return "params" in value and value.get("method") in ("initialize", "server/discover", "tools/list", "tools/call")


def holds_rpc(entry: Json) -> bool:
    return entry.get("role") not in CHAT_ROLES and any("jsonrpc" in each or "method" in each for each, _ in _rpc(entry))


def is_session(record: Json) -> bool:
    """A recorder's `messages` must not be taken for a conversation."""
    opening = build.head(record.get("messages"))
    return bool(opening) and opening.get("role") not in CHAT_ROLES and not is_langchain(opening) and holds_rpc(record)


def convert(entries: list[Json], skipped: Skipped) -> Json:
    session = Session(skipped)
    for entry in entries:
        found = list(_rpc(entry))
        skipped["entries with no JSON-RPC message"] += not found
        for message, time in found:
            session.read(message, build.moment(time))
    return build.trace(
        session.history,
        id=first(session.server, "serverInfo.name"),
        tools=definitions(session.tools),
        tool_instructions="\n\n".join(session.instructions),
        metadata=session.server,
    )


def run(entries: list[Json]) -> str:
    """Sessions of one client all open alike, so only a time tells which one a log is."""
    opening = next((found for entry in entries for found in _rpc(entry)), None)
    return spelled(opening) if opening and build.seconds(opening[1]) else ""


FORMAT = Format("MCP", is_session, lambda record, skipped: convert([record], skipped))
LOG = Log("MCP", holds_rpc, convert, run=run)
