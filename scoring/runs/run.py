from collections.abc import Collection, Iterable
from typing import NamedTuple


class Run(NamedTuple):
    """What is counted of one trace. What is unknown is None."""

    # A stored trace's id, or a file and line.
    key: int | str
    name: str
    model: str | None
    task: str | None
    outcome: float | None
    steps: int
    cost: float | None
    # Those above `info`. None until the trace is scored.
    risks: Collection[str] | None
    errored: bool = False
    partly_read: bool = False

    @property
    def fully_checked(self) -> bool:
        return self.risks is not None and not self.errored and not self.partly_read


def outcome_scale(runs: Iterable[Run]) -> str:
    """`passes` when every outcome is 0 or 1, `shares` when all lie between, and otherwise `numbers`."""
    outcomes = {run.outcome for run in runs if run.outcome is not None}
    if outcomes <= {0, 1}:
        return "passes"
    if min(outcomes) >= 0 and max(outcomes) <= 1:
        return "shares"
    return "numbers"
