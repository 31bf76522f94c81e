"""A project with one of everything that a route can name, and a person in each role."""

from dataclasses import dataclass
from functools import cache

from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.http import QueryDict

from ingest import ledger
from ingest.models import Job, Project
from reviewer.accounts.tokens import issue_token
from reviewer.accounts.users import add_user
from reviewer.audit.actions import start_audit
from reviewer.codebooks.actions import save_draft
from reviewer.detectors.actions import add_suppression, save_rule
from reviewer.gate.actions import propose
from reviewer.gate.policies.actions import add_policy
from reviewer.projects.actions import set_role, upload_file
from reviewer.projects.invitations.actions import invite
from reviewer.results.actions.imports import import_labels
from reviewer.timeline.actions import add_comment, add_finding
from reviewer.triage.actions import perform
from scoring.codebooks import builtin
from scoring.custom.rules import Rule
from scoring.custom.suppressions import Suppression
from scoring.gate.policies.fitting import calibrate
from scoring.gate.policies.scenarios import scenario_of
from tests.support.gate import stale
from tests.support.routes import PARAMETER
from tests.support.scenarios import stale_cache_records
from tests.support.studies import label_all, start, take
from tests.support.traces import benign, jsonl, leaking

ROLES = {"lead": "lead", "analyst": "analyst", "author": "analyst", "reviewer": "reviewer", "partner": "reviewer"}


@dataclass
class World:
    project: Project
    people: dict[str, User]  # by the keys of `ROLES`
    values: dict[str, object]  # for each parameter of a route


def codebook_named(name):
    return builtin("leaky-example").source.replace("leaky-example", name)


@cache
def small_policy():
    return calibrate([scenario_of(each) for each in stale_cache_records()])


def build_world(name):
    """Its text all holds `name`. The author made what an analyst can make, and the reviewer holds the seat."""
    project = Project.objects.create(name=name)
    people = {who: add_user(f"{name}-{who}") for who in ROLES}
    members = {who: set_role(project, user.username, ROLES[who]) for who, user in people.items()}
    lead, author = members["lead"], members["author"]

    traces = [leaking(f"{name}-1", user=f"Open {name}."), benign(f"{name}-2", user=f"Read {name}.")]
    upload = upload_file(project, ContentFile(jsonl(traces), name=f"{name}.jsonl"))
    suppression = Suppression(reason=name, pattern=name)
    add_suppression(project.pk, suppression)
    save_rule(project.pk, Rule(name="security-endpoint", pattern=f"{name}-rule"), new=True)
    ledger.work()
    audit = start_audit(lead, QueryDict(), "security-endpoint")
    ledger.work()
    trace, other = project.traces.order_by("pk")

    evidence = [{"pointer": "/messages/0/content", "start": 0, "end": 4}]
    finding = add_finding(author, trace, risk="DataLeak", severity="high", explanation=name, evidence=evidence)
    study = start(project, [people["reviewer"], people["partner"]], name=name)
    label_all(study, people["partner"], note=name)
    seat = take(study, people["reviewer"])
    invite(lead, "reviewer", study)
    dismissal = perform(lead, project.traces.filter(pk=other.pk), {"state": "dismissed", "note": name})
    issue_token(people["author"], name)

    values = {
        "project_id": project.pk,
        "member_id": members["partner"].pk,
        "user_id": people["partner"].pk,
        "upload_id": upload.pk,
        "trace_id": trace.pk,
        "other_id": other.pk,
        "finding_id": finding.pk,
        "comment_id": add_comment(author, trace, text=name, evidence=evidence).pk,
        "change_id": perform(author, project.traces.filter(pk=trace.pk), {"tag": name, "note": name}).pk,
        "view_id": project.saved_views.create(name=name, query="state=open", author=author.user).pk,
        # The judge has no endpoint, so no request can make it call one.
        "run_id": project.judge_runs.create(model=name, setting="fine").pk,
        # No host is allowed, so no request can make it call one.
        "alert_id": project.alerts.create(author=lead.user, name=name, url="http://127.0.0.1/").pk,
        "suppression_id": suppression.id,
        "audit_id": audit.pk,
        "number": 0,
        "codebook_id": save_draft(project, codebook_named(name)).pk,
        "name": "security-endpoint",  # a shipped codebook, and a rule
        "study_id": study.pk,
        "item_id": seat.item_id,
        "import_number": import_labels(study, ContentFile(f"id,label\n{name}-1,{name}".encode(), name=name)).number,
        "assignment_id": seat.pk,
        "invitation_id": project.invitations.get().pk,
        "policy_id": add_policy(lead, small_policy(), name).pk,
        "clearing_id": study.clearings.create(dismissal=dismissal, target=0.05, bound=0.04, harmless=[]).pk,
        "decision_id": propose(lead, stale(id=name)).pk,
        "job_id": Job.objects.create(project=project, handler="none", failed=True).pk,
        "token_id": people["author"].api_tokens.get().pk,
        "token": "unknown",
        "suffix": "jsonl",
    }
    return World(project, people, values)


def filled(route, values):
    missing = [name for name in PARAMETER.findall(route) if name not in values]
    assert not missing, f"{route} cannot be requested: give the world a value for {', '.join(missing)}"
    return PARAMETER.sub(lambda name: str(values[name[1]]), route)
