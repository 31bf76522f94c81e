"""Check a bundle from its own contents.

Someone who rewrites every file can also rewrite the chain. What that cannot keep is the chain's last hash, so a
referee compares it with one that was published or noted earlier.
"""

import fnmatch
import json
import math
import re
import sys
import zlib
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from functools import cached_property
from hashlib import file_digest
from itertools import islice, zip_longest
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from ingest.hashing import digest
from ingest.trace import Json
from scoring.codebooks import UNRESOLVED, parse
from scoring.corpus.options import without_review
from scoring.corpus.writers import as_text, parquet_row
from scoring.results import hash_chain
from scoring.results.figures import Figures
from scoring.results.printing import printed_rates, printed_values
from scoring.results.rates import Rates, Tally
from scoring.results.record import PERSON, StudyRecord

# In format 2 the log can withdraw an import. Format 3 adds the rates.
FORMAT = 3
MANIFEST = "SHA256SUMS"
RECORD_FILES = ("items", "labels", "adjudications")
SHARED_VALUES = 10_000
# Fewer characters could match some entry of a long log by chance.
SHORTEST_HEAD = 8
DAMAGE = (ArithmeticError, AttributeError, LookupError, OSError, RecursionError, TypeError, ValueError)
ZIP_DAMAGE = (BadZipFile, EOFError, NotImplementedError, zlib.error)


class BadBundle(Exception):
    """The message says what does not match."""


def verify(path: Path, head: str = "") -> Iterator[str]:
    """Yield a sentence for each check that passes, and raise `BadBundle` at the first that does not."""
    bundle = Bundle(path)
    try:
        for check in (_files, _chain, _start, _verdicts, _figures, _corpus):
            yield check(bundle)
        if bundle.has_rates:
            yield _rates(bundle)
        deleted = bundle.record.deleted
        del bundle.record  # makes room for Arrow, which takes as much memory as a large study
        yield _parquet(bundle)
    except (*DAMAGE, *ZIP_DAMAGE) as error:
        raise BadBundle(f"The bundle is damaged, or is not one: {error!r}, after opening {bundle.opened}.") from error
    if deleted:
        yield f"The log records the deletion of {len(deleted):,} of the items. Their labels count; their text is gone."
    yield from _head(bundle, head.strip().lower())


class Bundle:
    """A zip file, or the folder that it was unpacked into."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.opened = path.name

    @cached_property
    def names(self) -> list[str]:
        if self.path.is_dir():
            found = [each.relative_to(self.path).as_posix() for each in self.path.rglob("*") if each.is_file()]
        else:
            with ZipFile(self.path) as archive:
                found = [name for name in archive.namelist() if not name.endswith("/")]
        return [name for name in found if not name.startswith(".") and "/." not in name]  # .DS_Store, .git

    def open(self, name: str) -> IO[bytes]:
        _expect(name in self.names, f"{name} is missing.")
        self.opened = name
        if self.path.is_dir():
            return (self.path / name).open("rb")
        with ZipFile(self.path) as archive:
            return archive.open(name)

    def text(self, name: str) -> str:
        with self.open(name) as file:
            return file.read().decode()

    def lines(self, name: str) -> Iterator[Json]:
        with self.open(name) as file:
            yield from map(json.loads, file)

    @cached_property
    def about(self) -> Json:
        about = json.loads(self.text("study.json"))
        known = about["format"] in range(1, FORMAT + 1)
        _expect(known, f"The bundle has format {about['format']}; this release reads 1 to {FORMAT}.")
        return about

    @property
    def has_rates(self) -> bool:
        return self.about["format"] >= 3 or "rates.json" in self.names

    def log(self) -> Iterator[Json]:
        return self.lines("log.jsonl")

    @cached_property
    def events(self) -> list[Json]:
        """The log without its verdicts, which are nearly all of it."""
        return [entry for entry in self.log() if entry["kind"] not in ("label", "adjudication")]

    def only(self, kind: str) -> Json:
        entries = [entry for entry in self.events if entry["kind"] == kind]
        _expect(len(entries) == 1, f"The log must say once that the study {kind}, and says it {len(entries)} times.")
        return entries[0]

    @cached_property
    def record(self) -> StudyRecord:
        items, labels, settled = (_sharing(self.lines(f"{name}.jsonl")) for name in RECORD_FILES)
        deleted = {entry["data"]["item"] for entry in self.events if entry["kind"] == "deleted"}
        codebook = parse(self.text("codebook.toml"))
        withdrawn = {entry["data"]["import"] for entry in self.events if entry["kind"] == "withdrawn"}
        study = self.about["study"]
        return StudyRecord(study, codebook, self.about["pool"], items, labels, settled, deleted, withdrawn)


def _sharing(records: Iterator[Json]) -> list[Json]:
    """Most keys and values recur on every line, so each is held once."""
    known: dict[str, Any] = {}

    def shared(value: Any) -> Any:
        if len(known) > SHARED_VALUES:
            known.clear()
        return known.setdefault(repr(value), value)

    return [{sys.intern(key): shared(value) for key, value in record.items()} for record in records]


def _files(bundle: Bundle) -> str:
    listed = {line[66:]: line[:64] for line in bundle.text(MANIFEST).splitlines()}
    for name, expected in listed.items():
        with bundle.open(name) as file:
            found = file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
        _expect(found == expected, f"{name} was changed: its hash is not the one in {MANIFEST}.")
    for name in Counter(bundle.names) - Counter([*listed, MANIFEST]):
        raise BadBundle(f"{name} was added: it is not in {MANIFEST}.")
    return f"{len(listed)} files match their hashes."


def _chain(bundle: Bundle) -> str:
    previous = hash_chain.START
    number = 0
    for number, entry in enumerate(bundle.log(), 1):
        previous = hash_chain.link(previous, number, entry["at"], entry["kind"], entry["data"])
        intact = (entry["number"], entry["hash"]) == (number, previous)
        _expect(intact, f"The chain breaks at line {number} of log.jsonl: an entry was changed, moved or removed.")
    return f"The log's {number:,} entries form one chain."


def _start(bundle: Bundle) -> str:
    record = bundle.record
    started = bundle.only("started")["data"]
    # A deletion takes its trace's names out of the design, and logs the hashes from before and after.
    pruned = [entry["data"] for entry in bundle.events if entry["kind"] == "pruned"]
    was = {key: pruned[0]["was"][key] for key in ("design_sha256", "masks_sha256") if pruned}
    for design, entry in ((record.study | was, started), (record.study, [started, *pruned][-1])):
        _expect(hash_chain.fingerprint(design) == entry["design"], "The design is not the one that was logged.")
    _expect(record.codebook.sha256 == record.study["codebook_sha256"], "The codebook is not the one that was locked.")
    _expect(hash_chain.fingerprint(*record.items) == started["items"], "The items are not those frozen at the start.")
    pool = bundle.only("closed")["data"]["pool"]
    _expect(
        hash_chain.fingerprint(*record.pool) == pool, "The reviewers or their exposure are not those that were logged."
    )
    if not bundle.about["redacted"]:
        for each in (record.study, *record.items, *record.labels, *record.adjudications):
            for key in hash_chain.sealed(each):
                owner = f"item {each['item']}" if "item" in each else "the study"
                erased = each.get("item") in record.deleted and not each[key]
                _expect(
                    erased or digest(each[key]) == each[f"{key}_sha256"],
                    f"The {key} of {owner} was changed.",
                )
    return f"The codebook, the design and {len(record.items):,} items are those locked at the start."


def _verdicts(bundle: Bundle) -> str:
    record = bundle.record
    started = bundle.only("started")["number"]
    closed = bundle.only("closed")["number"]
    for kind, verdicts in (("label", record.labels), ("adjudication", record.adjudications)):
        for verdict, number in _logged(bundle.log(), kind, verdicts):
            where = f"The {kind} in log entry {number}"
            by_person = verdict.get("origin") == PERSON
            _expect(not by_person or started < number < closed, f"{where} was given while the study was not open.")
            _expect(kind == "label" or number > closed, f"{where} was made before the close.")
            # Rules that read the trace give UNRESOLVED without it, and a redacted trace could mislead them.
            ruled = record.codebook.classify_answers(verdict["answers"]) if verdict["answers"] else UNRESOLVED
            _expect(ruled in (verdict["class"], UNRESOLVED), f"{where} has a class that its answers do not give.")
    logged = f"The labels ({len(record.labels):,}) and adjudications ({len(record.adjudications):,}) are those logged."
    if record.withdrawn:
        return f"{logged} Imports that were withdrawn, and count in no figure: {len(record.withdrawn):,}."
    return logged


def _logged(log: Iterator[Json], kind: str, verdicts: list[Json]) -> Iterator[tuple[Json, int]]:
    """Each verdict with the number of its entry. The latest verdict counts, so their order must be the log's too."""
    numbers: defaultdict[str, list[int]] = defaultdict(list)
    for entry in log:
        if entry["kind"] == kind:
            numbers[entry["data"]["sha256"]].insert(0, entry["number"])
    latest: Counter[Any] = Counter()
    for line, verdict in enumerate(verdicts, 1):
        where = f"Line {line} of {kind}s.jsonl"
        left = numbers[hash_chain.fingerprint(verdict)]
        _expect(bool(left), f"{where} was changed or added: it is not in the log.")
        number = left.pop()
        series = (verdict["item"], verdict.get("origin"), verdict.get("reviewer"))
        _expect(number > latest[series], f"{where} was moved: it stands after its own revision.")
        latest[series] = number
        yield verdict, number
    for number in sorted(number for left in numbers.values() for number in left):
        raise BadBundle(f"The {kind} in log entry {number} was removed from {kind}s.jsonl.")


def _figures(bundle: Bundle) -> str:
    figures = Figures(bundle.record)
    for place in _differences(json.loads(bundle.text("figures.json")), figures.as_json(), "figures.json"):
        raise BadBundle(f"The labels do not give {place}.")
    printed = re.findall(r"data-figure>([^<]*)<", bundle.text("report.html"))
    with_shares = not bundle.has_rates or bool(figures.counts["consensus"])
    expected = printed_values(figures, with_shares=with_shares)
    _expect(printed == expected, "report.html prints figures that the labels do not give.")
    return "The figures in figures.json and report.html follow from the labels."


def _rates(bundle: Bundle) -> str:
    stated = json.loads(bundle.text("rates.json"))
    every = [Rates(bundle.record, Tally(**each["tally"])) for each in stated]
    for at, rates in enumerate(every):
        _expect(rates.fits_the_design, f"rates.json/{at} counts answers that the study's strata cannot hold.")
        for place in _differences(stated[at]["figures"], rates.as_json(), f"rates.json/{at}/figures"):
            raise BadBundle(f"The labels do not give {place}.")
    printed = re.findall(r"data-rate>([^<]*)<", bundle.text("report.html"))
    expected = [text for rates in every for text in printed_rates(rates)]
    _expect(printed == expected, "report.html prints rates that the labels do not give.")
    if any(rates.tally.source for rates in every):
        return "The rates follow from the labels and from the machines' answers, which the log does NOT cover."
    return "The rates follow from the labels."


def _corpus(bundle: Bundle) -> str:
    record = bundle.record
    redacted = bundle.about["redacted"]
    rows = zip_longest(bundle.lines("corpus.jsonl"), record.reviews(), record.with_traces)
    for line, (trace, review, result) in enumerate(rows, 1):
        _expect(trace and review, "corpus.jsonl does not hold one trace for each item.")
        stated = {key: value for key, value in trace["review"].items() if key not in ("split", "earlier")}
        _expect(stated == review, f"Line {line} of corpus.jsonl has a review that the labels do not give.")
        labelled = redacted or digest(without_review(trace)) == result.item["trace_sha256"]
        _expect(labelled, f"Line {line} of corpus.jsonl is not the trace that was labelled.")
    if redacted:
        return (
            "The corpus carries those labels. It is redacted, so traces, notes and the design's text are NOT checked."
        )
    return f"The corpus holds the {len(record.with_traces):,} traces that were labelled, with those labels."


def _parquet(bundle: Bundle) -> str:
    splits = {trace["review"].get("split", "train") for trace in bundle.lines("corpus.jsonl")}
    for name in sorted({f"data/{split}.parquet" for split in splits} | {*fnmatch.filter(bundle.names, "*.parquet")}):
        rows = map(parquet_row, bundle.lines("corpus.jsonl"))
        expected = (row for row in rows if name == f"data/{row['split'] or 'train'}.parquet")
        with bundle.open(name) as file:
            for row, wanted in zip_longest(_parquet_rows(file), expected):
                same = row and wanted and all(row.get(key) == as_text(value) for key, value in wanted.items())
                _expect(same, f"{name} differs from corpus.jsonl.")
    return "The Parquet files hold the same corpus."


def _parquet_rows(file: IO[bytes]) -> Iterator[Json]:
    import pyarrow.parquet as pq

    table = pq.ParquetFile(file)
    # Row groups are cut by bytes, so no batch may span several.
    for group in range(table.num_row_groups):
        for batch in table.iter_batches(100, row_groups=[group], use_threads=False):
            yield from batch.to_pylist()


def _head(bundle: Bundle, head: str) -> Iterator[str]:
    """Only deletions may follow a published hash, since a lead must be able to honour one at any time."""
    last = deque(bundle.log(), maxlen=1)[0]["hash"]
    if last.startswith(head):
        yield f"The log ends in {last}" + (
            ", as expected." if head else ". Compare that with the hash that was published."
        )
        return
    found = [entry["number"] for entry in bundle.log() if entry["hash"].startswith(head)]
    _expect(found, f"The log ends in {last}, not in {head}, and no earlier entry has that hash.")
    _expect(len(head) >= SHORTEST_HEAD, f"Give {SHORTEST_HEAD} or more characters of a hash that is not the last.")
    later = list(islice(bundle.log(), found[-1], None))
    listed = "".join(f"\n      entry {entry['number']}, {entry['at']}: {_event(entry)}" for entry in later)
    # The design is pruned after a deletion, and for no other reason.
    allowed = {"deleted", "pruned"} if any(entry["kind"] == "deleted" for entry in bundle.events) else set()
    others = {entry["kind"] for entry in later} - allowed
    _expect(not others, f"{head} is entry {found[-1]} of the log, but more than deletions follow:{listed}")
    yield f"{head} is entry {found[-1]} of the log, and only deletions follow:{listed}"
    yield f"The log ends in {last}."


def _event(entry: Json) -> str:
    if entry["kind"] == "pruned":
        return "the design was rewritten without the deleted items' names, so that hash does not cover its text"
    item = entry["data"].get("item")
    return entry["kind"] if item is None else f"{entry['kind']}, item {item}"


def _differences(stated: Any, computed: Any, place: str) -> Iterator[str]:
    if isinstance(stated, dict) and isinstance(computed, dict) and stated.keys() == computed.keys():
        for key in computed:
            yield from _differences(stated[key], computed[key], f"{place}/{key}")
    elif isinstance(stated, list) and isinstance(computed, list) and len(stated) == len(computed):
        for index, pair in enumerate(zip(stated, computed, strict=True)):
            yield from _differences(*pair, f"{place}/{index}")
    elif stated != computed and not (type(stated) is type(computed) is float and math.isclose(stated, computed)):
        yield f"{place}: it says {stated!r:.60}, and they give {computed!r:.60}"


def _expect(holds: Any, otherwise: str) -> None:
    if not holds:
        raise BadBundle(otherwise)
