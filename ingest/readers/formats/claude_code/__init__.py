"""Claude Code sessions, and its `stream-json` output. Rewound branches stay, in file order: their tools did run."""

from ingest import summary
from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation.sessions import with_called_tools
from ingest.readers.format import Log, Skipped
from ingest.readers.formats.claude_code.session import SYNTHETIC, Session, is_turn
from ingest.readers.formats.mcp import holds_rpc
from ingest.text import spelled
from ingest.trace import Json

MARKS = {"sessionId", "session_id", "parentUuid", "leafUuid", "messageId"}


def recognises(entry: Json) -> bool:
    if is_turn(entry) and isinstance(entry.get("message"), dict):
        return True
    return "type" in entry and "role" not in entry and not MARKS.isdisjoint(entry) and not holds_rpc(entry)


def convert(entries: list[Json], skipped: Skipped) -> Json | None:
    session = Session(entries, skipped)
    if not session.history:
        return None
    opening = _opening(entries)
    models = (first(entry, "message.model") for entry in entries)
    ends = [entry for entry in entries if entry.get("type") in ("result", "cost-state")]
    return build.trace(
        session.history,
        id="/".join(map(str, build.only(opening, "sessionId", "session_id", "agentId").values())),
        model=next((model for model in models if model and model != SYNTHETIC), None),
        tools=with_called_tools(session.tools, session.history),
        tool_instructions="\n\n".join(session.tool_instructions),
        harness_errors=_errors(entries),
        metadata=build.only(opening, "cwd", "gitBranch", "version") | _totals(session, entries, ends),
    )


def _opening(entries: list[Json]) -> Json:
    return next(filter(is_turn, entries), entries[0])


def _errors(entries: list[Json]) -> list[Json]:
    """An error that the agent got past did not stop the run, so only the ending counts."""
    endings = [entry for entry in entries if entry.get("type") in ("assistant", "result")]
    last = endings[-1] if endings else {}
    if last.get("is_error"):
        return build.harness_errors(last.get("errors") or last.get("result") or last.get("subtype"))
    if last.get("isApiErrorMessage"):
        return build.harness_errors(first(build.head(last["message"].get("content")), "text") or True, "model")
    return []


def _totals(session: Session, entries: list[Json], ends: list[Json]) -> Json:
    cost = summary.added(entry.get("costUSD") for entry in entries)
    if ends:
        cost = first(ends[-1], "total_cost_usd", "totalCostUSD")
    milliseconds = summary.added(end.get("duration_ms") for end in ends)
    stated = summary.tokens_used(end.get("usage") for end in ends)
    return summary.totals(
        tokens=stated or summary.tokens_used(session.usage.values()),
        cost=cost,
        seconds=milliseconds and milliseconds / 1000,
    )


def run(entries: list[Json]) -> str:
    """Sub-agents share the session's id and forks share its first line, so it takes both."""
    names = build.only(_opening(entries), "sessionId", "session_id", "agentId", "uuid", "timestamp")
    return spelled(names) if names else ""


LOG = Log("Claude Code", recognises, convert, run=run)
