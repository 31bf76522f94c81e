"""ShareGPT, with LLaMA-Factory's function turns or Hermes' tags."""

import ast
import warnings
from collections.abc import Iterator
from typing import Any

from ingest.readers import build
from ingest.readers.conversation import messages, parts
from ingest.readers.conversation.exchange import Exchange, logged
from ingest.readers.conversation.tools import definitions
from ingest.readers.format import Format, Skipped
from ingest.text import parse_json, spelled
from ingest.trace import Json

RESULT_ROLES = ("observation", "tool", "function", "function_response", "tool_response")
TURNS = ("messages", "conversations", "conversation")
LONGEST_LITERAL = 100_000


def recognises(record: Json) -> bool:
    if "messages" in record:
        # LLaMA-Factory also writes its turns under OpenAI's keys.
        turns = record["messages"]
        return ("value" in turns[0] and "from" in turns[0]) or "function_call" in [turn["role"] for turn in turns]
    return "conversations" in record or "from" in build.head(record.get("conversation"))


def convert(record: Json, skipped: Skipped) -> Json:
    found = Exchange(tools=definitions(record.get("tools")))
    if record.get("system"):
        found.sent.append(build.message("system", record["system"]))
    for turn in build.decoded(build.first(record, *TURNS)):
        if turn.keys() == {"role", "content"} and isinstance(turn["content"], str):
            turn = {"from": turn["role"], "value": turn["content"]}
        found.sent += read_turn(turn) if "from" in turn else messages.parse(turn, skipped)
    if not found.tools and build.head(found.sent).get("role") == "system":
        offered = [body for body in _tagged(str(found.sent[0]["content"]), "tools")[1] if _opens_value(body)]
        found.tools = definitions([_value(body) or list(map(_value, body.split("\n"))) for body in offered])
    return logged(record, found, *TURNS, "system")


def read_turn(turn: Json) -> Iterator[Json]:
    role, text = turn["from"].lower(), spelled(turn.get("value") or "")
    # Qwen's template puts results in a user's turn.
    is_result = role in ("human", "user") and text.lstrip().startswith("<tool_response>")
    if role in RESULT_ROLES or is_result:
        rest, bodies = _tagged(text, "tool_response")
        yield from map(_result, bodies)
        if rest or not bodies:
            yield build.result(rest)
    elif role in ("gpt", "assistant", "function_call"):
        text, thoughts = _tagged(text, "think")
        text, bodies = _tagged(text, "tool_call")
        if role == "function_call" and not bodies:
            text, bodies = "", [text]
        calls = [call for body in bodies for call in _calls(body)]
        calls += map(parts.call, turn.get("tool_calls") or [])
        yield build.message("assistant", text or None, reasoning="\n".join(thoughts), tool_calls=calls)
    elif role in ("human", "user", "system", "developer") or role in messages.ROLES:
        yield build.message(messages.ROLES.get(role, role), text)
    else:
        yield build.message("assistant", text, agent=turn["from"])


def _tagged(text: str, tag: str) -> tuple[str, list[str]]:
    """The text outside these tags, and the text inside each. An unclosed tag counts if a value follows it."""
    outside, *pieces = text.split(f"<{tag}>")
    rest, bodies = [outside], []
    for piece in pieces:
        body, closed, after = piece.partition(f"</{tag}>")
        if closed or _opens_value(body):
            bodies.append(body.strip())
            rest.append(after)
        else:
            rest.append(f"<{tag}>{piece}")
    return "".join(rest).strip() if bodies else text, bodies


def _opens_value(text: str) -> bool:
    return text.lstrip().startswith(("{", "["))


def _calls(body: str) -> list[Json]:
    calls = build.listed(_value(body))
    if calls and all(isinstance(call, dict) for call in calls):
        return [parts.call(call) for call in calls]
    return [parts.call(body)]


def _result(body: str) -> Json:
    value = _value(body)
    if isinstance(value, dict) and "content" in value and value.keys() <= {"tool_call_id", "name", "content"}:
        return build.result(value["content"], name=value.get("name"))
    return build.result(body)


def _value(text: str) -> Any:
    """JSON, or the Python literal that models write in its place."""
    if (value := parse_json(text)) is not None or len(text) > LONGEST_LITERAL:
        return value
    try:
        with warnings.catch_warnings(action="ignore"):
            return parse_json(spelled(ast.literal_eval(text.strip())))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None


FORMAT = Format("ShareGPT", recognises, convert)
