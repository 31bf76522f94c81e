"""What the judge has said of a trace, for its unblinded page."""

from contextlib import suppress
from typing import NamedTuple

from ingest.models import StoredTrace
from ingest.text import Span
from ingest.trace import Trace
from reviewer.models.judge import JudgeAnswer, JudgeRun, Verdict
from scoring.codebooks import in_words
from scoring.evaluation.taxonomy import BENIGN
from scoring.judge.citations import locate
from scoring.judge.errors import JudgeError
from scoring.risks import RISKS

NEWEST_RUNS = 10


class Said(NamedTuple):
    run: JudgeRun
    question: str
    answer: str
    reason: str
    quote: str
    step: int | None

    def spans(self, trace: Trace) -> list[Span]:
        """A quote that was masked or shortened is not found again, and stands at its step with nothing marked."""
        if not self.quote:
            return []
        with suppress(JudgeError):
            span = locate(trace, {"quote": self.quote, "step": self.step})
            if span.step == self.step:
                return [span]
        return [] if self.step is None else [Span(f"/messages/{self.step}/content", 0, 0)]


def said_of(stored: StoredTrace) -> list[Said]:
    """Newest run first. A study's labels stay with that study."""
    answered = stored.verdicts.filter(state=Verdict.State.ANSWERED, run__study=None)
    verdicts = list(answered.select_related("run__codebook").order_by("-run")[:NEWEST_RUNS])
    answers = list(stored.judge_answers.filter(run__in=[each.run for each in verdicts]).order_by("pk"))
    return [said for verdict in verdicts for said in _said(verdict, answers)]


def _said(verdict: Verdict, answers: list[JudgeAnswer]) -> list[Said]:
    run = verdict.run
    if run.codebook:
        asked = run.codebook.parsed.asked
        return [
            Said(run, asked[each.question].question, in_words(each.answer), each.reason, each.quote, each.step)
            for each in answers
            if each.run_id == run.pk
        ]
    if verdict.label == BENIGN or run.add_findings:  # then it is among the findings
        return []
    title = RISKS[verdict.label].title if verdict.label in RISKS else verdict.label.capitalize()
    return [Said(run, "Is there a risk?", title, verdict.note, verdict.quote, verdict.step)]
