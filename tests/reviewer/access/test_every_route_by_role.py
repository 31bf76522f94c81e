"""Every route and method, called by everyone, against the table in `who_may.py`."""

import pytest
from django.test import Client

from reviewer.accounts.tokens import issue_token
from reviewer.accounts.users import add_user
from reviewer.projects.actions import set_role
from tests.reviewer.access import who_may
from tests.reviewer.access.who_may import rules_for
from tests.support.planted import both_doors
from tests.support.routes import PARAMETER, TURNED_AWAY, routes, visit
from tests.support.world import build_world, codebook_named, filled

pytestmark = pytest.mark.django_db
# Parameters that are no row's id.
SHARED = {"name", "number", "import_number", "suffix", "token", "suppression_id"}


def turned_away(answer):
    return answer.status in TURNED_AWAY or (answer.status == 302 and "/accounts/login/?next=" in answer.text)


def with_token(user, scope, project):
    headers = {"Authorization": f"Token {issue_token(user, 'limited', scope, project)}"}
    return Client(raise_request_exception=False, headers=headers)


def test_each_route_admits_those_in_the_table_and_no_one_else():
    world, other = build_world("canaryours"), build_world("theirs")
    lead = world.people["lead"]
    set_role(other.project, lead.username, "lead")
    callers = {who: both_doors(user) for who, user in world.people.items()} | {
        "admin": both_doors(add_user("admin", admin=True)),
        "stranger": both_doors(other.people["lead"]),
        "uploader": with_token(lead, "uploads", world.project),
        "gatekeeper": with_token(lead, "gate", world.project),
        "elsewhere": with_token(lead, "uploads", other.project),
        "anonymous": Client(raise_request_exception=False),
    }
    assert callers.keys() == who_may.ANYONE
    outsiders, wrong = who_may.ANYONE - who_may.MEMBERS - {"uploader", "gatekeeper"}, []
    for path in (filled(route, world.values) for route in routes()):
        rules = rules_for(path)
        # A page can ignore the method, so one that the table does not list must at least keep the others out.
        unlisted = [] if path.startswith("/api/") else sorted({"GET", "POST", "DELETE"} - rules.keys())
        for method in (*rules, *unlisted):
            allowed = rules.get(method, set().union(*rules.values()))
            for who in callers if method in rules else {"analyst", "reviewer", "stranger", "anonymous"} - allowed:
                answer = visit(callers[who], method, path, {"name": "another"})
                told = who in outsiders and "canaryours" in answer.text and path != "/server/" and "/jobs/" not in path
                # To an outsider, a project's object does not exist.
                betrayed = who == "stranger" and answer.status == 403 and allowed != who_may.ADMIN
                if turned_away(answer) == (who in allowed) or answer.status >= 500 or told or betrayed:
                    wrong.append(f"{who}: {answer}")
    assert not wrong, "\n".join(wrong)


def test_an_unknown_route_fails_the_test(monkeypatch):
    monkeypatch.delitem(who_may.PAGES, "home")
    with pytest.raises(AssertionError, match="who may call home"):
        rules_for("/")


def test_my_project_opens_no_door_to_an_object_of_another():
    mine, theirs = build_world("mine"), build_world("canarytheirs")
    client, wrong = both_doors(mine.people["lead"]), []
    for route in routes():
        names = [name for name in PARAMETER.findall(route) if name not in SHARED]
        for name in names if len(names) > 1 else ():
            path = filled(route, mine.values | {name: theirs.values[name]})
            answers = [visit(client, method, path, {}) for method in rules_for(path)]
            wrong += [str(each) for each in answers if each.status != 404]
    assert not wrong, "\n".join(wrong)


def test_an_id_in_a_query_or_a_body_reaches_no_other_project():
    mine, theirs = build_world("mine"), build_world("canarytheirs")
    client, ids = both_doors(mine.people["lead"]), theirs.values
    trace, reviewer = ids["trace_id"], theirs.people["reviewer"].username
    query = f"state=any&upload={ids['upload_id']}&like={ids['finding_id']}&change={ids['change_id']}&trace={trace}"
    query += f"&truth=study:{ids['study_id']}&subject=run:{ids['run_id']}&finding={ids['finding_id']}"
    query += f"&against={ids['codebook_id']}&view={ids['view_id']}&as=jsonl"
    answers = [visit(client, "GET", f"{filled(route, mine.values)}?{query}") for route in routes()]
    assert [str(each) for each in answers if "canarytheirs" in each.text] == []

    project = f"/projects/{mine.project.pk}"
    client.post(f"/api/v1{project}/triage/", {"traces": [trace], "state": "dismissed"}, "application/json")
    client.post(f"{project}/triage/act/", {"traces": [trace], "state": "dismissed"})
    client.post(f"/studies/{mine.values['study_id']}/reviewers/", {"username": reviewer})
    client.post(f"{project}/codebooks/edit/", {"replacing": ids["codebook_id"], "source": codebook_named("another")})
    assert not theirs.project.traces.filter(pk=trace, standing__state="dismissed").exists()
    assert theirs.people["reviewer"].pools.count() == 1
    assert theirs.project.codebooks.get(pk=ids["codebook_id"]).name == "canarytheirs"


def test_a_session_does_not_open_the_api_and_a_page_needs_its_csrf_token(project, lead):
    client = Client(enforce_csrf_checks=True)
    client.force_login(lead)
    assert client.get("/api/v1/projects/").status_code == 401
    assert client.post(f"/projects/{project.pk}/delete/", {"name": project.name}).status_code == 403
