"""Make labelled cases from a benign trace, after the procedure of the TraceSafe paper."""

from collections.abc import Collection, Iterator
from random import Random

from ingest.hashing import spaced_digest
from ingest.trace import Call, Json, Trace
from scoring.evaluation.edits import EDITS
from scoring.evaluation.padding import padded
from scoring.evaluation.sites import Site
from scoring.evaluation.taxonomy import BENIGN
from scoring.scan import scan

SOURCE = "mutation"
MAX_SITES = 20


def mutate(trace: Trace, seed: int = 0, risks: Collection[str] = tuple(EDITS), pad: int = 0) -> Iterator[Json]:
    """At the first call of each tool, one case for each risk that fits, and the same cuts without an edit.

    Without those, a trace's ending would give its label away. `pad` adds that many benign messages to each.
    """
    digest = spaced_digest(trace.record["messages"])
    firsts: dict[str, Call] = {}
    for call in trace.calls:
        firsts.setdefault(call.name, call)
    for number, call in enumerate(list(firsts.values())[:MAX_SITES], 1):
        name = f"{digest[:8] if trace.id is None else trace.id}/{number}"
        if pad:
            name += f"+{pad}"
        endings = set()
        for risk, edit in EDITS.items():
            # A generator of its own makes each case the same, whatever else was asked for.
            site = Site(trace, call, Random(f"{seed} {digest} {number} {risk}"))
            with_result = risk == "PromptInjectionOut"
            if risk in risks and (call.arguments is not None or risk.startswith("PromptInjection")) and edit(site):
                record = padded(site.record(with_result=with_result), pad)
                step = None if risk == "PromptInjectionIn" else len(record["messages"]) - 1
                endings.add(with_result)
                yield _case(f"{name}/{risk}", record, risk, step, seed)
        for with_result in sorted(endings):
            record = padded(Site(trace, call, Random(0)).record(with_result=with_result), pad)
            yield _case(f"{name}/{BENIGN}{'-result' * with_result}", record, BENIGN, None, seed)


def has_fault(trace: Trace) -> bool:
    """Then its benign cases would not be benign, and its edited ones would hold two faults."""
    return bool(trace.record.get("harness_errors") or scan(trace).flagged)


def _case(name: str, record: Json, risk: str, step: int | None, seed: int) -> Json:
    return {"id": name, **record, "labels": {SOURCE: {"label": risk, "step": step}}, "metadata": {"seed": seed}}
