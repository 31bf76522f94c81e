import json
import sys
from pathlib import Path

import click

from ingest.readers import Record
from ingest.summary import summarise
from ingest.trace import Json
from scoring.codebooks import Codebook
from scoring.custom.scanner import Scanner
from scoring.findings import Severity
from scoring.scan import Scan
from tracejury.cli._codebook import codebook_option
from tracejury.cli._files import files_argument, warn
from tracejury.cli._scanner import setup_option
from tracejury.cli._scores import CompletedFiles, labels_option, model_option

UNREAD, FAILED = 1, 3


@click.command("scan")
@files_argument
@codebook_option("Also give each trace its class under this codebook.")
@setup_option
@model_option
@labels_option
@click.option(
    "--fail-on",
    type=click.Choice([severity.name for severity in Severity if severity > Severity.info], case_sensitive=False),
    help="Exit 3 when a trace has a finding this severe or worse, or a detector failed on it.",
)
def command(
    files: tuple[Path, ...],
    codebook: Codebook | None,
    scanner: Scanner,
    model: str,
    labels: Path | None,
    fail_on: str | None,
) -> None:
    """Print each trace's findings as a JSON line. Needs no database.

    Exits 1 when a record could not be read, and under --fail-on also when one was only partly read.
    """
    records = CompletedFiles(files, model, labels)
    failing = 0
    partly_read = 0
    for file, record in records:
        result = scanner(record.trace)
        print(json.dumps(_line(file, record, result, codebook)))
        partly_read += record.trace.partly_read
        if fail_on and (result.errors or any(finding.severity >= Severity[fail_on] for finding in result.findings)):
            failing += 1
    if partly_read:
        warn(f"traces that were only partly read, and so may hide a call: {partly_read:,}")
    if failing:
        warn(f"traces that fail --fail-on {fail_on}: {failing:,}")
        sys.exit(FAILED)
    if records.failed or (fail_on and partly_read):
        sys.exit(UNREAD)


def _line(file: Path, record: Record, result: Scan, codebook: Codebook | None) -> Json:
    trace = record.trace
    summary = summarise(trace)
    line = {
        "id": trace.id,
        "file": f"{file}/{record.member}" if record.member else str(file),
        "line": record.line,
        "model": summary.model,
        "task": summary.task,
        "outcome": summary.outcome,
        "steps": summary.steps,
        "tool_calls": summary.tool_calls,
        "partly_read": summary.partly_read,
        "risk": result.risk,
        "findings": [finding.as_json() for finding in result.findings],
        "class": codebook.classify(trace) if codebook else None,
        "errors": result.errors,
        "skipped": result.skipped,
    }
    if codebook and line["class"] is None:
        line["why_no_class"] = codebook.why_unclassified(trace)
    return line
