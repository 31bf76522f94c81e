"""Parts of a native trace, for readers to put together. Keys with nothing in them are left out."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from ingest.text import parse_json, spelled
from ingest.trace import UNREAD, Json

NOTHING: tuple[Any, ...] = (None, "", [], {})


def filled(**values: Any) -> Json:
    return {key: value for key, value in values.items() if value not in NOTHING}


def without(source: Json, *keys: str) -> Json:
    return {key: value for key, value in source.items() if key not in keys}


def only(source: Json, *keys: str) -> Json:
    return {key: source[key] for key in keys if source.get(key) not in NOTHING}


def first(source: Any, *paths: str) -> Any:
    """The value at the first of these dotted paths that has one."""
    for path in paths:
        value = source
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        if value is not None:
            return value
    return None


def head(values: Any) -> Json:
    """A list's first object, by which the list is recognised."""
    return values[0] if isinstance(values, list) and values and isinstance(values[0], dict) else {}


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def decoded(value: Any) -> Any:
    """The object or list that a string spells, even when it was encoded twice; otherwise the value as it is."""
    inner = value
    for _ in range(2):
        if isinstance(inner, str):
            inner = parse_json(inner)
    return inner if isinstance(inner, dict | list) else value


def trace(messages: Iterable[Json], *, id: Any = None, model: Any = None, **rest: Any) -> Json:
    return filled(id=id, model=str(model or "")) | {"messages": list(messages)} | filled(**rest)


def message(role: str, content: Any, **rest: Any) -> Json:
    return {"role": role, "content": content} | filled(**rest)


def call(name: Any, arguments: Any, id: Any = None) -> Json:
    """Arguments stay as they were written: an object, JSON in a string, or free text."""
    function = {"name": "" if name is None else spelled(name), "arguments": {} if arguments is None else arguments}
    return filled(id=_id(id)) | {"type": "function", "function": function}


def result(content: Any, id: Any = None, *, is_error: Any = False, **rest: Any) -> Json:
    """Give `name`, the tool's, where the source has it: a result with no id pairs by that."""
    return message("tool", content, tool_call_id=_id(id), is_error=bool(is_error) or None, **rest)


def unread(kind: Any, part: Any, **rest: Any) -> Json:
    """A part that the reader does not understand. It stays in its place, and the trace is then partly read."""
    return message(UNREAD, part, kind=spelled(kind or "unknown")[:100], **rest)


def harness_errors(error: Any, stage: str = "run") -> list[Json]:
    return [{"stage": stage, "detail": spelled(first(error, "message") or error)}] if error else []


def _id(value: Any) -> str | None:
    return None if value is None else str(value)


def seconds(value: Any) -> float:
    """Since 1970, or 0 when unknown. A number is in the unit that puts it before the year 5000."""
    try:
        if isinstance(value, str) and not value.isdecimal():
            time = datetime.fromisoformat(value)
            return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return 0
    return next((number / unit for unit in (1, 1e3, 1e6, 1e9) if 0 < number / unit < 1e11), 0)


def moment(value: Any) -> str | None:
    """A time as ISO 8601 text."""
    if isinstance(value, str) and not value.isdecimal():
        return value
    time = seconds(value)
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="milliseconds") if time else None
