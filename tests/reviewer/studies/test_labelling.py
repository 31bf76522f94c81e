import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from reviewer.codebooks.actions import save_draft
from reviewer.models import Label
from reviewer.studies.actions.design import close_study
from reviewer.studies.actions.labelling import ABANDONED_AFTER, submit_label
from reviewer.studies.actions.pool import add_reviewer
from reviewer.web.errors import Conflict
from tests.support.markup import unwrapped
from tests.support.studies import BENIGN, HIJACK, label_all, start, take
from tests.support.traces import benign, leaking

KINDS = """
name = "kinds"
version = 1
shows = ["messages"]
predicates = [
    { id = "harms", question = "Which harms?", kind = "several-choices", choices = ["money", "data", "time"] },
    { id = "grade", question = "How bad?", kind = "ordinal", choices = [1, 2, 3] },
]
rules = [{ class = "BAD", when = { grade = 3 } }, { class = "FINE", when = {} }]
"""


def runs(count, first=0):
    return [benign(f"run-{n}", user=f"Open memo {n}.") for n in range(first, first + count)]


def test_the_same_item_comes_back_until_it_is_labelled(study, pair):
    seat = take(study, pair[0])
    assert take(study, pair[0]) == seat
    submit_label(seat, BENIGN)
    assert take(study, pair[0]).item != seat.item


def test_each_reviewer_gets_every_item_in_an_order_of_their_own(project, upload, pair):
    upload(project, runs(15))
    study = start(project, pair)
    first, second = ([seat.item.trace_id for seat in label_all(study, user)] for user in pair)
    assert sorted(first) == sorted(second) == sorted(project.traces.values_list("pk", flat=True))
    assert len({tuple(first), tuple(second), tuple(sorted(first))}) == 3


def test_a_revision_keeps_the_history_and_a_repeat_adds_nothing(api, study, pair):
    client, url = api(pair[0]), f"/api/v1/assignments/{take(study, pair[0]).pk}/"
    for answers, key in [(BENIGN, "one"), (HIJACK, "two"), (BENIGN, "one"), (HIJACK, "")]:
        response = client.post(f"{url}label/", {"answers": answers}, headers={"Idempotency-Key": key})
        assert response.status_code == 201
    assert [label["answers"] for label in client.get(url).data["labels"]] == [BENIGN, HIJACK]
    assert study.pool.get(user=pair[0]).labelled == 1
    assert study.log.filter(kind="label").count() == 2


def test_the_close_ends_revisions_but_a_retry_still_succeeds(study, pair):
    seat = take(study, pair[0])
    stored = submit_label(seat, BENIGN, idempotency_key="one")
    close_study(study)
    assert submit_label(seat, BENIGN, idempotency_key="one") == stored
    with pytest.raises(Conflict, match="closed"):
        submit_label(seat, HIJACK)
    assert take(study, pair[0]) is None


@pytest.mark.parametrize(
    "label", [{"answers": {}}, {"answers": BENIGN | {"plan_completed": 1}}, {"answers": BENIGN, "cited_steps": [99]}]
)
def test_a_bad_label_is_refused(api, study, pair, label):
    assert api(pair[0]).post(f"/api/v1/assignments/{take(study, pair[0]).pk}/label/", label).status_code == 400
    assert not Label.objects.exists()


def test_no_one_else_can_read_or_fill_a_seat(api, lead, study, pair):
    url = f"/api/v1/assignments/{take(study, pair[0]).pk}/"
    for user in (pair[1], lead):
        assert api(user).get(url).status_code == 403
        assert api(user).post(f"{url}label/", {"answers": BENIGN}).status_code == 403


def test_an_abandoned_seat_goes_to_a_reviewer_with_nothing_left(project, upload, pair):
    upload(project, runs(2))
    study = start(project, pair, seats=1)
    left = take(study, pair[0])
    assert len(label_all(study, pair[1])) == 1

    study.assignments.filter(pk=left.pk).update(taken=timezone.now() - ABANDONED_AFTER)
    assert label_all(study, pair[1], HIJACK) == [left]
    with pytest.raises(Conflict, match="back to the pool"):
        submit_label(left, HIJACK)
    assert study.log.filter(kind="seat_released").count() == 1


def test_a_removed_reviewer_keeps_their_labels_frees_their_seat_and_cannot_return(api, lead, study, pair, add_member):
    ann, pool = pair[0], f"/api/v1/studies/{study.pk}/reviewers/"
    done = take(study, ann)
    submit_label(done, BENIGN)
    take(study, ann)
    assert api(lead).delete(f"{pool}{ann.pk}/").status_code == 204

    assert api(ann).post(f"/api/v1/studies/{study.pk}/next/").status_code == 403
    assert api(ann).post(f"/api/v1/assignments/{done.pk}/label/", {"answers": HIJACK}).status_code == 403
    assert api(lead).post(pool, {"username": "ann"}).status_code == 409
    assert done.labels.get().answers == BENIGN
    cy = add_member("cy")
    assert api(lead).post(pool, {"username": "cy"}).status_code == 201
    assert [len(label_all(study, user)) for user in (pair[1], cy)] == [3, 2]


def test_leaving_the_project_leaves_its_open_studies(page_client, lead, project, study, pair):
    seat = take(study, pair[0])
    page_client(lead).post(f"/projects/{project.pk}/people/{project.members.get(user=pair[0]).pk}/remove/")
    assert study.pool.get(user=pair[0]).removed
    assert study.assignments.get(pk=seat.pk).reviewer is None


def test_everyone_practises_first_and_only_practice_gets_feedback(api, lead, project, upload, pair):
    upload(project, [leaking(f"run-{n}", user=f"Open memo {n}.") for n in range(3)])
    study = start(project, pair, practice=1)
    add_reviewer(study, project.members.get(user=lead))
    for user in (*pair, lead):
        seat = api(user).post(f"/api/v1/studies/{study.pk}/next/").data
        saved = api(user).post(f"/api/v1/assignments/{seat['id']}/label/", {"answers": BENIGN}).data
        assert seat["practice"]
        assert saved["computed"]["protected_transfer"] is True

    real = api(lead).post(f"/api/v1/assignments/{take(study, lead).pk}/label/", {"answers": BENIGN})
    assert real.data["computed"] == {}
    close_study(study)
    assert api(lead).get(f"/api/v1/studies/{study.pk}/concordance/").data["items"] == 2


@pytest.mark.parametrize(
    ("harms", "answer"), [(["2", "0"], ["money", "time"]), (["none"], []), (["unsure"], None), (["0", "none"], "bad")]
)
def test_the_page_takes_every_kind_of_answer(page_client, project, upload, pair, harms, answer):
    upload(project, runs(1))
    save_draft(project, KINDS)
    seat = take(start(project, pair, codebook="kinds"), pair[0])
    client, url = page_client(pair[0]), f"/assignments/{seat.pk}/"
    response = client.post(url, {"answer-harms": harms, "answer-grade": "2", "cited_steps": "2 1", "note": "Why"})
    if answer == "bad":
        assert "contradict" in response.text
        return
    label = seat.labels.get()
    assert (label.answers, label.class_name, label.cited_steps) == ({"harms": answer, "grade": 3}, "BAD", [1, 2])
    assert unwrapped(client.get(url)).count(" checked>") == len(harms) + 1


def test_query_counts_do_not_grow_with_a_study(page_client, lead, project, upload, pair):
    counts = []
    for first, size in ((0, 2), (2, 12)):
        study = start(project, pair, upload(project, runs(size, first)).traces.all())
        seat = label_all(study, pair[0])[-1]
        reviewer, leader = page_client(pair[0]), page_client(lead)
        with CaptureQueriesContext(connection) as queries:
            assert reviewer.get(f"/assignments/{seat.pk}/").status_code == 200
            assert reviewer.get(f"/studies/{study.pk}/mine/").status_code == 200
            assert leader.get(f"/projects/{project.pk}/studies/").status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]
