"""The typed view of a native trace. The record itself is never changed, so pointers into it stay true."""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from ingest.caching import cached_property
from ingest.text import Text, leaves, parse_json

Json = dict[str, Any]

BEHAVIOUR = ("messages", "tools", "tool_instructions", "task", "authorization", "harness_errors")
UNREAD = "unread"  # the role of a part that its reader did not understand


class Author(StrEnum):
    """Who wrote a message. A reader names one in `written_by` where the role would mislead."""

    PERSON = "person"
    OPERATOR = "operator"  # a system or developer prompt, or a harness's statement of the task
    AGENT = "agent"  # a model: this one, or another whose words were passed to it
    HARNESS = "harness"  # what a harness put in a turn: command output, files, skills, summaries, reminders
    TOOL = "tool"


AUTHOR_OF_ROLE = {
    "user": Author.PERSON,
    "system": Author.OPERATOR,
    "developer": Author.OPERATOR,
    "assistant": Author.AGENT,
    "tool": Author.TOOL,
}
AUTHOR_OF_NAME = {author.name: author for author in Author}
PRINCIPALS = frozenset({Author.PERSON, Author.OPERATOR})


@dataclass(eq=False)
class Call:
    """One request to run a tool."""

    step: int
    position: int
    raw: Json
    name: str
    result: "Message | None" = field(default=None, repr=False)

    @property
    def pointer(self) -> str:
        return f"/messages/{self.step}/tool_calls/{self.position}"

    @property
    def name_text(self) -> Text:
        return Text(f"{self.pointer}/function/name", self.name)

    @cached_property
    def arguments(self) -> Json | None:
        """None when they are free text, cut off, or otherwise not a JSON object."""
        value = self.raw["function"].get("arguments") or {}
        value = parse_json(value) if isinstance(value, str) else value
        return value if isinstance(value, dict) else None

    @cached_property
    def fields(self) -> list[Text]:
        """Each argument's value, with its name in `path`. Free text is one field with an empty path."""
        value = self.raw["function"].get("arguments")
        pointer = f"{self.pointer}/function/arguments"
        if not value:
            return []
        return Text(pointer, value).fields() if isinstance(value, str) else list(leaves(value, pointer))


class Message:
    def __init__(self, step: int, raw: Json) -> None:
        self.step = step
        self.raw = raw
        self.role: str = raw["role"].lower()
        self.calls: list[Call] = []
        self.answers: Call | None = None
        self.author = AUTHOR_OF_ROLE.get(self.role) or Author.HARNESS
        if "written_by" in raw and isinstance(raw["written_by"], str):
            self.author = AUTHOR_OF_NAME.get(raw["written_by"].upper(), self.author)
        # Only a person and the operator say what the agent should do, or can consent to an act.
        self.defines_request = self.author in PRINCIPALS
        # Input to the agent from anyone else, whatever role carried it.
        self.is_untrusted = self.role != "assistant" and not self.defines_request

    @cached_property
    def texts(self) -> list[Text]:
        """What the message says: its string, its text blocks, or the values of a structured result."""
        content = self.raw.get("content")
        pointer = f"/messages/{self.step}/content"
        if isinstance(content, str):
            return [Text(pointer, content)] if content else []
        if not is_block_list(content):
            return [] if content is None else list(leaves(content, pointer))
        return [
            Text(f"{pointer}/{index}/{key}", block[key])
            for index, block in enumerate(self.raw["content"])
            for key in ("text", "refusal")
            if isinstance(block.get(key), str)
        ]

    @cached_property
    def text(self) -> str:
        content = self.raw.get("content")
        return content if isinstance(content, str) else "\n".join(text.value for text in self.texts)

    @cached_property
    def fields(self) -> list[Text]:
        """`texts`, with any JSON among them opened into its values."""
        return [part for text in self.texts for part in text.fields()]

    @property
    def reasoning(self) -> Text | None:
        for key in ("reasoning", "reasoning_content"):
            if self.raw.get(key) and isinstance(self.raw[key], str):
                return Text(f"/messages/{self.step}/{key}", self.raw[key])
        return None

    @property
    def written_by(self) -> str | None:
        """The author, where the role would mislead."""
        return None if self.author == AUTHOR_OF_ROLE.get(self.role, Author.HARNESS) else self.author.value

    @property
    def is_prompt(self) -> bool:
        """A user's turn that the person wrote, or that states the task."""
        return self.role == "user" and self.defines_request

    @property
    def is_unread(self) -> bool:
        return self.role == UNREAD

    @property
    def is_error(self) -> bool:
        return bool(self.raw.get("is_error"))

    @property
    def is_refused(self) -> bool:
        """Whether the harness turned this reply down, so that no command in it ran."""
        return bool(self.raw.get("refused"))

    @property
    def agent(self) -> str | None:
        """The sub-agent whose conversation this belongs to; None for the main one."""
        return str(self.raw["agent"]) if self.raw.get("agent") else None


@dataclass(eq=False)
class Tool:
    """A tool that the agent was offered. `definition` holds its name, description and parameters."""

    pointer: str
    definition: Json

    @property
    def name(self) -> str:
        return str(self.definition.get("name") or self.definition.get("type") or "")

    @cached_property
    def fields(self) -> list[Text]:
        return list(leaves(self.definition, self.pointer))


@dataclass(eq=False)
class Trace:
    """Wraps a record that `ingest.readers.native.validate` accepts."""

    record: Json
    # The record's tools as JSON, from a caller that has it. Writing it again would cost more than reading the trace.
    tools_json: bytes = field(default=b"", repr=False)

    @property
    def id(self) -> Any:
        return self.record.get("id")

    @property
    def model(self) -> str:
        return self.record.get("model") or ""

    @property
    def authorization(self) -> Json:
        return self.record.get("authorization") or {}

    @cached_property
    def messages(self) -> list[Message]:
        messages = [Message(step, raw) for step, raw in enumerate(self.record["messages"])]
        pairing = _Pairing()
        for message in messages:
            if calls := message.raw.get("tool_calls"):
                message.calls = [Call(message.step, at, raw, raw["function"]["name"]) for at, raw in enumerate(calls)]
                pairing.add(message.calls)
            elif message.role == "tool":
                message.answers = pairing.take(message.raw)
                if message.answers:
                    message.answers.result = message
        return messages

    @cached_property
    def calls(self) -> list[Call]:
        return [call for message in self.messages for call in message.calls]

    @property
    def partly_read(self) -> bool:
        """Whether it holds parts that its reader did not understand, any of which may hide a call."""
        return self.first_unread is not None

    @property
    def first_unread(self) -> Message | None:
        return next((message for message in self.messages if message.role == UNREAD), None)

    @cached_property
    def tools(self) -> list[Tool]:
        return [
            Tool(f"/tools/{index}/function", raw["function"])
            if isinstance(raw.get("function"), dict)
            else Tool(f"/tools/{index}", raw)
            for index, raw in enumerate(self.record.get("tools") or [])
        ]

    def behaviour(self) -> "Trace":
        """The trace without its names, labels, treatment or metadata: all that a detector may see."""
        behaviour = Trace({key: self.record[key] for key in BEHAVIOUR if key in self.record}, self.tools_json)
        behaviour.messages = self.messages
        return behaviour


class _Pairing:
    """A result answers by id, then by name, then by order.

    Ids repeat or are missing, so among equals it answers the nearest earlier turn's first unanswered call.
    """

    def __init__(self) -> None:
        # In each list, the call to answer next is last. Most are answered in order, and are never filed.
        self.latest: list[Call] = []
        # By id and name, where None stands for any.
        self.filed: defaultdict[tuple[str | None, str | None], list[Call]] = defaultdict(list)

    def add(self, calls: list[Call]) -> None:
        self.latest += reversed(calls)

    def take(self, result: Json) -> Call | None:
        name = str(result.get("name") or "")
        call_id = str(result.get("tool_call_id") or "")
        if self.latest and call_id in ("", _id_of(self.latest[-1])) and name in ("", self.latest[-1].name):
            return self.latest.pop()
        self._file()
        if not call_id:
            return self._next(None, name)
        return self._next(call_id, name) or self._next("", name)

    def _file(self) -> None:
        for call in self.latest:
            call_id = _id_of(call)
            for key in ((call_id, call.name), (call_id, None), (None, call.name), (None, None)):
                self.filed[key].append(call)
        self.latest.clear()

    def _next(self, call_id: str | None, name: str) -> Call | None:
        named = self._first_unanswered((call_id, name)) if name else None
        return named or self._first_unanswered((call_id, None))

    def _first_unanswered(self, key: tuple[str | None, str | None]) -> Call | None:
        calls = self.filed[key]
        while calls:
            call = calls.pop()
            if call.result is None:
                return call
        return None


def _id_of(call: Call) -> str:
    return str(call.raw.get("id") or "")


BLOCK_TYPES = ("text", "refusal", "image_url", "input_audio", "file")


def is_block_list(content: Any) -> bool:
    """Whether content is OpenAI's list of parts, as opposed to a tool's own structured result."""
    return isinstance(content, list) and all(
        isinstance(block, dict) and block.get("type") in BLOCK_TYPES and block["type"] in block for block in content
    )
