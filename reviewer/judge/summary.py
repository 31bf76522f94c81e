"""What a run's page says of it: how the answers fall, and what the rest would cost."""

import json
from collections import Counter, defaultdict
from typing import NamedTuple
from urllib.parse import urlencode

from django.db.models import Avg, Count, Sum

from reviewer.access import visible_traces
from reviewer.models import Member
from reviewer.models.judge import CANNOT_TELL, JudgeAnswer, JudgeEndpoint, JudgeRun, Verdict
from scoring.codebooks import Kind, Predicate, in_words

NOTHING_PICKED = "[]"
MOST_COLUMNS = 10


class Bar(NamedTuple):
    title: str
    traces: int
    share: float
    # The triage query that lists those traces.
    query: str


class Cost(NamedTuple):
    """In tokens. `rest` is None when there is nothing to reckon it from."""

    spent: int
    rest: int | None
    left_under_cap: int


def charts(member: Member, run: JudgeRun, questions: tuple[Predicate, ...]) -> list[tuple[Predicate, list[Bar]]]:
    """They count what triage lists, so that each number is that of its link."""
    answers = run.answers.filter(trace__in=visible_traces(member).filter(current=True))
    counts: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for question, value, traces in answers.values_list("question", "value").annotate(Count("pk")):
        counts[question][value] = traces
    return [(question, _bars(run, question, counts[question.id])) for question in questions]


def answered_view(run: JudgeRun, questions: tuple[Predicate, ...]) -> str:
    """The triage query that lists the run's answered traces, with their answers as columns."""
    fields = [_field(run, question) for question in questions[:MOST_COLUMNS]]
    return urlencode({"where": f"{fields[0]}!=null", "column": ["task", *fields]}, doseq=True)


def revised(member: Member, run: JudgeRun) -> int:
    """How many of the answered traces triage no longer lists, since a later revision has replaced them."""
    earlier = visible_traces(member).filter(current=False)
    return run.verdicts.filter(state=Verdict.State.ANSWERED, trace__in=earlier).count()


def trouble(member: Member, run: JudgeRun) -> str:
    """What went wrong with a trace that is being asked about again."""
    retried = run.verdicts.filter(state=Verdict.State.PENDING, trace__in=visible_traces(member)).exclude(note="")
    return retried.values_list("note", flat=True).first() or ""


def cost(run: JudgeRun) -> Cost:
    """The traces come in a random order, so the mean of those paid for stands for the rest."""
    paid = run.verdicts.filter(tokens__gt=0).aggregate(spent=Sum("tokens", default=0), mean=Avg("tokens"))
    endpoint = JudgeEndpoint.current()
    rest = paid["mean"] and round(paid["mean"] * run.left)
    return Cost(paid["spent"], rest, max(endpoint.token_cap - endpoint.tokens_spent, 0))


def _bars(run: JudgeRun, question: Predicate, counts: dict[str, int]) -> list[Bar]:
    total = sum(counts.values())
    titles = {JudgeAnswer.value_of(choice.value): choice.label for choice in question.choices}
    if question.kind is Kind.SEVERAL:
        counts = _by_choice(counts)
        titles[NOTHING_PICKED] = in_words([])
    if CANNOT_TELL in counts:
        titles[CANNOT_TELL] = in_words(None)
    bars = []
    for value, title in titles.items():
        traces = counts.get(value, 0)
        query = urlencode({"where": f"{_field(run, question)}={value}"})
        bars.append(Bar(title, traces, traces / max(total, 1), query))
    return bars


def _field(run: JudgeRun, question: Predicate) -> str:
    return f"judge.{run.pk}.{question.id}"


def _by_choice(counts: dict[str, int]) -> dict[str, int]:
    picked: Counter[str] = Counter()
    for value, traces in counts.items():
        choices = [value] if value in (CANNOT_TELL, NOTHING_PICKED) else json.loads(value)
        picked.update(dict.fromkeys(choices, traces))
    return picked
