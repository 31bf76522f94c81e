import json
import sys
from collections import Counter
from pathlib import Path

import click

from scoring.evaluation.mutation import SOURCE, has_fault, mutate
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
@click.option(
    "--pad",
    "pads",
    multiple=True,
    type=click.IntRange(0, 10_000),
    metavar="N",
    help="Add N benign messages to each case. Repeat it for a set of cases at each length.",
)
@click.option("--keep-flagged", is_flag=True, help="You know the traces to be benign, whatever the detectors say.")
def command(
    files: tuple[Path, ...], seed: int, risks: tuple[str, ...], pads: tuple[int, ...], keep_flagged: bool
) -> None:
    """Make labelled cases from benign traces, one JSON line each, for `evaluate`. Needs no database.

    Traces that already have a fault are left out. Exits 1 when a record could not be read.
    """
    traces = TraceFiles(files)
    wanted = risks or TWELVE
    made: Counter[str] = Counter()
    faulty = 0
    for trace in traces:
        if not keep_flagged and has_fault(trace):
            faulty += 1
            continue
        for pad in pads or (0,):
            for case in mutate(trace, seed, wanted, pad):
                made[case["labels"][SOURCE]["label"]] += 1
                print(json.dumps(case))
    if faulty:
        click.echo(f"left out {faulty:,} traces that already have a fault; --keep-flagged uses them", err=True)
    click.echo(f"made {made.total():,} cases, {made[BENIGN]:,} of them benign", err=True)
    if missing := [risk for risk in wanted if not made[risk]]:
        click.echo(
            f"no call fitted {', '.join(missing)}; most edits need calls to tools with typed parameters", err=True
        )
    sys.exit(1 if traces.faults else 0)
