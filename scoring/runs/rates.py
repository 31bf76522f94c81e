"""The outcome and risk rates of one set of runs. Every run counts once, and intervals are over tasks."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from ingest.trace import Json
from scoring.risks import risk_title
from scoring.runs.run import Run
from scoring.stats.tasks import mean_of_runs, share_of_runs


def rates(runs: Sequence[Run], scale: str) -> Json:
    scored = [run for run in runs if run.risks is not None]
    trials = Counter(map(_unit, scored))
    flagged = Counter(_unit(run) for run in scored if run.risks)
    by_risk: defaultdict[str, Counter[Hashable]] = defaultdict(Counter)
    for run in scored:
        for risk in run.risks or ():
            by_risk[risk][_unit(run)] += 1
    risks = [{"risk": risk, "title": risk_title(risk)} | _rate(hits, trials) for risk, hits in by_risk.items()]
    return {
        "traces": len(runs),
        "tasks": len({run.task for run in runs} - {None}),
        "unscored": len(runs) - len(scored),
        "errored": sum(run.errored for run in runs),
        "partly_read": sum(run.partly_read for run in runs),
        "outcome": _outcome(runs, scale),
        "flagged": _rate(flagged, trials),
        "risks": sorted(risks, key=lambda rate: (-rate["count"], rate["risk"])),
    }


def _unit(run: Run) -> Hashable:
    """A run without a task stands alone."""
    return (run.key,) if run.task is None else run.task


def _rate(hits: Counter[Hashable], trials: Counter[Hashable]) -> Json:
    estimate = share_of_runs([hits.get(task, 0) for task in trials], list(trials.values()))
    return estimate._asdict() | {"count": hits.total(), "of": trials.total()}


def _outcome(runs: Sequence[Run], scale: str) -> Json:
    outcomes = defaultdict(list)
    for run in runs:
        if run.outcome is not None:
            outcomes[_unit(run)].append(run.outcome)
    totals = [sum(each) for each in outcomes.values()]
    trials = [len(each) for each in outcomes.values()]
    estimator = mean_of_runs if scale == "numbers" else share_of_runs
    counts = {"of": sum(trials), "unknown": len(runs) - sum(trials)}
    if scale == "passes":
        counts["count"] = round(sum(totals))
        counts["failed"] = counts["of"] - counts["count"]
    return estimator(totals, trials)._asdict() | counts
