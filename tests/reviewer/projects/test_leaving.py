import pytest
from django.urls import reverse

from reviewer.models.triage import Standing
from reviewer.projects.actions import create_project, remove_member, set_role
from reviewer.triage.actions import Actor, assign, undo
from tests.support.studies import start, take
from tests.support.traces import benign


def assignees(project):
    standings = Standing.objects.filter(trace__project=project).order_by("pk")
    return list(standings.values_list("assignee__username", flat=True))


def give(project, lead, username, **which):
    return assign(Actor(project.pk, lead), project.traces.filter(**which), username)


@pytest.mark.parametrize(("becomes", "keeps"), [(None, None), ("reviewer", None), ("lead", "cy")])
def test_traces_return_to_the_queue_when_their_assignee_cannot_triage(
    project, upload, lead, add_member, page_client, becomes, keeps
):
    cy = add_member("cy", "analyst")
    elsewhere = create_project(lead, "Elsewhere")
    set_role(elsewhere, "cy", "analyst")
    for each in (project, elsewhere):
        upload(each, [benign("one"), benign("two")])
        give(each, lead, "cy", external_id="one")
        give(each, lead, "lead", external_id="two")

    if becomes:
        set_role(project, "cy", becomes)
    else:
        page_client(lead).post(reverse("remove_person", args=[project.pk, project.members.get(user=cy).pk]))
    assert assignees(project) == [keeps, "lead"]
    assert assignees(elsewhere) == ["cy", "lead"]


def test_undoing_gives_no_trace_back_to_someone_who_left(project, upload, lead, add_member):
    cy = add_member("cy", "analyst")
    upload(project, [benign()])
    give(project, lead, "cy")
    taken_over = give(project, lead, "lead")
    remove_member(project.members.get(user=cy))
    undo(taken_over)
    assert assignees(project) == [None]


def test_the_item_that_a_leaver_held_goes_to_another_reviewer(project, upload, pair):
    upload(project, [benign()])
    study = start(project, pair, seats=1)
    held = take(study, pair[0])
    assert take(study, pair[1]) is None
    remove_member(project.members.get(user=pair[0]))
    assert take(study, pair[1]).item == held.item
