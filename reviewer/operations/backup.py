"""A backup is a zip of each table as JSON lines, and of the uploaded files. Either database can restore it."""

import base64
import json
import shutil
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from operator import itemgetter
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.apps import apps
from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Expression, FileField, JSONField, Model, Q, QuerySet, TextField, Value
from django.db.models.functions import Cast, Coalesce, Length

from ingest.batching import BATCH_ROWS, by_bytes
from ingest.models import Project
from reviewer.models.operations import FilePart, Worker
from reviewer.models.submissions import Submission
from reviewer.web.errors import Refused

FORMAT = 1
APPS = ("ingest", "scoring", "reviewer")
UNBOUNDED = ("BinaryField", "JSONField", "TextField")


def back_up(target: IO[bytes], project: Project | None = None) -> None:
    """Write one moment of the data, while the server goes on working. With a project, other projects are left out."""
    ours = (model for app in APPS for model in apps.get_app_config(app).get_models(include_auto_created=True))
    models: list[type[Model]] = [User, *(model for model in ours if model not in (FilePart, Submission, Worker))]
    tables = {model._meta.label: [field.attname for field in model._meta.concrete_fields] for model in models}
    with ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as archive, _snapshot():
        migrations = MigrationExecutor(connection).loader.graph.leaf_nodes()
        archive.writestr("manifest.json", json.dumps({"format": FORMAT, "migrations": migrations, "tables": tables}))
        for model in models:
            rows = model._base_manager.filter(_belonging(model, project) if project else Q())
            with archive.open(f"tables/{model._meta.label}.jsonl", "w", force_zip64=True) as table:
                for row in _read(rows, tables[model._meta.label]):
                    table.write(json.dumps(row, default=_as_text).encode() + b"\n")
            for field in model._meta.concrete_fields:
                if isinstance(field, FileField):
                    for name in filter(None, rows.values_list(field.name, flat=True).distinct()):
                        _add_file(archive, name)


def restore(source: IO[bytes]) -> None:
    """Load a backup under the schema that wrote it, then migrate. Ids are kept, since the studies' logs hash them."""
    if User._meta.db_table in connection.introspection.table_names() and User.objects.exists():
        raise Refused("this database is in use. Restore into a new TRACEJURY_HOME, or a new PostgreSQL database")
    with ZipFile(source) as archive:
        manifest = json.loads(archive.read("manifest.json"))
        executor = MigrationExecutor(connection)
        migrations = [tuple(migration) for migration in manifest["migrations"]]
        if manifest["format"] > FORMAT or not all(migration in executor.loader.graph.nodes for migration in migrations):
            raise Refused("a later release made this backup; upgrade tracejury first")
        executor.migrate(migrations)
        then = executor.loader.project_state(migrations).apps
        models = [then.get_model(label) for label in manifest["tables"]]
        with transaction.atomic(), connection.cursor() as cursor:
            for model, (label, columns) in zip(models, manifest["tables"].items(), strict=True):
                _load(model, columns, archive.open(f"tables/{label}.jsonl"))
            for statement in connection.ops.sequence_reset_sql(no_style(), models):
                cursor.execute(statement)
            for member in archive.namelist():
                name = member.removeprefix("files/")
                if name != member and not default_storage.exists(name):
                    default_storage.save(name, File(archive.open(member)))
    call_command("migrate", verbosity=0, skip_checks=True)


@contextmanager
def _snapshot() -> Iterator[None]:
    with connection.cursor() as cursor:
        # Django's own transactions would hold SQLite's write lock throughout.
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _belonging(model: type[Model], project: Project) -> Q:
    """A project's rows, found through the shortest chain of keys, and the rows that belong to no project."""
    chains = deque([(model, "")])
    while chains:
        reached, path = chains.popleft()
        if reached is Project:
            return Q(**{f"{path}pk": project.pk}) | Q(**{f"{path}pk__isnull": True})
        for field in reached._meta.concrete_fields:
            if isinstance(field.related_model, type) and (not field.null or field.related_model is Project):
                chains.append((field.related_model, f"{path}{field.name}__"))
    return Q()


def _read(rows: QuerySet[Any], columns: list[str]) -> Iterator[tuple[Any, ...]]:
    lengths = [_length(field) for field in rows.model._meta.concrete_fields if field.get_internal_type() in UNBOUNDED]
    if not lengths:
        yield from rows.values_list(*columns).iterator(BATCH_ROWS)
        return
    sizes = rows.values_list("pk", sum(lengths, Value(0))).iterator(BATCH_ROWS)
    for batch in by_bytes(sizes, itemgetter(1)):
        yield from rows.model._base_manager.filter(pk__in=[pk for pk, _ in batch]).values_list(*columns)


def _length(field: Any) -> Expression:
    value = Cast(field.name, TextField()) if isinstance(field, JSONField) else field.name
    return Coalesce(Length(value), 0)


def _as_text(value: Any) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _add_file(archive: ZipFile, name: str) -> None:
    if default_storage.exists(name):
        with default_storage.open(name) as file, archive.open(f"files/{name}", "w", force_zip64=True) as copy:
            shutil.copyfileobj(file, copy)


def _load(model: Any, columns: list[str], lines: IO[bytes]) -> None:
    fields = [model._meta.get_field(column) for column in columns]
    for batch in by_bytes(lines):
        rows = (zip(fields, json.loads(line), strict=True) for line in batch)
        model.objects.bulk_create(model(**{f.attname: f.to_python(value) for f, value in row}) for row in rows)
