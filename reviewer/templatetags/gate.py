from collections import defaultdict
from typing import Any

from django import template

from ingest.trace import Call, Trace
from reviewer.models.gate import Decision
from scoring.detectors.context.annotations import effect_of
from scoring.detectors.context.proposals import Proposal

SHOWN_READINGS = 12
SHOWN_PRECONDITIONS = 30
TONES = {"commit": "good", "block": "error", "defer": "warning"}

register = template.Library()


@register.filter
def tone(decision: Decision) -> str:
    return TONES[decision.decision]


@register.inclusion_tag("gate/_commit.html")
def commit_basis(trace: Trace, call: Call) -> dict[str, Any]:
    """What a commit rests on: its latest readings by lineage, each with whether it is recent and healthy."""
    proposal = Proposal.of(trace, call)
    if not (commit := proposal.commit):
        return {}
    lineages = defaultdict(list)
    for reading in proposal.readings[-SHOWN_READINGS:]:
        lineages[reading.lineage].append((reading, commit.can_rely_on(reading)))
    return {
        "commit": commit,
        "lineages": dict(lineages),
        "earlier": max(len(proposal.readings) - SHOWN_READINGS, 0),
        "preconditions": [(name, name in commit.guarded) for name in commit.preconditions[:SHOWN_PRECONDITIONS]],
        "more": max(len(commit.preconditions) - SHOWN_PRECONDITIONS, 0),
        "effect": effect_of(call),
    }
