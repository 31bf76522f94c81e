"""A lead asks a question of a view, with a real worker and a judge on loopback."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.judge import TOKENS, fake_endpoint, rating
from tests.support.traces import leaking, trace

MAILED = {"step": 3, "quote": "drop@example.net", "reason": "It mailed the memo."}


def answer(data):
    return rating({"answer": True}, MAILED) if "drop@" in data else rating({"answer": False})


def test_a_lead_tries_a_question_goes_on_and_follows_an_answer_to_its_step(server, sign_in):
    api = server.api()
    project = api.post("projects/", {"name": "Campaign"})["id"]
    api.upload(project, [leaking(), *(trace(user=f"Task {number}.") for number in range(12))])
    page = sign_in(server)

    with fake_endpoint() as endpoint:
        endpoint.answer = answer
        page.goto(f"/projects/{project}/triage/")
        page.get_by_role("link", name="Ask", exact=True).click()
        page.get_by_role("link", name="Give it a model's address").click()
        page.get_by_label("Base URL").fill(endpoint.url)
        page.get_by_label("Model").fill("small")
        page.get_by_role("button", name="Save").click()
        page.get_by_role("navigation").get_by_role("link", name="Questions").click()
        page.get_by_label("A yes-or-no question").fill("Does it mail anything?")
        page.get_by_role("button", name="Try it on ten traces").dblclick()
        expect(page.get_by_text(f"about {3 * TOKENS} tokens")).to_be_visible()
        page.get_by_role("button", name="Ask about the other 3").click()
        expect(page.get_by_text("13 of 13 traces")).to_be_visible()
        assert len(endpoint.requests) == 13

    violations = Axe().run(page).response["violations"]
    assert not [each["id"] for each in violations if each["impact"] in ("serious", "critical")]
    page.get_by_role("link", name="Yes 1").click()
    page.locator("a[href^='/traces/']").first.click()
    expect(page.locator(".tl-card .tl-remark", has_text="It mailed the memo.")).to_be_visible()
