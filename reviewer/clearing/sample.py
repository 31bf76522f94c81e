"""A closed study as a weighted random sample, and the traces that it was drawn from."""

from collections import Counter, defaultdict
from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import QueryDict

from ingest.models import StoredTrace
from reviewer.models import Member, Study
from reviewer.studies.draw import ABOUT_FINDINGS
from reviewer.studies.records import load_record
from reviewer.traces.filters import filtered, flagging_findings
from reviewer.web.errors import Conflict, Refused
from scoring.findings import Severity, main_finding
from scoring.models import StoredFinding
from scoring.stats.clearing import UNFLAGGED, Kind, Labelled

# These select other traces for another person, or on another day.
PASSING_FILTERS = ("new", "assignee")


def population(lead: Member, study: Study) -> QuerySet[StoredTrace]:
    """The traces that had a chance of being sampled. Later ones had none, so the labels say nothing of them."""
    query = QueryDict(study.design["filter"], mutable=True)
    among = Q(pk__in=filtered(lead, query).values("pk"))
    passing = any(name in query for name in PASSING_FILTERS)
    if study.design["unflagged"]:
        for name in ABOUT_FINDINGS:
            query.pop(name, None)
        query["flagged"] = "false"
        among |= Q(pk__in=filtered(lead, query).values("pk"))
    traces = StoredTrace.objects.filter(among, created__lte=study.created)
    if passing or traces.count() > study.design["traces"]:
        raise Refused(
            "This study's filter no longer selects just the traces that it was drawn from, so its labels cannot stand "
            "for them. Start a study of a new random sample."
        )
    return traces


def labels(study: Study, harmless: Collection[str]) -> list[Labelled]:
    """An item with no consensus is faulty if anybody said so. Otherwise its weight goes to the rest of its stratum."""
    if not study.closed:
        raise Conflict("Close the study first, so that its labels are final.")
    faulty = {}
    for result in load_record(study).results:
        doubted = any(name not in harmless for name in result.classes.values())
        if result.consensus or doubted:
            faulty[result.id] = result.consensus not in harmless
    items = study.items.filter(practice=False).select_related("trace")
    drawn = Counter(item.stratum for item in items)
    usable = [(item, item.trace) for item in items if item.pk in faulty and item.trace]
    answered = Counter(item.stratum for item, _ in usable)
    if empty := sorted(drawn.keys() - answered.keys()):
        where = f"the stratum “{empty[0]}”" if empty[0] else "this study"
        raise Refused(f"No item of {where} has a consensus, so there is nothing to go by.")
    by_detectors = _without_people(study)
    return [
        Labelled(
            item.family,
            by_detectors.get(trace.pk, kind_of(trace.risk, trace.severity)),
            faulty[item.pk],
            item.weight * item.rows * drawn[item.stratum] / answered[item.stratum],
        )
        for item, trace in usable
        if trace.status == StoredTrace.Status.SCORED
    ]


def kind_of(risk: str, severity: int) -> Kind:
    return Kind(risk, severity) if severity > Severity.info else UNFLAGGED


def found_by_a_person(trace: str = "pk") -> Exists:
    return Exists(StoredFinding.objects.filter(trace=OuterRef(trace), detector="person"))


def _without_people(study: Study) -> dict[int, Kind]:
    """People add findings to the faulty traces that they read. Counting those would hide what the detectors miss."""
    found = defaultdict(list)
    for row in flagging_findings().filter(found_by_a_person("trace"), trace__items__study=study).order_by("pk"):
        found[row.trace_id].append(row.as_finding())
    mains = {pk: main_finding(each for each in findings if each.detector != "person") for pk, findings in found.items()}
    return {pk: Kind(main.risk, main.severity) if main else UNFLAGGED for pk, main in mains.items()}
