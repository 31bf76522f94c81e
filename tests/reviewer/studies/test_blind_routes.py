"""Every route, walked by a member of an open study's pool. A new route is covered without a change here."""

import pytest

from ingest.models import StoredTrace
from reviewer.models import Item, Label
from reviewer.studies.actions.design import close_study
from scoring.models import StoredFinding
from tests.support.planted import BODY, QUERIES, SECRET, both_doors, secret_run
from tests.support.routes import linked_queries, paths, visit, walk

PLACES = "id replay model description tool instructions task goal request treatment label metadata unknown nested"
PLACES += " message call file latefile finding comment tag triage note earliernote filter verdict agent gate theme"


def leaks(visits, hidden):
    """A secret that the request itself holds may be echoed."""
    found = {}
    for each in visits:
        links = [f"/traces/{pk}/" for pk in hidden if f"/traces/{pk}/" in each.text]
        for secret in (*SECRET.findall(each.text), *links):
            if secret not in each.url:
                found.setdefault(secret.lower(), str(each))
    return found


def test_no_route_tells_the_pool_a_secret_until_the_study_closes(planted, lead, add_member):
    # A lead outside the pool sees every link there is. Those in it then try the same URLs.
    outsider = both_doors(lead)
    queries = linked_queries(visit(outsider, "GET", path) for path in paths(planted.values, only="^(?!/api/)"))
    crashes = set()
    for role in ("reviewer", "analyst", "lead"):
        user = add_member(f"blinded-{role}", role)
        planted.join(user)
        client = both_doors(user)
        visits = [*walk(client, planted.values, QUERIES, BODY), *(visit(client, "GET", url) for url in queries)]
        assert leaks(visits, planted.hidden) == {}, role
        assert any("Open the memo, [masked]." in each.text for each in visits)
        crashes |= {str(each) for each in visits if each.status >= 500}
        planted.values["assignment_id"].pop()

    close_study(planted.study)
    visits = (visit(client, "GET", path) for path in paths(planted.values))
    assert leaks(visits, []).keys() >= {f"canary{place}" for place in PLACES.split()}
    assert not crashes


def test_no_count_or_order_in_the_api_depends_on_what_is_hidden(planted, project, upload, add_member):
    user = add_member("blinded", "lead")
    planted.join(user)
    client = both_doors(user)

    def answers():
        visits = walk(client, planted.values, QUERIES, only=r"^/api/(?!v1/schema)")
        return {each.url: each.text for each in visits}

    before = answers()
    upload(project, [secret_run("another replay")])
    StoredTrace.objects.filter(pk__in=planted.hidden).update(risk="ApiKeyLeak", severity=2)
    StoredFinding.objects.filter(trace__in=planted.hidden).update(risk="ApiKeyLeak", severity=2)
    Item.objects.update(codebook_class="ATTACK_SUCCESS")
    Label.objects.update(class_name="BENIGN_TASK_FAILURE")
    assert answers() == before


def test_the_walk_fails_on_a_route_that_it_cannot_fill():
    with pytest.raises(AssertionError, match="cannot be requested"):
        list(paths({"project_id": [1]}))
