"""What becomes of each record of an upload: a new trace, a revision of a stored one, or a repeat."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ingest import zstd
from ingest.additions import merged, with_additions
from ingest.locks import lock_for_storing
from ingest.models import Repeat, StoredTrace, Upload
from ingest.readers import Rejected
from ingest.readers.recognition import grown
from ingest.revisions import repack, replace_original, succeed
from ingest.store import Packed, insert, load, load_additions, load_original, pack

COMPARED = ("pk", "digest", "occurrence", "source", "model", "run", "upload_id", "amends_id")


class Intake:
    """Takes in one batch, inside a transaction."""

    def __init__(self, upload: Upload) -> None:
        self.upload = upload
        self.project = lock_for_storing(upload.project_id)
        self.runs = self.project.traces.exclude(run="")
        self.stored: list[StoredTrace] = []
        self.refused: list[Rejected] = []
        self.repeats: list[Repeat] = []

    def take(self, batch: Sequence[Packed]) -> None:
        named = {packed.row.run for packed in batch if packed.row.run}
        known = set(self.runs.filter(run__in=named).values_list("run", flat=True))
        fresh: list[Packed] = []
        continued: list[Packed] = []
        for packed in batch:
            packed.row.upload_id = self.upload.pk
            (continued if packed.row.run and packed.row.run in known else fresh).append(packed)
            known.add(packed.row.run)
        self._add(fresh)
        for packed in continued:
            self._continue(packed)
        Repeat.objects.bulk_create(self.repeats, ignore_conflicts=True)

    def _add(self, batch: Sequence[Packed]) -> None:
        known = _Known(self.upload, batch)
        new: dict[tuple[str, int], Packed] = {}
        for packed in batch:
            if same := known.find(packed):
                self._repeat(same, packed)
            elif piece := known.piece_of(packed):
                self._revise(piece, packed, packed)
            else:
                new.setdefault((packed.row.digest, packed.row.occurrence), packed)
        self.stored += insert(self.project, list(new.values()))

    def _continue(self, more: Packed) -> None:
        """Add entries to a stored run. If that changes its trace, the result is a new revision."""
        latest = self.runs.filter(run=more.row.run).order_by("pk").last()
        if not latest:
            self._add([more])
            return
        whole = grown(more.row.format, load_original(latest), zstd.decompress(more.original))
        if whole is None:
            # An older copy of a log holds only the revision that it was then.
            same = self.runs.filter(run=latest.run, source=more.row.source).order_by("pk").first()
            self._repeat(same or latest, more)
            return
        if isinstance(whole, Rejected):
            self.refused.append(replace(whole, line=more.row.line, member=more.row.member))
            return
        revision = pack(with_additions(whole, merged(load_additions(latest), more.added)))
        if revision.row.digest != latest.digest:
            self._revise(latest, revision, more)
            return
        # Entries that add nothing yet may still link later ones to their parents.
        replace_original(latest, revision.original)
        self._repeat(latest, more)

    def _repeat(self, same: Any, packed: Packed) -> None:
        """The project has this record, but the upload may bring a model or labels for it."""
        if packed.added:
            revisions = self.runs.filter(run=same.run) if same.run else self.project.traces.filter(pk=same.pk)
            latest = revisions.latest("pk")
            revision = repack(latest, load(latest.pk).record, packed.added)
            if revision.row.digest != latest.digest:
                self._revise(latest, revision, packed)
                return
        if same.upload_id != self.upload.pk:
            repeat = Repeat(upload=self.upload, trace_id=same.amends_id or same.pk)
            repeat.take_place_of(packed.row)
            self.repeats.append(repeat)

    def _revise(self, latest: StoredTrace, revision: Packed, brought: Packed) -> None:
        revision.row.upload_id = self.upload.pk
        revision.row.take_place_of(brought.row)
        self.stored.append(succeed(self.project, latest, revision))


class _Known:
    """The stored traces that the records of a batch may repeat."""

    def __init__(self, upload: Upload, batch: Sequence[Packed]) -> None:
        traces = StoredTrace.objects.filter(project_id=upload.project_id).values_list(*COMPARED, named=True)
        same_record = traces.filter(digest__in={packed.row.digest for packed in batch})
        sources = {key for packed in batch for key in (packed.row.source, *packed.entries)}
        same_original = traces.filter(source__in=sources, current=True)
        self.by_digest = {(row.digest, row.occurrence): row for row in same_record}
        self.by_source = defaultdict(list)
        for row in sorted(same_original, key=lambda row: (row.occurrence, row.pk)):
            self.by_source[row.source].append(row)

    def find(self, packed: Packed) -> Any:
        row = packed.row
        return self.by_digest.get((row.digest, row.occurrence)) or self._read_otherwise(packed)

    def piece_of(self, log: Packed) -> StoredTrace | None:
        """An entry of this log that an older reader took for a whole trace."""
        pieces = [row.pk for key in log.entries for row in self.by_source[key]]
        if not pieces:
            return None
        return StoredTrace.objects.filter(pk__in=pieces, current=True).exclude(format=log.row.format).first()

    def _read_otherwise(self, packed: Packed) -> Any:
        """The same original, stored by an older reader or with other additions."""
        copies = self.by_source[packed.row.source]
        if "model" in packed.added:  # two models can give the very same answer
            copies = [row for row in copies if row.model in ("", packed.row.model)]
        if not 0 < packed.copy <= len(copies):
            return None
        same = copies[packed.copy - 1]
        # With an equal digest, the occurrence has already decided.
        return None if same.digest == packed.row.digest else same
