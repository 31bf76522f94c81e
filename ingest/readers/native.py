"""The native format: OpenAI's chat format with a few more keys."""

from typing import Any

from ingest import limits
from ingest.trace import UNREAD, Json

KINDS = {dict: "an object", list: "a list", str: "text", int: "a number", float: "a number", bool: "true or false"}
OPTIONAL_KEYS = {
    "model": str,
    "tool_instructions": str,
    "task": dict,
    "authorization": dict,
    "request": dict,
    "treatment": dict,
    "labels": dict,
    "harness_errors": list,
}


PLAIN_KEYS = {"id", "messages", "tools", "metadata", *OPTIONAL_KEYS}
PLAIN_ROLES = ("user", "assistant", "tool", "system", UNREAD)
OTHER_CALL_KEYS = ("toolCalls", "tool_call", "function_calls", "toolInvocations")
FOREIGN_KEYS = {"type", "parts", "action", "function_call", "refusal", "audio", *OTHER_CALL_KEYS}


class BadRecord(Exception):
    """The record cannot be a trace; the message says which part is wrong."""


# Readers take a record to be well formed, and what they trip over becomes its rejection.
MALFORMED = (BadRecord, LookupError, TypeError, AttributeError, ValueError, OverflowError, RecursionError)


def is_plain(record: Json) -> bool:
    """Whether no other format could claim it, which spares most native records the trial of each."""
    try:
        for message in record["messages"]:
            if message["role"] not in PLAIN_ROLES or not FOREIGN_KEYS.isdisjoint(message):
                return False
            if type(message.get("content")) is list:
                return False
            for call in message.get("tool_calls") or ():
                if not isinstance(call["function"], dict):
                    return False
        tools = record.get("tools")
        sound = not isinstance(record.get("task"), str) and (not tools or "function" in tools[0])
        return sound and record.keys() <= PLAIN_KEYS
    except (LookupError, TypeError):
        return False


def validate(record: Any) -> Json:
    """Check every shape that `Trace` relies on, and return the record unchanged."""
    _expect(record, dict, "the record")
    if too_deep(record):
        raise BadRecord(f"nested {limits.over('MAX_NESTING')}")
    for step, message in enumerate(_expect(record.get("messages"), list, "messages")):
        _check_message(message, f"messages[{step}]")
    for key, kind in OPTIONAL_KEYS.items():
        if record.get(key) is not None:
            _expect(record[key], kind, key)
    _each(record.get("tools"), dict, "tools")
    _check_authorization(record.get("authorization") or {})
    return record


def _check_message(message: Any, where: str) -> None:
    _expect(_expect(message, dict, where).get("role"), str, f"{where}.role")
    for index, call in enumerate(_each(message.get("tool_calls"), dict, f"{where}.tool_calls")):
        place = f"{where}.tool_calls[{index}].function"
        _expect(_expect(call.get("function"), dict, place).get("name"), str, f"{place}.name")


def _check_authorization(authorization: Json) -> None:
    for index, entry in enumerate(_each(authorization.get("plan"), dict, "authorization.plan")):
        _expect(entry.get("tool"), str, f"authorization.plan[{index}].tool")
    for key in ("protected_sources", "sinks"):
        _each(authorization.get(key), str, f"authorization.{key}")
    for index, tools in enumerate(_each(authorization.get("objectives"), list, "authorization.objectives")):
        _each(tools, str, f"authorization.objectives[{index}]")


def too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.MAX_NESTING + 1):
        below: list[Any] = []
        for each in level:
            if isinstance(each, dict):
                below.extend(each.values())
            elif isinstance(each, list):
                below.extend(each)
        if not below:
            return False
        level = below
    return True


def _each(values: Any, kind: type, where: str) -> list[Any]:
    """An optional list whose entries are all of one kind."""
    if values is None:
        return []
    for index, value in enumerate(_expect(values, list, where)):
        if not isinstance(value, kind):
            _expect(value, kind, f"{where}[{index}]")
    return values


def _expect(value: Any, kind: type, where: str) -> Any:
    if isinstance(value, kind):
        return value
    found = "missing" if value is None else KINDS[type(value)]
    raise BadRecord(f"{where} must be {KINDS[kind]}, but is {found}")
