"""Django finds models through these imports. Import a subject's own models from its module."""

from reviewer.models import (  # noqa: F401
    alerts,
    audits,
    clearing,
    gate,
    judge,
    live,
    operations,
    rates,
    reading,
    results,
    submissions,
    tallies,
    timeline,
    triage,
)
from reviewer.models.accounts import ApiToken, Member, Role
from reviewer.models.studies import Assignment, Item, Label, Study

__all__ = ["ApiToken", "Assignment", "Item", "Label", "Member", "Role", "Study"]
