import json
import sys
from pathlib import Path

import click

from tracejury.cli._files import files_argument, files_in
from tracejury.cli._scores import CompletedFiles, labels_option, model_option


@click.command("convert")
@files_argument
@click.option("-o", "--output", default="-", type=click.Path(dir_okay=False, allow_dash=True), help="A file to write.")
@model_option
@labels_option
def command(files: tuple[Path, ...], output: str, model: str, labels: Path | None) -> None:
    """Print files, archives or folders in any known format as native JSON Lines. Needs no database.

    Exits 1 when a record could not be read.
    """
    inputs = [*files, labels] if labels else files
    if Path(output).resolve() in {file.resolve() for path in inputs for file in files_in(path)}:
        raise click.BadParameter("it is one of the files to read", param_hint="--output")
    records = CompletedFiles(files, model, labels)
    try:
        with click.open_file(output, "w", atomic=output != "-") as lines:
            for _, record in records:
                lines.write(json.dumps(record.trace.record) + "\n")
    except (FileNotFoundError, PermissionError) as error:
        raise click.FileError(output, error.strerror) from error
    sys.exit(1 if records.failed else 0)
