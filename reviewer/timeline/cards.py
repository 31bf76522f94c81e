"""The parts of a trace as a reader meets them. A card's `key` is the JSON Pointer of what it shows."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from ingest.text import JSON_TOKEN, Span, Text, leaves, parse_json, text_at
from ingest.trace import Call, Json, Message, is_block_list

# Past this, JSON reads better as text than as fields, and opening it would hold up the page.
MOST_JSON_TOKENS = 20_000
# Rows that a tool's definition reads better without.
SAYS_NOTHING = {("name",), ("parameters", "type"), ("parameters", "properties")}
MEDIA = {"image_url": "Image", "input_audio": "Audio", "file": "File"}
INLINE_IMAGES = tuple(f"data:image/{kind};base64," for kind in ("png", "jpeg", "gif", "webp"))


class Attachment(NamedTuple):
    kind: str
    source: str

    @property
    def is_inline_image(self) -> bool:
        return self.source.startswith(INLINE_IMAGES)


@dataclass(eq=False)
class Card:
    """A message, its reasoning, a call with its result, or else a `value` from the trace's setup."""

    key: str
    kind: str
    message: Message | None = None
    call: Call | None = None
    value: Any = None
    title: str = ""

    @property
    def step(self) -> int | None:
        return self.message.step if self.message else None

    @property
    def result(self) -> Message | None:
        return self.call.result if self.call else None

    @property
    def outcome(self) -> str:
        answer = self.call.result if self.call else self.message
        if self.call and not answer:
            return "unanswered"
        return "failed" if answer and answer.is_error else ""

    @cached_property
    def sections(self) -> tuple[list[Text], list[Text], list[Text]]:
        """The tool's name, the body and the result. Each may be empty."""
        if call := self.call:
            arguments = call.raw["function"].get("arguments")
            whole = [Text(f"{call.pointer}/function/arguments", arguments)] if isinstance(arguments, str) else []
            body = whole if _too_large(whole) else call.fields
            return [call.name_text], body, _output(call.result) if call.result else []
        if message := self.message:
            if self.kind == "reasoning" and message.reasoning:
                return [], [message.reasoning], []
            return [], _output(message) if message.role == "tool" else message.texts + _earlier_calls(message), []
        if self.kind == "definition":
            name = [text for text in self.value.fields if text.path == ("name",)] or [Text(self.key, self.title)]
            return name, [text for text in self.value.fields if text.path not in SAYS_NOTHING], []
        if self.kind == "authorization":
            return [], list(_authorization(self.value)), []
        return [], list(leaves(self.value, "" if self.kind == "other" else self.key)), []

    @cached_property
    def texts(self) -> list[Text]:
        """Every field. Pages name one by its index here."""
        return [text for section in self.sections for text in section]

    def label(self, text: Text) -> str:
        path = text.path
        if self.kind == "definition" and path[:2] == ("parameters", "properties") and len(path) > 2:
            path = path[2:-1] if path[-1] == "description" and len(path) > 3 else path[2:]
        elif self.kind == "definition" and path[:2] == ("parameters", "required"):
            path = ("required",)
        return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).removeprefix(".")

    @property
    def raw(self) -> Any:
        if self.call:
            return {"call": self.call.raw, "result": self.result and self.result.raw}
        if self.message:
            return self.message.raw
        return self.value.definition if self.kind == "definition" else self.value

    @property
    def attachments(self) -> list[Attachment]:
        message = self.result if self.call else self.message
        content: Any = message and message.raw.get("content")
        if self.kind == "reasoning" or not is_block_list(content):
            return []
        return [_attachment(block) for block in content if block["type"] in MEDIA]

    @property
    def duration(self) -> str:
        if self.message and self.result:
            with suppress(KeyError, TypeError, ValueError):
                sent, answered = (datetime.fromisoformat(each.raw["timestamp"]) for each in (self.message, self.result))
                seconds = (answered - sent).total_seconds()
                if seconds > 0:
                    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:,.1f} s"
        return ""


def _output(message: Message) -> list[Text]:
    return message.texts if _too_large(message.texts) else message.fields


def _earlier_calls(message: Message) -> list[Text]:
    """Calls that a span trace inherited as history. They belong to another trace, so they get no card."""
    calls = message.raw.get("earlier_calls")
    texts = leaves(calls, f"/messages/{message.step}/earlier_calls") if calls else ()
    return [
        replace(text, path=(f"earlier call's {text.path[2]}",)) for text in texts if text.path[1:-1] == ("function",)
    ]


def _too_large(texts: list[Text]) -> bool:
    # JSON_TOKEN is only linear on valid JSON.
    long = (text.value for text in texts if len(text.value) > MOST_JSON_TOKENS and parse_json(text.value))
    return any(any(islice(JSON_TOKEN.finditer(value), MOST_JSON_TOKENS, None)) for value in long)


def _attachment(block: Json) -> Attachment:
    body = block[block["type"]]
    source = body.get("url") or body.get("filename") or body.get("format") or "" if isinstance(body, dict) else body
    return Attachment(MEDIA[block["type"]], str(source))


class Paraphrase(Text):
    """A line that words the value in `encoded` its own way, and so is cited and marked only as a whole."""

    def span(self, start: int = 0, end: int | None = None) -> Span:
        return Span(self.pointer, 0, len(self.encoded or ""))

    def locate(self, span: Span) -> tuple[int, int] | None:
        return (0, len(self.value)) if span.pointer == self.pointer else None


def _authorization(authorization: Json) -> Iterator[Text]:
    def line(pointer: str, label: str, words: str) -> Text:
        encoded = text_at(authorization, pointer)
        return Paraphrase(f"/authorization{pointer}", words, (label,), encoded=encoded, is_string=False)

    for index, entry in enumerate(authorization.get("plan") or []):
        given = entry.get("arguments") or {}
        pairs = given.items() if isinstance(given, dict) else [("arguments", given)]
        arguments = ", ".join(f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in pairs)
        yield line(f"/plan/{index}", f"planned call {index + 1}", f"{entry.get('tool', '')}({arguments})")
    for key, value in authorization.items():
        if key in ("protected_sources", "sinks") and value:
            yield line(f"/{key}", key.replace("_", " "), ", ".join(value))
        elif key == "objectives" and value:
            for index, tools in enumerate(value):
                yield line(f"/objectives/{index}", "objective", " → ".join(tools))
        elif key != "plan" and value:
            yield from leaves({key: value}, "/authorization")
