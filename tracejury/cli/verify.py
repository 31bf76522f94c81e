from pathlib import Path

import click

from scoring.results.verify import BadBundle, verify


@click.command("verify")
@click.argument("bundle", type=click.Path(exists=True, path_type=Path))
@click.option("--head", default="", metavar="HASH", help="A published hash or its start. Only deletions may follow.")
def command(bundle: Path, head: str) -> None:
    """Check a study's bundle, zipped or unpacked. Needs no database.

    Checks the hashes and the log, and recomputes the figures from the labels. Exits 1 at the first mismatch.
    """
    try:
        for passed in verify(bundle, head):
            click.echo(f"ok  {passed}")
    except BadBundle as error:
        raise click.ClickException(str(error)) from error
    click.echo("Verified.")
