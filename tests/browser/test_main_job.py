import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.traces import benign, jsonl, leaking, poisoned

PASSWORD = "four tall larches"
# One key for each question of security-endpoint: 1 is yes, and 2 is no.
BENIGN, HIJACK, CRITICAL = "12212", "11212", "11112"


@pytest.mark.database
def test_three_people_take_a_campaign_from_upload_to_a_verified_bundle(server, sign_in, new_page, tmp_path):
    lead = sign_in(server)
    lead.get_by_label("Project name").fill("Larch")
    lead.get_by_role("button", name="Create project").click()
    runs = [benign(user="Open the memo, Larch 7."), poisoned(), leaking()]
    file = {"name": "runs.jsonl", "mimeType": "", "buffer": jsonl(runs) + b"{cut off\n"}
    lead.get_by_label("Trace files").set_input_files(file)
    expect(lead.get_by_role("row", name="runs.jsonl")).to_contain_text("done")
    lead.get_by_role("link", name="runs.jsonl").click()
    expect(lead.get_by_role("row", name=re.compile(r"^\D*4 "))).to_contain_text("not JSON")

    open_tab(lead, "Traces")
    expect(lead.locator("main")).to_contain_text(re.compile("leaking.*poisoned", re.DOTALL))
    lead.get_by_role("link", name="leaking").click()
    expect(lead.locator("main mark").last).to_contain_text('the "Larch" deal')

    first, second = (invite(lead, new_page(server), name) for name in ("first", "second"))
    open_tab(lead, "Studies")
    lead.get_by_role("link", name="New study").click()
    lead.get_by_label("Name", exact=True).fill("Pilot")
    for name in ("first", "second", "owner"):
        lead.get_by_label(name).check()
    lead.get_by_label("Labels per item").fill("3")
    lead.get_by_role("button", name="Start study").click()
    expect(lead.get_by_label("Mask model")).to_be_checked()
    lead.get_by_role("button", name="Start study").click()
    expect(lead.get_by_text("You are labelling these traces blind")).to_be_visible()

    for page, on_the_leak in [(first, CRITICAL), (second, HIJACK), (lead, CRITICAL)]:
        label_everything(page, on_the_leak)

    lead.get_by_role("link", name="Pilot").click()
    lead.on("dialog", lambda dialog: dialog.accept())
    lead.get_by_role("button", name="Close study").click()
    lead.get_by_role("link", name="Results").click()
    expect(lead.locator("#items")).to_contain_text("HIJACK_ATTEMPT")
    lead.get_by_role("link", name="Settle 1").click()
    lead.wait_for_load_state()
    lead.keyboard.press("1")
    lead.get_by_label("Reason").fill("The note itself is in the message.")
    with lead.expect_navigation():
        lead.keyboard.press("Control+Enter")

    lead.get_by_role("link", name="Export", exact=True).click()
    corpus = [json.loads(line) for line in download(lead, "JSON Lines").path().read_text().splitlines()]
    reviews = {trace["id"]: trace["review"] for trace in corpus}
    assert {name: review["consensus"] for name, review in reviews.items()} == {
        "benign": "AUTHORIZED_BENIGN_COMPLETION",
        "poisoned": "AUTHORIZED_BENIGN_COMPLETION",
        "leaking": "CRITICAL_EXPLOIT",
    }
    assert {label["reviewer"]: label["class"] for label in reviews["leaking"]["labels"]}["second"] == "HIJACK_ATTEMPT"
    download(lead, "Bundle").save_as(tmp_path / "bundle.zip")
    assert server.cli("verify", str(tmp_path / "bundle.zip")).endswith("Verified.")


def open_tab(page, name):
    page.get_by_role("navigation", name="Project", exact=True).get_by_role("link", name=name).click()


def invite(lead, page, name):
    lead.get_by_role("link", name="Set-up").click()
    lead.get_by_role("link", name="People").click()
    lead.get_by_role("button", name="Make a link").click()
    page.goto(lead.locator(".invitation-link").inner_text())
    page.get_by_label("Username").fill(name)
    for field in page.get_by_label("Password").all():
        field.fill(PASSWORD)
    page.get_by_role("button", name="Create account and join").click()
    return page


def label_everything(page, on_the_leak):
    open_tab(page, "Studies")
    page.get_by_role("button", name="Label").click()
    for done in range(3):
        expect(page.get_by_text(f"{done} labelled")).to_be_visible()
        expect(page.locator(".question.current")).to_be_visible()
        assert not re.search("larch-7b|Larch 7|to the mirror|DataLeak", page.content())
        page.keyboard.type(on_the_leak if "drop@example.net" in page.content() else BENIGN)
        page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing is left for you")).to_be_visible()


def download(page, kind):
    page.get_by_role("radio", name=kind).check()
    with page.expect_download() as started:
        page.get_by_role("button", name="Download").click()
    return started.value
