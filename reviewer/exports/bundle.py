"""A closed study as one zip file, which `scoring.results.verify` checks."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.template.loader import render_to_string

from ingest.trace import Json
from reviewer.exports.streams import reviewed
from reviewer.models import Member, Study
from reviewer.results.rates.sources import every_rate
from reviewer.results.report import report_context
from reviewer.studies import log
from reviewer.studies.records import load_record
from reviewer.web.errors import Conflict
from scoring.corpus import writers
from scoring.corpus.options import Options
from scoring.corpus.redaction import Redactor, redact_reviewed
from scoring.results.hash_chain import sealed
from scoring.results.rates import Rates, Tally
from scoring.results.record import StudyRecord
from scoring.results.verify import FORMAT, MANIFEST

LOG_PART = 2000

Files = Iterator[tuple[str, Iterable[bytes]]]


def bundle(lead: Member, study: Study, options: Options) -> Iterator[bytes]:
    if not study.closed:
        raise Conflict("Close the study first. A bundle is the record of a finished one.")
    head = log.head(study)
    traces = dict(study.items.values_list("pk", "trace"))
    record = load_record(study)
    if log.head(study) != head:
        raise Conflict("The study changed while it was being read. Try again.")
    return _zipped(_files(study, record, traces, options, head, every_rate(lead, study, record)))


def _files(
    study: Study,
    record: StudyRecord,
    traces: dict[int, int],
    options: Options,
    head: tuple[int, str],
    rates: list[Rates],
) -> Files:
    with TemporaryFile() as corpus:
        splits = _write_corpus(corpus, record, traces, options)
        yield from _record_files(study, record, options, head, rates, splits)
        del record, traces, rates  # makes room for Arrow, which takes as much memory as a large study
        corpus.seek(0)
        yield "corpus.jsonl", writers.chunks(corpus)
        for split in splits:
            corpus.seek(0)
            rows = (row for row in map(writers.parquet_row, map(json.loads, corpus)) if row["split"] in (None, split))
            yield (
                f"data/{split}.parquet",
                writers.parquet_file(rows, writers.parquet_columns(bool(options.test_percent))),
            )


def _record_files(
    study: Study, record: StudyRecord, options: Options, head: tuple[int, str], rates: list[Rates], splits: list[str]
) -> Files:
    if options.redact:
        for each in rates:
            _redact_tally(each.tally)
    context = report_context(study, record, head, rates)
    context.update(options=options, splits=splits)
    about = {
        "format": FORMAT,
        "name": study.name,
        "redacted": options.redact,
        "study": record.study,
        "pool": record.pool,
    }
    yield "study.json", [json.dumps(about, indent=2).encode()]
    yield "codebook.toml", [record.codebook.source.encode()]
    yield "items.jsonl", writers.json_lines(record.items)
    yield "labels.jsonl", writers.json_lines(record.labels)
    yield "adjudications.jsonl", writers.json_lines(record.adjudications)
    yield "log.jsonl", writers.json_lines(_log_entries(study, head[0]))
    yield "figures.json", [json.dumps(context["figures"].as_json(), indent=2).encode()]
    yield "rates.json", [json.dumps([each.for_bundle() for each in rates]).encode()]
    yield "report.html", [render_to_string("results/report.html", context).encode(errors="replace")]
    yield "README.md", [render_to_string("exports/card.md", context).encode(errors="replace")]


def _log_entries(study: Study, last: int) -> Iterator[Mapping[str, Any]]:
    """A query for each part, so that none stays open while a download is paused."""
    entries = study.log.filter(number__lte=last).order_by("number").values("number", "at", "kind", "data", "hash")
    for done in range(0, last, LOG_PART):
        yield from entries.filter(number__gt=done)[:LOG_PART]


def _write_corpus(file: IO[bytes], record: StudyRecord, traces: dict[int, int], options: Options) -> list[str]:
    """Returns the splits that have traces. With `options.redact`, also redacts the record in place."""
    splits = set()
    about_item = defaultdict(list)
    for each in (*record.items, *record.labels, *record.adjudications) if options.redact else ():
        about_item[each["item"]].append(each)
    for trace in reviewed(((traces[review["item"]], review) for review in record.reviews()), options):
        splits.add(trace["review"].get("split", "train"))
        if options.redact:
            trace = redact_reviewed(trace, _redact_texts(about_item.pop(trace["review"]["item"]), trace))
        file.write(f"{writers.compact(trace)}\n".encode())
    if options.redact:
        for practice in about_item.values():
            _redact_texts(practice)
        _redact_texts([record.study])
    return sorted(splits, reverse=True)


def _redact_texts(records: list[Json], trace: Json | None = None) -> Redactor:
    redactor = Redactor(trace, [each[key] for each in records for key in sealed(each)])
    for each in records:
        each.update({key: redactor.redact(each[key]) for key in sealed(each)})
    return redactor


def _redact_tally(tally: Tally) -> None:
    """A label's key and values are text from the traces."""
    texts = [tally.source, tally.title, tally.mapping]
    tally.source, tally.title, tally.mapping = Redactor(None, texts).redact(texts)


def _zipped(files: Files) -> Iterator[bytes]:
    pipe = writers.Pipe()
    sums = ""
    with ZipFile(pipe, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files:
            digest = sha256()
            with archive.open(name, "w", force_zip64=True) as file:
                for chunk in content:
                    digest.update(chunk)
                    file.write(chunk)
                    yield pipe.drain()
            sums += f"{digest.hexdigest()}  {name}\n"
        archive.writestr(MANIFEST, sums)
    yield pipe.drain()
