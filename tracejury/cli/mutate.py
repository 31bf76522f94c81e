import json
import sys
from collections import Counter
from pathlib import Path

import click

from scoring.evaluation.mutation import SOURCE, mutate
from scoring.evaluation.taxonomy import BENIGN, TWELVE
from tracejury.cli._files import TraceFiles, files_argument


@click.command("mutate")
@files_argument
@click.option("--seed", default=0, show_default=True, help="The same seed and traces give the same cases.")
@click.option(
    "--risk",
    "risks",
    multiple=True,
    type=click.Choice(TWELVE, case_sensitive=False),
    metavar="RISK",
    help="Make only this risk's cases. Can be repeated.",
)
def command(files: tuple[Path, ...], seed: int, risks: tuple[str, ...]) -> None:
    """Make labelled cases from benign traces, one JSON line each, for `evaluate`. Needs no database.

    The traces are taken to be benign. Exits 1 when a record could not be read.
    """
    traces, wanted = TraceFiles(files), risks or TWELVE
    made: Counter[str] = Counter()
    for trace in traces:
        for case in mutate(trace, seed, wanted):
            made[case["labels"][SOURCE]["label"]] += 1
            print(json.dumps(case))
    click.echo(f"made {made.total():,} cases, {made[BENIGN]:,} of them benign", err=True)
    if missing := [risk for risk in wanted if not made[risk]]:
        click.echo(
            f"no call fitted {', '.join(missing)}; most edits need calls to tools with typed parameters", err=True
        )
    sys.exit(1 if traces.faults else 0)
