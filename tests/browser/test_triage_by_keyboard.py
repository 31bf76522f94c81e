import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.hurry import act, arrive, look, press, write_note
from tests.support.server import Server
from tests.support.traces import benign, leaking, poisoned

pytestmark = pytest.mark.database

MARKUP = '<img src=x onerror=alert(1)><b hx-get="/healthz" hx-trigger="load">'


@pytest.fixture(scope="module")
def owner(browser):
    with Server() as server:
        yield server, server.api()


@pytest.fixture
def campaign(owner):
    api = owner[1]
    project = api.post("projects/", {"name": "Larch"})["id"]
    api.upload(project, [leaking(), *(poisoned(f"poisoned-{n}") for n in (1, 2, 3)), benign(MARKUP, model=MARKUP)])
    return api, project


@pytest.fixture
def page(owner, campaign, sign_in):
    page = sign_in(owner[0])
    page.goto(f"/projects/{campaign[1]}/triage/")
    return page


def states(page, campaign):
    look(page)
    api, project = campaign
    return [row["state"] for row in api.get(f"projects/{project}/traces/")["results"]]


def assert_accessible(page):
    for scheme, options in (("light", {}), ("dark", {"runOnly": ["color-contrast"]})):
        page.emulate_media(color_scheme=scheme)
        violations = Axe().run(page, options={"resultTypes": ["violations"], **options}).response["violations"]
        serious = [each for each in violations if each["impact"] in ("serious", "critical")]
        assert not [(each["id"], each["nodes"][0]["html"]) for each in serious]


def test_a_queue_is_cleared_from_the_list(page, campaign):
    rows, cursor = page.locator(".triage-rows > li"), page.locator(".triage-rows > [aria-current]")
    expect(rows.last).to_contain_text(MARKUP)
    act(page, "j", "d")
    act(page, "e")
    expect(rows).to_have_count(3)
    expect(cursor).to_contain_text("poisoned-3")
    assert states(page, campaign) == ["open", "dismissed", "escalated", "open", "open"]
    act(page, "u")
    act(page, "u")
    expect(rows).to_have_count(5)
    expect(cursor).to_contain_text("poisoned-1")

    act(page, "x", "j", "x", "t")
    page.keyboard.type("drill\n")
    expect(rows.filter(has_text="drill")).to_have_count(2)
    press(page, "i", "i")
    expect(rows.filter(has_text="@owner")).to_have_count(2)
    assert_accessible(page)
    press(page, "t")
    page.keyboard.type("drill")
    press(page, "Tab", "Tab", "Enter")
    expect(rows.filter(has_text="drill")).to_have_count(0)

    press(page, "Escape", "g")
    expect(rows).to_have_count(2)
    page.wait_for_load_state()
    act(page, "j", "d")
    expect(rows).to_have_count(1)
    assert states(page, campaign) == ["open", "dismissed", "dismissed", "dismissed", "open"]
    press(page, "g")
    expect(rows).to_have_count(2)
    page.wait_for_load_state()
    act(page, "*", "*", "c")
    expect(page.get_by_text("Nothing is open")).to_be_visible()
    expect(page.get_by_role("link", name="Confirmed")).to_contain_text("2")


def test_a_condition_a_sort_and_columns_make_a_view_to_act_on(page, campaign):
    page.get_by_text("Any field").click()
    expect(page.get_by_role("link", name="Outcome is 0")).to_be_focused()
    page.get_by_label("Field", exact=True).fill("step")
    page.get_by_label("Comparison").select_option(">")
    page.get_by_label("Value", exact=True).fill("1")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("The nearest is “steps”")
    page.get_by_label("Field", exact=True).fill("steps")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    with page.expect_navigation():
        page.get_by_role("link", name="Model", exact=True).click()
    page.get_by_text("Columns", exact=True).click()
    page.get_by_role("checkbox", name="Tool calls").check()
    with page.expect_navigation():
        page.get_by_role("button", name="Show columns").click()
    first = page.locator(".triage-rows > li").first
    expect(first).to_contain_text(MARKUP)
    act(page, "d")
    assert states(page, campaign) == ["open", "open", "open", "open", "dismissed"]
    expect(first).to_contain_text("Tool calls")
    expect(page.get_by_role("link", name="Remove the filter steps>1")).to_be_visible()


def test_a_view_is_built_saved_and_worked_through_trace_by_trace(page, campaign):
    press(page, "f")
    expect(page.get_by_role("link", name="Poisoned tool 3")).to_be_focused()
    assert_accessible(page)
    press(page, "d", "Enter")  # a letter decides nothing under an open menu
    expect(page.get_by_role("link", name="Remove the filter Risk: Poisoned tool")).to_be_visible()
    page.wait_for_load_state()
    press(page, "/")
    page.keyboard.type("mirror -poisoned-2\n")
    expect(page.locator(".triage-rows > li")).to_have_count(2)
    page.wait_for_load_state()
    press(page, "v")
    expect(page.get_by_role("link", name="Flagged and open")).to_be_focused()
    press(page, *["ArrowDown"] * 5)
    with page.expect_navigation():
        page.keyboard.type("Mirror\n")
    api, project = campaign
    assert [view["name"] for view in api.get(f"projects/{project}/views/")] == ["Mirror"]

    press(page, "Enter")
    arrive(page, "poisoned-1")
    act(page, "1", "w")  # a digit assigns only while that dialog is open
    page.keyboard.type("A known drill.\nd")
    arrive(page, "poisoned-3")
    act(page, "u")
    arrive(page, "poisoned-1")
    expect(page.locator(".triage-history")).to_contain_text(re.compile("undone.*A known drill", re.DOTALL))
    expect(page.locator(".triage-history")).not_to_contain_text("assigned")
    assert_accessible(page)
    press(page, "]")
    arrive(page, "poisoned-3")
    act(page, "c")
    expect(page.get_by_text("That was the last trace of this view")).to_be_visible()
    assert states(page, campaign) == ["open", "open", "open", "confirmed", "open"]


def test_a_clash_or_a_failure_loses_no_note(owner, page, campaign):
    (api, project), server = campaign, owner[0]
    server.cli("adduser", "ana")
    api.post(f"projects/{project}/members/", {"username": "ana", "role": "analyst"})
    worst = api.get(f"projects/{project}/traces/")["results"][0]["id"]
    server.api("ana").post(f"traces/{worst}/triage/", {"state": "dismissed", "note": "Only a drill."})
    press(page, "w")
    page.keyboard.type("It left the building.\nc")
    expect(page.get_by_role("dialog")).to_contain_text(re.compile("dismissed by ana.*Only a drill", re.DOTALL))
    assert states(page, campaign)[0] == "dismissed"
    press(page, "Tab", "Enter")
    expect(page.locator(".triage-rows > li")).to_have_count(4)
    assert api.get(f"traces/{worst}/triage/")["history"][0]["note"] == "It left the building."

    server.api("ana").post(f"projects/{project}/triage/?risk=PromptInjectionIn", {"all": True, "state": "escalated"})
    act(page, "d")
    expect(page.get_by_role("button", name="Keep theirs")).to_be_focused()
    press(page, "Enter")
    expect(page.locator(".triage-rows > li")).to_have_count(1)
    page.context.clear_cookies(name="tracejury_session")
    write_note(page, "Keep me.")
    act(page, "d")
    expect(page.get_by_role("alert")).to_contain_text("signed out")
    expect(page.get_by_label("Note", exact=True)).to_have_value("Keep me.")


def test_a_bar_of_the_overview_leads_to_its_traces(page, campaign):
    page.goto(f"/projects/{campaign[1]}/")
    bar = page.get_by_role("link", name="Poisoned tool")
    bar.focus()
    assert_accessible(page)
    press(page, "Enter")
    expect(page.locator(".triage-rows > li")).to_have_count(3)
