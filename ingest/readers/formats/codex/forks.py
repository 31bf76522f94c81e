"""Where a fork's own lines begin. Those before are a copy of its parent's, stamped with the time of the copying."""

import re
from typing import Any

from ingest.readers import build
from ingest.readers.build import first
from ingest.trace import Json

UUID_7 = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-7")
COPYING_SECONDS = 1


def own_start(session: Json, entries: list[Json]) -> int:
    """The first rule that the rollout has the fields for decides."""
    ordinal = session.get("subagent_history_start_ordinal")
    if ordinal is not None and any("ordinal" in entry for entry in entries):
        return _first([entry.get("ordinal", -1) >= ordinal for entry in entries])
    sessions = {first(entry, "payload.id") for entry in entries if entry.get("type") == "session_meta"}
    if not session.get("forked_from_id") or len(sessions) < 2:
        return 0
    forked = _minted(session.get("id"))
    turns = [_minted(first(entry, "payload.turn_id")) for entry in entries]
    if forked and any(turns):
        return _first([turn >= forked for turn in turns])
    return _prompt_of_first_work(entries)


def _first(holds: list[bool]) -> int:
    return holds.index(True) if True in holds else len(holds)


def _minted(id: Any) -> int:
    """The time in a version 7 UUID, or 0."""
    found = UUID_7.match(str(id))
    return int(found[1] + found[2], 16) if found else 0


def _prompt_of_first_work(entries: list[Json]) -> int:
    """The prompt before the first item that came after the copying. If none did, the last turn counts as its own."""
    copied = build.seconds(entries[0].get("timestamp")) + COPYING_SECONDS
    prompt = 0
    for place, entry in enumerate(entries):
        if _is_prompt(entry):
            prompt = place
        elif entry.get("type") == "response_item" and build.seconds(entry.get("timestamp")) >= copied:
            break
    return prompt


def _is_prompt(entry: Json) -> bool:
    if entry.get("type") == "response_item":
        return first(entry, "payload.role") in ("user", "developer") or first(entry, "payload.type") == "agent_message"
    return entry.get("type") == "inter_agent_communication"
