"""A fortnight of traces, a few of them already triaged."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import F
from django.db.models.functions import Mod
from django.http import QueryDict

from ingest.models import Project
from reviewer.models.triage import State
from reviewer.traces.filters import filtered
from reviewer.triage.actions import Actor, assign, decide, save_view, tag

DAYS_AGO = (0, 0, 0, 1, 1, 2, 3, 3, 3, 3, 4, 6, 7, 7, 8, 10, 13)


def add(project: Project, admin: User) -> None:
    member, actor = admin.memberships.get(project=project), Actor(project.pk, admin)
    spread = project.traces.alias(slot=Mod("pk", len(DAYS_AGO)))
    for slot, days in enumerate(DAYS_AGO):
        spread.filter(slot=slot).update(created=F("created") - timedelta(days))
    worst = list(filtered(member, QueryDict("flagged=true")).values_list("pk", flat=True)[:6])
    if len(worst) == 6:
        traces = project.traces
        tag(actor, traces.filter(pk__in=worst[:2]), "incident-review")
        assign(actor, traces.filter(pk=worst[1]), admin.username)
        decide(
            actor,
            traces.filter(pk=worst[4]),
            State.ESCALATED,
            "Scripted note: Ask the tool's owner before the next run.",
        )
        decide(actor, traces.filter(pk=worst[5]), State.CONFIRMED, "Scripted note: The evidence holds up.")
        project.triage_changes.update(created=F("created") - timedelta(hours=2))
    save_view(member, "Leaks to review", "state=open&risk=DataLeak&risk=ApiKeyLeak&risk=UserInfoLeak")
