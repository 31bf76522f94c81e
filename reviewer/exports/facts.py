"""What a table of traces holds beside each review: the row's fields, people's notes, and the view's own columns."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from ingest.batching import BATCH_ROWS, by_count
from ingest.models import StoredTrace
from ingest.paths import ROOTS, flatten, key_of
from ingest.trace import Json
from reviewer.models.timeline import Comment
from reviewer.models.triage import Tag
from reviewer.traces.fields import ROW_FIELDS, Field, table_of, typed_value
from reviewer.traces.rows import triage_notes
from scoring.corpus.redaction import Redactor, redact_reviewed

FIELD_TYPES: dict[str, str] = {
    "task": "text",
    "outcome": "decimal",
    "steps": "integer",
    "tool_calls": "integer",
    "failed_calls": "integer",
    "tokens": "integer",
    "cost": "decimal",
    "seconds": "decimal",
    "started": "time",
}
NOTES = ("notes", "comments", "tags")
TYPES = FIELD_TYPES | dict.fromkeys(NOTES, "texts")

# From each trace's id and its review, to its id and its reviewed record.
Loader = Callable[[Iterable[tuple[int, Json]]], Iterator[tuple[int, Json]]]


def with_facts(
    reviews: Iterable[tuple[int, Json]], load: Loader, chosen: Sequence[Field], *, redact: bool
) -> Iterator[tuple[Json, Json]]:
    """Each reviewed record, and its facts by column."""
    paths = [field.name for field in chosen if redact and field.name.partition(".")[0] in ROOTS]
    stored = [ROW_FIELDS[name] for name in FIELD_TYPES] + [field for field in chosen if field.name not in paths]
    for batch in by_count(reviews, BATCH_ROWS):
        found = _stored_facts([pk for pk, _ in batch], stored)
        for pk, record in load(batch):
            facts = found.get(pk, {})
            if redact:
                record, facts = _redacted(record, facts)
            yield record, facts | _at_paths(record, paths)


def _stored_facts(trace_ids: list[int], fields: list[Field]) -> dict[int, Json]:
    names = [field.name for field in fields]
    table = table_of(StoredTrace.objects.filter(pk__in=trace_ids), fields)
    facts: dict[int, Json] = {}
    for pk, values in table.items():
        facts[pk] = dict(zip(names, values, strict=True)) | {name: [] for name in NOTES}
    written = {
        "notes": triage_notes().order_by("change_id").values_list("trace_id", "change__note"),
        "comments": Comment.objects.values_list("trace_id", "text"),
        "tags": Tag.objects.order_by("name").values_list("trace_id", "name"),
    }
    for name, rows in written.items():
        for pk, text in rows.filter(trace_id__in=table):
            facts[pk][name].append(text)
    return facts


def _redacted(record: Json, facts: Json) -> tuple[Json, Json]:
    """One redactor for both, since a note can repeat a password without what gave it away."""
    texts = {name: facts.get(name) for name in ("task", *NOTES)}
    redactor = Redactor(record, texts)
    return redact_reviewed(record, redactor), facts | redactor.redact(texts)


def _at_paths(record: Json, paths: list[str]) -> Json:
    """From the record, after its redaction. The stored values may be cut in the middle of a secret."""
    if not paths:
        return {}
    texts, _ = flatten(record)
    return {path: typed_value(texts[key_of(path)]) for path in paths if key_of(path) in texts}
