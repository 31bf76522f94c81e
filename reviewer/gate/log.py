"""The decision log: a page at a time, and its pruning."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from reviewer.gate.access import visible_decisions
from reviewer.models import Member
from reviewer.models.gate import Decision, Outcome
from reviewer.traces.serializers import MAX_ID

PAGE_SIZE = 30


def log_page(member: Member, decision: str = "", before: int = MAX_ID) -> tuple[list[Decision], int | None]:
    """Some decisions, and the `before` of the next page."""
    expired = Q(outcome=Outcome.DEFER, expires__lte=timezone.now())
    wanted = {"": Q(), Outcome.DEFER: Q(outcome=Outcome.DEFER) & ~expired, Outcome.BLOCK: Q(outcome=decision) | expired}
    selected = visible_decisions(member).filter(wanted.get(decision, Q(outcome=decision)), pk__lt=before)
    rows = list(selected[: PAGE_SIZE + 1])
    return rows[:PAGE_SIZE], rows[PAGE_SIZE - 1].pk if len(rows) > PAGE_SIZE else None


def forget_commits(project_id: int, age: timedelta) -> int:
    """Immediate commits have no stored trace to be deleted with. Returns how many went."""
    old = Decision.objects.filter(project_id=project_id, trace=None, created__lte=timezone.now() - age)
    return old.delete()[0]
