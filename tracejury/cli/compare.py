import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import click

from ingest.summary import summarise
from ingest.trace import Json
from scoring.custom.scanner import Scanner
from scoring.runs import wording
from scoring.runs.comparison import compare
from scoring.runs.run import Run
from tracejury.cli._files import printable, warn
from tracejury.cli._scanner import setup_option
from tracejury.cli._scores import CompletedFiles

REGRESSION, INCOMPLETE = 1, 2
MOST_NAMED = 10
RUNS = click.Path(exists=True, path_type=Path)
T = TypeVar("T")


def _for_each_side(_context: click.Context, _parameter: click.Parameter, given: tuple[T, ...]) -> tuple[T | None, ...]:
    if len(given) > 2:
        raise click.BadParameter("give it once for both sides, or twice: for A, then for B")
    return (given[0], given[-1]) if given else (None, None)


@click.command("compare")
@click.argument("a", type=RUNS)
@click.argument("b", type=RUNS)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with every task and name.")
@click.option("--fail-on-regression", is_flag=True, help="Exit 1 when the outcome's whole interval is below 0.")
@click.option(
    "--labels",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    callback=_for_each_side,
    help="A CSV or JSON Lines table, joined by trace id. Once for both sides, or twice: for A, then for B.",
)
@click.option(
    "--model",
    "models",
    multiple=True,
    metavar="NAME",
    type=str.strip,
    callback=_for_each_side,
    help="The model of traces that name none. Once or twice, likewise.",
)
@click.option("--outcome", default="", metavar="PATH", help="Where under labels the outcome is.")
@setup_option
def command(
    a: Path,
    b: Path,
    as_json: bool,
    fail_on_regression: bool,
    labels: tuple[Path | None, ...],
    models: tuple[str | None, ...],
    outcome: str,
    scanner: Scanner,
) -> None:
    """Say what changed from the runs in A to those in B, task by task. Each is a file or a folder. Needs no database.

    Exits 2 when a record could not be read, and under --fail-on-regression also when no outcomes pair up.
    """
    before = CompletedFiles((a,), models[0] or "", labels[0])
    after = CompletedFiles((b,), models[1] or "", labels[1])
    result = compare(list(_runs(before, scanner, outcome)), list(_runs(after, scanner, outcome)))
    for each in wording.left_out(result):
        warn(f"{each['side']}: {each['reason']} ({each['count']:,}): {_some(each['names'])}")
    if as_json:
        print(json.dumps(result))
    else:
        print("\n".join(map(printable, _report(result))))
    if fail_on_regression and result["measures"][0]["verdict"] == "lower":
        warn(wording.headline(result))
        sys.exit(REGRESSION)
    if fail_on_regression and result["difference"]["value"] is None:
        warn(wording.headline(result))
        sys.exit(INCOMPLETE)
    if before.failed or after.failed:
        sys.exit(INCOMPLETE)


def _runs(files: CompletedFiles, scanner: Scanner, outcome_path: str) -> Iterator[Run]:
    for position, (file, record) in enumerate(files, 1):
        summary = summarise(record.trace, outcome_path)
        scan = scanner(record.trace)
        place = f"{file / record.member} #{position}"
        yield Run(
            key=place,
            name=record.trace.id or place,
            model=summary.model,
            task=summary.task,
            outcome=summary.outcome,
            steps=summary.steps,
            cost=summary.cost,
            risks={finding.risk for finding in scan.flagged},
            errored=bool(scan.errors),
            partly_read=summary.partly_read,
        )


def _report(result: Json) -> Iterator[str]:
    yield wording.headline(result)
    for name in "ab":
        side = result[name]
        models = _some(side["models"]) or "not named"
        yield f"{name.upper()}: traces {side['traces']:,}, tasks {side['tasks']:,}, models {models}"
    yield f"Tasks on both sides: {result['tasks']:,}"
    for direction in ("worse", "better"):
        names = [each["task"] for each in result[f"{direction}_tasks"]]
        yield f"{direction.capitalize()} ({len(names):,}): {_some(names) or 'none'}"
    yield ""
    yield _row("", "A", "B", "Change", "95% interval", "")
    for measure in result["measures"]:
        if measure["tasks"]:
            means = [wording.figure(measure[side], measure["scale"]) for side in "ab"]
            yield _row(
                measure["title"], *means, wording.difference(measure), wording.interval(measure), measure["verdict"]
            )


def _row(*cells: str) -> str:
    return "{:<32}{:>9}{:>9}{:>15}{:>22}  {}".format(*cells).rstrip()


def _some(names: list[str]) -> str:
    shown = "; ".join(name[:80] for name in names[:MOST_NAMED])
    more = len(names) - MOST_NAMED
    return f"{shown}; and {more:,} more" if more > 0 else shown
