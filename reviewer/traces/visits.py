"""What is new since a member's last visit."""

from datetime import timedelta

from django.db.models import Max
from django.utils import timezone

from ingest.models import StoredTrace
from reviewer.models import Member
from reviewer.models.triage import Visit

BREAK = timedelta(minutes=30)
PRECISION = timedelta(minutes=1)


def newest_seen(member: Member) -> int:
    """Traces with a higher id came after the member's last visit. A break of half an hour ends a visit."""
    return _newest_seen(Visit.objects.filter(member=member).first())


def newest_trace() -> int:
    return StoredTrace.objects.aggregate(id=Max("pk", default=0))["id"]


def note_visit(member: Member) -> bool:
    """Returns whether there has been an earlier visit."""
    visit = Visit.objects.filter(member=member).first()
    now = timezone.now()
    newest = newest_trace()
    seen = _newest_seen(visit)
    if not visit or now - visit.at > PRECISION or visit.newest != newest:
        Visit.objects.update_or_create(member=member, defaults={"at": now, "newest": newest, "newest_before": seen})
    return bool(seen)


def _newest_seen(visit: Visit | None) -> int:
    if not visit:
        return 0
    return visit.newest if timezone.now() - visit.at > BREAK else visit.newest_before
