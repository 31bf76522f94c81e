"""Which uploads hold a trace. One that another upload holds outlives the deletion of its first."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from django.db.models import F, Q, QuerySet

from ingest.models import Repeat, StoredTrace, Upload

COUNTERS: dict[int, str] = {StoredTrace.Status.SCORED: "scored", StoredTrace.Status.ERRORED: "errored"}

Traces = QuerySet[StoredTrace]


def holders(traces: Traces) -> QuerySet[Upload]:
    repeats = Repeat.objects.filter(trace__in=traces)
    return Upload.objects.filter(Q(pk__in=traces.values("upload")) | Q(pk__in=repeats.values("upload")))


def possible_holders(trace_ids: Iterable[int], project_id: int) -> QuerySet[Upload]:
    """The uploads that repeated some trace before repeats were recorded, and so perhaps one of these."""
    oldest = min(trace_ids, default=None)
    if oldest is None:
        return Upload.objects.none()
    return Upload.objects.filter(project_id=project_id, may_repeat_upto__gte=oldest)


def brought_by(upload_id: int) -> Traces:
    return StoredTrace.objects.filter(upload=upload_id, amends=None)


def held_elsewhere(traces: Traces, upload_id: int, project_id: int) -> set[int]:
    """The ids of those that another upload holds, or of which it holds a later revision, which repeats their text."""
    repeats = _repeats(upload_id)
    runs = StoredTrace.objects.filter(project_id=project_id, run__in=traces.values("run")).exclude(run="")
    revisions = [
        *runs.filter(_by_another(upload_id)).values_list("run", "pk"),
        *repeats.filter(trace__in=runs).values_list("trace__run", "trace"),
    ]
    last_held = dict(sorted(revisions))
    continued = {pk for pk, run in traces.values_list("pk", "run") if pk < last_held.get(run, 0)}
    return continued | set(repeats.filter(trace__in=traces).values_list("trace", flat=True))


def pass_on(rows: list[StoredTrace], upload_id: int) -> None:
    """Give each trace that is `held_elsewhere` to the next upload that holds it."""
    repeats = {each.trace_id: each for each in _repeats(upload_id).filter(trace__in=rows).order_by("-pk")}
    for row in rows:
        heir = repeats.get(row.pk) or _later_holder(row, upload_id)
        row.upload_id = heir.upload_id
        row.take_place_of(heir)
        place = {"upload": row.upload_id, "member": row.member, "line": row.line, "position": row.position}
        StoredTrace.objects.filter(Q(pk=row.pk) | Q(amends=row.pk)).update(**place)
    Repeat.objects.filter(pk__in=[each.pk for each in repeats.values()]).delete()
    for heir_id, count in Counter(each.upload_id for each in repeats.values()).items():
        Upload.objects.filter(pk=heir_id).update(duplicates=F("duplicates") - count)
    count_on_uploads(rows, 1)


def count_on_uploads(rows: Iterable[StoredTrace], step: int) -> None:
    changes: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for row in rows:
        if row.amends_id:
            continue
        changes[row.upload_id]["stored"] += step
        if row.status in COUNTERS:
            changes[row.upload_id][COUNTERS[row.status]] += step
    for upload_id, counters in changes.items():
        Upload.objects.filter(pk=upload_id).update(**{name: F(name) + change for name, change in counters.items()})


def _later_holder(row: StoredTrace, upload_id: int) -> StoredTrace | Repeat:
    later = StoredTrace.objects.filter(project_id=row.project_id, run=row.run, pk__gt=row.pk).exclude(run="")
    brought = later.filter(_by_another(upload_id)).order_by("pk").first()
    return brought or _repeats(upload_id).filter(trace__in=later).earliest("pk")


def _by_another(upload_id: int) -> Q:
    return Q(upload__deleting=False) & ~Q(upload=upload_id)


def _repeats(upload_id: int) -> QuerySet[Repeat]:
    return Repeat.objects.filter(_by_another(upload_id))
