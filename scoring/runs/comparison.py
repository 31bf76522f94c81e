"""What changed from one set of runs to another. Runs pair by task, and a task's trials are averaged first."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from math import fsum, isclose
from operator import attrgetter
from statistics import fmean

from ingest.trace import Json
from scoring.risks import risk_title
from scoring.runs.run import Run, outcome_scale
from scoring.stats.tasks import Estimate, mean_change, share_change

Tasks = dict[str, list[Run]]
# For each task, its mean in a and in b.
Pairs = dict[str, tuple[float, float]]
OUTCOME = attrgetter("outcome")


def compare(a: Sequence[Run], b: Sequence[Run], most: int | None = None) -> Json:
    """`most` shortens each list of tasks or traces, and no count."""
    tasks_a = _by_task(a)
    tasks_b = _by_task(b)
    shared = {task: (runs, tasks_b[task]) for task, runs in tasks_a.items() if task in tasks_b}
    scale = outcome_scale([*a, *b])
    outcomes = _pairs(shared, OUTCOME)
    outcome = _measure("outcome", "Passed" if scale == "passes" else "Outcome", scale, outcomes)
    moved = [task for task, pair in outcomes.items() if _change(*pair)]
    moved.sort(key=lambda task: (-abs(_change(*outcomes[task])), len(task), task))
    better = [task for task in moved if _change(*outcomes[task]) > 0]
    worse = [task for task in moved if _change(*outcomes[task]) < 0]
    return {
        "a": _side(a, tasks_a, tasks_b, most) | {"outcome": outcome["a"]},
        "b": _side(b, tasks_b, tasks_a, most) | {"outcome": outcome["b"]},
        "tasks": len(shared),
        "better": len(better),
        "worse": len(worse),
        "same": len(outcomes) - len(moved),
        "difference": outcome["difference"],
        "traces_in_both": len({run.key for run in a} & {run.key for run in b}),
        "measures": [
            outcome,
            *_risk_measures(shared),
            _measure("steps", "Steps", "numbers", _pairs(shared, attrgetter("steps"))),
            _measure("cost", "Cost", "dollars", _pairs(shared, attrgetter("cost"))),
        ],
        "better_tasks": [_task(task, *shared[task], outcomes[task]) for task in better[:most]],
        "worse_tasks": [_task(task, *shared[task], outcomes[task]) for task in worse[:most]],
    }


def _by_task(runs: Sequence[Run]) -> Tasks:
    tasks = defaultdict(list)
    for run in runs:
        if run.task is not None:
            tasks[run.task].append(run)
    return dict(tasks)


def _pairs(shared: dict[str, tuple[list[Run], list[Run]]], read: Callable[[Run], float | None]) -> Pairs:
    """Of the tasks that have a value on both sides."""
    pairs = {}
    for task, (runs_a, runs_b) in shared.items():
        before = [value for value in map(read, runs_a) if value is not None]
        after = [value for value in map(read, runs_b) if value is not None]
        if before and after:
            pairs[task] = (fsum(before) / len(before), fsum(after) / len(after))
    return pairs


def _change(before: float, after: float) -> float:
    """Rounding in a mean is no change."""
    return 0.0 if isclose(before, after, rel_tol=1e-12) else after - before


def _risk_measures(shared: dict[str, tuple[list[Run], list[Run]]]) -> list[Json]:
    flagged = _pairs(shared, lambda run: None if run.risks is None else bool(run.risks))
    # Most tasks never show a given risk, so only those that do are read again.
    showing: defaultdict[str, dict[str, tuple[list[Run], list[Run]]]] = defaultdict(dict)
    for task in flagged:
        runs_a, runs_b = shared[task]
        for run in (*runs_a, *runs_b):
            for risk in run.risks or ():
                showing[risk][task] = shared[task]
    measures = [_measure("flagged", "Flagged", "passes", flagged)]
    for risk in sorted(showing, key=risk_title):
        pairs = dict.fromkeys(flagged, (0.0, 0.0)) | _pairs(showing[risk], partial(_shows, risk))
        measures.append(_measure("risk", risk_title(risk), "passes", pairs) | {"risk": risk})
    return measures


def _shows(risk: str, run: Run) -> bool | None:
    return None if run.risks is None else risk in run.risks


def _measure(name: str, title: str, scale: str, pairs: Pairs) -> Json:
    changes = [_change(*pair) for pair in pairs.values()]
    if scale in ("passes", "shares"):
        difference = share_change(changes)
    else:
        difference = mean_change(changes, _reach(changes, pairs))
    return {
        "name": name,
        "title": title,
        "scale": scale,
        "tasks": len(pairs),
        "a": fmean(before for before, _ in pairs.values()) if pairs else None,
        "b": fmean(after for _, after in pairs.values()) if pairs else None,
        "difference": difference._asdict(),
        "verdict": _verdict(difference),
    }


def _reach(changes: list[float], pairs: Pairs) -> float:
    """With no natural bound: the largest change, or if nothing changed, the largest value."""
    largest = max(map(abs, changes), default=0.0)
    return largest or max((abs(before) for before, _ in pairs.values()), default=0.0)


def _verdict(difference: Estimate) -> str:
    if difference.low is None or difference.high is None:
        return "unknown"
    if difference.low > 0:
        return "higher"
    if difference.high < 0:
        return "lower"
    return "within noise"


def _side(runs: Sequence[Run], own: Tasks, other: Tasks, most: int | None) -> Json:
    left_out = {
        "without_task": [run.name for run in runs if run.task is None],
        "without_outcome": [run.name for run in runs if run.outcome is None],
        "unpaired_tasks": [task for task in own if task not in other],
        "not_fully_checked": [run.name for run in runs if not run.fully_checked],
    }
    side = {"traces": len(runs), "tasks": len(own), "models": sorted({run.model for run in runs if run.model})[:most]}
    return side | {reason: {"count": len(names), "names": names[:most]} for reason, names in left_out.items()}


def _task(task: str, runs_a: list[Run], runs_b: list[Run], means: tuple[float, float]) -> Json:
    """`traces` are the two trials that show the change best."""
    known_a = sorted((run for run in runs_a if run.outcome is not None), key=OUTCOME)
    known_b = sorted((run for run in runs_b if run.outcome is not None), key=OUTCOME)
    before, after = means
    shown = (known_a[0], known_b[-1]) if after > before else (known_a[-1], known_b[0])
    return {
        "task": task,
        "a": before,
        "b": after,
        "trials": [len(known_a), len(known_b)],
        "traces": [run.key for run in shown],
    }
