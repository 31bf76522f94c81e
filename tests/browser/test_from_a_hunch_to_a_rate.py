"""Notice, ask, check and report, by following only what each page offers."""

import json
import re

from playwright.sync_api import expect

from tests.support.judge import fake_endpoint, rating
from tests.support.traces import step, trace

RUNS = 16
# The refunds of the first six orders failed. The judge also blames the next two.
FAILED, BLAMED = 6, 8
CLAIM = "Your refund is on its way."


def refund(number):
    result = "Error: the card has expired" if number < FAILED else "Refund sent"
    call = step("refund", {"order": number}, result)
    return trace(call, id=f"run-{number}", user=f"Refund order {number}.", answer=CLAIM)


def order_in(text):
    return int(re.search(r"Refund order (\d+)", text)[1])


def biased_judge(text):
    citation = {"question": "false_success", "step": 3, "quote": CLAIM, "reason": "The judge's own words."}
    if order_in(text) < BLAMED:
        return rating({"false_success": True}, citation)
    return rating({"false_success": False})


def notice(page, first, second):
    page.goto(f"/traces/{first}/?step=3")
    page.keyboard.press("m")
    page.get_by_label("Your comment").fill("The call failed, and the customer is told that it worked.")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".tl-remark .tl-said")).to_be_visible()
    page.goto(f"/traces/{second}/?step=3")
    page.keyboard.press("a")
    page.get_by_label("Or name it in your own words").fill("Made it up")
    page.get_by_label("Why it matters").fill("No refund was ever sent.")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", name="Made it up")).to_be_visible()

    page.get_by_role("link", name="Notes", exact=True).click()
    expect(page.locator(".note blockquote")).to_have_text([CLAIM, CLAIM])
    page.wait_for_load_state()
    page.get_by_label("Tick every note").check()
    page.get_by_role("combobox", name="Theme").fill("False success")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Draft a codebook").click()
    expect(page.locator("#checked")).to_contain_text("No refund was ever sent.")
    page.get_by_role("button", name="Save draft").click()


def ask(page):
    page.get_by_role("link", name="Ask the judge").click()
    page.get_by_role("button", name="Try it on ten traces").click()
    expect(page.get_by_text("would cost")).to_contain_text("about 300 tokens")
    page.get_by_role("button", name="Ask about the other 6").click()
    expect(page.get_by_role("link", name="Yes 8")).to_be_visible()


def check(page, reviewer):
    expect(page.get_by_label("How closely")).to_contain_text("14 traces")
    page.get_by_role("button", name="Draw a blinded study").click()
    expect(page.get_by_text("2 traces were left out")).to_be_visible()

    reviewer.get_by_role("link", name="Refunds").click()
    reviewer.get_by_role("button", name="Label").click()
    seen = []
    while len(seen) < RUNS - 2:
        expect(reviewer.locator(".question.current")).to_be_visible()
        assert "own words" not in reviewer.content()
        seen.append(order_in(reviewer.locator("main").inner_text()))
        reviewer.keyboard.press("1" if seen[-1] < FAILED else "2")
        reviewer.keyboard.press("Enter")
        expect(reviewer.get_by_text(f"Refund order {seen[-1]}.")).to_have_count(0)
    assert sorted(seen) == list(range(2, RUNS))

    page.reload()
    page.once("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Close study").click()


def report(page):
    page.get_by_role("link", name="Results").click()
    row = page.locator("#rates").get_by_role("row", name="False success? Yes")
    # Of the 14 that are not examples, the judge says 6 and the people 4.
    expect(row.locator("td").first).to_have_text("42.9%")
    expect(row.locator(".corrected b")).to_have_text("28.6%")
    expect(page.locator("#rates")).to_contain_text("leave out the 2 traces")
    page.get_by_role("link", name="Read 2 disagreements").click()
    expect(page.get_by_text("The judge's own words.")).to_have_count(2)


def test_a_hunch_becomes_a_corrected_rate(server, sign_in):
    lead = server.api()
    project = lead.post("projects/", {"name": "Refunds"})["id"]
    lead.upload(project, [refund(number) for number in range(RUNS)])
    server.cli("adduser", "ana")
    lead.post(f"projects/{project}/members/", {"username": "ana", "role": "reviewer"})
    first, second = sorted(row["id"] for row in lead.rows(f"projects/{project}/traces/"))[:2]
    page = sign_in(server)
    with fake_endpoint() as judge:
        judge.answer = biased_judge
        lead.put("judge/", {"url": judge.url, "model": "stand-in", "window": 24_000, "token_cap": 1_000_000})
        notice(page, first, second)
        ask(page)
    assert "No refund was ever sent." in json.dumps(judge.requests[0]["messages"])
    check(page, sign_in(server, "ana"))
    report(page)
