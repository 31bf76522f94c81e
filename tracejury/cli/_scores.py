"""The options that give traces a model's name and scores, which their own files lack."""

import pickle
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile

import click

from ingest.matching import names_in_record
from ingest.readers import Record
from ingest.scores import NO_TRACE, Scores, with_labels, with_model
from ingest.tables import BadTable
from ingest.trace import Trace
from tracejury.cli._files import TraceFiles, warn, warn_rejected

model_option = click.option(
    "--model", default="", type=str.strip, metavar="NAME", help="The model of traces that name none."
)
labels_option = click.option(
    "--labels",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A CSV or JSON Lines table, joined by trace id. Its other columns go to each trace's labels.",
)


def open_scores(path: Path) -> Scores:
    try:
        with path.open("rb") as file:
            scores = Scores(file)
        scores.check_columns()
    except (BadTable, OSError) as error:
        warn(f"{path}: {error}")
        raise click.exceptions.Exit(2) from error
    return scores


def warn_unmatched(path: Path, rows: Iterable[tuple[int, str]]) -> bool:
    """Whether the join failed. A table may cover more runs than were read, so spare rows alone are no failure."""
    failed = False
    for line, cause in rows:
        warn_rejected(path, "", line, cause)
        failed = failed or not cause.startswith(NO_TRACE)
    return failed


class CompletedFiles:
    """Yields each readable record with its file, its model and its labels."""

    def __init__(self, paths: tuple[Path, ...], model: str, labels: Path | None) -> None:
        self.files = TraceFiles(paths)
        self.model = model
        self.labels = (labels, open_scores(labels)) if labels else None
        self.join_failed = False

    @property
    def failed(self) -> bool:
        return bool(self.files.faults) or self.join_failed

    def __iter__(self) -> Iterator[tuple[Path, Record]]:
        return self._joined(*self.labels) if self.labels else self._named()

    def _named(self) -> Iterator[tuple[Path, Record]]:
        for file, record in self.files.records():
            if self.model:
                record = replace(record, trace=Trace(with_model(record.trace.record, self.model)))
            yield file, record

    def _joined(self, path: Path, scores: Scores) -> Iterator[tuple[Path, Record]]:
        """Any later trace could make a row ambiguous, so all wait on disk until the last has been read."""
        with TemporaryFile() as waiting:
            names = []
            for file, record in self._named():
                names.append(names_in_record(record.trace.record, scores.keys))
                bare = replace(record, trace=Trace(record.trace.record), original=b"")
                pickle.dump((file, bare), waiting)
            join = scores.join((each, at) for at, each in enumerate(names))
            unmatched = ((row.line, row.fault) for row in join.unmatched)
            self.join_failed = warn_unmatched(path, unmatched) or not join.matched
            warn(f"{path}: joined to {len(join.matched):,} of {join.traces:,} traces")
            waiting.seek(0)
            for at in range(len(names)):
                file, record = pickle.load(waiting)
                if at in join.matched:
                    record = replace(record, trace=Trace(with_labels(record.trace.record, join.matched[at].labels)))
                yield file, record
