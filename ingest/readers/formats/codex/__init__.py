"""Codex CLI rollouts, and the output of `codex exec --json`. Early rollouts hold their items bare, under a header."""

from ingest import summary
from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation.sessions import set_calls_aside, with_called_tools
from ingest.readers.format import Log, Skipped
from ingest.readers.formats.codex.forks import own_start
from ingest.readers.formats.codex.rollout import Rollout
from ingest.text import spelled
from ingest.trace import Json

KINDS = ("session_meta", "turn_context", "response_item", "event_msg", "compacted")


def recognises(entry: Json) -> bool:
    if "payload" in entry and entry.get("type") in KINDS:
        return True
    return _is_early_header(entry) or _starts_thread(entry)


def _is_early_header(entry: Json) -> bool:
    return entry.keys() >= {"id", "timestamp", "instructions"}


def _starts_thread(entry: Json) -> bool:
    return entry.get("type") == "thread.started" and "thread_id" in entry


def _session(entries: list[Json]) -> Json:
    for entry in entries:
        if entry.get("type") == "session_meta":
            return dict(entry["payload"])
        if _starts_thread(entry):
            return {"id": entry["thread_id"]}
    return entries[0] if _is_early_header(entries[0]) else {}


def convert(entries: list[Json], skipped: Skipped) -> Json | None:
    session = _session(entries)
    entries = [entry for entry in entries if entry is not session]
    start = own_start(session, entries)
    inherited, own = entries[:start], entries[start:]
    rollout = Rollout(entries, skipped)
    rollout.read(inherited)
    set_calls_aside(rollout.history, skipped)
    rollout.read(own, for_an_agent=first(session, "source.subagent") is not None)
    history = rollout.finished()
    if not history:
        return None
    if instructions := first(session, "base_instructions.text", "base_instructions", "instructions"):
        history.insert(0, build.message("system", instructions))
    models = (first(entry, "payload.model") for entry in own + inherited if entry.get("type") == "turn_context")
    about = build.only(session, "cwd", "git", "cli_version", "originator", "model_provider", "forked_from_id")
    return build.trace(
        history,
        id=session.get("id"),
        model=next(filter(None, models), None),
        tools=with_called_tools([session.get("dynamic_tools"), rollout.tools], history),
        harness_errors=build.harness_errors(rollout.error),
        metadata=about | summary.totals(tokens=_tokens(inherited, own)),
    )


def _tokens(inherited: list[Json], own: list[Json]) -> int | None:
    total = _running_total(own)
    if total is None:
        return summary.tokens_used(entry.get("usage") for entry in own)
    # A fork goes on from its parent's total.
    return total - (_running_total(inherited) or 0)


def _running_total(entries: list[Json]) -> int | None:
    totals = (first(entry, "payload.info.total_token_usage") for entry in reversed(entries))
    return summary.tokens_used([next(filter(None, totals), None)])


def run(entries: list[Json]) -> str:
    session = build.only(_session(entries), "id", "timestamp")
    # A resumed `codex exec` has the same thread id and numbers its items afresh, so each output is a trace.
    if not session or any(map(_starts_thread, entries)):
        return ""
    return spelled(session)


LOG = Log("Codex CLI", recognises, convert, run=run)
