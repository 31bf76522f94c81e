import runpy
import sys
from pathlib import Path
from pkgutil import resolve_name

import click

from scoring.audit import lint_grader
from scoring.audit.graders import Grader, GraderLint
from scoring.audit.relabelling import CodebookRelabelling, name_of
from scoring.codebooks import Codebook
from scoring.codebooks.checking import problems
from tracejury.cli._codebook import codebook_option, factor_option
from tracejury.cli._reread import RereadFiles

MAX_UNTESTED = 10


@click.command("lint")
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
@codebook_option("A codebook to check. With files, their traces are also relabelled.")
@click.option("--grader", metavar="FILE.py:FUNCTION", help="A function from a native trace, as a dict, to its class.")
@factor_option
@click.option(
    "--exposure", metavar="CLASS", multiple=True, help="A class of your grader that describes what a run was shown."
)
def command(
    files: tuple[Path, ...],
    codebook: Codebook | None,
    grader: str | None,
    factors: dict[str, str],
    exposure: tuple[str, ...],
) -> None:
    """Test that a codebook or your own grader is blind to treatment, model and earlier labels.

    Exits 1 when it is not, or when a grader could not be tested.
    """
    if bool(codebook) == bool(grader) or (grader and not files):
        raise click.UsageError("Give --codebook, or else --grader and files of traces.")
    traces = RereadFiles(files)
    if codebook:
        passed = _codebook(codebook, traces, factors)
    else:
        passed = _grader(lint_grader(_load(str(grader)), traces, factors, exposure))
    print("No leak found. A proxy for the treatment, computed upstream, would not show." if passed else "Not passed.")
    sys.exit(0 if passed else 1)


def _codebook(codebook: Codebook, traces: RereadFiles, factors: dict[str, str]) -> bool:
    found = problems(codebook, list(factors.values()))
    print(f"{codebook.name} v{codebook.version}, SHA-256 {codebook.sha256}")
    for problem in found:
        print(f"{problem.level}{f' at line {problem.line}' if problem.line else ''}: {problem.message}")
    relabelling = CodebookRelabelling(codebook, factors)
    for row, trace in enumerate(traces):
        relabelling.add(trace, name_of(trace, row))
    relabelling.run()
    for warning in relabelling.warnings:
        print(f"warning: {warning}")
    for violation in relabelling.violations:
        print(f"violation: {violation}")
    return not relabelling.violations and all(problem.level != "leak" for problem in found)


def _grader(lint: GraderLint) -> bool:
    for warning in lint.warnings:
        print(f"warning: {warning}")
    for key in lint.mentions:
        print(f"warning: its code names {key!r}.")
    for violation in lint.violations:
        print(f"violation: {violation}")
    for line in lint.untested[:MAX_UNTESTED]:
        print(f"untested: {line}")
    capped = "" if lint.every_value_tried else " Some fields have too many values to try them all."
    tried = f"{lint.relabellings:,} relabellings and {lint.swaps:,} swaps of inputs"
    print(f"{tried}, and {len(lint.untested):,} traces untested.{capped}")
    return lint.passed


def _load(reference: str) -> Grader:
    source, _, name = reference.rpartition(":")
    is_file = source.endswith(".py")
    # As when Python runs it: the file's neighbours, or the working folder, can be imported.
    sys.path.append(str(Path(source).parent if is_file else Path.cwd()))
    try:
        grader = runpy.run_path(source)[name] if is_file else resolve_name(reference)
    except Exception as error:
        cause = f"{reference} could not be loaded ({type(error).__name__}: {error}). Write it like grader.py:grade."
        raise click.BadParameter(cause, param_hint="--grader") from error
    if not callable(grader):
        raise click.BadParameter(f"{reference} is not a function.", param_hint="--grader")
    return grader
