"""Stream a source in a format."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import tee

from django.http import StreamingHttpResponse

from ingest.models import StoredTrace
from ingest.store import NAME_LENGTH, load_many
from ingest.trace import Json
from reviewer.exports.facts import NOTES, TYPES, Loader, with_facts
from reviewer.exports.sources import Source
from reviewer.exports.stored import spliced_lines
from reviewer.traces.fields import Field
from reviewer.traces.overlap import NoDeletion
from scoring.corpus import writers
from scoring.corpus.options import Options, label_of, training_example, with_review
from scoring.corpus.redaction import Redactor, redact_reviewed

FORMATS = ("jsonl", "csv", "parquet")
CONTENT_TYPES = {
    "jsonl": "application/jsonl",
    "csv": "text/csv; charset=utf-8",
    "parquet": "application/vnd.apache.parquet",
    "zip": "application/zip",
}
# Excel spills a longer cell into the next rows, where its text could start a formula.
LONGEST_CELL = 32_000
# A row keeps a trace's id as text. These may have been other JSON, which a cell spells differently.
PERHAPS_NOT_TEXT = re.compile(r"[-\[{].*|True|False|nan|inf")

Reviews = Iterable[tuple[int, Json]]


def download(content: Iterable[bytes], name: str, suffix: str) -> StreamingHttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{name}.{suffix}"'}
    return StreamingHttpResponse(content, content_type=CONTENT_TYPES[suffix], headers=headers)


def export(
    source: Source, suffix: str, options: Options, guard: NoDeletion, columns: Sequence[Field] = ()
) -> StreamingHttpResponse:
    """`columns` are further fields, for CSV and Parquet."""
    reviews = ((pk, review) for pk, review in source.reviews() if options.admits(review))
    if suffix == "jsonl" or options.training:
        content = _traces(reviews, suffix, options)
    else:
        content = _table(source, reviews, suffix, options, columns)
    return download(guard.guarding(content), "-".join(filter(None, [source.name, options.split])), suffix)


def reviewed(reviews: Reviews, options: Options) -> Iterator[Json]:
    """Each trace with its review and its split, not yet redacted."""
    return (record for _, record in _reviewed_by_id(reviews, options))


def _reviewed_by_id(reviews: Reviews, options: Options) -> Iterator[tuple[int, Json]]:
    wanted, ids = tee(reviews)
    for pk, trace in load_many(pk for pk, _ in ids):
        review = next(review for each, review in wanted if each == pk)
        if options.test_percent:
            review = review | {"split": options.split_of(trace.record)}
        if options.split in ("", review.get("split")):
            yield pk, with_review(trace.record, review)


def _named_only(reviews: Reviews) -> Iterator[tuple[int, Json]]:
    """Records with only an id, a model and a review. A trace is read only if its row may not have those exactly."""
    by_id = dict(reviews)
    rows = StoredTrace.objects.filter(pk__in=by_id).values_list("pk", "external_id", "model")
    records = {}
    inexact = []
    for pk, name, model in rows:
        records[pk] = {"id": name, "model": model}
        if max(len(name), len(model)) >= NAME_LENGTH or PERHAPS_NOT_TEXT.fullmatch(name):
            inexact.append(pk)
    for pk, trace in load_many(inexact):
        records[pk] = {"id": trace.id, "model": trace.model}
    return ((pk, with_review(records[pk], review)) for pk, review in by_id.items() if pk in records)


def _traces(reviews: Reviews, suffix: str, options: Options) -> Iterator[bytes]:
    if not (options.training or options.redact or options.test_percent):
        return writers.chunks(spliced_lines(reviews))
    records = reviewed(reviews, options)
    if options.redact:
        records = (redact_reviewed(record, Redactor(record)) for record in records)
    if options.training:
        records = map(training_example, records)
    if suffix == "jsonl":
        return writers.json_lines(records)
    write = writers.csv_file if suffix == "csv" else writers.parquet_file
    return write(records, ["messages", "tools", "label", *_split_column(options)])


def _table(source: Source, reviews: Reviews, suffix: str, options: Options, chosen: Sequence[Field]) -> Iterator[bytes]:
    load: Loader = partial(_reviewed_by_id, options=options)
    if suffix == "csv" and not (options.redact or options.test_percent):
        load = _named_only
    rows = with_facts(reviews, load, chosen, redact=options.redact)
    added = [*TYPES, *(field.name for field in chosen)]
    if suffix == "csv":
        cells = (_cells(source, record, facts) for record, facts in rows)
        return writers.csv_file(cells, ["id", "model", "label", *_split_column(options), *source.columns, *added])
    cells = (writers.parquet_row(record) | facts for record, facts in rows)
    return writers.parquet_file(cells, [*writers.parquet_columns(bool(options.test_percent)), *added], TYPES)


def _split_column(options: Options) -> list[str]:
    return ["split"] if options.test_percent else []


def _cells(source: Source, record: Json, facts: Json) -> Json:
    review = record["review"]
    cells = source.cells(review) | {"id": record.get("id"), "model": record.get("model"), "label": label_of(review)}
    cells |= facts | {name: "\n".join(facts.get(name) or ()) for name in NOTES}
    if facts.get("started"):
        cells["started"] = facts["started"].isoformat()
    return {name: cell[:LONGEST_CELL] if isinstance(cell, str) else cell for name, cell in cells.items()}
