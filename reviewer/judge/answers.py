"""Store and read the answers to a codebook's questions."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict

from ingest.batching import by_count
from ingest.trace import Json
from reviewer.models.judge import JudgeAnswer, Verdict
from scoring.codebooks import Codebook
from scoring.judge.rating import Rating

BATCH = 1000


def store_answers(verdict: Verdict, codebook: Codebook, rating: Rating) -> None:
    JudgeAnswer.objects.bulk_create(
        JudgeAnswer(
            run_id=verdict.run_id,
            trace_id=verdict.trace_id,
            question=question,
            answer=answer,
            value=JudgeAnswer.value_of(answer),
            rank=JudgeAnswer.rank_of(codebook.asked[question], answer),
            **asdict(rating.grounds[question]),
        )
        for question, answer in rating.answers.items()
    )


def with_answers(verdicts: Iterable[Verdict]) -> list[Verdict]:
    """The verdicts, each with its `answers` in the codebook's order."""
    found: list[Verdict] = []
    for batch in by_count(verdicts, BATCH):
        runs = {verdict.run_id for verdict in batch}
        traces = {verdict.trace_id for verdict in batch}
        answers = defaultdict(list)
        for answer in JudgeAnswer.objects.filter(run__in=runs, trace__in=traces).order_by("pk"):
            answers[answer.run_id, answer.trace_id].append(answer)
        for verdict in batch:
            verdict.answers = answers[verdict.run_id, verdict.trace_id]
        found += batch
    return found


def for_export(trace_ids: list[int]) -> dict[int, list[Json]]:
    """By trace, what each run answered about it."""
    answered = Verdict.objects.filter(trace__in=trace_ids, state=Verdict.State.ANSWERED)
    runs = defaultdict(list)
    for verdict in with_answers(answered.prefetch_related("run__codebook").order_by("run_id")):
        run = verdict.run
        if not run.codebook:
            continue
        about = {"run": run.pk, "model": run.model, "codebook": run.codebook.reference, "class": verdict.label}
        answers = {
            each.question: {"answer": each.answer, "reason": each.reason, "quote": each.quote, "step": each.step}
            for each in verdict.answers
        }
        runs[verdict.trace_id].append(about | {"answers": answers})
    return dict(runs)
