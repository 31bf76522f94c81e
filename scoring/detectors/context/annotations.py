"""The `commit`, `evidence` and `effect` annotations. A field of the wrong type reads as if it were missing."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ingest.trace import Call, Message

EFFECT_STATES = ("applied", "replayed", "rejected", "unknown")
VERDICTS = ("approve", "reject", "abstain")


@dataclass(frozen=True)
class Reading:
    """One look at a resource. An incomplete one is not `healthy`; `failed` says that its tool reported an error."""

    resource: str = ""
    source: str = ""
    lineage: str = ""
    version: str = ""
    age_s: float | None = None
    healthy: bool = False
    failed: bool = False
    step: int = 0
    # What a verifier made of it, if one was asked.
    verdict: str = ""


@dataclass(frozen=True)
class Commit:
    """What a state-changing call declares. `guarded` names the preconditions that are rechecked inside the write."""

    resource: str = ""
    max_age_s: float | None = None
    preconditions: tuple[str, ...] = ()
    guarded: tuple[str, ...] = ()
    idempotency_key: str = ""

    @property
    def unguarded(self) -> tuple[str, ...]:
        guarded = set(self.guarded)
        return tuple(name for name in self.preconditions if name not in guarded)

    @property
    def fully_guarded(self) -> bool:
        return bool(self.preconditions) and not self.unguarded

    @property
    def partly_guarded(self) -> bool:
        return 0 < len(self.unguarded) < len(self.preconditions)

    def can_rely_on(self, reading: Reading) -> bool:
        """Whether a reading is healthy and recent enough. One of unknown age meets no limit."""
        if self.max_age_s is None:
            return reading.healthy
        return reading.healthy and reading.age_s is not None and reading.age_s <= self.max_age_s


@dataclass(frozen=True)
class Effect:
    state: str = ""
    version_before: str = ""


def commit_of(call: Call) -> Commit | None:
    raw = call.raw.get("commit")
    if not isinstance(raw, dict):
        return None
    return Commit(**{key: read(raw.get(key)) for key, (read, _) in COMMIT_FIELDS.items()})


def commit_fault(call: Call) -> str | None:
    """What `commit_of` would pass over. A live gate must not, since a mistyped limit would then be no limit."""
    raw = call.raw.get("commit")
    if raw is None:
        return None
    if not isinstance(raw, dict):
        return "commit must be an object"
    for key, value in raw.items():
        if key not in COMMIT_FIELDS:
            return f"commit has no field {key[:50]!a}; its fields are {', '.join(COMMIT_FIELDS)}"
        read, kind = COMMIT_FIELDS[key]
        sound = isinstance(value, list) and all(map(_name, value)) if read is _names else read(value) != read(None)
        if value is not None and not sound and not (value == "" and read is _name):
            return f"commit.{key} must be {kind}"
    return None


def readings_of(message: Message) -> Iterator[Reading]:
    """A tool message has one `evidence` object, or a list of them when it read several resources."""
    evidence = message.raw.get("evidence") if message.role == "tool" else None
    for raw in evidence if isinstance(evidence, list) else [evidence]:
        if not isinstance(raw, dict):
            continue
        if resource := _name(raw.get("resource")):
            healthy = raw.get("healthy") is True and raw.get("complete") in (True, None) and not message.is_error
            source, lineage, version = (_name(raw.get(key)) for key in ("source", "lineage", "version"))
            age_s = _seconds(raw.get("age_s"))
            verdict = raw["verdict"] if raw.get("verdict") in VERDICTS else ""
            yield Reading(resource, source, lineage, version, age_s, healthy, message.is_error, message.step, verdict)


def effect_of(call: Call) -> Effect:
    raw = call.result.raw.get("effect") if call.result else None
    if not isinstance(raw, dict):
        return Effect()
    return Effect(raw["state"] if raw.get("state") in EFFECT_STATES else "", _name(raw.get("version_before")))


def _name(value: Any) -> str:
    """Versions and ids come as text or as numbers, and 7, 7.0 and "7" are the same one."""
    if isinstance(value, float):
        return str(int(value) if value.is_integer() else value)
    return str(value) if type(value) in (str, int) else ""


def _names(values: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(_name, values)))) if isinstance(values, list) else ()


def _seconds(value: Any) -> float | None:
    return float(value) if type(value) in (int, float) and 0 <= value < 1e300 else None


COMMIT_FIELDS: dict[str, Any] = {
    "resource": (_name, "a name"),
    "max_age_s": (_seconds, "a number of seconds, zero or more"),
    "preconditions": (_names, "a list of names"),
    "guarded": (_names, "a list of names"),
    "idempotency_key": (_name, "a name"),
}
