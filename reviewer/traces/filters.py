"""The traces that a triage query selects. Studies, exports and the audit take the same query."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from django.db import connection
from django.db.models import Exists, F, OuterRef, Q, QuerySet, TextField, Value
from django.db.models.functions import MD5, Concat
from django.db.models.lookups import In
from django.http import QueryDict

from ingest.models import StoredTrace
from ingest.paths import BOOLEANS, as_number
from reviewer.access import visible_traces
from reviewer.models import Member
from reviewer.models.triage import Facet, Standing, State, Tag
from reviewer.traces import search
from reviewer.traces.conditions import Condition, condition
from reviewer.traces.noted import noted_with
from reviewer.traces.query import read
from reviewer.traces.serializers import ANY_STATE, ME, NOBODY
from reviewer.traces.sorting import WORST_FIRST, Sort, sort_of
from reviewer.traces.terms import terms
from reviewer.traces.visits import newest_seen
from scoring.findings import Severity
from scoring.models import DetectorError, StoredFinding

FEW = 1500
# It names a group whatever becomes of its traces, and keeps the quote, which may be a secret, out of addresses.
GROUP_KEY = Concat("risk", Value(":"), MD5("quote"), output_field=TextField())


def filtered(member: Member, query: QueryDict) -> QuerySet[StoredTrace]:
    """Worst first, or by `sort`. An empty query selects every current trace that the member may see.

    A bad one is `Refused`.
    """
    given = read(query)
    sort = sort_of(member, query)
    traces = visible_traces(member)
    typed = terms(given.get("q", ""))
    if "q" in given and not typed:
        return traces.none()
    traces = traces.filter(*_conditions(member, given), current=True)
    traces = traces.order_by(*(sort.ordering if sort else WORST_FIRST))
    for written in given.get("where", ()):
        traces = _where(traces, member, condition(member, written), sort)
    wanted = []
    for term, noted in zip(typed, noted_with(member.project_id, typed), strict=True):
        holds = Q(pk__in=search.holding([term])) | noted
        if term.excluded:
            traces = traces.exclude(holds)
        elif noted:
            traces = traces.filter(holds)
        else:
            wanted.append(term)
    matches: list[Any] = [rows.values("trace_id") for rows in _related(member, given)]
    if "upload" in given:
        matches.append(StoredTrace.objects.filter(upload_id__in=given["upload"]).values("pk"))
    if wanted:
        matches.append(search.holding(wanted))
    return _among(traces, matches)


def _where(traces: QuerySet[StoredTrace], member: Member, asked: Condition, sort: Sort | None) -> QuerySet[StoredTrace]:
    """Left to itself, SQLite would read every match from the field's index and then sort them all."""
    in_list_order = sort and sort.field.name == asked.field.name
    if connection.vendor != "sqlite" or not asked.field.indexed or in_list_order:
        return traces.filter(asked.holds())
    ids = StoredTrace.objects.filter(asked.holds(), project_id=member.project_id).values("pk")
    if ids[:FEW].count() < FEW:
        return _among(traces, [ids])
    return traces.filter(asked.without_index().holds())


def _among(traces: QuerySet[StoredTrace], matches: list[Any]) -> QuerySet[StoredTrace]:
    """Those whose id each subquery gives.

    SQLite keeps no statistics on values, so it is told how: look up a few matches one by one, but for many go down the
    worst-first index, where a page is soon full.
    """
    if connection.vendor != "sqlite":
        return traces.filter(*(Q(pk__in=ids) for ids in matches))
    for ids in matches:
        if (ids[:FEW].count() if isinstance(ids, QuerySet) else search.count_to(FEW, ids)) < FEW:
            # With every severity named, the index can be entered at an id.
            traces = traces.filter(severity__in=[0, *Severity], pk__in=ids)
        else:
            traces = traces.filter(In(F("pk") + 0, ids))
    return traces


def flagging_findings() -> QuerySet[StoredFinding]:
    return StoredFinding.objects.filter(severity__gt=Severity.info).order_by()


def findings_like(member: Member, trace_ids: list[int]) -> QuerySet[StoredFinding]:
    """The main findings that have the risk and the quote of one of these traces' own."""
    listed = flagging_findings().filter(main=True)
    examples = listed.filter(trace__in=visible_traces(member).filter(pk__in=trace_ids)).values("risk", "quote")
    return listed.filter(Q(*(Q(**example) for example in examples), _connector=Q.OR)) if examples else listed.none()


def findings_in_groups(keys: list[str]) -> QuerySet[StoredFinding]:
    risks = {key.rpartition(":")[0] for key in keys}
    return flagging_findings().filter(main=True, risk__in=risks).alias(key=GROUP_KEY).filter(key__in=keys)


def _has(rows: QuerySet[Any]) -> Q:
    return Q(Exists(rows.filter(trace_id=OuterRef("pk"))))


def _conditions(member: Member, given: Mapping[str, Any]) -> Iterator[Q]:
    columns = {"model": "model__in", "since": "created__gte", "before": "created__lt"}
    yield Q(**{lookup: given[name] for name, lookup in columns.items() if name in given})
    if "severity" in given:
        yield Q(severity__in=[Severity[name] for name in given["severity"]])
    if "flagged" in given:
        yield Q(severity__gt=Severity.info) if given["flagged"] else Q(severity__lte=Severity.info)
    if "new" in given:
        yield Q(pk__gt=newest_seen(member)) if given["new"] else Q(pk__lte=newest_seen(member))
    if given.get("errored") is False:
        yield ~_has(DetectorError.objects.all())
    # A trace with no standing is open and unassigned, so those two are asked for by what they are not.
    states = given.get("state", ())
    if State.OPEN in states and ANY_STATE not in states:
        yield ~_has(Standing.objects.exclude(state__in=states))
    if NOBODY in given.get("assignee", ()):
        yield ~_has(Standing.objects.filter(assignee__isnull=False).exclude(_assigned(member, given["assignee"])))


def _related(member: Member, given: Mapping[str, Any]) -> Iterator[QuerySet[Any]]:
    """A trace must have a row in each of these."""
    if "state" in given and not {State.OPEN, ANY_STATE} & set(given["state"]):
        yield Standing.objects.filter(state__in=given["state"])
    if "assignee" in given and NOBODY not in given["assignee"]:
        yield Standing.objects.filter(_assigned(member, given["assignee"]))
    if "tag" in given:
        yield Tag.objects.filter(name__in=given["tag"])
    if "risk" in given:
        yield flagging_findings().filter(risk__in=given["risk"])
    if "detector" in given:
        yield StoredFinding.objects.filter(detector__in=given["detector"])
    if given.get("errored"):
        yield DetectorError.objects.all()
    if "group" in given:
        yield findings_in_groups(given["group"])
    if "like" in given:
        yield findings_like(member, given["like"])
    if "tool" in given:
        yield Facet.objects.filter(kind="tool", value__in=given["tool"])
    by_key: dict[str, list[str]] = defaultdict(list)
    for pair in given.get("meta", ()):
        key, _, typed = pair.partition("=")
        by_key[key] += [f"{key}={value}" for value in _spellings(typed)]
    for pairs in by_key.values():
        yield Facet.objects.filter(kind="meta", value__in=pairs)


def _spellings(typed: str) -> set[str]:
    """Facets are text, in which 0, 0.0 and false differ."""
    number = as_number(typed)
    if number is None:
        return {typed}
    words = [word for word, value in BOOLEANS.items() if value == number]
    cased = [case(word) for word in words for case in (str.lower, str.title, str.upper)]
    return {typed, repr(number), repr(number).removesuffix(".0"), *cased}


def _assigned(member: Member, names: list[str]) -> Q:
    return Q(assignee__username__in=[member.user.username if name == ME else name for name in names])
