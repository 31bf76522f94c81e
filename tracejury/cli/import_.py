import sys
import tarfile
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os.path import commonpath
from pathlib import Path
from time import monotonic, sleep
from typing import IO, TYPE_CHECKING

import click

from ingest.completion import Completion
from ingest.pacing import pause_after
from tracejury.cli._database import find_project, start_django
from tracejury.cli._files import files_argument, files_in, warn, warn_rejected, warn_skipped
from tracejury.cli._scores import labels_option, model_option, open_scores, warn_unmatched

if TYPE_CHECKING:
    from ingest.models import Project, Upload

WATCH_SECONDS = 2.0
POLL_SECONDS = 0.2

Versions = dict[Path, tuple[int, int]]


@click.command("import")
@files_argument
@click.option("--project", "project_name", required=True, metavar="NAME", help="A project's name or id.")
@click.option("--watch", is_flag=True, help="Keep importing files that appear or change, until interrupted.")
@model_option
@labels_option
def command(files: tuple[Path, ...], project_name: str, watch: bool, model: str, labels: Path | None) -> None:
    """Store and score files, archives or folders in any known format. The server need not be running.

    A coding agent's log that has grown becomes a new revision of its trace. Exits 1 when a record could not be read.
    """
    if labels and watch:
        raise click.UsageError("--labels is read once, so it cannot go with --watch.")
    start_django()
    project = find_project(project_name)
    if labels:
        sys.exit(0 if _import_with_table(project, files, model, labels) else 1)
    completion = Completion(model)
    imported = {path: _versions(path) for path in files}
    clean = [_import(project, path, list(imported[path]), completion) for path in files]
    if watch:
        warn("Watching for changes. Press Ctrl-C to stop.")
        with suppress(KeyboardInterrupt):
            _watch(project, imported, completion)
    sys.exit(0 if watch or all(clean) else 1)


def _import_with_table(project: "Project", paths: tuple[Path, ...], model: str, table: Path) -> bool:
    """The paths go as one upload, so that each row is matched among all their traces."""
    completion = Completion.with_table(model, open_scores(table), table.name)
    resolved = [path.resolve() for path in paths]
    files = [file for path in resolved for file in files_in(path) if not file.samefile(table)]
    root = Path(commonpath(resolved))
    return _import(project, root, list(dict.fromkeys(files)), completion)


def _watch(project: "Project", imported: dict[Path, Versions], completion: Completion) -> None:
    """A file is imported once it has rested for one round, so that it seldom ends in half a line.

    A large one also waits out its pause.
    """
    from django.db import close_old_connections

    previous = {path: dict(versions) for path, versions in imported.items()}
    paused_until = {file: _end_of_pause(at) for versions in imported.values() for file, at in versions.items()}
    while True:
        sleep(WATCH_SECONDS)
        for path, done in imported.items():
            now = _versions(path)
            rested = {file: at for file, at in now.items() if done.get(file) != at == previous[path].get(file)}
            ready = {file: at for file, at in rested.items() if paused_until.get(file, 0) <= monotonic()}
            if ready:
                close_old_connections()
                _import(project, path, list(ready), completion)
                done |= ready
                paused_until |= {file: _end_of_pause(at) for file, at in ready.items()}
            previous[path] = now


def _end_of_pause(version: tuple[int, int]) -> float:
    _, size = version
    return monotonic() + pause_after(size).total_seconds()


def _versions(path: Path) -> Versions:
    versions = {}
    for file in files_in(path):
        with suppress(FileNotFoundError):
            status = file.stat()
            versions[file] = status.st_mtime_ns, status.st_size
    return versions


def _import(project: "Project", path: Path, files: list[Path], completion: Completion) -> bool:
    """Whether every record was read."""
    from django.core.files import File

    from ingest.uploads import accept_upload

    try:
        with _bundle(path, files) as bundle:
            name = path.resolve().name + " (folder)" * path.is_dir()
            upload = accept_upload(project, File(bundle, name), completion)
    except OSError as error:
        warn(f"{error.filename or path}: {error.strerror or error}")
        return False
    with _progress_bar(upload):
        _work_until_done(upload)
    # The user still has the file, and a watched log would otherwise be kept once for each time that it grew.
    upload.file.delete(save=False)
    project.uploads.filter(pk=upload.pk).update(file="")
    rows = upload.rejections.filter(member=completion.table_name) if completion.table else upload.rejections.none()
    rejections = upload.rejections.exclude(pk__in=rows)
    for each in rejections.iterator():
        warn_rejected(path, each.member, each.line, each.cause)
    join_failed = warn_unmatched(Path(completion.table_name), rows.values_list("line", "cause"))
    rejected = rejections.count()
    warn_skipped(path, upload.skipped)
    if upload.error:
        warn(f"{path}: {upload.error}")
    click.echo(f"{path}: {upload.stored:,} stored, {upload.duplicates:,} already here, {rejected:,} rejected")
    return not (upload.error or rejected or join_failed)


@contextmanager
def _bundle(path: Path, files: list[Path]) -> Iterator[IO[bytes]]:
    """A folder goes as one archive, so that it is one upload however many files it has."""
    with tempfile.TemporaryFile() if path.is_dir() else path.open("rb") as bundle:
        if path.is_dir():
            with tarfile.open(fileobj=bundle, mode="w", dereference=True) as archive:
                for file in files:
                    archive.add(file, file.relative_to(path).as_posix())
            bundle.seek(0)
        yield bundle


def _work_until_done(upload: "Upload") -> None:
    """Work as a worker would. Any that are running take their share."""
    from ingest import ledger

    while upload.working:
        more = upload.project.jobs.filter(failed=False).exists()
        if job := ledger.claim(ledger.DEFAULT_QUEUE) or (None if upload.all_read else ledger.claim(ledger.LONG_QUEUE)):
            ledger.run(job)
        else:
            sleep(POLL_SECONDS)
        upload.refresh_from_db()
        if upload.working and not more:
            raise click.ClickException(f"{upload.name}: its jobs kept failing; the server page lists them")


@contextmanager
def _progress_bar(upload: "Upload") -> Iterator[None]:
    from django.db import connection

    done = threading.Event()

    def show() -> None:
        with click.progressbar(length=100, label=upload.name, file=sys.stderr) as bar:
            while not done.wait(POLL_SECONDS):
                bar.update(max(upload.project.uploads.get(pk=upload.pk).percent - bar.pos, 0))
            bar.update(100 - bar.pos)
        connection.close()

    thread = threading.Thread(target=show, daemon=True)
    if sys.stderr.isatty():
        thread.start()
    try:
        yield
    finally:
        done.set()
        if thread.is_alive():
            thread.join()
