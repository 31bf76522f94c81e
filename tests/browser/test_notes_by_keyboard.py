from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.traces import benign


def test_notes_are_grouped_by_key_and_by_mouse(server, sign_in):
    lead = server.api()
    project = lead.post("projects/", {"name": "Larch"})["id"]
    lead.upload(project, [benign(name) for name in "abc"])
    evidence = [{"pointer": "/messages/0/content", "start": 0, "end": 4}]
    for row, text in zip(
        lead.get(f"projects/{project}/traces/")["results"], ("Third", "Second", "<b>First"), strict=True
    ):
        lead.post(f"traces/{row['id']}/comments/", {"text": text, "evidence": evidence})
    page = sign_in(server)
    page.goto(f"/projects/{project}/notes/")
    filed = page.locator(".note .badge")

    def press(*keys, giving):
        for key in keys:
            page.keyboard.press(key)
        expect(filed).to_have_text(giving)
        expect(page.locator(".note.current input")).to_be_focused()

    press("j", "x", "j", "x", "t", *"Rude", "Enter", giving=["Rude", "Rude"])
    press("j", "t", *"Lazy", "Enter", giving=["Rude", "Rude", "Lazy"])
    held = []
    page.route("**/group/*", lambda request: held.append(request), times=1)
    press("1", "k", "2", "j", "2", "k", giving=["Rude", "Rude", "Lazy"])
    held[0].continue_()
    press(giving=["Rude", "Lazy", "Lazy"])
    press("0", giving=["Rude", "Lazy"])
    page.get_by_text("<b>First").click()
    page.get_by_role("button", name="Move to “Lazy”").dblclick()
    expect(filed).to_have_text(["Lazy", "Lazy"])

    page.get_by_role("link", name="Lazy").click()
    expect(page.locator(".note")).to_have_count(2)
    assert [each["id"] for each in Axe().run(page).response["violations"] if each["impact"] != "minor"] == []
    page.get_by_label("The theme's name").fill("Gave up")
    page.keyboard.press("Enter")
    expect(filed).to_have_text(["Gave up", "Gave up"])
    page.get_by_role("link", name="Gave up").click()
    page.once("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Remove").click()
    expect(page.locator(".note")).to_have_count(3)
    expect(filed).to_have_count(0)
