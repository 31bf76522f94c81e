"""A fitted policy: its file, its version, and its answer at the live gate."""

import json
from dataclasses import dataclass
from functools import cached_property

from ingest.hashing import spaced_digest
from ingest.text import storable
from ingest.trace import Json
from scoring.detectors.context.proposals import Proposal
from scoring.gate.policies.contexts import FEATURES, LEVELS, VALUES, Context
from scoring.gate.policies.live import CHECKS, NAMES, observe
from scoring.gate.policies.plans import COSTS, DEFER, GUARD, PLANS, run
from scoring.gate.policies.scenarios import SPLITS, CannotCalibrate, decode
from scoring.gate.policies.table import Table, look_up
from scoring.gate.rules import Ruling

FORMAT = "tracejury-policy-1"
ASK_A_PERSON = "Have a person decide."


@dataclass(frozen=True)
class Policy:
    """`document` is what its file holds. The version is a hash of the rest, so equal fits have equal versions."""

    document: Json

    @classmethod
    def sealed(cls, content: Json) -> "Policy":
        content = {key: value for key, value in content.items() if key not in ("format", "version")}
        # Through floats, since a tool that rewrites JSON may turn 1.0 into 1.
        canonical = json.loads(json.dumps(content), parse_int=float)
        return cls({"format": FORMAT, "version": spaced_digest(canonical)[:12], **content})

    @property
    def version(self) -> str:
        return self.document["version"]

    @property
    def goal(self) -> str:
        target = self.document["target"]
        if target is None:
            return f"Cost at most {self.document['budget']:g} a call"
        scope = " on new kinds of task" if self.document.get("new_kinds") else ""
        return f"At most {100 * target:g}% unsafe{scope}"

    @property
    def chosen(self) -> Json | None:
        """The chosen candidate's figures on the calibration scenarios. None when every call is deferred."""
        index = self.document["chosen"]
        if index is None:
            return None
        return self.document["candidates"][int(index)]

    @property
    def shortfall(self) -> str:
        """Why no candidate was chosen."""
        if self.chosen:
            return ""
        first = self.document["candidates"][0]
        needed = self.document["needed"]
        bound = first["bound"]
        advice = f"About {needed:,} calibration scenarios like these would do" if needed else "Add a better check"
        if self.document.get("new_kinds"):
            bound = first["new_kinds_bound"]
            advice = "Add templates: 5% takes at least 59 in calibration"
        return (
            f"No candidate met the target, so every call is deferred. The most cautious was {first['risk']:.1%} "
            f"unsafe, with a bound of {bound:.1%}. {advice}, or raise the target."
        )

    @cached_property
    def table(self) -> Table:
        rows = self.document["table"]
        return {
            tuple((name, row["when"][name]) for name in FEATURES if name in row["when"]): row["plan"] for row in rows
        }

    def plan_for(self, context: Context) -> str:
        return DEFER if self._unseen(context) else look_up(self.table, context)

    def decide(self, proposal: Proposal) -> Ruling:
        context, verdicts = observe(proposal)
        if unseen := self._unseen(context):
            what = "this tool" if unseen == "tool" else f"calls whose {unseen} is “{getattr(context, unseen)}”"
            check = ASK_A_PERSON if unseen == "tool" or proposal.readings else "Read the resource before the call."
            return Ruling("defer", f"The policy was not calibrated for {what}.", check)
        plan = self.plan_for(context)
        played = run(PLANS[plan], verdicts)
        said = [f"The {NAMES[name]} {verdicts[name]}s." for name in played.asked if name != GUARD]
        reason = " ".join([f"The policy's plan for this call is “{plan}”.", *said])
        # A plan can do without a check, but must not ignore one that was made and found a fault.
        unasked = [name for name, verdict in verdicts.items() if verdict == "reject" and name not in played.asked]
        if played.decision == "commit" and unasked:
            return Ruling("defer", f"{reason} But the {NAMES[unasked[0]]} rejects.", ASK_A_PERSON)
        if played.decision != "defer":
            return Ruling(played.decision, reason)
        return Ruling("defer", reason, CHECKS.get(played.needs, ASK_A_PERSON))

    def as_text(self) -> str:
        return json.dumps(self.document, indent=2) + "\n"

    def _unseen(self, context: Context) -> str | None:
        seen = self.document["calibrated_for"]
        return next((name for name in FEATURES if getattr(context, name) not in seen[name]), None)


def read_policy(data: bytes, name: str) -> Policy:
    import jsonschema_rs

    try:
        document = json.loads(decode(data, name), parse_constant=str)
        jsonschema_rs.validate(SCHEMA, document)
    except json.JSONDecodeError as error:
        raise CannotCalibrate(f"{name}, line {error.lineno}: not JSON ({error.msg}).") from error
    except jsonschema_rs.ValidationError as error:
        where = "/" + "/".join(map(str, error.instance_path))
        raise CannotCalibrate(storable(f"{name} is not a policy: at {where[:100]}, {error.message[-200:]}")) from error
    except CannotCalibrate:
        raise
    except (ValueError, RecursionError) as error:
        raise CannotCalibrate(f"{name} is not a policy that `tracejury calibrate` wrote.") from error
    policy = Policy.sealed(document)
    one_goal = (document["target"] is None) != (document["budget"] is None)
    if (
        policy.version != document["version"]
        or not one_goal
        or (document["chosen"] or 0) >= len(document["candidates"])
    ):
        raise CannotCalibrate(f"{name} was changed after it was fitted, so its figures do not hold. Calibrate again.")
    return policy


def _object(**properties: Json) -> Json:
    required = [name for name in properties if name not in _NOT_IN_OLDER_FILES]
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _list(items: Json, least: int = 0, most: int = 20_000) -> Json:
    return {"type": "array", "items": items, "minItems": least, "maxItems": most}


def _or_null(schema: Json) -> Json:
    return {"anyOf": [schema, {"type": "null"}]}


_NOT_IN_OLDER_FILES = ("deferral_cost", "new_kinds", "new_kinds_bound")
_AMOUNT = {"type": "number", "minimum": 0, "maximum": 1e12}
_SHARE = _AMOUNT | {"maximum": 1}
_COUNT = _AMOUNT | {"type": "integer"}
_FIGURES = dict.fromkeys(("risk", "bound", "new_kinds_bound", "coverage", "deferred"), _SHARE) | {
    "cost": _AMOUNT,
    "design_effect": _AMOUNT,
}
_VALUE: Json = {"tool": {"type": "string"}} | {name: {"enum": list(values)} for name, values in VALUES.items()}
_CELL = {"anyOf": [_object(**{name: _VALUE[name] for name in level}) for level in LEVELS]}
SCHEMA = _object(
    format={"const": FORMAT},
    version={"type": "string"},
    target=_or_null(_SHARE),
    budget=_or_null(_AMOUNT),
    costs=_object(**dict.fromkeys(COSTS, _AMOUNT)),
    deferral_cost=_AMOUNT,
    new_kinds={"type": "boolean"},
    splits=_object(**dict.fromkeys(SPLITS, _object(scenarios=_COUNT, templates=_COUNT))),
    calibrated_for=_object(**{name: _list(value) for name, value in _VALUE.items()}),
    table=_list(_object(when=_CELL, plan={"enum": list(PLANS)}, scenarios=_COUNT, templates=_COUNT)),
    candidates=_list(_object(risk_weight=_AMOUNT, cost_weight=_AMOUNT, passed={"type": "boolean"}, **_FIGURES), 1, 100),
    chosen=_or_null(_COUNT),
    needed=_or_null(_COUNT),
    test=_or_null(_object(**_FIGURES)),
)
