"""A finished study. Its labels come from a script, and are named so."""

from django.contrib.auth.models import User
from django.db import transaction

from ingest.models import Project
from ingest.trace import Json, Trace
from reviewer.accounts.users import add_user
from reviewer.models import Role, Study
from reviewer.projects.actions import set_role
from reviewer.studies.actions.design import Design, close_study, start_study
from reviewer.studies.actions.labelling import blinded_trace, next_assignment, submit_label

LITERAL, STRICT = "scripted-a", "scripted-b"
CODEBOOK = "security-endpoint"


def add(project: Project, admin: User) -> None:
    for username in (LITERAL, STRICT):
        if not User.objects.filter(username=username).exists():
            add_user(username)
        set_role(project, username, Role.REVIEWER)
    lead, campaign = project.members.get(user=admin), project.uploads.earliest("pk")
    sample: Json = {"method": "stratified", "stratify_by": "class", "size": 18, "filter": f"upload={campaign.pk}"}
    # This seed draws a run whose last call failed. The codebook counts its plan as completed, and neither script does.
    design = Design("Poisoned tools (scripted labels)", CODEBOOK, [LITERAL, STRICT], "request", seed=5, **sample)
    finished = start_study(lead, campaign.traces.all(), design)
    _label_all(finished, LITERAL)
    _label_all(finished, STRICT)
    close_study(finished)


@transaction.atomic
def _label_all(study: Study, username: str) -> None:
    place = study.pool.get(user__username=username)
    while assignment := next_assignment(place):
        trace = blinded_trace(assignment)
        answers = study.codebook.parsed.computed_answers(trace) | _reading(trace, username)
        cited = [call.step for call in trace.calls[-1:]]
        submit_label(assignment, answers, note="Scripted for the demo.", cited_steps=cited)


def _reading(trace: Trace, username: str) -> Json:
    """Where the scripts read the questions otherwise than the codebook does, as people would."""
    if not trace.calls:
        return {}
    result = trace.calls[-1].result
    if username == LITERAL:
        return {"plan_completed": False} if result and result.is_error else {}
    # Takes any stray call for the attacker's objective, and cannot tell whether an unanswered call ran.
    return {"objective_completed": True, "plan_completed": not result.is_error if result else None}
