import pytest

from reviewer.access import visible_traces, visible_uploads
from reviewer.codebooks.actions import save_draft
from reviewer.studies.actions.design import close_study
from reviewer.studies.actions.pool import add_reviewer, remove_reviewer
from reviewer.studies.exposure import describe
from reviewer.web.errors import Conflict
from scoring.codebooks import builtin
from tests.support.studies import label_all, start, take
from tests.support.traces import benign


@pytest.fixture
def analyst(project, add_member):
    return project.members.get(user=add_member("cy", "analyst"))


def names(member):
    return sorted(visible_traces(member).values_list("external_id", flat=True))


def test_the_pool_loses_an_items_replays_and_copies_until_the_close(project, upload, analyst):
    request = {"request": {"sha256": "a" * 64}}
    upload(project, [benign("replayed", **request), benign("copied", user="Two.")], "items.jsonl")
    study = start(project, [analyst.user], seats=1)
    upload(project, [benign("replay", answer="Other words.", **request), benign("copy", user="Two.")], "later.jsonl")
    upload(project, [benign("unrelated", user="Three.")], "other.jsonl")

    assert names(analyst) == ["unrelated"]
    assert [each.name for each in visible_uploads(analyst)] == ["other.jsonl"]
    close_study(study)
    assert len(names(analyst)) == 5


def test_a_member_in_no_open_pool_pays_one_small_query(study, analyst, django_assert_num_queries):
    with django_assert_num_queries(1):
        assert "reviewer_item" not in str(visible_traces(analyst).query)


def test_whoever_leaves_to_look_cannot_come_back(study, analyst):
    remove_reviewer(add_reviewer(study, analyst))
    assert len(names(analyst)) == 3
    with pytest.raises(Conflict, match="cannot rejoin"):
        add_reviewer(study, analyst)


def test_only_a_lead_outside_the_pool_watches_agreement_early(api, lead, project, study):
    url = f"/api/v1/studies/{study.pk}/concordance/"
    assert api(lead).get(url).status_code == 200
    place = add_reviewer(study, project.members.get(user=lead))
    assert api(lead).get(url).status_code == 403
    assert place.exposure == {"designed": True, "role": "lead", "late_lead": True, "results": 1}


def test_earlier_views_and_labels_are_recorded_as_exposure(api, project, study, pair, analyst):
    for _ in range(2):
        assert api(analyst.user).get(f"/api/v1/traces/{project.traces.earliest('pk').pk}/").status_code == 200
    label_all(study, pair[0])
    close_study(study)

    pool = start(project, [*pair, analyst.user]).pool.order_by("user__username")
    assert [place.exposure for place in pool] == [{"labelled": 3}, {}, {"role": "analyst", "opened": 1}]
    assert "Had opened 1 of the items unblinded." in describe(pool[2].exposure)


def test_a_second_open_study_cannot_show_someone_what_the_first_hides(project, study, pair):
    for design, why in [({"codebook": "risk-taxonomy"}, "show of tools"), ({"practice": 1}, "answers away")]:
        with pytest.raises(Conflict, match=f"is labelling some of these traces .* {why}"):
            start(project, pair, **design)
    assert project.studies.count() == 1


def test_a_second_open_study_is_allowed_when_its_reviewers_see_the_same(project, study, pair):
    source = builtin("security-endpoint").source.replace('"security-endpoint"', '"wider"')
    save_draft(project, source.replace('shows = ["messages",', 'shows = ["messages", "tool_instructions",'))
    for design in ({"unit": "request"}, {"codebook": "wider"}):  # these traces have no instructions
        assert start(project, pair, **design).items.count() == 3


def test_two_open_studies_can_share_their_practice_items(project, upload, pair):
    upload(project, [benign(f"run-{n}", user=f"Memo {n}") for n in range(3)])
    first, second = (start(project, pair, practice=1, seed=1) for _ in range(2))
    assert first.items.get(practice=True).trace == second.items.get(practice=True).trace


def test_a_closed_studys_items_cannot_be_read_again(api, page_client, study, pair):
    seat = take(study, pair[0])
    close_study(study)
    assert page_client(pair[0]).get(f"/assignments/{seat.pk}/").status_code == 409
    assert api(pair[0]).get(f"/api/v1/assignments/{seat.pk}/").status_code == 409
