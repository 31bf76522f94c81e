"""Each object is loaded and authorised here, for pages and API alike.

Outside a project, its objects answer 404. Inside it, what a role may not do answers 403.
"""

from collections.abc import Iterable
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404

from ingest.models import StoredTrace, Upload
from reviewer.models import Item, Member, Role, Study
from reviewer.models.studies import UnblindedView
from reviewer.web.errors import Conflict

LEAD = (Role.LEAD,)
ANALYST = (Role.LEAD, Role.ANALYST)
ANYONE = tuple(Role)

Roles = tuple[Role, ...]


def access_project(user: Any, project_id: int, roles: Roles) -> Member:
    """The caller's membership, which carries the project."""
    member = get_object_or_404(Member.objects.select_related("project"), project_id=project_id, user=user)
    if member.role not in roles:
        raise PermissionDenied(f"This needs the {' or '.join(roles)} role.")
    return member


def blinding_studies(member: Member) -> list[Study]:
    """The open studies whose pool the member is in."""
    in_pool = Study.objects.filter(pool__user_id=member.user_id, pool__removed=None)
    return list(in_pool.filter(project_id=member.project_id, closed=None).only("name"))


def visible_traces(member: Member) -> QuerySet[StoredTrace]:
    """The traces that a member may see unblinded. Every list, count and search starts here."""
    traces = StoredTrace.objects.filter(project_id=member.project_id)
    if not member.triages:
        return traces.none()
    studies = blinding_studies(member)
    return traces.exclude(held_by(studies)) if studies else traces


def visible_uploads(member: Member) -> QuerySet[Upload]:
    """A file's name, counts and rejected lines describe its traces, so they are hidden with them."""
    uploads = Upload.objects.filter(project_id=member.project_id)
    if not member.triages:
        return uploads.none()
    if not (studies := blinding_studies(member)):
        return uploads
    hidden = StoredTrace.objects.filter(held_by(studies))
    brought = hidden.filter(upload=OuterRef("pk"))
    repeated = hidden.filter(repeats__upload=OuterRef("pk"))
    perhaps_repeated = hidden.filter(project_id=member.project_id, pk__lte=OuterRef("may_repeat_upto"))
    return uploads.filter(~Exists(brought), ~Exists(repeated), Q(may_repeat_upto=0) | ~Exists(perhaps_repeated))


def name_after_files(member: Member, traces: Iterable[StoredTrace]) -> None:
    """Have the traces that lack an id shown under their file's name, unless a blind hides that file."""
    unnamed = [trace for trace in traces if not trace.external_id]
    if not unnamed:
        return
    files = visible_uploads(member).filter(pk__in={trace.upload_id for trace in unnamed}, size__gt=0)
    names = dict(files.values_list("pk", "name"))
    for trace in unnamed:
        if trace.upload_id in names:
            trace.file_name = trace.member or names[trace.upload_id]


def held_by(studies: Iterable[Study]) -> Exists:
    """A test of whether the row's trace, or any replay or revision of it, is an item of these studies."""
    return Exists(Item.objects.filter(study__in=studies, family=OuterRef("family")))


def is_blinded(user: Any, study: Study) -> bool:
    """Whether the user is in the pool of this study while it is open, or of an open one that shares a trace with it."""
    studies = blinding_studies(Member(project_id=study.project_id, user_id=user.pk))
    return study in studies or (bool(studies) and study.items.filter(held_by(studies)).exists())


def log_view(member: Member, *, trace: StoredTrace | None = None, study: Study | None = None) -> None:
    """Record an unblinded look at a trace or at a study's results, or with neither an export of traces."""
    view = {"project_id": member.project_id, "user_id": member.user_id, "trace": trace, "study": study}
    # Looking first spares a repeated view the wait for SQLite's write lock.
    if not (trace or study) or not UnblindedView.objects.filter(**view).exists():
        UnblindedView.objects.bulk_create([UnblindedView(**view)], ignore_conflicts=True)


def access_trace(user: Any, trace_id: int) -> tuple[Member, StoredTrace]:
    """That very revision, even if it was dropped: for an act, or for more of a page that is open."""
    return _opened(user, get_object_or_404(StoredTrace, pk=trace_id))


def access_linked_trace(user: Any, trace_id: int) -> tuple[Member, StoredTrace]:
    """A link to a dropped revision leads to the current one."""
    named = get_object_or_404(StoredTrace, pk=trace_id)
    if named.dropped:
        run = StoredTrace.objects.filter(project_id=named.project_id, run=named.run).exclude(run="")
        named = get_object_or_404(run, current=True)
    return _opened(user, named)


def _opened(user: Any, named: StoredTrace) -> tuple[Member, StoredTrace]:
    member = access_project(user, named.project_id, ANALYST)
    trace = get_object_or_404(visible_traces(member), pk=named.pk)
    log_view(member, trace=trace)
    name_after_files(member, [trace])
    return member, trace


def access_upload(user: Any, upload_id: int) -> tuple[Member, Upload]:
    upload = get_object_or_404(Upload, pk=upload_id)
    member = access_project(user, upload.project_id, ANALYST)
    if not visible_uploads(member).contains(upload):
        raise PermissionDenied("This file may hold traces that you are labelling blind, so it is hidden for now.")
    return member, upload


def access_study(user: Any, study_id: int, roles: Roles) -> tuple[Member, Study]:
    member, study = access_study_even_if_starting(user, study_id, roles)
    if study.state == Study.State.STARTING:
        raise Conflict("This study is still starting. Try again in a moment.")
    if study.state == Study.State.FAILED:
        raise Conflict("This study could not start.")
    return member, study


def access_study_even_if_starting(user: Any, study_id: int, roles: Roles) -> tuple[Member, Study]:
    study = get_object_or_404(undeleted_studies(), pk=study_id)
    return access_project(user, study.project_id, roles), study


def undeleted_studies() -> QuerySet[Study]:
    return Study.in_any_state.exclude(state=Study.State.DELETING).select_related("codebook")


def access_results(user: Any, study_id: int) -> tuple[Member, Study]:
    """A study's labels, classes and agreement."""
    member, study = access_study(user, study_id, LEAD)
    if is_blinded(user, study):
        raise PermissionDenied("You are labelling these traces blind, so results stay hidden until that study closes.")
    log_view(member, study=study)
    return member, study
