"""One of Inspect's chat messages: what it is known by, who wrote it, and its native form."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import messages
from ingest.readers.conversation.sessions import credited
from ingest.readers.format import Skipped
from ingest.text import spelled
from ingest.trace import UNREAD, Author, Json

# Inspect puts these in the user's turn with no mark: around a handoff, and to make an agent go on.
HARNESS_NOTE = re.compile(
    r"Successfully transferred to |The \S++ (?:agent has completed its work|exceeded its \w++ limit)"
    r"|\s*+Please proceed to the next step using your best judgement|\s*+Your submission was incorrect"
)


@dataclass(eq=False)
class Turn:
    raw: Json
    agent: str | None = None
    time: Any = None
    author: Author | None = None
    is_stand_in: bool = False  # made from a tool's event, until the message itself is met

    def native(self, skipped: Skipped) -> list[Json]:
        stamp = build.filled(agent=self.agent, timestamp=build.moment(self.time))
        if self.raw["role"] == UNREAD:
            return [self.raw | stamp]
        raw = self.raw | stamp
        if isinstance(raw.get("content"), list):
            raw["content"] = [block for part in raw["content"] for block in _blocks(part)]
        return credited(messages.parse(raw, skipped), self.author)


def calls(message: Json) -> list[Json]:
    return list(message.get("tool_calls") or [])


def text(message: Json) -> str:
    content = message.get("content")
    if not isinstance(content, list):
        return spelled(content or "")
    return "\n".join(spelled(first(part, "text") or part) for part in content)


def likeness(message: Json) -> Hashable:
    """Inspect gives a message a new id whenever it edits or converts it, and old logs have none."""
    if message["role"] == "tool":
        return "result", message.get("tool_call_id")
    if calls(message):
        return "call", calls(message)[0].get("id")
    return message["role"], text(message)


def stated_author(message: Json) -> Author | None:
    if "summary" in (message.get("metadata") or {}) or message.get("tool_call_id"):
        return Author.HARNESS  # a compaction's summary, or images that a tool returned
    if not message.get("source") and HARNESS_NOTE.match(text(message)):
        return Author.HARNESS
    return {"input": Author.OPERATOR, "operator": Author.PERSON}.get(message.get("source") or "")


def _blocks(part: Any) -> Iterator[Any]:
    """A provider's own tool use is one part with its result inside, and is not among `tool_calls`."""
    if first(part, "type") != "tool_use":
        yield part
        return
    name = part.get("name") or part.get("tool_type")
    yield {"type": "server_tool_use", "id": part.get("id"), "name": name, "input": part.get("arguments")}
    yield {"type": "tool_result", "id": part.get("id"), "content": part.get("result"), "error": part.get("error")}
