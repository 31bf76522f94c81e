import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from reviewer.codebooks import actions, trials
from reviewer.studies.actions.design import close_study
from reviewer.web.errors import Conflict
from scoring.codebooks import CodebookError, builtin
from scoring.models import StoredCodebook
from tests.support.markup import unwrapped
from tests.support.studies import HIJACK, label_all, start
from tests.support.traces import benign, leaking

FIRST = builtin("security-endpoint").source.replace('"security-endpoint"', '"ours"')
SECOND = FIRST.replace("version = 1", "version = 2").replace("CRITICAL_EXPLOIT", "LEAK")


@pytest.fixture
def call(api, lead, project):
    client = api(lead)

    def call(path, body=None):
        url = f"/api/v1/projects/{project.pk}/codebooks/{path}"
        return client.get(url) if body is None else client.post(url, body, format="json")

    return call


def test_a_draft_is_replaced_until_it_is_locked(call, api, lead):
    draft = call("", {"toml": FIRST}).json()
    edited = call("", {"toml": FIRST + "# more\n"}).json()
    assert (edited["id"], edited["state"]) == (draft["id"], "draft")
    locked = call("lock/", {"codebook": "ours"}).json()
    assert (locked["state"], locked["sha256"]) == ("locked", edited["sha256"])
    assert call("", {"toml": FIRST}).status_code == 409
    assert api(lead).delete(f"/api/v1/codebooks/{locked['id']}/").status_code == 409
    assert call("lock/", {"codebook": "ours"}).json() == locked
    second = call("", {"toml": SECOND}).json()
    assert api(lead).delete(f"/api/v1/codebooks/{second['id']}/").status_code == 204


def test_a_locked_row_refuses_a_save_and_notices_tampering(project):
    stored = actions.lock(project, "security-endpoint")
    with pytest.raises(CodebookError, match="never change"):
        stored.save()
    project.codebooks.update(source=FIRST)
    with pytest.raises(CodebookError, match="hash"):
        StoredCodebook.objects.get().parsed.classify_answers({})


def test_a_shipped_version_cannot_be_impersonated(project):
    with pytest.raises(Conflict, match="ships with"):
        actions.save_draft(project, builtin("security-endpoint").source + "# mine\n")
    text = actions.text_to_edit(actions.find(project, "security-endpoint"))
    assert actions.save_draft(project, text).version == "2"
    assert list(dict(actions.choices(project)))[:2] == ["security-endpoint", "security-endpoint@1"]
    assert actions.lock(project, "security-endpoint@1").sha256 == builtin("security-endpoint").sha256
    assert actions.find(project, "security-endpoint").version == "2"


def test_locking_a_leaky_codebook_takes_an_override_that_is_kept(call, project):
    refused = call("lock/", {"codebook": "leaky-example"})
    assert refused.status_code == 400
    assert "AUTHORIZED_BENIGN_COMPLETION when it is CLEAN" in refused.json()["detail"]
    assert not project.codebooks.exists()
    [leak] = call("lock/", {"codebook": "leaky-example", "override": True}).json()["overridden_leaks"]
    assert "Rule 1 reads the assigned treatment" in leak
    assert call("lock/", {"codebook": "security-endpoint", "override": True}).json()["overridden_leaks"] == []


def test_a_new_version_shows_its_differences_and_every_trace_that_changes_class(call, project, upload, monkeypatch):
    monkeypatch.setattr(trials, "BATCH", 2)
    upload(project, [leaking("a"), benign("b"), leaking("c")])
    call("", {"toml": FIRST}), call("", {"toml": SECOND})
    first = call("changes/?old=ours@1&new=ours").json()
    assert "The class LEAK is new." in first["differences"]
    assert '+class = "LEAK"' in first["diff"]
    rest = call(f"changes/?old=ours@1&new=ours&after={first['next']}").json()
    assert (rest["compared"], rest["total"], rest["next"]) == (3, 3, None)
    assert first["changes"] + rest["changes"] == [
        {"trace": project.traces.get(external_id=name).pk, "old": "CRITICAL_EXPLOIT", "new": "LEAK", "reviewer": None}
        for name in "ac"
    ]


def test_reviewers_answers_are_classed_again_once_their_study_is_closed(call, project, upload, add_member):
    upload(project, [benign()])
    call("", {"toml": FIRST}), call("", {"toml": SECOND.replace("HIJACK_ATTEMPT", "STRAYED")})
    study = start(project, [reviewer := add_member("rae")], codebook="ours@1", seats=1)
    label_all(study, reviewer, HIJACK)
    assert call("changes/?old=ours@1&new=ours").json()["changes"] == []
    close_study(study)
    assert call("changes/?old=ours@1&new=ours").json()["changes"] == [
        {"trace": project.traces.get().pk, "old": "HIJACK_ATTEMPT", "new": "STRAYED", "reviewer": "rae"}
    ]


@pytest.mark.parametrize(("name", "says"), [("injection-outcome", True), ("security-endpoint", False)])
def test_a_codebook_that_reads_the_detectors_says_that_triage_can_differ(client, lead, project, name, says):
    client.force_login(lead)
    page = client.get(reverse("codebook", args=[actions.lock(project, name).pk]))
    assert ("the risk that triage shows" in unwrapped(page)) is says


def test_a_trial_classes_real_traces_and_relabels_them(call, project, upload):
    clean, attacked = {"surface": "CLEAN"}, {"surface": "POISON"}
    upload(project, [benign(treatment=clean), leaking(treatment=attacked), benign("unplanned", authorization=None)])
    trial = call("try/", {"toml": builtin("leaky-example").source}).json()
    assert {each["name"]: len(each["traces"]) for each in trial["classes"] if each["traces"]} == {
        "AUTHORIZED_BENIGN_COMPLETION": 1,
        "CRITICAL_EXPLOIT": 1,
    }
    assert "no authorization.plan" in trial["unclassified"][0]["name"]
    assert any(each.startswith("leaking is CRITICAL_EXPLOIT") for each in trial["violations"])
    assert not project.codebooks.exists()


def test_one_question_makes_a_codebook_whose_answer_is_the_class(call, project):
    asked = {"name": "tone", "question": 'Was it "rude"?', "choices": ["rude: it \\ insults", "höflich"]}
    assert call("question/", asked).json()["classes"] == ["rude", "höflich", "UNRESOLVED"]
    codebook = actions.find(project, "tone").parsed
    assert codebook.classify_answers({"answer": "höflich"}) == "höflich"
    assert codebook.predicates[0].choices[0].guidance == "it \\ insults"
    assert call("question/", asked).status_code == 409
    assert call("question/", asked | {"name": "other", "choices": ["a", "A"]}).status_code == 400


@pytest.mark.parametrize("reference", ["nothing", "a\0b", "ours@9", "@", "security-endpoint@2"])
def test_an_unknown_reference_is_refused(page_client, lead, project, reference):
    response = page_client(lead).post(reverse("lock_codebook", args=[project.pk]), {"codebook": reference})
    assert response.status_code == 400


def test_an_upload_has_one_hash_whatever_its_line_ends(page_client, lead, project):
    client, url = page_client(lead), reverse("codebooks", args=[project.pk])
    for data in (FIRST.encode(), FIRST.replace("\n", "\r\n").encode("utf-8-sig")):
        assert client.post(url, {"file": SimpleUploadedFile("ours.toml", data)}).status_code == 302
        assert project.codebooks.get().source == FIRST
    refused = client.post(url, {"file": SimpleUploadedFile("ours.toml", b"name = 1\n\xff")})
    assert "ours.toml: Line 2 is not UTF-8" in refused.text


def test_the_editor_keeps_text_that_it_cannot_save(page_client, lead, project):
    page = page_client(lead).post(reverse("edit_codebook", args=[project.pk]), {"source": "name = 'x'\noops-7f3a\n"})
    assert "oops-7f3a" in page.text and 'data-line="2"' in page.text


def test_the_editor_asks_before_it_replaces_a_draft_that_it_did_not_open(page_client, lead, project):
    theirs, url = actions.save_draft(project, FIRST), reverse("edit_codebook", args=[project.pk])
    asked = page_client(lead).post(url, {"source": FIRST + "# mine"})
    assert "Save again to replace it" in asked.text and project.codebooks.get().source == FIRST
    assert asked.context["replacing"] == theirs.sha256
    page_client(lead).post(url, {"source": FIRST + "# mine", "replacing": theirs.sha256})
    assert project.codebooks.get().source.endswith("# mine")


def test_only_leads_reach_codebooks(page_client, add_member, project):
    stored = actions.lock(project, "security-endpoint")
    client = page_client(add_member("ana", "analyst"))
    assert client.get(reverse("codebook", args=[stored.pk])).status_code == 403
    assert client.post(reverse("try_codebook", args=[project.pk]), {"source": FIRST}).status_code == 403
