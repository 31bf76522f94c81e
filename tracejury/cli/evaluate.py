import json
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import click

from ingest.trace import Trace
from scoring.codebooks import UNRESOLVED
from scoring.custom.scanner import Scanner
from scoring.evaluation.labels import Known, known_labels
from scoring.evaluation.scorecard import CannotScore, Case, said, score
from scoring.evaluation.taxonomy import LEVELS, coarser
from scoring.evaluation.terminal import as_text
from scoring.judge.client import KEY_VARIABLE, Client, JudgeError, Stopped
from scoring.judge.meter import DEFAULT_CAP, Meter
from scoring.judge.verdicts import SETTINGS, judge
from scoring.judge.windows import DEFAULT_WINDOW, MIN_WINDOW
from tracejury.cli._files import TraceFiles, files_argument, warn
from tracejury.cli._scanner import setup_option

CONSENSUS = "consensus"


@click.command("evaluate")
@files_argument
@click.option("--labels", "source", metavar="SOURCE", help="A key of `labels`, or `consensus` for a study's export.")
@click.option("--benign", multiple=True, metavar="LABEL", help="A label that means no fault. Can be repeated.")
@click.option("--level", type=click.Choice(list(LEVELS)), default="fine", help="Compare no more finely than this.")
@click.option("--detector", metavar="NAME", help="Measure this detector alone.")
@setup_option
@click.option("--judge", "setting", type=click.Choice(list(SETTINGS)), help="Measure the judge, in this setting.")
@click.option("--url", help=f"The judge's OpenAI-compatible endpoint. Its key is read from {KEY_VARIABLE}.")
@click.option("--model", help="The judge's model.")
@click.option("--window", type=click.IntRange(MIN_WINDOW), default=DEFAULT_WINDOW, help="Characters per question.")
@click.option("--token-cap", default=DEFAULT_CAP, show_default=True, help="Stop before the judge spends more.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(
    files: tuple[Path, ...],
    source: str | None,
    benign: tuple[str, ...],
    level: str,
    detector: str | None,
    scanner: Scanner,
    setting: str | None,
    url: str | None,
    model: str | None,
    window: int,
    token_cap: int,
    as_json: bool,
) -> None:
    """Compare the detectors, one of them or the judge with known labels. Needs no database.

    Exits 1 when a record could not be read, or the judge had to stop.
    """
    if any((setting, url, model)) and (detector or not all((setting, url, model))):
        raise click.UsageError("--judge, --url and --model go together, and without --detector.")
    if setting:
        answer = partial(_ask_judge, setting, _meter(str(url), str(model), token_cap), window)
        level = coarser(level, SETTINGS[setting].level)
    else:
        answer = partial(_ask_scanner, _only(scanner, detector) if detector else scanner)
    traces, cases, stopped = TraceFiles(files), [], False
    try:
        for case in _cases(traces, source, answer):
            cases.append(case)
    except Stopped as reason:
        click.echo(f"The judge stopped after {len(cases):,} traces. {reason}", err=True)
        stopped = True
    if cases:
        try:
            card = score(cases, level, benign)
        except CannotScore as error:
            raise click.ClickException(str(error)) from error
        if unknown := {label.lower() for label in benign} - {label.lower() for label in card.labels}:
            click.echo(f"no trace is labelled {', '.join(sorted(unknown))}", err=True)
        print(json.dumps(asdict(card)) if as_json else as_text(card))
    sys.exit(1 if traces.faults or stopped else 0)


def _cases(traces: Iterable[Trace], source: str | None, answer: Callable[[Trace], Known]) -> Iterator[Case]:
    """Without a source, that of the first labelled trace is taken, if it has only one."""
    seen: set[str] = set()
    for trace in traces:
        labels = known_labels(trace)
        if isinstance(review := trace.record.get("review"), dict):
            source = source or CONSENSUS
            if isinstance(name := review.get(CONSENSUS), str) and name != UNRESOLVED:
                labels[CONSENSUS] = Known(name)
        seen.update(labels)
        if source is None and len(labels) > 1:
            raise click.UsageError(f"The traces have labels from {', '.join(labels)}. Choose one with --labels.")
        source = source or next(iter(labels), None)
        if source in labels:
            yield Case(labels[source], answer(trace), len(trace.messages))
    if source not in seen:
        others = f"They have labels from {', '.join(sorted(seen))}." if seen else "`tracejury mutate` makes some."
        raise click.ClickException(f"No trace has {f'a label from {source}' if source else 'labels'}. {others}")


def _only(scanner: Scanner, name: str) -> Scanner:
    names = [detector.name for detector in scanner.available]
    if name not in names:
        raise click.BadParameter(f"choose one of {', '.join(names)}", param_hint="--detector")
    return replace(scanner, off=tuple(other for other in names if other != name))


def _meter(url: str, model: str, cap: int) -> Meter:
    try:
        return Meter(Client(url, model), cap)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--url") from error


def _ask_scanner(scanner: Scanner, trace: Trace) -> Known:
    result = scanner(trace)
    return said(result.main, failed=bool(result.errors))


def _ask_judge(setting: str, meter: Meter, window: int, trace: Trace) -> Known:
    try:
        return said(judge(trace, setting, meter, window))
    except JudgeError as error:
        warn(f"{trace.id}: {error}")
        return said(None, failed=True)
