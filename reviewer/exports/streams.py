"""Stream a source in a format."""

from collections.abc import Iterable, Iterator
from itertools import tee

from django.http import StreamingHttpResponse

from ingest.store import load_many
from ingest.trace import Json
from reviewer.exports.sources import Source
from reviewer.exports.stored import spliced_lines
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


def download(content: Iterable[bytes], name: str, suffix: str) -> StreamingHttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{name}.{suffix}"'}
    return StreamingHttpResponse(content, content_type=CONTENT_TYPES[suffix], headers=headers)


def export(source: Source, suffix: str, options: Options, guard: NoDeletion) -> StreamingHttpResponse:
    content = guard.guarding(_content(source, suffix, options))
    return download(content, "-".join(filter(None, [source.name, options.split])), suffix)


def reviewed(reviews: Iterable[tuple[int, Json]], options: Options) -> Iterator[Json]:
    """Each trace with its review and its split, not yet redacted."""
    wanted, ids = tee(reviews)
    for pk, trace in load_many(pk for pk, _ in ids):
        review = next(review for each, review in wanted if each == pk)
        if options.test_percent:
            review = review | {"split": options.split_of(trace.record)}
        if options.split in ("", review.get("split")):
            yield with_review(trace.record, review)


def _content(source: Source, suffix: str, options: Options) -> Iterator[bytes]:
    reviews = ((pk, review) for pk, review in source.reviews() if options.admits(review))
    if suffix == "jsonl" and not (options.training or options.redact or options.test_percent):
        return writers.chunks(spliced_lines(reviews))
    records = reviewed(reviews, options)
    if options.redact:
        records = (redact_reviewed(record, Redactor(record)) for record in records)
    split = ["split"] if options.test_percent else []
    if options.training:
        records = map(training_example, records)
        columns = ["messages", "tools", "label", *split]
    elif suffix == "csv":
        records = (_cells(source, each) for each in records)
        columns = ["id", "model", "label", *split, *source.columns]
    elif suffix == "parquet":
        records = map(writers.parquet_row, records)
        columns = writers.parquet_columns(bool(split))
    if suffix == "jsonl":
        return writers.json_lines(records)
    if suffix == "csv":
        return writers.csv_file(records, columns)
    return writers.parquet_file(records, columns)


def _cells(source: Source, record: Json) -> Json:
    review = record["review"]
    cells = source.cells(review) | {"id": record.get("id"), "model": record.get("model"), "label": label_of(review)}
    return {name: cell[:LONGEST_CELL] if isinstance(cell, str) else cell for name, cell in cells.items()}
