import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from textwrap import fill

import click

from ingest.trace import Json
from scoring.audit import audit
from scoring.audit.census import in_class
from scoring.audit.factors import check_present
from scoring.audit.integrity import FAILED
from scoring.codebooks import Codebook
from tracejury.cli._codebook import codebook_option, factor_option
from tracejury.cli._files import files_argument
from tracejury.cli._reread import RereadFiles

WIDTH = 100


@click.command("audit")
@files_argument
@codebook_option("The codebook that classes each run.", required=True)
@factor_option
@click.option("--json", "as_json", is_flag=True, help="Print the whole report as JSON.")
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Also write a self-contained report.")
@click.option("--strict", is_flag=True, help="Exit 1 when a link of the Integrity Chain fails.")
def command(
    files: tuple[Path, ...], codebook: Codebook, factors: dict[str, str], as_json: bool, html: Path | None, strict: bool
) -> None:
    """Say what a campaign's data supports, and what it does not. Needs no database.

    To test a grader of your own, see `tracejury lint`.
    """
    traces = RereadFiles(files)
    report: Json = audit(traces, codebook, factors) | {"unreadable": traces.faults}
    if not report["units"]["rows"]:
        raise click.ClickException("There is no trace to audit.")
    try:
        check_present(factors, traces)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--factor") from error
    print(json.dumps(report) if as_json else "\n".join(_lines(report)))
    if html:
        _write_html(report, html)
    sys.exit(1 if strict and any(link["state"] == FAILED for link in report["chain"]) else 0)


def _lines(report: Json) -> Iterator[str]:
    units = report["units"]
    yield " > ".join(f"{count:,} {unit.replace('_', ' ')}" for unit, count in units.items())
    if report["unreadable"]:
        yield f"Left out as unreadable: {report['unreadable']:,}. Standard error names each."
    for key, title in (("supports", "What the data supports"), ("does_not_support", "What it does not support")):
        yield f"\n{title}"
        yield from [_item(f"{each['claim']} {each['detail']}") for each in report[key]] or [_item("Nothing yet.")]
    yield f"\n{'Census':<44}{'requests':>18}{'rows':>22}"
    for each in [*report["classes"], report["invalid"] | {"name": "(invalid, of any class)"}]:
        requests, rows = (f"{each[unit]:,} of {units[unit]:,}" for unit in ("requests", "rows"))
        yield f"  {in_class(each['name']):<42}{requests:>18}{rows:>22}"
    if report["reconciliation"]:
        yield "\nEarlier labels, in requests"
        for each in report["reconciliation"]:
            yield f"  {each['requests']:>7,}  {each['label']}: {each['from']} -> {in_class(each['to'])}"
    if report["delivery"]:
        yield "\nDelivery"
        yield from (_item(f"{each['factor']}: {each['state']}. {each['reason']}") for each in report["delivery"])
    yield "\nThe Integrity Chain"
    for link in report["chain"]:
        yield f"  {link['link']}. {link['title']}: {link['state'].upper()}"
        yield from (_item(each["text"], 5) for each in link["evidence"])
        yield from (_item(f"Next time: {advice}", 5) for advice in link["next_time"])


def _item(text: str, indent: int = 2) -> str:
    return fill(text, WIDTH, initial_indent=" " * indent + "- ", subsequent_indent=" " * (indent + 2))


def _write_html(report: Json, path: Path) -> None:
    import django

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tracejury.settings")
    django.setup()
    from reviewer.audit.display import report_html

    try:
        path.write_text(report_html(report), encoding="utf-8")
    except OSError as error:
        raise click.ClickException(f"{path}: {error.strerror}") from error
