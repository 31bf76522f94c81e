import pytest
from django.template import engines
from django.test import Client

from reviewer.accounts.links import sign_in_path
from reviewer.codebooks.actions import save_draft
from reviewer.detectors.forms import RuleForm
from scoring.codebooks.writing import STARTER
from tests.support.markup import unwrapped
from tests.support.studies import label_all, start
from tests.support.traces import benign


@pytest.mark.parametrize("word", ["values", "items", "keys"])
def test_a_question_can_be_named_after_a_method_of_dict(project, upload, lead, page_client, word):
    upload(project, [benign()])
    save_draft(project, STARTER.replace("overclaims", word))
    study = start(project, [lead], codebook="my-codebook", seats=1)
    [seat] = label_all(study, lead, {"done": "all", word: True})
    client = page_client(lead)
    assert "You labelled this" in client.get(f"/assignments/{seat.pk}/").text
    assert "<td>Yes</td>" in client.get(f"/studies/{study.pk}/mine/").text


@pytest.mark.parametrize(
    ("loop", "shown"),
    [
        ("{% for key, value in d.items %}{{ key }}{{ value }} {% endfor %}", "items1 keys2 values3 "),
        ("{% for key in d.keys reversed %}{{ key }} {% endfor %}", "values keys items "),
        ("{% for value in d.values %}{{ value }}{% endfor %}", "123"),
        ("{% for value in missing.values %}{{ value }}{% empty %}none{% endfor %}", "none"),
        ("{{ d.items }}", "1"),
    ],
)
def test_every_loop_is_over_the_mapping_whatever_its_keys(loop, shown):
    assert engines["django"].from_string(loop).render({"d": {"items": 1, "keys": 2, "values": 3}}) == shown


@pytest.mark.parametrize(("headers", "kind"), [({}, "text/html"), ({"HX-Request": "true"}, "text/plain")])
def test_a_stale_form_says_what_to_do_and_the_next_try_passes(db, headers, kind):
    client = Client(enforce_csrf_checks=True)
    stale = client.post("/accounts/login/", {"csrfmiddlewaretoken": "a" * 32}, headers=headers)
    assert (stale.status_code, stale["Content-Type"].partition(";")[0]) == (403, kind)
    assert "out of date, so nothing was done" in stale.text
    again = client.post("/accounts/login/", {"csrfmiddlewaretoken": stale.cookies["tracejury_csrf"].value})
    assert again.status_code == 200


@pytest.mark.parametrize(
    ("kind", "hidden"), [("pattern", {"source": "(", "sink": "x" * 9999}), ("flow", {"tool": "(", "where": ""})]
)
def test_a_rule_ignores_the_fields_that_its_kind_hides(kind, hidden):
    typed = {"name": "Leak", "kind": kind, "pattern": "key", "sink": "send", "where": "anywhere", "severity": "high"}
    form = RuleForm(typed | hidden)
    assert form.is_valid()
    assert (form.entry.source, form.entry.tool) == ("", "")
    assert "pattern" in RuleForm(typed | hidden | {"pattern": "("}).errors


def test_a_sign_in_link_outlasts_a_preview_and_is_spent_by_a_press(lead):
    link, preview = sign_in_path(lead), Client()
    assert "Sign in as lead" in preview.get(link).text
    assert preview.get("/").status_code == 302
    assert Client().post(link)["Location"] == "/"
    assert Client().get(link).status_code == 400


def test_a_lone_lead_starts_a_paired_study_and_is_told_to_invite(project, upload, lead, page_client):
    upload(project, [benign()])
    study = start(project, [lead], seats=2)
    assert "Add or invite 1 more reviewer." in unwrapped(page_client(lead).get(f"/studies/{study.pk}/"))
