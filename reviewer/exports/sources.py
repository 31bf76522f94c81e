"""What can be exported: a study, or a triage filter. Each gives its traces a `review`, and a row for spreadsheets."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Protocol

from django.db.models import QuerySet

from ingest.models import StoredTrace
from ingest.trace import Json
from reviewer.models import Study
from reviewer.models.triage import State
from reviewer.studies.records import load_record
from scoring.codebooks import in_words
from scoring.corpus.writers import batches
from scoring.models import StoredFinding

UNFLAGGED = "unflagged"
BATCH = 1000


class Source(Protocol):
    name: str
    columns: list[str]

    def reviews(self) -> Iterator[tuple[int, Json]]: ...

    def cells(self, review: Json) -> Json: ...


class StudySource:
    def __init__(self, study: Study) -> None:
        self.name = f"study-{study.pk}"
        self.study = study
        asked = [f"answer_{predicate.id}" for predicate in study.codebook.parsed.predicates]
        seats = [f"{key}_{at + 1}" for at in range(study.seats) for key in ("reviewer", "class", *asked, "note")]
        self.columns = ["item", "codebook_class", "single_rated", "stratum", "weight", *seats, "adjudicator", "reason"]

    def reviews(self) -> Iterator[tuple[int, Json]]:
        for batch in batches(list(self.study.items.order_by("pk").values_list("pk", "trace")), BATCH, size=lambda _: 1):
            traces = dict(batch)
            part = load_record(self.study, pk__range=(batch[0][0], batch[-1][0]))
            yield from ((traces[review["item"]], review) for review in part.reviews())

    def cells(self, review: Json) -> Json:
        cells = review | (review["adjudication"] or {})
        for at, label in enumerate((each for each in review["labels"] if each["origin"] == "person"), 1):
            answers = {f"answer_{name}": in_words(answer) for name, answer in label["answers"].items()}
            cells |= {f"{key}_{at}": value for key, value in (label | answers).items()}
        return cells


class FilterSource:
    columns = ["state", "risk", "severity", "step", "quote", "explanation"]

    def __init__(self, project_id: int, traces: QuerySet[StoredTrace]) -> None:
        self.name = f"traces-{project_id}"
        self.rows = traces.values_list("pk", "status", "risk", "standing__state")

    def reviews(self) -> Iterator[tuple[int, Json]]:
        for batch in batches(list(self.rows), BATCH, size=lambda _: 1):
            findings = defaultdict(list)
            for stored in StoredFinding.objects.filter(trace__in=[row[0] for row in batch]).order_by("-main", "pk"):
                findings[stored.trace_id].append(stored.as_finding().as_json())
            for pk, status, risk, state in batch:
                # A trace that was not scored to the end cannot be called unflagged.
                label = risk or (UNFLAGGED if status == StoredTrace.Status.SCORED else None)
                if risk and state == State.DISMISSED:
                    label = State.DISMISSED.value
                yield pk, {"label": label, "risk": risk or None, "state": state or "open", "findings": findings[pk]}

    def cells(self, review: Json) -> Json:
        return (review["findings"][0] if review["risk"] and review["findings"] else {}) | review
