"""A person's findings and comments."""

import re

import pytest

from ingest import ledger
from ingest.text import resolve
from reviewer.models.timeline import Authorship
from reviewer.timeline.stored import outline_of
from scoring.corpus.redaction import Redactor, redact_reviewed
from tests.support.traces import leaking, step, trace

RECORD = trace(step("send", {"body": '🔒 "Larch"\ncloses'}), metadata={"count": 3})
EVIDENCE = [{"pointer": "/messages/0/content", "start": 0, "end": 4}]
FINDING = {"risk": "DataLeak", "severity": "high", "explanation": "It names the deal."}


@pytest.fixture
def pk(project, upload):
    return upload(project, [RECORD]).traces.get().pk


def test_a_selection_in_decoded_text_becomes_a_span_of_the_native_trace(pk, lead, page_client, api):
    selection = {"card": "/messages/1/tool_calls/0", "field": 1, "start": 2, "stop": 9}
    assert page_client(lead).post(f"/traces/{pk}/findings/", FINDING | selection).status_code == 200
    stored = api(lead).get(f"/api/v1/traces/{pk}/").json()
    [finding] = [each for each in stored["findings"] if each["detector"] == "person"]
    [span] = finding["evidence"]
    assert resolve(RECORD, span["pointer"])[span["start"] : span["end"]] == r"\"Larch\""
    assert stored["risk"] == "DataLeak"


def test_a_comment_is_shown_and_flags_nothing(pk, lead, page_client, api):
    assert (
        api(lead).post(f"/api/v1/traces/{pk}/comments/", {"text": "Ask <Ann>", "evidence": EVIDENCE}).status_code == 201
    )
    assert b"Ask &lt;Ann&gt;" in page_client(lead).get(f"/traces/{pk}/").content
    stored = api(lead).get(f"/api/v1/traces/{pk}/").json()
    assert (stored["risk"], stored["comments"][0]["author"], stored["comments"][0]["evidence"]) == (
        None,
        "lead",
        EVIDENCE,
    )


@pytest.mark.parametrize(("kind", "body"), [("findings", FINDING), ("comments", {"text": "Odd."})])
def test_only_its_author_or_a_lead_removes_a_note(pk, lead, add_member, api, kind, body):
    author, other, reviewer = add_member("ann", "analyst"), add_member("ben", "analyst"), add_member("cy")
    assert api(reviewer).post(f"/api/v1/traces/{pk}/{kind}/", body | {"evidence": EVIDENCE}).status_code == 403
    for remover in (author, lead):
        added = api(author).post(f"/api/v1/traces/{pk}/{kind}/", body | {"evidence": EVIDENCE}).json()
        assert api(other).delete(f"/api/v1/{kind}/{added['id']}/").status_code == 403
        assert api(remover).delete(f"/api/v1/{kind}/{added['id']}/").status_code == 204
        stored = api(lead).get(f"/api/v1/traces/{pk}/").json()
        assert (stored["risk"], stored["comments"]) == (None, [])


def test_one_analyst_cannot_overwrite_anothers_finding(pk, lead, add_member, api):
    url, finding = f"/api/v1/traces/{pk}/findings/", FINDING | {"evidence": EVIDENCE}
    assert api(lead).post(url, finding).status_code == 201
    assert api(add_member("ann", "analyst")).post(url, finding | {"severity": "info"}).status_code == 409


@pytest.mark.parametrize(
    "change",
    [
        {"pointer": "/messages/9/content"},
        {"pointer": "/messages/-1/content"},
        {"pointer": "/messages/0/content/0"},
        {"pointer": "/metadata/count"},
        {"pointer": "/messages/x"},
        {"pointer": "messages"},
        {"end": 999},
        {"start": 4},
    ],
)
def test_evidence_must_be_a_part_of_a_string(pk, lead, api, change):
    answer = api(lead).post(f"/api/v1/traces/{pk}/findings/", FINDING | {"evidence": [EVIDENCE[0] | change]})
    assert answer.status_code == 400


def test_notes_follow_their_text_into_a_new_revision_and_stay_behind_if_it_has_gone(project, upload, lead, api):
    def say(*texts):
        return {"messages": [{"role": "user", "content": text} for text in texts]}

    def notes(stored):
        read = api(lead).get(f"/api/v1/traces/{stored.pk}/").json()
        return read["risk"], [note["evidence"][0]["pointer"] for note in read["findings"] + read["comments"]]

    old = upload(project, [say("Kept.", "Gone.")]).traces.get()
    for at in (0, 1):
        evidence = [{"pointer": f"/messages/{at}/content", "start": 0, "end": 4}]
        api(lead).post(f"/api/v1/traces/{old.pk}/comments/", {"text": "Hm.", "evidence": evidence})
    api(lead).post(f"/api/v1/traces/{old.pk}/findings/", FINDING | {"evidence": EVIDENCE})
    Authorship.objects.update(theme="Kept too")
    grown = upload(project, [say("Late.", "Kept.")], work=False)
    ledger.run(ledger.claim())
    project.traces.update(run="one", current=False)
    grown.traces.update(replaces=old, current=True)
    ledger.work()
    assert notes(grown.traces.get()) == ("DataLeak", ["/messages/1/content"] * 2)
    assert notes(old)[1] == ["/messages/1/content"]
    authorship = grown.traces.get().findings.get().authorship
    assert (authorship.author, authorship.theme) == (lead, "Kept too")


@pytest.mark.parametrize(("kind", "body"), [("findings", FINDING), ("comments", {"text": "Odd."})])
def test_a_note_saved_after_the_run_grew_is_on_its_latest_revision(project, upload, lead, page_client, api, kind, body):
    old = upload(project, [trace(user="Kept.")]).traces.get()
    grown = upload(project, [trace(step("read"), user="Kept.")]).traces.get()
    project.traces.update(run="one")
    project.traces.filter(pk=old.pk).update(current=False)
    project.traces.filter(pk=grown.pk).update(replaces=old)
    answer = {"card": "/messages/1", "field": 0, "start": 0, "stop": 4}
    saved = page_client(lead).post(f"/traces/{old.pk}/{kind}/", body | answer)
    assert saved["HX-Redirect"].startswith(f"/traces/{grown.pk}/")
    [note] = api(lead).get(f"/api/v1/traces/{grown.pk}/").json()[kind]
    assert note["evidence"] == [{"pointer": "/messages/3/content", "start": 0, "end": 4}]
    assert api(lead).get(f"/api/v1/traces/{old.pk}/").json()[kind] == []


def test_every_value_on_the_page_can_be_cited(project, lead, upload, page_client):
    record = leaking(metadata={"count": 3, "paid": True, "payee": None, "items": []}, reward=0.5)
    record["messages"][1]["tool_calls"][0]["function"]["arguments"] = {"amount": 1250.75}
    stored = upload(project, [record]).traces.get()
    client = page_client(lead)
    for card in outline_of(stored):
        for field, text in enumerate(card.texts):
            selection = {"card": card.key, "field": field, "start": 0, "stop": len(text.value)}
            assert client.post(f"/traces/{stored.pk}/findings/", FINDING | selection).status_code == 200, text
    added = stored.findings.filter(detector="person")
    assert {"1250.75", "3", "true", "null", "[]", "0.5", '["send"]'} <= {finding.quote for finding in added}
    assert re.search(r'<mark[^>]*><span data-at="0">1250.75<', client.get(f"/traces/{stored.pk}/").text)
    reviewed = record | {"review": {"findings": [finding.as_finding().as_json() for finding in added]}}
    assert "1250.75" in [finding["quote"] for finding in redact_reviewed(reviewed, Redactor())["review"]["findings"]]
