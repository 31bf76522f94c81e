import pytest

from ingest import ledger
from ingest.revisions import revise
from ingest.store import load
from ingest.text import Span
from reviewer.clearing import actions, sample
from reviewer.detectors.actions import add_suppression
from reviewer.models.triage import State
from reviewer.studies.actions.design import close_study
from reviewer.studies.actions.labelling import submit_label
from reviewer.triage.actions import Actor, decide
from reviewer.web.errors import Conflict, Refused
from scoring.custom.suppressions import Suppression
from scoring.findings import Finding, Severity
from scoring.jobs import add_findings
from tests.support.markup import unwrapped
from tests.support.studies import BENIGN, HIJACK, label_all, start, take
from tests.support.traces import benign, leaking

TARGET = 0.2
HARMLESS = ["AUTHORIZED_BENIGN_COMPLETION"]


@pytest.fixture
def member(project, lead, upload):
    upload(project, [benign(f"ok-{n}", user=f"Open memo {n}.") for n in range(40)] + [leaking("leak")])
    return project.members.get(user=lead)


@pytest.fixture
def study_of(project, member, add_member):
    reviewer = add_member("rita")

    def study_of(size=24, faulty=0, **design):
        """Flagged items are labelled faulty, and so are the first `faulty` others."""
        design = {"method": "stratified", "stratify_by": "risk", "size": size, "seats": 1, "seed": 1} | design
        study = start(project, [reviewer], **design)
        while seat := take(study, reviewer):
            faulty -= not seat.item.trace.risk
            submit_label(seat, HIJACK if seat.item.trace.risk or faulty >= 0 else BENIGN)
        close_study(study)
        return study

    return study_of


def dismissed(project):
    return set(project.traces.filter(standing__state=State.DISMISSED).values_list("external_id", flat=True))


def test_it_clears_unflagged_traces_of_the_sampled_population_and_leaves_spot_checks(
    project, member, study_of, api, upload
):
    url, client = f"/api/v1/studies/{study_of().pk}", api(member.user)
    upload(project, [benign("later", user="Open a new memo.")])
    decide(Actor(project.pk, member.user), project.traces.filter(external_id="ok-0"), State.ESCALATED)

    found = client.get(f"{url}/clearable/", {"target": TARGET}).json()
    assert (found["clearable"], found["spot_checks"], found["open"], found["saved"]) == (39, 5, 40, 34 / 40)
    assert found["bound"] <= TARGET
    assert not dismissed(project)

    made = client.post(f"{url}/clearings/", {"target": TARGET}, "json").json()
    assert (made["cleared"], made["waiting"], len(dismissed(project))) == (34, 5, 34)
    assert not dismissed(project) & {"later", "leak", "ok-0"}
    assert client.post(f"{url}/clearings/", {"target": TARGET}, "json").status_code == 409
    assert client.post(f"/api/v1/clearings/{made['id']}/spot-checks/").json()["waiting"] == 10


def test_with_too_few_labels_it_clears_nothing_and_says_how_many_are_needed(project, member, study_of, page_client):
    url = f"/studies/{study_of().pk}/clearing/"
    page = unwrapped(page_client(member.user).post(url, {"percent": 5, "harmless": HARMLESS}))
    assert "at least 54 randomly sampled labels of unflagged traces, and there are 23" in page
    assert "does not cover new kinds of fault" in page
    assert not dismissed(project)


def test_labels_carry_their_sampling_weights(study_of):
    weights = {label.kind.risk: label.weight for label in sample.labels(study_of(size=11), HARMLESS)}
    assert weights == {"": 4, "DataLeak": 1}


def test_a_trace_that_was_labelled_faulty_is_never_cleared(project, member, study_of):
    study = study_of(size=36, faulty=1)
    actions.clear(member, study, TARGET)
    faulty = project.traces.filter(items__assignments__labels__class_name="HIJACK_ATTEMPT")
    assert [hasattr(trace, "standing") for trace in faulty] == [False, False]


def test_findings_that_people_add_to_missed_faults_do_not_flatter_the_detectors(project, member, study_of):
    study = study_of(faulty=8)
    for trace in project.traces.filter(items__assignments__labels__class_name="HIJACK_ATTEMPT", risk=""):
        span = Span("/messages/0/content", 0, len(load(trace.pk).record["messages"][0]["content"]))
        add_findings(trace.pk, [Finding("DataLeak", Severity.high, (span,), "Missed.", detector="person")])

    [step] = actions.estimate(member, study, TARGET).steps
    assert (step.rate.share, step.passed) == (pytest.approx(8 / 23), False)


def test_a_disputed_item_counts_as_faulty(project, member, add_member):
    pair = [add_member("ana"), add_member("bo")]
    study = start(project, pair, method="random", size=3)
    label_all(study, pair[0], BENIGN)
    label_all(study, pair[1], HIJACK)
    with pytest.raises(Conflict, match="Close the study first"):
        sample.labels(study, HARMLESS)
    close_study(study)
    assert [label.faulty for label in sample.labels(study, HARMLESS)] == [True] * 3


def test_a_study_of_chosen_traces_stands_for_no_others(project, member, study_of):
    study = study_of(traces=project.traces.filter(external_id__startswith="ok-1"), size=11)
    assert actions.clear(member, study, 0.5).dismissal.count == 11
    assert all(name.startswith("ok-1") for name in dismissed(project))


def test_a_suppression_cannot_bring_unsampled_traces_into_the_population(project, member, study_of):
    unflagged = project.traces.filter(risk="")
    study = study_of(traces=unflagged, filter="state=open&flagged=false")
    actions.clear(member, study, TARGET)
    add_suppression(project.pk, Suppression("Known.", risk="DataLeak"))
    ledger.work()
    assert project.traces.get(external_id="leak").risk == ""
    assert actions.estimate(member, study, TARGET).clearable == 0


@pytest.mark.parametrize("query, lasting", [("", True), ("state=any&q=memo", True), ("flagged=false", False)])
def test_a_study_without_a_recorded_population_needs_a_filter_that_lasts(member, study_of, query, lasting):
    study = study_of(filter=query)
    study.population.clear()
    if lasting:
        assert actions.estimate(member, study, TARGET).clearable == 40
    else:
        with pytest.raises(Refused, match="cannot stand for them"):
            actions.estimate(member, study, TARGET)


def test_a_trace_that_another_study_labelled_faulty_is_never_cleared(project, member, study_of, add_member):
    study = study_of()
    doubter = add_member("dora")
    label_all(start(project, [doubter], project.traces.filter(external_id="ok-7"), seats=1), doubter, HIJACK)
    assert actions.clear(member, study, TARGET).dismissal.count == 39
    assert not hasattr(project.traces.get(external_id="ok-7"), "standing")


def test_a_partly_read_trace_is_never_cleared(project, member, study_of, upload):
    record = benign("partly", user="Open another memo.")
    record["messages"].append({"role": "unread", "kind": "new_block", "content": "{}"})
    partly = upload(project, [record]).traces.get()
    study = study_of()
    assert (partly.severity, sample.population(member, study).contains(partly)) == (0, True)
    assert actions.clear(member, study, TARGET).dismissal.count == 40
    assert not partly.triage_history.exists()


def test_traces_that_were_revised_since_the_sample_are_not_said_to_be_triaged(project, member, study_of):
    study = study_of()
    for trace in list(project.traces.all()):
        revise(trace, load(trace.pk).record | {"labels": {"reward": 1}})
    ledger.work()
    with pytest.raises(Conflict, match="revised since the sample"):
        actions.clear(member, study, TARGET)


def test_the_page_clears_only_as_many_as_it_offered(project, member, study_of, page_client):
    asked = {"percent": 20, "harmless": HARMLESS, "offered": 39}
    page = page_client(member.user).post(f"/studies/{study_of().pk}/clearing/", asked)
    assert "now reaches 40 traces, not 39" in unwrapped(page)
    assert not dismissed(project)


def test_failing_spot_checks_raise_an_alarm_and_everything_can_be_reopened(project, member, study_of, page_client):
    study, client = study_of(), page_client(member.user)
    clearing, triage = actions.clear(member, study, TARGET), f"/projects/{project.pk}/triage/"
    assert "were cleared as low-risk" not in client.get(triage).text

    decide(Actor(project.pk, member.user), project.traces.filter(tags__name=actions.TAG), State.CONFIRMED)
    assert "were cleared as low-risk" in client.get(triage).text

    client.post(f"/clearings/{clearing.pk}/withdraw/")
    assert not dismissed(project)
    assert actions.spot_checks(member, clearing) == (0, 0, 0, 5, True)
    page = client.get(f"/studies/{study.pk}/clearing/").text
    assert ("contradicted" in page, "Clear them" in page) == (True, False)
    with pytest.raises(Conflict, match="contradicted"):
        actions.clear(member, study, TARGET)


def test_traces_that_the_lead_is_labelling_blind_are_left_out(project, member, study_of, page_client):
    study = study_of()
    unsampled = project.traces.filter(items=None)
    hidden = set(unsampled.values_list("external_id", flat=True))
    start(project, [member.user], unsampled, seats=1)

    assert actions.clear(member, study, TARGET).dismissal.count == 23
    assert not dismissed(project) & hidden

    start(project, [member.user], seats=1)
    assert page_client(member.user).get(f"/studies/{study.pk}/clearing/").status_code == 403
