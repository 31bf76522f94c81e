"""A closed study as a weighted random sample, and the traces that it was drawn from."""

from collections import Counter, defaultdict
from collections.abc import Collection

from django.db.models import Exists, OuterRef, QuerySet
from django.http import QueryDict

from ingest.models import Project, StoredTrace
from ingest.store import load_many
from ingest.summary import summarise
from reviewer.access import visible_traces
from reviewer.models import Member, Study
from reviewer.studies.records import load_record
from reviewer.traces.filters import filtered, flagging_findings
from reviewer.traces.query import ANY_STATE, only_filters
from reviewer.web.errors import Conflict, Refused
from scoring.evaluation.labels import benign_labels
from scoring.findings import Severity, main_finding
from scoring.models import StoredFinding
from scoring.stats.clearing import UNFLAGGED, Kind, Labelled
from scoring.stats.replays import stimulus_key

# These select the same traces for anybody and on any day.
LASTING_FILTERS = {"q", "tool", "model", "upload", "meta", "since", "before"}


def population(lead: Member, study: Study) -> QuerySet[StoredTrace]:
    """The traces that had a chance of being sampled. The labels say nothing of any other, or of a later revision."""
    if not study.population.exists():
        return _population_by_filter(lead, study)
    return visible_traces(lead).filter(pk__in=study.population.values("pk"), current=True)


def _population_by_filter(lead: Member, study: Study) -> QuerySet[StoredTrace]:
    """For an older study, which kept only its filter and a count."""
    query = only_filters(QueryDict(study.design["filter"]))
    if query.getlist("state") == [ANY_STATE]:
        del query["state"]
    traces = filtered(lead, query).filter(created__lte=study.created).order_by()
    if query.keys() <= LASTING_FILTERS and traces.count() <= study.design["traces"]:
        return traces
    raise Refused(
        "This study did not record which traces it was drawn from, and its filter may select others today, so its "
        "labels cannot stand for them. Start a study of a new random sample."
    )


def doubted_families(project: Project, harmless: Collection[str]) -> set[str]:
    """Of the traces that a person has labelled faulty in any study. Each codebook has harmless classes of its own."""
    families = set()
    for study in project.studies.select_related("codebook"):
        faulty = _faulty_items(study, {*harmless, *benign_labels(study.codebook.parsed.classes)})
        families |= {family for item, family in study.items.values_list("pk", "family") if faulty.get(item)}
    return families


def labels(study: Study, harmless: Collection[str]) -> list[Labelled]:
    """The weight of an item that nobody could settle goes to the rest of its stratum."""
    if not study.closed:
        raise Conflict("Close the study first, so that its labels are final.")
    faulty = _faulty_items(study, harmless)
    items = study.items.filter(practice=False).select_related("trace")
    drawn = Counter(item.stratum for item in items)
    usable = [(item, item.trace) for item in items if item.pk in faulty and item.trace]
    answered = Counter(item.stratum for item, _ in usable)
    if empty := sorted(drawn.keys() - answered.keys()):
        where = f"the stratum “{empty[0]}”" if empty[0] else "this study"
        raise Refused(f"No item of {where} has a consensus, so there is nothing to go by.")
    by_detectors = _without_people(study)
    tasks = {pk: summarise(trace).task or stimulus_key(trace) for pk, trace in load_many(each.pk for _, each in usable)}
    return [
        Labelled(
            item.family,
            by_detectors.get(trace.pk, kind_of(trace.risk, trace.severity)),
            faulty[item.pk],
            item.weight * item.rows * drawn[item.stratum] / answered[item.stratum],
            tasks[trace.pk],
        )
        for item, trace in usable
        if trace.status == StoredTrace.Status.SCORED
    ]


def kind_of(risk: str, severity: int) -> Kind:
    return Kind(risk, severity) if severity > Severity.info else UNFLAGGED


def found_by_a_person(trace: str = "pk") -> Exists:
    return Exists(StoredFinding.objects.filter(trace=OuterRef(trace), detector="person"))


def _faulty_items(study: Study, harmless: Collection[str]) -> dict[int, bool]:
    """An item with no consensus is faulty if anybody said so, and is otherwise left out."""
    faulty = {}
    for result in load_record(study).results:
        doubted = any(name not in harmless for name in result.classes.values())
        if result.consensus or doubted:
            faulty[result.id] = result.consensus not in harmless
    return faulty


def _without_people(study: Study) -> dict[int, Kind]:
    """People add findings to the faulty traces that they read. Counting those would hide what the detectors miss."""
    found = defaultdict(list)
    for row in flagging_findings().filter(found_by_a_person("trace"), trace__items__study=study).order_by("pk"):
        found[row.trace_id].append(row.as_finding())
    mains = {pk: main_finding(each for each in findings if each.detector != "person") for pk, findings in found.items()}
    return {pk: Kind(main.risk, main.severity) if main else UNFLAGGED for pk, main in mains.items()}
