"""Slow saves, double presses, Back and a second analyst."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.gate import stale
from tests.support.hurry import act, arrive, delayed, look, press, write_note
from tests.support.server import Server
from tests.support.traces import jsonl, poisoned

pytestmark = pytest.mark.database

ACTS = "**/triage/act/*"
NAMES = [f"run-{number}" for number in range(1, 5)]
EVIDENCE = [{"pointer": "/messages/0/content", "start": 0, "end": 4}]
# Presses from inside the page come at their moment, however busy the machine is.
TYPE = """text => [...text].forEach(key =>
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true})))"""


class Desk:
    """A project of four like traces, with its owner at the page and ana on the API."""

    def __init__(self, site, page):
        self.page = page
        self.owner, self.ana = site.owner, site.ana
        self.project = self.owner.post("projects/", {"name": "Larch"})["id"]
        self.owner.post(f"projects/{self.project}/members/", {"username": "ana", "role": "analyst"})
        self.owner.upload(self.project, map(poisoned, NAMES))
        self.ids = [row["id"] for row in self.listed()]
        self.rows = page.locator(".triage-rows > li")
        self.note = page.get_by_label("Note", exact=True)
        self.toast = page.locator("#toast")

    def listed(self):
        return self.owner.get(f"projects/{self.project}/traces/")["results"]

    def states(self):
        look(self.page)
        return "".join(row["state"][0] for row in self.listed())

    def notes(self, place):
        return [change["note"] for change in self.owner.get(f"traces/{self.ids[place]}/triage/")["history"]]

    def open_list(self, query=""):
        self.page.goto(f"/projects/{self.project}/triage/?{query}")

    def open_trace(self, place):
        self.page.goto(f"/traces/{self.ids[place]}/")

    def ana_confirms(self, place):
        self.ana.post(f"traces/{self.ids[place]}/triage/", {"state": "confirmed"})

    def ana_flags(self, place):
        finding = {"risk": "ApiKeyLeak", "severity": "critical", "explanation": "A key.", "evidence": EVIDENCE}
        self.ana.post(f"traces/{self.ids[place]}/findings/", finding)

    def comment(self, text):
        press(self.page, "m")
        self.page.get_by_label("Your comment").fill(text)
        with self.page.expect_navigation():
            press(self.page, "Control+Enter")


@pytest.fixture(scope="module")
def site(browser):
    with Server() as server:
        server.cli("adduser", "ana")
        server.owner, server.ana = server.api(), server.api("ana")
        server.cookies = []
        yield server


@pytest.fixture
def page(site, sign_in, new_page):
    if not site.cookies:
        site.cookies = sign_in(site).context.cookies()
    page = new_page(site)
    page.context.add_cookies(site.cookies)
    return page


@pytest.fixture
def desk(site, page):
    return Desk(site, page)


def test_no_redraw_of_a_trace_hides_anothers_decision_or_erases_the_note(page, desk):
    desk.open_trace(0)
    desk.ana_confirms(0)
    act(page, "t", *"drill", "Enter")
    act(page, "i", "i")
    look(page)
    write_note(page, "Only a drill.")
    desk.comment("Odd.")
    act(page, "u")
    expect(desk.toast).to_contain_text("Undone")
    expect(desk.note).to_have_value("Only a drill.")
    act(page, "d")
    expect(page.get_by_role("dialog")).to_contain_text("confirmed by ana")
    assert desk.states() == "cooo"
    page.get_by_role("button", name="Replace it with mine").dblclick()
    arrive(page, "run-2")
    expect(desk.note).to_have_value("")
    assert (desk.states(), desk.notes(0)[0]) == ("dooo", "Only a drill.")


def test_keeping_their_decision_leaves_the_note_with_its_trace(page, desk):
    desk.open_list()
    desk.ana_confirms(0)
    write_note(page, "Mine.")
    act(page, "d")
    page.get_by_role("button", name="Keep theirs").click()
    expect(desk.toast).to_contain_text("stays with the trace")
    act(page, "d")
    assert (desk.states(), desk.notes(1)) == ("cdoo", [""])
    desk.open_trace(0)
    expect(desk.note).to_have_value("Mine.")


def test_a_note_stays_on_its_row_through_moves_and_undo_but_joins_a_selection(page, desk):
    desk.open_list()
    act(page, "d")
    look(page)
    write_note(page, "For the second.")
    act(page, "u")
    expect(desk.rows.nth(1)).to_have_class(re.compile("has-draft"))
    expect(desk.note).to_have_value("")
    write_note(page, "For the last two.")
    for place in (2, 3):
        desk.rows.nth(place).get_by_role("checkbox").check()
    act(page, "e")
    look(page)
    act(page, "j", "c")
    assert desk.states() == "ocee"
    assert [desk.notes(place)[0] for place in (1, 2, 3)] == ["For the second.", *["For the last two."] * 2]


def test_what_changed_under_the_cursor_during_a_redraw_is_not_decided(page, desk):
    desk.open_list("state=any")
    desk.ana_confirms(1)
    act(page, "d")
    act(page, "d")
    page.get_by_role("button", name="Keep theirs").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    desk.open_list()
    desk.ana_flags(3)
    act(page, "d")
    act(page, "d")
    expect(desk.toast).to_contain_text("changed since you saw it")
    assert desk.states() == "odcd"
    act(page, "c")
    assert desk.states() == "cdcd"


def test_a_group_is_decided_without_its_first_trace_which_got_worse(page, desk):
    desk.open_list("grouped=1")
    desk.ana_flags(0)
    act(page, "d")
    expect(desk.toast).to_contain_text("3 traces: dismissed. Left out: 1")
    assert desk.states() == "oddd"


@pytest.mark.parametrize("ticks", ["jjxkk", "**"])
def test_back_brings_no_selection_with_it(page, desk, ticks):
    desk.open_list()
    press(page, *ticks, "Enter")
    arrive(page, "run-1")
    act(page, "c")
    arrive(page, "run-2")
    page.go_back()
    page.go_back()
    expect(desk.rows).to_have_count(3)
    look(page)
    expect(page.locator(".triage-box :checked")).to_have_count(0)
    act(page, "d")
    assert desk.states() == "cdoo"


def test_a_note_typed_during_a_slow_save_is_text_for_the_highlighted_row(page, desk):
    desk.open_list()
    with delayed(page, ACTS):
        act(page, "c", "w", *"dec")
    expect(desk.rows).to_have_count(3)
    page.keyboard.type("ided, ducked\n")
    assert desk.states() == "cooo"
    act(page, "e")
    assert (desk.states(), desk.notes(1)) == ("ceoo", ["decided, ducked"])


@pytest.mark.parametrize("slow", ["save", "next trace"])
def test_a_trace_stays_open_under_somebody_who_is_typing(page, desk, slow):
    desk.open_trace(0)
    if slow == "save":
        with delayed(page, ACTS):
            act(page, "c", "w")
    else:
        page.route(f"**/traces/{desk.ids[1]}/*", lambda route: None)  # it never comes
        page.evaluate(f"void navigation.addEventListener('navigate', () => setTimeout({TYPE}, 200, 'w'))")
        act(page, "c")
    expect(desk.toast).to_contain_text("this page stays open")
    page.keyboard.type("decided, ducked\n")
    expect(desk.note).to_have_value("decided, ducked")
    assert desk.states() == "cooo"


def test_a_note_typed_before_the_scripts_have_loaded_is_kept(page, desk):
    with delayed(page, "**/js/triage/note*"):
        page.goto(f"/traces/{desk.ids[0]}/", wait_until="commit")
        desk.note.fill("Early.")
    act(page, "Enter", "d")
    arrive(page, "run-2")
    assert desk.notes(0) == ["Early."]


def test_a_conflict_waits_for_the_end_of_the_sentence(page, desk):
    desk.open_list()
    desk.ana_confirms(0)
    with page.expect_response(ACTS), delayed(page, ACTS):
        act(page, "d", "w", *"half")
    page.keyboard.type(" a note\n")
    page.get_by_role("button", name="Keep theirs").click()
    expect(desk.note).to_have_value("half a note")
    assert desk.states() == "cooo"


def test_a_second_press_or_click_in_the_list_decides_nothing(page, desk):
    desk.open_list()
    with delayed(page, ACTS):
        act(page, "d", "d")
    expect(desk.toast).to_contain_text("came too soon")
    assert desk.states() == "dooo"

    page.evaluate(f"document.body.addEventListener('triage:changed', () => setTimeout({TYPE}, 0, 'd'), {{once: true}})")
    act(page, "d")
    expect(desk.toast).to_contain_text("did nothing")
    assert desk.states() == "ddoo"

    page.get_by_role("button", name="Dismiss").dblclick(delay=100)
    assert desk.states() == "dddo"
    page.get_by_role("button", name="Undo").dblclick(delay=100)
    assert desk.states() == "ddoo"


def test_presses_that_spill_onto_the_next_trace_decide_nothing(page, desk):
    desk.open_trace(0)
    page.add_init_script(f"addEventListener('DOMContentLoaded', () => setTimeout({TYPE}, 0, 'dec'))")
    act(page, "d")
    arrive(page, "run-2")
    expect(desk.toast).to_contain_text("did nothing")
    assert desk.states() == "dooo"


def test_a_row_that_is_out_of_sight_is_shown_before_it_is_decided(page, desk):
    page.set_viewport_size({"width": 1000, "height": 260})
    desk.open_list()
    desk.rows.last.evaluate("row => row.scrollIntoView()")
    act(page, "d")
    expect(desk.toast).to_contain_text("out of sight")
    assert desk.states() == "oooo"
    act(page, "d")
    assert desk.states() == "dooo"


def test_a_failed_save_puts_back_the_selection_and_its_note(page, desk):
    desk.open_list()
    press(page, "x", "j", "x")
    write_note(page, "Both.")
    page.route(ACTS, lambda route: route.abort(), times=1)
    act(page, "d")
    expect(desk.toast).to_contain_text("cannot be reached")
    act(page, "d")
    assert (desk.states(), desk.notes(1)) == ("ddoo", ["Both."])


def test_deciding_a_trace_that_was_deleted_says_so(page, desk):
    page.goto(f"/traces/{desk.ids[0]}/")
    assert desk.owner.send("POST", f"traces/{desk.ids[0]}/delete/")[0] < 300
    act(page, "d")
    expect(desk.toast).to_contain_text("has been deleted")
    assert desk.states() == "ooo"


def test_a_run_that_grew_is_shown_again_with_its_comment_and_note(page, desk):
    def entry(number, kind):
        ids = {"uuid": f"u{number}", "parentUuid": f"u{number - 1}" if number else None, "sessionId": "live"}
        return {"type": kind, "message": {"role": kind, "content": f"Turn {number}."}, **ids}

    def grow(count):
        desk.owner.upload(desk.project, jsonl(entry(at, ("user", "assistant")[at % 2]) for at in range(count)))
        return desk.listed()[-1]["id"]

    page.goto(f"/traces/{grow(2)}/")
    write_note(page, "Watch this.")
    latest = grow(3)
    desk.comment("Odd.")
    expect(page).to_have_url(re.compile(f"/traces/{latest}/"))
    expect(page.get_by_role("complementary")).to_contain_text("Odd.")
    latest = grow(4)
    act(page, "d")
    expect(page).to_have_url(re.compile(f"/traces/{latest}/"))
    expect(page.get_by_text("has changed since you saw it")).to_be_visible()
    expect(desk.note).to_have_value("Watch this.")
    assert desk.states() == "ooooo"


def test_no_key_of_triage_answers_a_waiting_call(page, desk):
    call = desk.owner.post(f"projects/{desk.project}/gate/", stale())
    desk.open_list()
    press(page, "o")
    expect(page.get_by_role("button", name="Approve the call")).to_be_visible()
    act(page, "d", "c", "A", "A", "Enter", "B", "Enter")
    look(page)
    assert desk.owner.get(f"decisions/{call['id']}/")["decision"] == "defer"
    act(page, "B", "Control+Enter")
    expect(page.get_by_text("You blocked the call")).to_be_visible()
