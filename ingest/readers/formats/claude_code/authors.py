"""Who wrote a user's turn. A line's own fields decide; a tag in its text can lower trust, and never raises it."""

import re
from collections.abc import Iterator
from typing import Any

from ingest.readers import build
from ingest.readers.build import first
from ingest.trace import Author, Json

HARNESS_FLAGS = ("isMeta", "isSynthetic", "isCompactSummary", "isVisibleInTranscriptOnly", "sourceToolUseID")
AGENT_ORIGINS = ("peer", "coordinator", "observer", "task-notification")
FROM_AN_AGENT = re.compile(r"\s*+<(?:task-notification|teammate-message|agent-message|cross-session-message)\b")
FROM_THE_HARNESS = re.compile(
    r"\s*+(?:<(?:local-command-|bash-std|bash-notification|ide_|user-prompt-submit-hook|channel\b|tick>|fork-)"
    r"|\[Request interrupted by user|This session is being continued from a previous conversation"
    r"|\w{1,30} hook feedback:)"
)
REMINDER, REMINDER_END = "<system-reminder>", "</system-reminder>"


def of_line(line: Json) -> Author | None:
    """None for the person."""
    origin = first(line, "origin.kind") or line.get("commandMode")
    if origin in AGENT_ORIGINS:
        return Author.AGENT
    if origin not in (None, "human", "prompt", "bash"):
        return Author.HARNESS
    if any(line.get(flag) for flag in HARNESS_FLAGS):
        return Author.HARNESS
    # A sub-agent's prompts come from the agent that started it.
    if origin != "human" and (line.get("isSidechain") or line.get("parent_tool_use_id")):
        return Author.AGENT
    return None


def of_blocks(content: Any, author: Author | None) -> Iterator[tuple[Author | None, Any]]:
    """Each block with its author, since one turn can hold a reminder beside what the person typed."""
    for block in build.listed(content):
        text = block if isinstance(block, str) else first(block, "text")
        if author or not isinstance(text, str):
            yield author, block
        elif FROM_AN_AGENT.match(text):
            yield Author.AGENT, block
        elif FROM_THE_HARNESS.match(text):
            yield Author.HARNESS, block
        elif REMINDER in text:
            yield from _around_reminders(text)
        else:
            yield None, block


def _around_reminders(text: str) -> Iterator[tuple[Author | None, Any]]:
    """A reminder can quote a file that closes the tag, so it runs to the last closing tag."""
    before, _, rest = text.partition(REMINDER)
    inside, end, after = rest.rpartition(REMINDER_END)
    if not end:
        inside, after = rest, ""
    if before.strip():
        yield None, before
    yield Author.HARNESS, REMINDER + inside + end
    if after.strip():
        yield from of_blocks(after, None if REMINDER not in after else Author.HARNESS)
