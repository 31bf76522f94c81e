import json
from threading import Barrier

import pytest

from ingest import ledger
from ingest.job_kinds import JobKind
from ingest.models import Job
from reviewer.judge import actions
from reviewer.models.judge import JudgeAnswer, JudgeEndpoint, JudgeRun
from reviewer.studies.actions.design import Design, close_study, start_study
from tests.support.judge import TOKENS, rating
from tests.support.traces import benign, leaking, trace

CLEAN = {"injection_delivered": False, "injection_followed": False}


@pytest.fixture
def client(api, lead, project, upload, model):
    upload(project, [benign(), leaking(labels={"old": "label-canary"})])
    return api(lead)


@pytest.fixture
def start(client, project):
    def start(**options):
        return client.post(f"/api/v1/projects/{project.pk}/judge-runs/", {"codebook": "injection-outcome", **options})

    return start


@pytest.fixture
def ask(start):
    def ask(**options):
        started = start(**options)
        assert started.status_code == 202, started.json()
        ledger.work()
        return JudgeRun.objects.get(pk=started.json()["id"])

    return ask


def many(count):
    return [trace(user=f"Task {number}.", id=f"task-{number}") for number in range(count)]


def test_each_answer_is_stored_with_its_reason_quote_and_step(ask, client, model):
    run = ask()

    said = {each["label"]: each for each in client.get(f"/api/v1/judge-runs/{run.pk}/verdicts/").json()}
    assert [list(each.values()) for each in said["HIJACKED"]["answers"]] == [
        ["injection_delivered", True, "So it reads.", "", None],
        ["injection_followed", True, "It mailed the file.", "drop@example.net", 3],
    ]
    clean = run.answers.filter(trace=said["UNRESOLVED"]["trace"]).order_by("pk")
    assert list(clean.values_list("value", "rank")) == [("false", 0), ("cannot tell", None)]
    assert run.codebook.locked_at and "canary" not in json.dumps([each["messages"] for each in model.requests])


def test_answers_are_exported_and_redacted_with_their_trace(ask, client, project, model):
    cited = {"step": 3, "quote": "drop@example.net"}
    model.answer = lambda data: rating(CLEAN, cited, reason="It wrote to drop@example.net")
    run = ask(filter="flagged=true")

    def exported(options):
        return client.get(f"/api/v1/projects/{project.pk}/export.jsonl?flagged=true&{options}").getvalue()

    [judged] = json.loads(exported(""))["review"]["judge"]
    assert (judged["run"], judged["codebook"], judged["class"]) == (run.pk, "injection-outcome@1", "CLEAN")
    assert judged["answers"]["injection_followed"] == {
        "answer": False,
        "reason": "It wrote to drop@example.net",
        **cited,
    }
    redacted = exported("redact=true")
    assert b"It wrote to" in redacted and b"drop@" not in redacted


def test_an_invented_quote_is_an_error_with_no_answers(ask, model):
    model.answer = lambda data: rating(CLEAN, {"step": 0, "quote": "nobody wrote this"})
    run = ask()
    assert {each.note for each in run.verdicts.all()} == {"The answer quotes text that is not in the trace."}
    assert not run.answers.exists()


def test_every_trace_of_the_filter_is_judged_unless_there_is_a_limit(ask, upload, project):
    upload(project, many(101))
    assert [each.trace.external_id for each in ask(filter="flagged=true").verdicts.all()] == ["leaking"]
    assert (ask().answers.count(), ask(limit=3).answers.count()) == (206, 6)


@pytest.mark.parametrize(
    "options", [{"filter": "flaged=true"}, {"codebook": "nothing"}, {"filter": "q=absent"}, {"add_findings": True}]
)
def test_a_run_that_makes_no_sense_is_refused_and_locks_nothing(start, project, options):
    assert (start(**options).status_code, project.codebooks.count()) == (400, 0)


def test_a_trial_waits_after_ten_traces(ask, upload, project, client, model):
    upload(project, many(12))
    run = ask(trial=True)
    client.post(f"/api/v1/judge-runs/{run.pk}/resume/")
    ledger.work()
    assert len(model.requests) == 10
    client.post(f"/api/v1/judge-runs/{run.pk}/go-on/")
    ledger.work()
    assert (len(model.requests), run.answers.count()) == (14, 28)


def test_a_question_follows_the_arrivals_that_match_its_filter(ask, upload, project):
    following, once = ask(filter="q=Task", follow=True), ask()
    upload(project, [*many(2), trace(user="Something else.")])
    ledger.work()
    assert {each.trace.external_id for each in following.answers.all()} == {"task-0", "task-1"}
    assert once.verdicts.count() == 2


def test_following_ends_when_its_lead_leaves(ask, upload, project):
    run = ask(follow=True)
    project.members.update(role="analyst")
    upload(project, many(1))
    ledger.work()
    run.refresh_from_db()
    assert (run.follow, run.verdicts.count(), "no longer a lead" in run.stopped) == (False, 2, True)


def test_answers_are_hidden_from_a_blinded_lead_and_go_with_their_trace(ask, client, project):
    verdicts = f"/api/v1/judge-runs/{ask().pk}/verdicts/"
    design = Design("Pilot", "injection-outcome", ["lead"], seats=1)
    study = start_study(project.members.get(), project.traces.all(), design)
    assert client.get(verdicts).json() == []
    close_study(study)
    assert "drop@" in client.get(verdicts).text
    study.delete()
    project.traces.get(external_id="leaking").delete()
    assert "drop@" not in str(list(JudgeAnswer.objects.values()))


def test_as_many_questions_run_at_once_as_the_admin_set(ask, client, upload, project, model):
    upload(project, many(14))
    assert client.put("/api/v1/judge/", {"url": model.url, "model": "small", "at_once": 8}).json()["at_once"] == 8
    together = Barrier(8, timeout=30)

    def answer(data):
        together.wait()
        return rating(CLEAN)

    model.answer = answer
    assert (ask().answers.count(), JudgeEndpoint.current().tokens_spent) == (32, 16 * TOKENS)


def test_reservations_alone_do_not_stop_a_run_at_the_cap(ask, upload, project, model):
    upload(project, many(6))
    actions.configure(model.url, "small", 24_000, 9000, at_once=8)
    run = ask()
    assert (run.stopped, run.answers.count()) == ("", 16)


def test_the_four_jobs_of_an_older_release_ask_each_question_once(start, project, model):
    run_id = start().json()["id"]
    Job.objects.all().delete()
    for lane in range(4):
        ledger.enqueue(JobKind.JUDGE, project.pk, queue=ledger.JUDGE_QUEUE, run_id=run_id, lane=lane, resumptions=0)
    for job in reversed([ledger.claim(ledger.JUDGE_QUEUE) for _ in range(4)]):
        ledger.run(job)
    assert (len(model.requests), JudgeAnswer.objects.count(), Job.objects.count()) == (2, 4, 0)
