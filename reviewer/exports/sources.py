"""What can be exported: a study, or a triage filter. Each gives its traces a `review`, and a row for spreadsheets."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Protocol

from django.db.models import QuerySet

from ingest.batching import by_count
from ingest.models import StoredTrace
from ingest.trace import Json
from reviewer.exports.sheet import StudySheet
from reviewer.judge.answers import for_export
from reviewer.models import Study
from reviewer.models.triage import State
from reviewer.studies.records import load_record
from scoring.models import StoredFinding

UNFLAGGED = "unflagged"
BATCH = 1000


class Source(Protocol):
    name: str

    @property
    def columns(self) -> list[str]: ...

    def reviews(self) -> Iterator[tuple[int, Json]]: ...

    def cells(self, review: Json) -> Json: ...


class StudySource:
    def __init__(self, study: Study) -> None:
        self.name = f"study-{study.pk}"
        self.study = study

    @cached_property
    def sheet(self) -> StudySheet:
        return StudySheet(self.study)

    @property
    def columns(self) -> list[str]:
        return self.sheet.columns

    def reviews(self) -> Iterator[tuple[int, Json]]:
        for batch in by_count(list(self.study.items.order_by("pk").values_list("pk", "trace")), BATCH):
            traces = dict(batch)
            part = load_record(self.study, pk__range=(batch[0][0], batch[-1][0]))
            yield from ((traces[review["item"]], review) for review in part.reviews())

    def cells(self, review: Json) -> Json:
        return self.sheet.cells(review)


class FilterSource:
    columns = ["state", "risk", "severity", "step", "quote", "explanation"]

    def __init__(self, project_id: int, traces: QuerySet[StoredTrace]) -> None:
        self.name = f"traces-{project_id}"
        self.rows = traces.values_list("pk", "status", "partly_read", "risk", "standing__state")

    def reviews(self) -> Iterator[tuple[int, Json]]:
        for batch in by_count(list(self.rows), BATCH):
            findings = defaultdict(list)
            for stored in StoredFinding.objects.filter(trace__in=[row[0] for row in batch]).order_by("-main", "pk"):
                findings[stored.trace_id].append(stored.as_finding().as_json())
            judged = for_export([row[0] for row in batch])
            for pk, status, partly_read, risk, state in batch:
                # A trace that was not read and scored to the end cannot be called unflagged.
                checked = status == StoredTrace.Status.SCORED and not partly_read
                label = risk or (UNFLAGGED if checked else None)
                if risk and state == State.DISMISSED:
                    label = State.DISMISSED.value
                review = {"label": label, "risk": risk or None, "state": state or "open", "findings": findings[pk]}
                if pk in judged:
                    review["judge"] = judged[pk]
                yield pk, review

    def cells(self, review: Json) -> Json:
        return (review["findings"][0] if review["risk"] and review["findings"] else {}) | review
