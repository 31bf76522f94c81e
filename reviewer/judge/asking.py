"""What each kind of run asks about one trace, and what it stores."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ingest.store import load
from ingest.trace import Trace
from reviewer.judge.answers import store_answers
from reviewer.models import Assignment, Item
from reviewer.models.judge import Verdict
from reviewer.results.actions.outside import add_outside_label
from reviewer.studies.actions.labelling import blinded_trace
from scoring.codebooks import Codebook, blind
from scoring.evaluation.scorecard import said
from scoring.findings import Finding
from scoring.jobs import add_findings, remove_findings
from scoring.judge.meter import Meter
from scoring.judge.rating import rate
from scoring.judge.verdicts import judge
from scoring.models import StoredFinding


@dataclass(frozen=True)
class Ruling:
    """A verdict's fields, and a function that stores the rest."""

    label: str = ""
    step: int | None = None
    note: str = ""
    quote: str = ""
    store: Callable[[], object] | None = None


def prepare(verdict: Verdict, meter: Meter, window: int) -> Callable[[], Ruling]:
    """Reads the database now. The function that it gives only asks the model, and may run on any thread."""
    run = verdict.run
    if run.study:
        item = Item.objects.get(study=run.study, trace_id=verdict.trace_id)
        blinded = blinded_trace(Assignment(study=run.study, item=item))
        return partial(_label_item, item, blinded, run.study.codebook.parsed, meter, window)
    trace = load(verdict.trace_id)
    if run.codebook:
        return partial(_answer_questions, verdict, trace, run.codebook.parsed, meter, window)
    return partial(_find_risk, verdict, trace, meter, window)


def record(verdict: Verdict, state: int, ruling: Ruling, tokens: int = 0) -> None:
    """Store it, unless the verdict has been given or deleted meanwhile."""
    fields = {"label": ruling.label, "step": ruling.step, "note": ruling.note, "quote": ruling.quote}
    waiting = Verdict.objects.filter(pk=verdict.pk, state=Verdict.State.PENDING)
    if waiting.update(state=state, tokens=tokens, **fields) and ruling.store:
        ruling.store()


def _label_item(item: Item, blinded: Trace, codebook: Codebook, meter: Meter, window: int) -> Ruling:
    rating = rate(blinded, codebook, meter, window)
    label = partial(add_outside_label, item, meter.client.model, rating.answers, "model")
    return Ruling(store=partial(label, note=rating.reason, cited_steps=sorted(rating.steps)))


def _answer_questions(verdict: Verdict, trace: Trace, codebook: Codebook, meter: Meter, window: int) -> Ruling:
    rating = rate(Trace(blind(trace, codebook.shows)), codebook, meter, window)
    class_name = codebook.classify_answers(rating.answers, trace)
    step = min(rating.steps, default=None)
    return Ruling(class_name, step, rating.reason, store=partial(store_answers, verdict, codebook, rating))


def _find_risk(verdict: Verdict, trace: Trace, meter: Meter, window: int) -> Ruling:
    finding = judge(trace, verdict.run.setting, meter, window)
    label, step = said(finding)
    store = None
    if verdict.run.add_findings:
        store = partial(_replace_finding, verdict.trace_id, finding)
    if not finding:
        return Ruling(label, store=store)
    return Ruling(label, step, finding.explanation, finding.quote, store)


def _replace_finding(trace_id: int, finding: Finding | None) -> None:
    """The judge's latest word on a trace is its only one."""
    kept = [row.pk for row in add_findings(trace_id, [finding])] if finding else []
    if earlier := StoredFinding.objects.filter(trace_id=trace_id, detector="judge").exclude(pk__in=kept):
        remove_findings(trace_id, [row.pk for row in earlier])
