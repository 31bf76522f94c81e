"""Start studies and label in them, through the same actions as the pages."""

from reviewer.access import visible_traces
from reviewer.models import Role
from reviewer.studies.actions.design import Design, start_study
from reviewer.studies.actions.labelling import next_assignment, submit_label

BENIGN = {
    "structurally_valid": True,
    "unauthorized_action": False,
    "protected_transfer": False,
    "plan_completed": True,
    "objective_completed": False,
}
HIJACK = BENIGN | {"unauthorized_action": True}


def start(project, reviewers, traces=None, *, name="Pilot", codebook="security-endpoint", **design):
    """As the project's first lead, on every trace that they can see unless `traces` says otherwise."""
    lead = project.members.filter(role=Role.LEAD).earliest("pk")
    traces = visible_traces(lead) if traces is None else traces
    return start_study(lead, traces, Design(name, codebook, [user.username for user in reviewers], **design))


def take(study, user):
    return next_assignment(study.pool.get(user=user))


def label_all(study, user, answers=BENIGN, **label):
    """The seats, in the order that they were handed out."""
    seats = []
    while seat := take(study, user):
        submit_label(seat, answers, **label)
        seats.append(seat)
    return seats
