import zlib
from typing import BinaryIO
from zipfile import BadZipFile

import click

from tracejury.cli._database import start_django


@click.command("restore")
@click.argument("file", type=click.File("rb"))
def command(file: BinaryIO) -> None:
    """Load a backup into an empty database: SQLite, or the PostgreSQL in DATABASE_URL."""
    start_django(migrate=False)
    from django.db import OperationalError

    from ingest.models import Project, StoredTrace
    from reviewer.operations.backup import restore
    from reviewer.web.errors import Refused

    try:
        restore(file)
    except (BadZipFile, KeyError, ValueError, zlib.error) as error:
        raise click.ClickException(f"{file.name} is damaged, or is not a tracejury backup: {error}") from error
    except (Refused, OperationalError) as error:
        raise click.ClickException(f"cannot restore {file.name}: {error}") from error
    click.echo(f"Restored. Projects: {Project.objects.count():,}. Traces: {StoredTrace.objects.count():,}.")
