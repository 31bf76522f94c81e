"""Decide, assign, tag, undo and save a view. Each takes a fixed number of queries, however many traces it reaches."""

from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce
from django.http import QueryDict

from ingest.locks import hold_off_deletions
from ingest.models import StoredTrace
from reviewer.access import ANALYST
from reviewer.models import Member
from reviewer.models.triage import Change, ChangedTrace, SavedView, Standing, State, Tag, WeighedFinding
from reviewer.traces.filters import filtered, flagging_findings
from reviewer.traces.inserting import insert_from
from reviewer.traces.query import page_query
from reviewer.triage.columns import columns_of
from reviewer.triage.sight import as_seen
from reviewer.web.errors import Conflict, Refused

Kind = Change.Kind
Traces = QuerySet[StoredTrace]
SETTLED = (State.CONFIRMED, State.DISMISSED)
LOCK_SPACE = 0x74726961


@dataclass(frozen=True)
class Actor:
    """Who acts, and what they knew. With only a project, it is the product itself, and replaces nobody's decision."""

    project_id: int
    user: User | None = None
    # From `version()`, when they last looked. They cannot replace what somebody else has done since.
    version: int | None = None
    # Whether they saw each trace's standing then. If not, they cannot replace somebody's earlier work either.
    saw_each: bool = False


class Overwriting(Conflict):
    """The act would replace what somebody else did without its author having seen that."""

    def __init__(self, theirs: Change, count: int) -> None:
        self.theirs = theirs
        self.count = count
        what = "this trace" if count == 1 else f"{count:,} of these traces"
        note = f" with the note “{theirs.note}”" if theirs.note else ""
        super().__init__(f"Somebody got to {what} first: {theirs.who} {theirs.summary}{note}. Nothing was changed.")


class Outdated(Conflict):
    """The traces are no longer as the act's author saw them."""


@transaction.atomic
def decide(actor: Actor, traces: Traces, state: str, note: str = "") -> Change:
    change = _record(actor, traces, Kind.STATE, State(state), note)
    Standing.objects.filter(pk__in=_reached(change)).update(state=state)
    if state in SETTLED:
        WeighedFinding.objects.filter(trace__in=_reached(change)).delete()
        findings = flagging_findings().filter(trace__in=_reached(change))
        insert_from(WeighedFinding, findings, **{name: F(name) for name in ("trace_id", "risk", "quote", "evidence")})
    return change


@transaction.atomic
def assign(actor: Actor, traces: Traces, username: str, note: str = "") -> Change:
    """An empty name leaves the traces to nobody."""
    assignee = assignable(actor.project_id).filter(username=username).first()
    if username and not assignee:
        raise Refused(f"“{username}” is not a lead or an analyst of this project.")
    change = _record(actor, traces, Kind.ASSIGNEE, username, note)
    Standing.objects.filter(pk__in=_reached(change)).update(assignee=assignee)
    return change


@transaction.atomic
def tag(actor: Actor, traces: Traces, name: str, note: str = "") -> Change:
    change = _record(actor, traces.exclude(tags__name=name), Kind.TAG, name, note)
    insert_from(Tag, change.reached.all(), trace_id=F("trace_id"), name=Value(name))
    return change


@transaction.atomic
def untag(actor: Actor, traces: Traces, name: str, note: str = "") -> Change:
    change = _record(actor, traces.filter(tags__name=name), Kind.UNTAG, name, note)
    Tag.objects.filter(trace__in=_reached(change), name=name).delete()
    return change


ACTS = {Kind.STATE: decide, Kind.ASSIGNEE: assign, Kind.TAG: tag, Kind.UNTAG: untag}


@transaction.atomic
def undo(change: Change) -> None:
    """Leave its traces as if it had never been made. Whatever was done to them since still stands."""
    take_turn(change.project_id)
    if not Change.objects.filter(pk=change.pk, undone=False).update(undone=True):
        raise Conflict("That has already been undone.")
    change.undone = True
    standings = Standing.objects.filter(pk__in=_reached(change))
    if change.kind == Kind.STATE:
        standings.update(state=Coalesce(_latest(Kind.STATE, OuterRef("pk")), Value(State.OPEN.value)))
    elif change.kind == Kind.ASSIGNEE:
        named = assignable(change.project_id).filter(username=_latest(Kind.ASSIGNEE, OuterRef(OuterRef("pk"))))
        standings.update(assignee=Subquery(named.values("pk")))
    else:
        tagging = _live(Kind.TAG, Kind.UNTAG).filter(trace_id=OuterRef("trace_id"), change__value=change.value)
        latest = Subquery(tagging.order_by("-change_id").values("change__kind")[:1])
        Tag.objects.filter(trace__in=_reached(change), name=change.value).delete()
        tagged = change.reached.alias(latest=latest).filter(latest=Kind.TAG)
        insert_from(Tag, tagged, trace_id=F("trace_id"), name=Value(change.value))


def assignable(project_id: int) -> QuerySet[User]:
    triaging = User.objects.filter(memberships__project_id=project_id, memberships__role__in=ANALYST, is_active=True)
    return triaging.order_by("username")


def check_view(member: Member, query: QueryDict) -> None:
    """Refuse a view that would not open."""
    filtered(member, query)
    columns_of(member, query)


def save_view(member: Member, name: str, query: str) -> SavedView:
    """Saving under one's own view's name replaces it."""
    given = QueryDict(query)
    filters = page_query(given).copy()
    check_view(member, filters)
    if "grouped" in given:
        filters["grouped"] = "1"
    values = {"author": member.user, "query": filters.urlencode()}
    view, _ = SavedView.objects.get_or_create(project=member.project, name=name, defaults=values)
    if view.author_id != member.user_id:
        raise Conflict(f"Somebody else has a view named “{name}”. Choose another name.")
    view.query = filters.urlencode()
    view.save()
    return view


def take_turn(project_id: int) -> None:
    """Until this transaction ends, nobody else changes the project's triage, so versions commit in order."""
    hold_off_deletions(project_id)
    if connection.vendor == "postgresql":  # SQLite has one writer anyway
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", [LOCK_SPACE, project_id])


def _record(actor: Actor, traces: Traces, kind: str, value: str, note: str) -> Change:
    take_turn(actor.project_id)
    change = Change.objects.create(project_id=actor.project_id, author=actor.user, kind=kind, value=value, note=note)
    # The change itself may take traces out of the filter, so they are listed first.
    ours = traces.filter(project_id=actor.project_id)
    change.count = insert_from(ChangedTrace, ours, change_id=Value(change.pk), trace_id=F("pk"))
    if not change.count:
        raise Conflict("There is no trace here that this would change.")
    change.save(update_fields=["count"])
    if kind in (Kind.STATE, Kind.ASSIGNEE):
        _refuse_overwriting(actor, change)
    insert_from(Standing, change.reached.all(), trace_id=F("trace_id"), state=Value(State.OPEN.value))
    return change


def _refuse_overwriting(actor: Actor, change: Change) -> None:
    earlier = _live(change.kind).filter(change_id__lt=change.pk)
    superseded = Exists(earlier.filter(trace_id=OuterRef("trace_id"), change_id__gt=OuterRef("change_id")))
    unseen = Q(pk__in=[]) if actor.version is None else Q(change_id__gt=actor.version)
    if not actor.saw_each:
        unseen |= ~Q(change__value__in=(State.OPEN, ""))
    theirs = earlier.filter(unseen, ~superseded, trace__in=_reached(change))
    theirs = theirs.exclude(change__author=actor.user).exclude(change__value=change.value)
    if last := theirs.select_related("change__author").order_by("change_id").last():
        raise Overwriting(last.change, theirs.count())


def _live(*kinds: str) -> QuerySet[ChangedTrace]:
    return ChangedTrace.objects.filter(change__kind__in=kinds, change__undone=False)


def _latest(kind: str, trace_id: OuterRef) -> Subquery:
    return Subquery(_live(kind).filter(trace_id=trace_id).order_by("-change_id").values("change__value")[:1])


def _reached(change: Change) -> QuerySet[Any, Any]:
    return change.reached.values("trace_id")


@transaction.atomic
def perform(member: Member, traces: Traces, act: dict[str, Any], *, saw_each: bool = True) -> Change:
    """A person's act, on those of the traces that are still as they saw them."""
    [kind] = [kind for kind in ACTS if kind in act]
    take_turn(member.project_id)
    traces = as_seen(member, traces, act)
    if "newest_finding" in act and not traces.exists():
        raise Outdated("This has changed since you saw it, so nothing was done. Look again, then decide.")
    actor = Actor(member.project_id, member.user, act.get("version"), saw_each and "version" in act)
    return ACTS[kind](actor, traces, act[kind], act["note"])


@transaction.atomic
def perform_counted(member: Member, traces: Traces, act: dict[str, Any], *, saw_each: bool) -> int:
    """As `perform`, but never on more traces than were `shown`. Returns how many of those it left out."""
    take_turn(member.project_id)
    left_out = 0
    if "shown" in act:
        left_out = act["shown"] - as_seen(member, traces, act).count()
    if left_out < 0:
        raise Outdated("More traces have joined these since you saw them, so nothing was done. Look again.")
    perform(member, traces, act, saw_each=saw_each)
    return left_out


def current(trace: StoredTrace) -> Traces:
    if not trace.current:
        raise Outdated("This trace has changed since you saw it, so nothing was done. Decide on its latest revision.")
    return StoredTrace.objects.filter(pk=trace.pk)
