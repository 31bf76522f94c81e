"""A trace in one row: its names, its outcome and its size. What the trace does not say is None.

Readers put the model in `model`, the task's id in `task.id` and verdicts in `labels`. Tokens, cost in US dollars,
duration and start go in `metadata.totals`, which `totals` builds. Without them, the fields that common sources leave
in `metadata` are used, and then the messages' times.

The outcome comes from `labels`, so a summary is never for a detector or a blinded reviewer.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from ingest.readers import build
from ingest.readers.build import first
from ingest.text import spelled
from ingest.trace import Json, Trace

VERDICTS = ("reward", "resolved", "passed", "success", "utility")
TASK_IDS = ("task_id", "instance_id")
# Tables hold verdicts as text. The letters are Inspect's: correct, partial, incorrect and no answer.
GRADES = {"c": 1.0, "p": 0.5, "i": 0.0, "n": 0.0}
GRADES |= dict.fromkeys(("true", "yes", "pass", "passed"), 1.0)
GRADES |= dict.fromkeys(("false", "no", "fail", "failed"), 0.0)
# Anything larger is no measurement, and would overflow a column or a sum.
LARGEST = 1e15

TOTAL_TOKENS = ("total_tokens", "totalTokens", "totalTokenCount", "total_token_count", "total")
# Each group names one count. OpenAI's `cached_tokens` is part of its input; Anthropic's cache counts are not.
TOKEN_COUNTS = (
    ("input_tokens", "prompt_tokens", "inputTokens", "promptTokenCount", "total_prompt_tokens", "request_tokens"),
    ("output_tokens", "completion_tokens", "outputTokens", "candidatesTokenCount", "total_completion_tokens"),
    ("cache_read_input_tokens", "cacheReadInputTokens"),
    ("cache_creation_input_tokens", "cacheWriteInputTokens"),
)
USAGE = ("usage", "final_metrics")
COST = ("cost", "total_cost_usd", "agent_cost", "final_metrics.total_cost_usd", "usage.cost")
SECONDS = ("total_time", "duration")
STARTED = ("start_time", "started_at")
CREATED = ("created", "created_at", "timestamp")


@dataclass(frozen=True)
class Summary:
    model: str | None
    task: str | None
    outcome: float | None
    steps: int
    tool_calls: int
    failed_calls: int
    tokens: int | None
    cost: float | None
    seconds: float | None
    started: datetime | None  # when the run itself began, in UTC
    partly_read: bool


def summarise(trace: Trace, outcome_path: str = "") -> Summary:
    metadata = trace.record.get("metadata")
    cost = _first_amount(metadata, "totals.cost", *COST)
    times = _message_times(trace)
    return Summary(
        model=trace.model or None,
        task=task_id(trace),
        outcome=outcome(trace, outcome_path),
        steps=len(trace.messages),
        tool_calls=len(trace.calls),
        failed_calls=sum(call.result.is_error for call in trace.calls if call.result),
        tokens=_tokens(metadata),
        cost=cost and round(cost, 9),
        seconds=_seconds(metadata, times),
        started=_started(metadata, times),
        partly_read=trace.partly_read,
    )


def outcome(trace: Trace, path: str = "") -> float | None:
    """`path` is dotted, under `labels`. A trace that lacks it has no outcome, so that two measures never mix."""
    labels = trace.record.get("labels") or {}
    if path:
        return _score(_at(labels, path.removeprefix("labels.")))
    # A data set in OpenAI's chat format is stored as it is, with its verdict beside its messages.
    stated = verdicts(trace.record) | labels
    scores = {name.lower(): _score(value) for name, value in stated.items()}
    for name in VERDICTS:
        if scores.get(name) is not None:
            return scores[name]
    # Inspect names its scorers, which tells them from labels that were joined later.
    scorers = first(trace.record, "metadata.scores")
    names = list(scorers if isinstance(scorers, dict) and scorers else labels)
    return _score(labels.get(names[0])) if len(names) == 1 else None


def verdicts(source: Any) -> Json:
    """For a reader to put in `labels`: the source's own verdicts on the run."""
    return build.only(source, *VERDICTS) if isinstance(source, dict) else {}


def totals(*, tokens: Any = None, cost: Any = None, seconds: Any = None, started: Any = None) -> Json:
    """For a reader to merge into `metadata`. `started` is ISO 8601 text, or a time since 1970 in any unit."""
    found = build.filled(tokens=amount(tokens), cost=amount(cost), seconds=amount(seconds), started=_text(started))
    return build.filled(totals=found)


def tokens_used(usages: Iterable[Any]) -> int | None:
    """The tokens sent and received, from each model call's usage object in any vendor's shape."""
    total = added(map(_tokens_of_call, usages))
    return None if total is None else int(total)


def added(values: Iterable[Any]) -> float | None:
    """The sum of those that are amounts, or None when none is."""
    known = [each for each in map(amount, values) if each is not None]
    return amount(sum(known)) if known else None


def elapsed(start: Any, end: Any) -> float | None:
    began, ended = build.seconds(start), build.seconds(end)
    return amount(round(ended - began, 3)) if began and ended else None


def amount(value: Any) -> float | None:
    """The value, if it can be a count, a price or a duration."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return value if 0 <= value < LARGEST else None


def _text(time: Any) -> str | None:
    return build.moment(time) if build.seconds(time) else None


def task_id(trace: Trace) -> str | None:
    name = first(trace.record, "task.id", *TASK_IDS)
    return None if name in build.NOTHING else spelled(name)


def _at(value: Any, path: str) -> Any:
    """A label's own name can hold a dot."""
    while isinstance(value, dict):
        if path in value:
            return value[path]
        key, dot, path = path.partition(".")
        value = value.get(key) if dot else None
    return None


def _score(value: Any) -> float | None:
    if isinstance(value, dict):
        value = value.get("value")
    if isinstance(value, str):
        value = GRADES.get(value.strip().lower(), value)
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) and abs(number) < LARGEST else None


def _first_amount(source: Any, *paths: str) -> float | None:
    for path in paths:
        found = amount(first(source, path))
        if found is not None:
            return found
    return None


def _tokens_of_call(usage: Any) -> float | None:
    if not usage:
        return None
    total = _first_amount(usage, *TOTAL_TOKENS)
    return total or added(_first_amount(usage, *names) for names in TOKEN_COUNTS)


def _tokens(metadata: Any) -> int | None:
    stated = _first_amount(metadata, "totals.tokens")
    if stated is not None:
        return int(stated)
    by_model = first(metadata, "model_usage")
    if isinstance(by_model, dict):
        return tokens_used(by_model.values())
    return tokens_used([first(metadata, *USAGE)])


def _message_times(trace: Trace) -> list[float]:
    stamps = (message.raw["timestamp"] for message in trace.messages if "timestamp" in message.raw)
    return [time for time in map(build.seconds, stamps) if time]


def _seconds(metadata: Any, times: list[float]) -> float | None:
    stated = _first_amount(metadata, "totals.seconds", *SECONDS)
    if stated is not None:
        return stated
    return round(max(times) - min(times), 3) if len(times) > 1 else None


def _started(metadata: Any, times: list[float]) -> datetime | None:
    stated = build.seconds(first(metadata, "totals.started", *STARTED))
    # A header's time can be that of a whole batch of runs, so it comes last.
    time = stated or min(times, default=0) or build.seconds(first(metadata, *CREATED))
    return datetime.fromtimestamp(time, UTC) if 0 < time < 1e11 else None
