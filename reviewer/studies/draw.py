"""From a design and a set of traces to a study's items. Nothing is stored, so a preview is the same draw."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from random import Random

from django.db.models import QuerySet
from django.http import QueryDict

from ingest.fields import storable
from ingest.hashing import digest
from ingest.models import StoredTrace
from ingest.store import load, load_many
from ingest.trace import Json, Trace
from reviewer.models import Member, Study
from reviewer.notes.examples import example_families
from reviewer.studies import judged
from reviewer.studies.design import Design, Method
from reviewer.studies.sampling import Allocation, Unit, allocate, sample, set_aside
from reviewer.traces.filters import filtered
from reviewer.web.errors import Refused
from scoring.codebooks import UNRESOLVED, Codebook, blind
from scoring.codebooks.facts import follow
from scoring.codebooks.giveaways import FEWEST_COMPARED, LeakFinder
from scoring.findings import Severity
from scoring.stats.allocation import by_size_and_spread
from scoring.stats.replays import behaviour_key, request_keys

NOT_FLAGGED = "not flagged"
NO_VALUE = "(none)"
ADDED = "not flagged, added"
DRAWN_BY = ("filter", "method", "size", "stratify_by", "unflagged", "seed")
BY_COLUMN = ("risk", "severity", "model")
# The parts of a filter that no unflagged trace could meet.
ABOUT_FINDINGS = ("risk", "severity", "detector", "like", "state", "assignee", "tag")


class Draw:
    def __init__(self, lead: Member, traces: QuerySet[StoredTrace], design: Design, codebook: Codebook) -> None:
        self.design = design
        self.codebook = codebook
        self.trace_ids: list[int] = []
        _check(design, codebook, traces)
        self._example_families = example_families(lead.project_id, codebook)
        # How many traces were left out because the codebook's examples would give their answers away.
        self.examples = 0
        self.judged: dict[int, str] = {}
        allocation: Allocation = allocate
        if design.stratify_by.startswith(judged.PREFIX):
            run = judged.run_named(lead.project_id, design.stratify_by)
            self.judged = judged.strata_of(run, traces)
            traces = judged.judged_among(run, traces)
            allocation = by_size_and_spread
        units = self._units(traces)
        if self.examples and not units:
            raise Refused("Each of these traces is an example in the codebook, which gives its answer away.")
        if not units:
            raise Refused("No traces match, so there is nothing to label.")
        self._check_strata(units)
        random = Random(design.seed)
        chosen = sample(units, design.size or len(units), random, allocation)
        if design.unflagged:
            added = self._unflagged(lead, traces)
            units = units + added
            chosen = chosen + sample(added, design.unflagged, random, allocate)
        self.practice, self.items = set_aside(units, chosen, design.practice, random)
        self.traces = sum(unit.rows for unit in units)
        self.population = Counter(unit.stratum for unit in units)
        self.sampled = Counter(unit.stratum for unit in self.items)
        self.frame = _frame(units)
        self._read_items(units)

    @property
    def masks(self) -> dict[str, list[str]]:
        return {leak.path: leak.words for leak in self.leaks if leak.path in self.design.mask}

    def record(self) -> Json:
        """What `Study.design` keeps, and a report prints."""
        return {name: getattr(self.design, name) for name in DRAWN_BY} | {
            "traces": self.traces,
            "population": self.population.total(),
            "items": len(self.items),
            "practice": len(self.practice),
            "examples": self.examples,
            "strata": [
                {"name": name, "population": population, "sampled": self.sampled[name]}
                for name, population in self.population.most_common()
            ],
            "leaks": [vars(leak) | {"masked": leak.path in self.design.mask} for leak in self.leaks],
        }

    def _units(self, traces: QuerySet[StoredTrace]) -> list[Unit]:
        by = self.design.stratify_by
        rows = traces.order_by("pk").values_list("pk", "family", by if by in BY_COLUMN else "pk")
        units = {}
        for pk, family, value in rows.iterator():
            if family in self._example_families:
                self.examples += 1
            else:
                units[pk] = Unit(pk, family, _column_stratum(by, value))
        self.trace_ids += units
        by_judge = by.startswith(judged.PREFIX)
        if by_judge:
            for pk, unit in units.items():
                unit.stratum = self.judged.get(pk, judged.UNANSWERED)
        by_content = by not in ("", *BY_COLUMN) and not by_judge
        by_request = self.design.unit == Study.Unit.REQUEST
        if not by_content and not by_request:
            return list(units.values())
        behaviours: dict[int, str] = {}

        def read() -> Iterator[Trace]:
            for pk, trace in load_many(units):
                if by_content:
                    units[pk].stratum = self._content_stratum(trace)
                behaviours[pk] = behaviour_key(trace) if by_request else ""
                yield trace

        keys = request_keys(read())
        requests = defaultdict(list)
        for key, pk in zip(keys, behaviours, strict=True):
            requests[key if by_request else pk].append(units[pk])
        for first, *replays in requests.values():
            first.rows += len(replays)
            if any(behaviours[replay.trace] != behaviours[first.trace] for replay in replays):
                first.class_name = UNRESOLVED
                if by == "class" and first.stratum != NO_VALUE:
                    first.stratum = UNRESOLVED
        return [replays[0] for replays in requests.values()]

    def _check_strata(self, units: list[Unit]) -> None:
        """With no value to go by, the sample would be a plain one that the report calls stratified."""
        by = self.design.stratify_by
        if not by or any(unit.stratum != NO_VALUE for unit in units):
            return
        if by == "class":
            why = self.codebook.why_unclassified(load(units[0].trace))
            raise Refused(f"These traces cannot be stratified by class. {why}")
        raise Refused(f"None of these traces has a value at {by}. Stratify by risk, severity, model, class or a path.")

    def _content_stratum(self, trace: Trace) -> str:
        by = self.design.stratify_by
        value = self.codebook.classify(trace) if by == "class" else follow(trace.record, by)
        if value is None or value == "":
            return NO_VALUE
        return storable(value if isinstance(value, str) else json.dumps(value, sort_keys=True))[:200]

    def _unflagged(self, lead: Member, traces: QuerySet[StoredTrace]) -> list[Unit]:
        query = QueryDict(self.design.filter, mutable=True)
        for name in ABOUT_FINDINGS:
            query.pop(name, None)
        query["flagged"] = "false"
        others = filtered(lead, query).filter(status=StoredTrace.Status.SCORED).exclude(pk__in=traces.values("pk"))
        units = self._units(others)
        if not units:
            raise Refused("The filter leaves out no unflagged trace. To be sure of getting some, stratify by risk.")
        for unit in units:
            unit.stratum = ADDED
        return units

    def _read_items(self, population: list[Unit]) -> None:
        """One pass over the chosen traces, a few in memory at a time."""
        units = {unit.trace: unit for unit in (*self.practice, *self.items)}
        finder = LeakFinder()

        def read() -> Iterator[Trace]:
            for pk, trace in load_many(units):
                units[pk].class_name = units[pk].class_name or self.codebook.classify(trace) or ""
                units[pk].earlier = trace.record.get("labels")
                finder.add(trace.record, blind(trace, self.codebook.shows))
                yield trace

        keys = request_keys(read())
        if self.design.unit == Study.Unit.TRACE:
            for unit, key in zip(units.values(), keys, strict=True):
                unit.request = key
        others = [unit.trace for unit in population if unit.trace not in units]
        Random(0).shuffle(others)
        for _, trace in load_many(others[: max(FEWEST_COMPARED - len(units), 0)]):
            finder.add(trace.record, blind(trace, self.codebook.shows), is_item=False)
        self.leaks = finder.leaks(asked=self.design.mask)


def _frame(units: list[Unit]) -> dict[str, list[int]]:
    """What `Frame.strata` keeps."""
    strata = defaultdict(list)
    for unit in units:
        strata[unit.stratum].append(unit.trace)
    return {digest(name): ids for name, ids in strata.items()}


def _column_stratum(by: str, value: int | str) -> str:
    match by:
        case "risk":
            return str(value) or NOT_FLAGGED
        case "severity":
            return Severity(int(value)).name if int(value) > Severity.info else NOT_FLAGGED
        case "model":
            return str(value) or NO_VALUE
    return ""


def _check(design: Design, codebook: Codebook, traces: QuerySet[StoredTrace]) -> None:
    if (design.method == Method.ALL) != (design.size is None):
        raise Refused("A random or stratified sample needs a size, and taking all traces has none.")
    if (design.method == Method.STRATIFIED) != bool(design.stratify_by):
        raise Refused("A stratified sample needs something to stratify by, and no other method takes one.")
    if design.practice and not any(predicate.fact for predicate in codebook.predicates):
        raise Refused(f"Feedback on practice comes from computed answers, and {codebook.name} computes none.")
    if design.stratify_by in ("risk", "severity") and traces.filter(status=StoredTrace.Status.PENDING).exists():
        raise Refused(f"Some traces are still being scored. Wait for that, to stratify by {design.stratify_by}.")
