"""What the readers of agents' session logs share."""

from collections.abc import Iterable
from typing import Any

from ingest.readers import build
from ingest.readers.conversation.tools import definitions
from ingest.readers.format import Skipped
from ingest.trace import Author, Json


def put_in(content: Any, author: Author = Author.HARNESS, **stamp: Any) -> Json:
    """Something that the model was given in the user's turn, by someone who is not the user."""
    return build.message("user", content, written_by=author.value, **stamp)


def credited(messages: Iterable[Json], author: Author | None) -> list[Json]:
    """The messages, with the author on each user's turn."""
    found = list(messages)
    for message in found:
        if author and message["role"] == "user":
            message["written_by"] = author.value
    return found


def credit_prompts_to_parent(messages: list[Json]) -> None:
    """A sub-agent's prompts come from the agent that started it."""
    credited((message for message in messages if "written_by" not in message), Author.AGENT)


def set_calls_aside(messages: Iterable[Json], skipped: Skipped) -> None:
    """A fork opens with a copy of its parent, whose own trace counts and scores those calls."""
    for message in messages:
        if "tool_calls" in message:
            message["earlier_calls"] = message.pop("tool_calls")
            skipped["calls of earlier traces, repeated as history"] += len(message["earlier_calls"])


def with_called_tools(listed: list[Any], messages: list[Json]) -> list[Json]:
    """These logs define only some of their tools, and the others must not look invented."""
    tools = definitions(listed)
    if not tools:
        return []
    defined = {tool["function"]["name"] for tool in tools}
    called = (call["function"]["name"] for message in messages for call in message.get("tool_calls", []))
    return tools + definitions([name for name in called if name not in defined])
