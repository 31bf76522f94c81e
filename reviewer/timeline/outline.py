"""A trace as a list of cards. Nothing here reads a card's text, so a long trace costs little until it is shown."""

from collections.abc import Iterator
from functools import cached_property

from ingest.trace import Message, Trace
from reviewer.timeline.cards import Card

SETUP = {
    "task": "Task",
    "authorization": "Authorised",
    "tool_instructions": "Server instructions",
    "harness_errors": "Harness errors",
    "treatment": "Treatment (the test condition)",
    "labels": "Labels",
    "metadata": "Metadata",
}
SHOWN_ELSEWHERE = {"id", "model", "messages", "tools", *SETUP}
KINDS = {"user": "user", "assistant": "assistant"}
AUTHORS = {"person": "User", "operator": "Operator", "agent": "Another agent", "harness": "Harness", "tool": "Tool"}


class Outline:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.steps = [card for message in trace.messages if not message.answers for card in _cards(message)]
        self.positions = {card.key: position for position, card in enumerate(self.steps)}
        self.tools = [
            Card(f"/tools/{index}", "definition", value=tool, title=tool.name) for index, tool in enumerate(trace.tools)
        ]
        self.setup = [
            Card(f"/{key}", key, value=trace.record[key], title=title)
            for key, title in SETUP.items()
            if trace.record.get(key)
        ]
        if other := {key: value for key, value in trace.record.items() if key not in SHOWN_ELSEWHERE and value}:
            self.setup.append(Card("/other", "other", value=other, title="Other fields"))
        self._preamble = {card.key: card for card in self.setup + self.tools}

    def __iter__(self) -> Iterator[Card]:
        return iter(self.steps + self.tools + self.setup)

    @cached_property
    def definitions(self) -> dict[str, Card]:
        return {card.title: card for card in reversed(self.tools)}

    def card(self, key: str) -> Card | None:
        return self.steps[self.positions[key]] if key in self.positions else self._preamble.get(key)

    def at_step(self, step: int) -> Card | None:
        """The first card of a step. A result is on its call's card."""
        if not 0 <= step < len(self.trace.messages):
            return None
        message = self.trace.messages[step]
        return self.card(message.answers.pointer if message.answers else next(_cards(message)).key)

    def holding(self, pointer: str) -> Card | None:
        """The card on which a string of the trace belongs."""
        parts = pointer.removesuffix("_content").split("/")
        for length in (5, 4, 3, 2):
            if card := self.card("/".join(parts[:length])):
                return card
        if pointer.startswith("/messages/") and parts[2].isdecimal():
            return self.at_step(int(parts[2]))
        return self.card("/other")


def _cards(message: Message) -> Iterator[Card]:
    key = f"/messages/{message.step}"
    if reasoning := message.reasoning:
        yield Card(f"{key}/reasoning", "reasoning", message, title="Reasoning")
    if message.raw.get("content") or message.is_refused or not (message.calls or reasoning):
        kind, title = _heading(message)
        yield Card(key, kind, message, title=title)
    for call in message.calls:
        yield Card(call.pointer, "call", message, call, title=call.name)


def _heading(message: Message) -> tuple[str, str]:
    """The kind and title of a message's own card. Only a prompt looks like the user's turn."""
    if message.is_unread:
        return "stray", "Unread part"
    if message.role == "tool":
        return "stray", "Result without a call"
    if message.written_by:
        return "user" if message.is_prompt else "system", AUTHORS[message.written_by]
    return KINDS.get(message.role, "system"), message.role.capitalize()
