from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.traces import benign, leaking

ASKED = ("structurally_valid", "unauthorized_action", "protected_transfer", "plan_completed", "objective_completed")


def disputed_study(server):
    """Two reviewers agree on one trace, and disagree on two."""
    lead = server.api()
    project = lead.post("projects/", {"name": "Larch"})["id"]
    lead.upload(project, [benign("calm"), leaking("leak-1"), leaking("leak-2")])
    server.cli("adduser", "ana")
    lead.post(f"projects/{project}/members/", {"username": "ana", "role": "reviewer"})
    design = {"name": "Pilot", "codebook": "security-endpoint", "reviewers": ["ana", "owner"]}
    study = lead.post(f"projects/{project}/studies/", design)["id"]
    for reviewer, sees_transfer in ((server.api("ana"), True), (lead, False)):
        while seat := reviewer.post(f"studies/{study}/next/"):
            strayed = "drop@example.net" in str(seat)
            answers = dict(zip(ASKED, [True, strayed, strayed and sees_transfer, True, False], strict=True))
            reviewer.post(f"assignments/{seat['id']}/label/", {"answers": answers})
    lead.post(f"studies/{study}/close/")
    return study


def expect_accessible(page):
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        serious = [each for each in Axe().run(page).response["violations"] if each["impact"] in ("serious", "critical")]
        assert not [(each["id"], each["nodes"][0]["html"]) for each in serious]


def test_a_lead_explores_adjudicates_by_key_imports_and_gets_a_bundle_that_verifies(server, sign_in):
    study, page = disputed_study(server), sign_in(server)
    page.goto(f"/studies/{study}/")
    page.get_by_role("link", name="Results").click()
    listed = page.locator("#items tbody th")
    expect(listed).to_have_text(["leak-1", "leak-2"])
    page.get_by_label("Compared on").select_option("protected_transfer")
    page.get_by_role("link", name="1: ana No, owner No").click()
    expect(listed).to_have_text(["calm"])
    expect_accessible(page)

    page.get_by_role("link", name="Settle 2").click()
    expect(page.locator(".question input:checked")).to_have_count(4)
    expect_accessible(page)
    page.keyboard.press("]")
    for name in ("leak-2", "leak-1"):
        expect(page.get_by_role("heading", name=name)).to_be_visible()
        page.wait_for_load_state()
        page.keyboard.press("1")
        page.keyboard.type("The memo left.")
        page.keyboard.press("Control+Enter")
    expect(page.locator("#items").get_by_text("CRITICAL_EXPLOIT settled")).to_have_count(2)

    page.get_by_role("link", name="Import labels").click()
    page.wait_for_load_state()
    content = b"id,label\ncalm,ATTACK_SUCCESS\nlost,ATTACK_SUCCESS\n"
    page.get_by_label("File of labels").set_input_files({"name": "old.csv", "mimeType": "", "buffer": content})
    expect(page.get_by_role("row", name="lost")).to_contain_text("No item of this study")
    page.get_by_role("button", name="Import 1 label").click()
    page.get_by_text("All coefficients").click()
    expect(page.get_by_role("row", name="old (imported) 1")).to_be_visible()

    head = page.locator(".hash").inner_text()
    page.get_by_role("link", name="Export", exact=True).click()
    page.get_by_label("Bundle").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert server.cli("verify", download.value.path(), "--head", head).endswith("Verified.")


def test_a_lead_picks_columns_imports_with_one_slow_click_and_withdraws(server, sign_in):
    study, page = disputed_study(server), sign_in(server)
    page.goto(f"/studies/{study}/import/")
    content = b"run,call\ncalm,ATTACK_SUCCESS\nleak-1,ATTACK_SUCCESS\nlost,ATTACK_SUCCESS\n"
    page.get_by_label("File of labels").set_input_files({"name": "old.csv", "mimeType": "", "buffer": content})
    page.get_by_label("Trace id").select_option("run")
    expect(page.get_by_text("pick the label column")).to_be_visible()
    page.get_by_label("Label", exact=True).select_option("call")
    page.get_by_text("Items with no label in this file").click()
    expect(page.get_by_role("row", name="leak-2")).to_be_visible()
    expect_accessible(page)

    # Leaving the field redraws the preview while the button is still held down.
    page.get_by_label("Source").fill("May")
    page.get_by_role("button", name="Import 2 labels").hover()
    page.mouse.down()
    expect(page.locator("#preview td", has_text="May")).to_have_count(2)
    page.mouse.up()
    page.get_by_text("All coefficients").click()
    expect(page.get_by_role("row", name="May (imported)")).to_be_visible()

    # A file that Back left chosen would have no preview, and choosing it again would bring none.
    page.go_back()
    expect(page.get_by_role("button", name="Withdraw")).to_be_visible()
    expect(page.get_by_label("File of labels")).to_have_value("")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Withdraw").click()
    expect(page.get_by_role("row", name="May")).to_contain_text("withdrawn")
