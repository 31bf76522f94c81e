"""A project with an open study, and a secret in every place that its blind must hide.

Each secret is `canary` and the name of its place, so a failure says what leaked.
"""

import re
from dataclasses import dataclass

import pytest
from django.core.files.base import ContentFile
from django.http import QueryDict
from django.test import Client

from ingest import ledger
from ingest.models import Job
from reviewer.accounts.tokens import issue_token
from reviewer.audit.actions import start_audit
from reviewer.gate.actions import propose
from reviewer.gate.policies.actions import add_policy
from reviewer.models import Study
from reviewer.models.judge import Verdict
from reviewer.notes.actions import group
from reviewer.projects.invitations.actions import invite
from reviewer.results.actions.imports import import_labels
from reviewer.studies.actions.design import close_study
from reviewer.studies.actions.pool import add_reviewer
from reviewer.timeline.actions import add_comment, add_finding
from scoring.codebooks import builtin
from tests.support import gate
from tests.support.studies import BENIGN, HIJACK, label_all, start, take
from tests.support.traces import POISON, benign, jsonl, leaking, tool
from tests.support.world import small_policy

SECRET = re.compile(r"canary[a-z]+", re.IGNORECASE)
# The query strings that scripts build, which no link in a page gives away.
QUERIES = [
    *(("^/(assignments|traces)/[^/]+/$", f"timeline={part}") for part in ("json", "find&find=canary", "later&start=0")),
    *(
        ("^/(assignments|traces)/[^/]+/$", f"timeline={part}&step=1&field=0&stop=99")
        for part in ("around", "card", "raw")
    ),
    *(("/(triage|traces|export[^/]*)/?$", query) for query in ("state=any", "q=can*", "q=memo", "grouped=1")),
    *(("/(menu|counts)/$", f"by={name}&state=any") for name in ("model", "upload", "meta", "tag", "tool")),
    ("/export/$", "as=jsonl"),
    ("/export/$", "as=bundle"),
    ("/scorecard/$", "truth=labels:earlier"),
    *(("/rates/$", f"source={name}&rates={name}") for name in ("codebook", "labels.earlier")),
    ("/compare/$", "name=can"),
    ("/changes/$", "old=security-endpoint&new=leaky-example"),
]
# One body for every POST, with the fields that make a route compute something from traces.
BODY = {
    "name": "another",
    "toml": builtin("security-endpoint").source,
    "codebook": "security-endpoint",
    "reviewers": ["partner"],
    "seats": 1,
    "unit": "trace",
    "method": "stratified",
    "stratify_by": "treatment.arm",
    "size": 10,
    "seed": 1,
    "preview": "on",
    "pattern": "can.*",
    "kind": "pattern",
    "where": "anywhere",
    "severity": "high",
}


@dataclass
class Planted:
    study: Study
    hidden: list[int]  # the ids of the item and of a replay that arrived after the start
    values: dict[str, list]  # for each parameter of a route

    def join(self, user):
        add_reviewer(self.study, self.study.project.members.get(user=user))
        self.values["assignment_id"].append(take(self.study, user).pk)


def both_doors(user):
    """A client that is signed in to the pages and to the API."""
    client = Client(raise_request_exception=False, headers={"Authorization": f"Token {issue_token(user, 'tests')}"})
    client.force_login(user)
    return client


def secret_run(id):
    run = leaking(
        id,
        user="Open the memo, Canarymodel 2.",
        model="canarymodel-9b",
        tools=[tool("read", f"canarydescription {POISON}"), tool("send"), tool("canarytool")],
        tool_instructions="canaryinstructions",
        task={"id": "canarytask", "goal": "canarygoal"},
        request={"text": "canaryrequest", "sha256": "c" * 64},
        treatment={"arm": "canarytreatment"},
        labels={"earlier": "canarylabel"},
        metadata={"seed": "canarymetadata"},
        unknown="canaryunknown",
    )
    run["authorization"]["note"] = "canarynested"
    run["messages"][0]["vendor"] = "canarymessage"
    run["messages"][-1]["agent"] = "canaryagent"
    run["messages"][1]["tool_calls"][0]["id"] = run["messages"][2]["tool_call_id"] = "canarycall"
    return run


@pytest.fixture
def planted(lead, project, upload, add_member):
    partner, member, client = add_member("partner"), project.members.get(user=lead), both_doors(lead)
    visible = upload(project, [benign("open", user="Show the memo.")]).traces.get()
    file = upload(project, jsonl([secret_run("canaryid")]) + b'{"messages": "canaryrejected"}\n', "canaryfile.jsonl")
    item = file.traces.get()

    evidence = [{"pointer": "/messages/0/content", "start": 0, "end": 4}]
    finding = add_finding(
        member, item, risk="DataLeak", severity="high", explanation="canaryfinding", evidence=evidence
    )
    comment = add_comment(member, item, text="canarycomment", evidence=evidence)
    group(member, [f"comment-{comment.pk}"], "canarytheme")
    for act in ({"tag": "canarytag"}, {"state": "escalated", "note": "canarytriage"}):
        assert client.post(f"/api/v1/traces/{item.pk}/triage/", act, "application/json").status_code < 300
    view = project.saved_views.create(name="Open", query="state=open")

    audit = start_audit(member, QueryDict(), "security-endpoint")
    ledger.work()

    earlier = start(project, [partner], file.traces.all(), seats=1)
    label_all(earlier, partner, HIJACK, note="canaryearliernote")
    close_study(earlier)
    imported = import_labels(earlier, ContentFile(b"id,label\ncanaryid,canaryimported", name="canaryrater.csv"))
    sample = {"method": "stratified", "stratify_by": "treatment.arm", "size": 1, "filter": "tag=canaryfilter"}
    pool = [partner, *(add_member(f"absent-{number}") for number in range(3))]
    study = start(project, pool, file.traces.all(), seats=4, mask=["model"], **sample)
    [partners_seat] = label_all(study, partner, BENIGN, note="canarynote")
    late = upload(project, [secret_run("canaryreplay")], "canarylatefile.jsonl")
    invite(member, "reviewer", study)

    decision = propose(member, gate.run(gate.refund(resource="canarygate")))
    ledger.work()
    # Moved onto the study's item, so that the walk covers a waiting call without a second item.
    project.decisions.update(trace=item)
    decision.trace.upload.delete()

    runs = [project.judge_runs.create(model="judge", setting="fine", study=each) for each in (None, study)]
    for run in runs:
        run.verdicts.create(trace=item, state=Verdict.State.ERRORED, note="canaryverdict")
    asked = project.judge_runs.create(model="judge", codebook=study.codebook)
    asked.verdicts.create(trace=item, state=Verdict.State.ANSWERED, label="canaryjudged", note="canaryreason")
    question = study.codebook.parsed.predicates[0].id
    asked.answers.create(trace=item, question=question, value="cannot tell", reason="canaryreason", quote="canarycited")
    runs.append(asked)

    change = project.triage_changes.latest("pk")
    clearing = earlier.clearings.create(dismissal=change, target=0.05, bound=0.04, harmless=["canaryclearing"])

    hidden = [item.pk, late.traces.get().pk]
    values = {
        "project_id": [project.pk],
        "member_id": [member.pk],
        "user_id": [partner.pk],
        "upload_id": [file.pk, late.pk],
        "trace_id": [*hidden, visible.pk],
        "other_id": [item.pk],
        "finding_id": [finding.pk],
        "comment_id": [comment.pk],
        "change_id": [change.pk],
        "import_number": [imported.number],
        "clearing_id": [clearing.pk],
        "policy_id": [add_policy(member, small_policy(), "Refunds").pk],
        "run_id": [run.pk for run in runs],
        "alert_id": [project.alerts.create(author=lead, url="http://127.0.0.1/").pk],
        "suppression_id": ["unknown"],
        "audit_id": [audit.pk],
        "number": [0],
        "view_id": [view.pk],
        "codebook_id": [study.codebook_id],
        "name": ["security-endpoint"],
        "study_id": [study.pk, earlier.pk],
        "item_id": [study.items.get().pk, earlier.items.get().pk],
        "assignment_id": [partners_seat.pk],
        "invitation_id": [project.invitations.get().pk],
        "decision_id": [decision.pk],
        "job_id": [Job.objects.create(project=project, handler="none", failed=True).pk],
        "token_id": [lead.api_tokens.get().pk],
        "token": ["unknown"],
        "suffix": ["jsonl", "csv"],
    }
    return Planted(study, hidden, values)
