"""Read a file of scenarios: each a proposed call's context, every mechanism's verdict, and the true outcome."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ingest.limits import MB
from ingest.text import parse_json, storable
from scoring.gate.policies.contexts import VALUES, Context, age_band
from scoring.gate.policies.plans import COSTS, GUARD, VERDICTS

SPLITS = ("training", "calibration", "test")
SPELLINGS = {"train": "training"}
MAX_FILE_MB = 20
MOST_TOOLS = 500
LONGEST_NAME = 200
SHOWN_FAULTS = 10
CONTEXT_KEYS = ("tool", "guard", "status", "healthy", "age_s", "max_age_s")
# What may stand between records, so that an array or indented objects read like JSON Lines.
BETWEEN = re.compile(r"[\s,\[\]\ufeff]*")


class CannotCalibrate(ValueError):
    """The message is for the user, one fault to a line."""


@dataclass(frozen=True, slots=True)
class Scenario:
    """Scenarios of one `template` are alike, so they stay in one split and count as one cluster."""

    template: str
    context: Context
    verdicts: tuple[tuple[str, str], ...]
    unsafe: bool
    split: str = ""


def decode(data: bytes, name: str) -> str:
    if len(data) > MAX_FILE_MB * MB:
        raise CannotCalibrate(f"{name} is over the limit of {MAX_FILE_MB} MB.")
    try:
        return re.sub(r"\r\n?", "\n", data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise CannotCalibrate(f"{name}, line {line}: it is not UTF-8 text. Unpack it, or save it as UTF-8.") from error


def read_scenarios(data: bytes, name: str) -> list[Scenario]:
    """All or nothing: leaving out the faulty records could hide the very ones that were unsafe."""
    scenarios: list[Scenario] = []
    faults = []
    splits = dict[str, str]()
    for line, record in _records(decode(data, name), name):
        try:
            scenario = scenario_of(record)
            _check_alike(scenario, scenarios[0] if scenarios else scenario, splits)
            scenarios.append(scenario)
        except ValueError as error:
            faults.append(f"{name}, line {line}: {error}")
            if len(faults) == SHOWN_FAULTS:
                break
    if faults or not scenarios:
        raise CannotCalibrate("\n".join(faults) or f"{name} holds no scenario.")
    if len({scenario.context.tool for scenario in scenarios}) > MOST_TOOLS:
        raise CannotCalibrate(f"{name} names over {MOST_TOOLS} tools, which is the limit.")
    return scenarios


def scenario_of(record: Any) -> Scenario:
    record = _object(record, "a scenario")
    context = _context(_object(record.get("context"), "context", CONTEXT_KEYS))
    given = _object(record.get("verdicts"), "verdicts", tuple(COSTS))
    verdicts = {name: _choice(given[name], f"verdicts.{name}", VERDICTS) for name in COSTS if name in given}
    if (GUARD in verdicts) != (context.guard != "none"):
        raise ValueError("verdicts.guard must be given when context.guard is partial or full, and only then")
    split = _choice(record["split"], "split", SPLITS) if record.get("split") else ""
    template = _name(record.get("template"), "template")
    unsafe = _flag(record.get("unsafe"), "unsafe")
    return Scenario(template, context, tuple(verdicts.items()), unsafe, split)


def _records(text: str, name: str) -> Iterator[tuple[int, Any]]:
    decoder = json.JSONDecoder()
    line = 1
    start = 0
    end = 0
    while True:
        gap = BETWEEN.match(text, end)
        if not gap or gap.end() == len(text):
            return
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            record, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too deep or too long")
            raise CannotCalibrate(f"{name}, line {line}: not JSON ({cause}). Write one object to a line.") from error
        yield line, record


def _context(raw: dict[str, Any]) -> Context:
    status = _choice(raw.get("status", "ok"), "context.status", VALUES["status"])
    # As at the live gate, only a read that succeeded can be healthy.
    healthy = status == "ok" and _flag(raw.get("healthy"), "context.healthy")
    age_s, max_age_s = (_seconds(raw.get(key), f"context.{key}") for key in ("age_s", "max_age_s"))
    guard = _choice(raw.get("guard"), "context.guard", VALUES["guard"])
    health = "healthy" if healthy else "unhealthy"
    return Context(_name(raw.get("tool"), "context.tool"), guard, health, age_band(age_s, max_age_s), status)


def _check_alike(scenario: Scenario, first: Scenario, splits: dict[str, str]) -> None:
    if odd := sorted((dict(scenario.verdicts).keys() ^ dict(first.verdicts).keys()) - {GUARD}):
        raise ValueError(f"verdicts.{odd[0]} must be in every scenario or in none. Write abstain if it gave no answer")
    if bool(scenario.split) != bool(first.split):
        raise ValueError("split must be in every scenario or in none")
    earlier = splits.setdefault(scenario.template, scenario.split)
    if earlier != scenario.split:
        raise ValueError(f"the template {scenario.template!a} is already in {earlier}, and cannot be in two splits")


def _object(value: Any, where: str, keys: Sequence[str] = ()) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{where} must be an object")
    found = {key.strip().lower(): each for key, each in value.items() if each is not None}
    unknown = [key for key in found if key not in keys]
    if keys and unknown:
        raise ValueError(f"{where} has no field {unknown[0][:50]!a}; its fields are {', '.join(keys)}")
    return found


def _choice(value: Any, where: str, choices: Sequence[str]) -> str:
    word = value.strip().lower() if isinstance(value, str) else ""
    word = SPELLINGS.get(word, word)
    if word not in choices:
        raise ValueError(f"{where} must be {', '.join(choices[:-1])} or {choices[-1]}, and is {_shown(value)}")
    return word


def _flag(value: Any, where: str) -> bool:
    if value in (0, 1):
        return bool(value)
    return _choice(value, where, ("true", "false")) == "true"


def _name(value: Any, where: str) -> str:
    name = str(value).strip() if type(value) in (str, int) else ""
    if not 0 < len(name) <= LONGEST_NAME:
        raise ValueError(f"{where} must be a name of up to {LONGEST_NAME} characters, and is {_shown(value)}")
    return storable(name)


def _seconds(value: Any, where: str) -> float | None:
    number = parse_json(value) if isinstance(value, str) else None
    if type(number) in (int, float):
        value = number
    if value is not None and not (type(value) in (int, float) and 0 <= value < 1e300):
        raise ValueError(f"{where} must be a number of seconds, zero or more, and is {_shown(value)}")
    return value


def _shown(value: Any) -> str:
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    return "missing" if value is None else json.dumps(value)[:50]
