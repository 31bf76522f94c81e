import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from ingest.text import resolve
from tests.support.browser import follow_sign_in_link
from tests.support.hurry import press
from tests.support.server import Server
from tests.support.traces import benign, leaking, step, tool, trace

MARKUP = (
    '</span></pre>"><script>document.title="ran"</script><img src="/planted.png" onerror="document.title=`ran`">'
    '<a id="planted" href="javascript:alert(1)" hx-get="/planted" hx-trigger="load">x</a> ![x](/planted.png)'
)
TRICKY = 'a\r\nb 🔒🔒 "q"\u200b\U000e0068\U000e0069 then 🎯 target\\ end'


def long_leak():
    record = leaking("long")
    filler = [step("read", {"id": "memo-20417"}, f"page-{number}") for number in range(150)]
    filler[100] = step("read", {"id": "memo-20417"}, "line\n" * 300 + "the needle\n" + "line\n" * 300)
    record["messages"][3:3] = [message for each in filler for message in each]
    return record


def long_with_edits():
    record = long_leak() | {"id": "edited"}
    record["messages"][14]["content"] = "early edit"
    record["messages"][124]["content"] = "page-60\n"
    record["messages"][284]["content"] = "late edit"
    return record


RECORDS = [
    long_with_edits(),
    long_leak(),
    long_leak() | {"id": "twice"},
    trace(
        step("log", {}, "12:00:01 worker 7 finished a batch in 0.41 s\n" * 5000 + "halted\n" + "-" * 999), id="heavy"
    ),
    leaking(),
    benign(),
    trace(step("send", {"body": TRICKY}), step("fail", {}, "No.", is_error=True), step("wait", {}, None), id="tricky"),
    trace(
        step(MARKUP, {MARKUP: MARKUP}, MARKUP * 40, agent=MARKUP),
        id=MARKUP,
        user=MARKUP,
        tools=[tool(MARKUP, MARKUP)],
        metadata={MARKUP: MARKUP},
    ),
]


@pytest.fixture(scope="module")
def site():
    with Server() as server:
        server.client = server.api()
        project = server.client.post("projects/", {"name": "Larch"})["id"]
        server.client.upload(project, RECORDS)
        server.ids = {
            row["external_id"]: row["id"] for row in server.client.get(f"projects/{project}/traces/")["results"]
        }
        yield server


@pytest.fixture
def open_trace(site, sign_in):
    def open_trace(name, suffix="", **options):
        page = sign_in(site, **options)
        page.goto(f"/traces/{site.ids[name]}/{suffix}")
        return page

    return open_trace


def current(page):
    return page.locator("[data-card][aria-current]")


def test_a_long_trace_is_read_by_keyboard_alone(open_trace):
    page = open_trace("long")
    expect(page.get_by_text("Open the memo.", exact=True)).to_have_count(0)
    press(page, "n")
    expect(current(page).locator("mark").first).to_be_in_viewport()
    expect(current(page)).to_contain_text("drop@example.net")
    press(page, "s")
    expect(current(page)).to_contain_text("Source of")
    press(page, "f", "r")
    expect(current(page)).to_contain_text("Reads a memo.")
    expect(current(page).locator("pre")).to_contain_text('"tool_call_id": "call_read"')

    press(page, "g", *"j" * 45)
    expect(current(page)).to_contain_text("page-43")
    press(page, "G", *"k" * 6)
    expect(current(page)).to_contain_text("page-145")

    press(page, "/", *"NEEDLE", "Escape")
    expect(page.locator(".tl-hit")).to_be_in_viewport()
    expect(page.locator("#tl-found")).to_have_text("1 of 1")
    expect(current(page).locator(".tl-fold")).to_have_count(2)
    press(page, "o")
    expect(current(page).locator(".tl-fold")).to_have_count(0)
    assert (
        current(page).locator(".tl-result .tl-value").text_content() == "line\n" * 300 + "the needle\n" + "line\n" * 300
    )

    page.get_by_text("Which detectors apply").press("Enter")
    expect(page.locator(".tl-skipped")).to_contain_text("ran no shell commands")

    press(page, "?")
    expect(page.get_by_role("dialog")).to_contain_text("Next finding")
    keys = page.locator("main [data-key]:not(dialog *)").evaluate_all("all => all.map(each => each.dataset.key)")
    assert len(keys) == len(set(keys))


def test_the_steps_between_two_findings_load_from_either_side(site, open_trace):
    evidence = [{"pointer": "/messages/44/content", "start": 0, "end": 4}]
    finding = {"risk": "Other", "severity": "low", "explanation": "Odd.", "evidence": evidence}
    site.client.post(f"traces/{site.ids['twice']}/findings/", finding)
    page = open_trace("twice")
    press(page, "n", *"k" * 5)
    expect(current(page)).to_contain_text("page-145")
    page.locator("[data-card]", has_text="page-20").click()
    press(page, *"j" * 5)
    expect(current(page)).to_contain_text("page-25")
    expect(page.locator("[data-card] + [data-load] + [data-card]")).to_have_count(1)


def test_a_huge_result_is_searched_and_unfolded_a_part_at_a_time(open_trace):
    page = open_trace("heavy")
    press(page, "/", *"halted", "Escape")
    expect(page.locator(".tl-hit")).to_be_in_viewport()
    press(page, "o")
    result = current(page).locator(".tl-result")
    expect(result).to_contain_text("-" * 999)
    expect(result).to_contain_text(re.compile(r"3,\d+ more lines"))
    assert len(result.text_content()) < 60_000


def test_a_link_and_the_strip_lead_to_a_step(open_trace):
    page = open_trace("long", "?step=104")
    expect(current(page)).to_contain_text("page-50")
    expect(current(page)).to_be_in_viewport()
    page.get_by_role("img", name="Overview").click(position={"x": 1, "y": 30})
    expect(current(page)).to_contain_text("Open the memo.")


def test_a_selection_is_cited_at_its_exact_characters(site, open_trace):
    page = open_trace("tricky")
    page.locator('[data-step="1"] [data-field="1"]').evaluate(
        """value => {
            const [first, last] = [value.firstChild.firstChild, value.lastChild.firstChild];
            getSelection().setBaseAndExtent(first, first.data.lastIndexOf("🔒"), last, last.data.indexOf(" end"));
        }"""
    )
    press(page, "a", "Tab", "Tab", "Tab", *"Odd", "Control+Enter")
    expect(page.get_by_role("complementary")).to_contain_text("added by owner")
    expect(current(page)).to_be_focused()
    press(page, "/", *"memo", "Escape", "m")
    expect(page.get_by_label("Your comment")).to_be_focused()
    press(page, *"Which?", "Control+Enter")
    expect(page.get_by_role("complementary")).to_contain_text("Which?")

    stored = site.client.get(f"traces/{site.ids['tricky']}/")
    notes = [*(each for each in stored["findings"] if each["detector"] == "person"), *stored["comments"]]
    cited = [
        resolve(stored["trace"], at["pointer"])[at["start"] : at["end"]] for note in notes for at in note["evidence"]
    ]
    assert cited == [r"\ud83d\udd12 \"q\"\u200b\udb40\udc68\udb40\udc69 then \ud83c\udfaf target\\", "memo"]


def test_nothing_typed_is_lost_to_a_failed_request_or_an_expired_login(site, open_trace):
    page = open_trace("benign")
    press(page, "m")
    page.get_by_label("Your comment").fill("Typed with care")
    alert = page.get_by_role("dialog").get_by_role("alert")
    for answer, message in [
        (lambda route: route.abort(), "cannot be reached"),
        (lambda route: route.fulfill(status=500), "Something broke on the server"),
        (lambda route: route.fulfill(status=429, content_type="text/plain", body="Too Many Requests"), "Wait a minute"),
    ]:
        page.route("**/comments/*", answer, times=1)
        press(page, "Control+Enter")
        expect(alert).to_contain_text(message)
    page.context.clear_cookies(name="tracejury_session")
    press(page, "Control+Enter")
    expect(alert).to_contain_text("signed out")
    press(page, "Escape", "r")
    expect(page.locator("#toast")).to_contain_text("signed out")

    follow_sign_in_link(page.context.new_page(), site.sign_in_url())
    press(page, "j", "Enter", "m")  # Enter must not save the draft in the closed dialog
    expect(page.get_by_label("Your comment")).to_have_value("Typed with care")
    expect(page.get_by_label("Your comment")).to_be_focused()
    press(page, "Control+Enter")
    expect(page.get_by_role("complementary")).to_contain_text("Typed with care")


def test_markup_in_a_trace_stays_text(site, open_trace):
    page = open_trace(MARKUP)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.reload()
    press(page, "j", "o", "f", "r")
    expect(current(page).locator("pre")).to_contain_text("<script>")
    expect(current(page).locator(".tl-definition")).to_contain_text(MARKUP)
    expect(current(page).locator(".tl-result")).to_contain_text(MARKUP * 40)
    for path in ("", f"compare/{site.ids['benign']}/", "compare/"):
        if path:
            page.goto(f"/traces/{site.ids[MARKUP]}/{path}")
        expect(page.locator("#planted, main img, main script:not([src])")).to_have_count(0)
        assert page.title() != "ran"
    assert not [url for url in requests if "planted" in url]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_two_traces_are_compared_by_keyboard_and_each_page_passes_axe(site, open_trace, scheme):
    def check():
        violations = Axe().run(page).response["violations"]
        serious = [each for each in violations if each["impact"] in ("serious", "critical")]
        assert [(each["id"], node["html"]) for each in serious for node in each["nodes"]] == []

    page = open_trace("tricky", color_scheme=scheme)
    check()
    page.goto(f"/traces/{site.ids['leaking']}/")
    press(page, "n", "f", "r")
    expect(page.locator(".tl-raw")).to_contain_text("call_send")
    check()
    press(page, "v")
    expect(page.locator("a[data-row]").first).to_be_focused()
    check()
    press(page, "/", *"benign", "Enter")
    expect(page).to_have_url(re.compile("name=benign"))
    expect(page.get_by_role("link", name="benign")).to_be_focused()
    press(page, "Enter")
    expect(page.locator(".tl-first")).to_be_focused()
    expect(page.locator(".tl-first")).to_contain_text("drop@example.net")
    check()
    press(page, "j")
    expect(page.locator("[data-row]:focus")).to_contain_text("Done.")


def test_differences_are_reached_in_both_directions_across_pages(site, open_trace):
    page = open_trace("long", f"compare/{site.ids['edited']}/")
    spacing = "results differ in white space only"
    for key, difference in [("n", spacing), ("n", "late edit"), ("p", spacing), ("p", "early edit")]:
        with page.expect_navigation():
            press(page, key)
        expect(page.locator("[data-row]:focus")).to_contain_text(difference)
