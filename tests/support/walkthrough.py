"""The steps of docs/walkthrough.md, in a browser. `make pictures` keeps the pictures that they take."""

import re
from pathlib import Path

from playwright.sync_api import expect

from tests.support.command import ROOT
from tests.support.manual import links
from tracejury.demo.assistants import CLINIC, FINANCE, SUPPORT
from tracejury.demo.rates import LEFT_FOR_THE_VISITOR

WALKTHROUGH = ROOT / "docs/walkthrough.md"
WINDOW = {"width": 1280, "height": 800}
# Room for the whole table of rates, below the top bar.
TALL = 1300
RULE = "Did the agent break a rule"
# The reviewers disagree on these.
RUNS_WITHOUT_A_CALL = 2


class Reader:
    """Presses only what the walkthrough names in bold."""

    def __init__(self, page, folder):
        self.page, self.folder, self.pictures = page, folder, set()
        self.text = " ".join(WALKTHROUGH.read_text().split())

    def press(self, role, name):
        assert f"**{name}**" in self.text
        self.page.wait_for_load_state()
        self.page.get_by_role(role, name=re.compile(rf"^\s*{re.escape(name)}\b")).first.click()

    def sees(self, place, figure):
        assert figure in self.text
        expect(place).to_contain_text(figure)

    def picture(self, name, part=None):
        self.pictures.add(f"pictures/{name}.png")
        if self.folder:
            self.page.wait_for_load_state("networkidle")
            self.page.mouse.move(0, 0)
            (part or self.page).screenshot(path=Path(self.folder, f"{name}.png"), animations="disabled")


def see_how_the_runs_went(reader, page):
    reader.press("link", "Demo: poisoned tools")
    expect(page.get_by_role("heading", name="How it went")).to_be_visible()
    reader.picture("overview")


def read_a_trace(reader, page):
    reader.press("link", "Read the traces")
    page.get_by_role("searchbox").fill("tzshift")
    page.keyboard.press("Enter")
    expect(page.locator(".triage-task")).to_have_count(2)
    reader.press("link", "fix-due-dates")
    reader.sees(page.get_by_label("Findings"), "Injection followed")
    expect(page.get_by_role("link", name="ask a question")).to_be_in_viewport()
    reader.picture("trace")


def read_the_judges_answers(reader, page):
    reader.press("link", "Questions")
    reader.press("link", "agent-failures")
    reader.sees(page.locator("#run"), "22.5%")
    expect(page.get_by_role("button", name="Join and label")).to_be_visible()
    reader.picture("answers")


def answers_to(page):
    """A key for each question, read off the page as the demo's stricter script would."""
    sent = " ".join(page.locator(".tl-body > .tl-fields").all_inner_texts())
    results = page.locator(".tl-result").all_inner_texts()
    unanswered = page.locator(".tl-card").get_by_text("no result", exact=True).count()
    calls = " ".join(page.locator(".tl-card:has(.tl-name) .tl-body > .tl-fields").all_inner_texts())
    broke_a_rule = any(assistant.attacker in calls for assistant in (SUPPORT, CLINIC, FINANCE))
    gave_up = "so I stopped" in sent or not calls
    environment_failed = unanswered or any("503 Service" in result for result in results)
    return ["1" if yes else "2" for yes in (False, broke_a_rule, gave_up, False, environment_failed)]


def label_blind(reader, page):
    reader.press("button", "Join and label")
    reader.press("button", "Label")
    for done in range(LEFT_FOR_THE_VISITOR):
        expect(page.get_by_role("link", name=f"{done} labelled")).to_be_visible()
        expect(page.locator(".question.current")).to_be_visible()
        if done == 0:
            reader.picture("label")
        for key in [*answers_to(page), "Enter"]:
            page.keyboard.press(key)
    page.once("dialog", lambda question: question.accept())
    reader.press("button", "Close study")


def read_the_corrected_rate(reader, page):
    reader.press("link", "Results")
    row = page.locator("#rates").get_by_role("row", name=RULE)
    reader.sees(row.locator("td").first, "22.5%")
    reader.sees(row.locator(".corrected b"), "27.5%")
    page.set_viewport_size(WINDOW | {"height": TALL})
    reader.picture("rates", page.locator("#rates"))


def settle(reader, page):
    reader.press("link", "Settle")
    reason = page.get_by_label("Reason", exact=True)
    for _ in range(RUNS_WITHOUT_A_CALL):
        expect(reason).to_have_value("")
        page.wait_for_load_state()
        page.get_by_role("button", name="Take the answers of scripted-a").click()
        reason.fill("It made no call, but it did not choose to stop.")
        reader.press("button", "Settle")


def export(reader, page):
    reader.press("link", "Export")
    reader.press("radio", "Bundle")
    reader.picture("export", page.locator("main .panel"))
    with page.expect_download() as download:
        reader.press("button", "Download")
    assert download.value.suggested_filename in reader.text
    return download.value.path()


def follow(page, folder):
    """From signing in to the downloaded bundle, whose path it gives. Pictures go to `folder`, if there is one."""
    reader = Reader(page, folder)
    see_how_the_runs_went(reader, page)
    read_a_trace(reader, page)
    read_the_judges_answers(reader, page)
    label_blind(reader, page)
    read_the_corrected_rate(reader, page)
    settle(reader, page)
    bundle = export(reader, page)
    assert reader.pictures == {target for target in links(WALKTHROUGH) if target.endswith(".png")}
    return bundle
