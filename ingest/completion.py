"""Read an upload together with what was sent beside it: a model's name, and a table of scores."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from typing import IO

from ingest.additions import with_additions
from ingest.matching import Names, names_in_record
from ingest.readers import Record, Rejected, Skipped, UnreadableFile, read
from ingest.scores import Join, Scores, respelled, with_model
from ingest.text import storable
from ingest.trace import Json

NO_ROW_MATCHES = "None of its rows gave scores to a trace of this upload."


@dataclass(frozen=True)
class Completion:
    """It waits among the arguments of the upload's job, so a table is kept no longer than it is needed."""

    model: str = ""
    table: str = ""
    # The file that unmatched rows are reported under, among the upload's rejections.
    table_name: str = ""

    @classmethod
    def with_table(cls, model: str, scores: Scores, name: str) -> "Completion":
        return cls(model, scores.table.content.decode(), f"{storable(name)[:200]} (scores)")

    def as_arguments(self) -> Json:
        return {name: value for name, value in vars(self).items() if value}

    def read(self, file: IO[bytes], skipped: Skipped) -> Iterator[Record | Rejected]:
        join = self._join(file)
        try:
            for at, record in enumerate(read(file, skipped)):
                if isinstance(record, Record):
                    row = join.matched.get(at)
                    record = self._completed(record, row.labels if row else {})
                yield record
        except UnreadableFile:
            yield from self._unmatched(join)
            raise
        yield from self._unmatched(join)

    def _join(self, file: IO[bytes]) -> Join[int]:
        """Any later trace could make a row ambiguous, so the whole file is read once beforehand."""
        if not self.table:
            return Join({}, [], 0)
        scores = Scores(BytesIO(self.table.encode()))
        names: list[tuple[Names, int]] = []
        with suppress(UnreadableFile):  # the second reading reports it
            for at, record in enumerate(read(file)):
                if isinstance(record, Record):
                    names.append((names_in_record(with_model(record.trace.record, self.model), scores.keys), at))
        file.seek(0)
        return scores.join(names)

    def _completed(self, record: Record, labels: Json) -> Record:
        added: Json = {}
        if self.model and not record.trace.model:
            added["model"] = self.model
        if labels:
            added["labels"] = respelled(labels, record.trace.record)
        return with_additions(record, added)

    def _unmatched(self, join: Join[int]) -> Iterator[Rejected]:
        if not join.traces:
            return
        if not join.matched:
            yield Rejected(1, NO_ROW_MATCHES, self.table_name)
        for row in join.unmatched:
            yield Rejected(row.line, row.fault, self.table_name)
