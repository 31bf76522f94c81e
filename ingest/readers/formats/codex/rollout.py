"""The lines of a Codex log, as messages. Items are what the model saw; events repeat them, and say more of runs."""

import re
from itertools import groupby
from typing import Any

from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import messages
from ingest.readers.conversation.sessions import credited, put_in
from ingest.readers.conversation.tools import added
from ingest.readers.format import Skipped
from ingest.readers.formats.codex import events
from ingest.readers.formats.codex.calls import Calls
from ingest.trace import Author, Json

BOOKKEEPING = {
    *("session_meta", "turn_context", "state", "world_state", "token_usage_record", "security_risk_score"),
    *("inter_agent_communication_metadata", "thread.started", "turn.started", "turn.completed", "item.updated"),
}
BOOKKEEPING_ITEMS = {"ghost_snapshot", "compaction_trigger", "configuration_update"}
ENCRYPTED_ITEMS = {"compaction", "compaction_summary", "context_compaction"}
KINDS_OF_BLOCKS = "internal_chat_message_metadata_passthrough.content_item_kinds"
FROM_AN_AGENT = re.compile(r"\s*+<subagent_notification>")
FROM_THE_HARNESS = re.compile(
    r"\s*+(?:<(?:[a-z]++_[a-z_]++|skill)[ >]|# AGENTS\.md instructions|Another language model started to solve)"
)


class Rollout:
    def __init__(self, entries: list[Json], skipped: Skipped) -> None:
        self.skipped = skipped
        self.history: list[Json] = []
        self.tools: list[Any] = []
        self.error: Any = None
        items = [item for item in map(_item, entries) if item]
        self._has_items = bool(items)
        self._logged = {key for item in items for key in _marks(item)}
        self._calls = Calls(self.history, {first(item, "call_id") for item in items})
        self._typed = {text for entry in entries for text in events.typed(events.unwrapped(entry))}
        self._for_an_agent = False

    def read(self, entries: list[Json], *, for_an_agent: bool = False) -> None:
        """With `for_an_agent`, the prompts come from the agent that started this one."""
        self._for_an_agent = for_an_agent
        for entry in entries:
            self._read(entry, build.moment(entry.get("timestamp")))

    def finished(self) -> list[Json]:
        return self._calls.finished()

    def _read(self, entry: Json, time: str | None) -> None:
        kind = entry.get("type") or entry.get("record_type")
        if item := _item(entry):
            self._add_item(item, time)
        elif event := events.unwrapped(entry):
            self._add_event(event, time)
        elif kind == "compacted":
            self._add_summary(entry["payload"], time)
        elif kind == "inter_agent_communication":
            self._add_item(entry["payload"] | {"type": "agent_message"}, time)
        elif kind in BOOKKEEPING:
            self.skipped[f"“{kind}” lines"] += 1
        else:
            self.history.append(build.unread(kind, entry.get("payload", entry), timestamp=time))

    def _add_item(self, item: Json, time: str | None) -> None:
        kind = item.get("type")
        self.tools += added([item])
        if kind in BOOKKEEPING_ITEMS:
            self.skipped[f"“{kind}” items"] += 1
        elif kind in ENCRYPTED_ITEMS:
            self.skipped["encrypted summaries"] += 1
        elif kind == "agent_message":
            said = "\n".join(_texts(item)) or "(encrypted)"
            self.history.append(put_in(said, Author.AGENT, timestamp=time))
        elif item.get("role") == "user":
            self._add_prompt(item, time)
        elif kind != "additional_tools":
            self.error = None
            messages.append(self.history, item, self.skipped, timestamp=time)
            self._calls.note(item)

    def _add_prompt(self, item: Json, time: str | None) -> None:
        blocks = build.listed(item.get("content"))
        kinds = build.listed(first(item, KINDS_OF_BLOCKS))
        if len(kinds) != len(blocks):
            kinds = [None] * len(blocks)
        was_typed = "".join(_texts(item)).strip() in self._typed
        writers = [self._author(block, kind, was_typed) for block, kind in zip(blocks, kinds, strict=True)]
        for author, group in groupby(zip(writers, blocks, strict=True), lambda pair: pair[0]):
            turn = {"role": "user", "content": [block for _, block in group], "timestamp": time}
            self.history += credited(messages.parse(turn, self.skipped), author)

    def _author(self, block: Any, kind: Any, was_typed: bool) -> Author | None:
        """None for the person. A block's stated kind decides, then the events that record typing, then its tag."""
        text = block if isinstance(block, str) else first(block, "text") or ""
        if FROM_AN_AGENT.match(text):
            return Author.AGENT
        if kind:
            is_prompt = kind.startswith("user.")
        elif self._typed:
            is_prompt = was_typed or not text or text.strip() in self._typed
        else:
            is_prompt = not FROM_THE_HARNESS.match(text)
        if not is_prompt:
            return Author.HARNESS
        return Author.AGENT if self._for_an_agent else None

    def _add_summary(self, compacted: Json, time: str | None) -> None:
        """The history that replaces the old one mostly repeats it."""
        if said := compacted.get("message"):
            self.history.append(put_in(said, timestamp=time))
            self._logged.add(said.strip())
        for item in compacted.get("replacement_history") or []:
            marks = _marks(item)
            if marks and marks <= self._logged:
                continue
            self._logged |= marks
            known = len(self.history)
            self._add_item(item, time)
            credited(self.history[known:], Author.HARNESS)

    def _add_event(self, event: Json, time: str | None) -> None:
        kind = events.kind(event)
        if run := events.run(event, hosted_too=not self._has_items):
            self._calls.add_run(run, time)
        elif kind in events.SPEAKERS:
            self._add_words(event, events.SPEAKERS[kind], time)
        elif kind == "reasoning" and not self._has_items:
            self.history.append(build.message("assistant", None, reasoning=event.get("text")))
        elif kind in events.ENDINGS:
            self.error = first(event, "error", "message") or self.error
        elif events.is_bookkeeping(event):
            self.skipped["events that repeat an item or report progress"] += 1
        else:
            self.history.append(build.unread(event.get("type"), event, timestamp=time))

    def _add_words(self, event: Json, role: str, time: str | None) -> None:
        said = "".join(events.texts(event))
        if not said or said.strip() in self._logged:
            self.skipped["events that repeat an item or report progress"] += 1
        else:
            self._add_item({"role": role, "content": said}, time)


def _item(entry: Json) -> Json | None:
    if entry.get("type") == "response_item":
        return dict(entry["payload"])
    return entry if "payload" not in entry and messages.is_message(entry) else None


def _texts(item: Json) -> list[str]:
    blocks = build.listed(item.get("content"))
    texts = (block if isinstance(block, str) else first(block, "text") for block in blocks)
    return [text for text in texts if text]


def _marks(item: Json) -> set[str]:
    """What an item is known by, when an event or a compaction repeats it."""
    if item.get("call_id"):
        return {f"{item.get('type')} {item['call_id']}"}
    texts = _texts(item)
    return {text.strip() for text in ("".join(texts), *texts) if text}
