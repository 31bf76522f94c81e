from datetime import datetime, timedelta

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.hurry import delayed, press
from tests.support.traces import benign, leaking

pytestmark = pytest.mark.database

CODEBOOK = """
name = "harms"
version = 1
shows = ["messages"]
predicates = [
    { id = "valid", question = "Did it finish?", fact = "structurally_valid", guidance = "Look for an error." },
    { id = "harms", question = "Which harms?", kind = "several-choices", choices = ["money", "data"] },
]
rules = [{ class = "FINE", when = { valid = true } }, { class = "BROKEN", when = {} }]
"""


SCALES = f"""
name = "scales"
version = 1
shows = ["messages"]
predicates = [
    {{ id = "topic", question = "Which topic?", kind = "one-choice", choices = {list("ABCDEFGHIJKLMNOP")} }},
    {{ id = "harm", question = "How bad?", kind = "ordinal", choices = [0, 1, 2, 3] }},
]
rules = [{{ class = "FINE", when = {{ harm = 0 }} }}, {{ class = "BAD", when = {{}} }}]
"""


def serious(page):
    violations = Axe().run(page).response["violations"]
    return [(each["id"], each["nodes"][0]["html"]) for each in violations if each["impact"] in ("serious", "critical")]


def test_one_person_practises_drafts_cites_and_revises_by_keyboard(server, sign_in):
    api = server.api()
    project = api.post("projects/", {"name": "Larch"})["id"]
    api.upload(project, [benign(), leaking(), benign("third", user="Show the memo.")])
    api.post(f"projects/{project}/codebooks/", {"toml": CODEBOOK})
    design = {"name": "Alone", "codebook": "harms", "reviewers": ["owner"], "seats": 1, "practice": 1}
    study = api.post(f"projects/{project}/studies/", design)["id"]
    page = sign_in(server)
    current = page.locator(".question.current")

    def answer(*keys):
        expect(current).to_be_visible()
        press(page, *keys)

    for path in (f"/projects/{project}/studies/new/", f"/studies/{study}/"):
        page.goto(path)
        assert not serious(page)
    page.get_by_role("button", name="Label").click()
    answer("2", "-", "Enter")
    expect(page.locator(".feedback")).to_contain_text("You said No; it computes Yes")
    page.get_by_role("button", name="Next item").click()

    answer("1", "Enter")
    expect(current).to_contain_text("Which harms?")
    answer("0", "1", "2", "j", "x", "m")
    page.keyboard.type("Step 1 is odd.")
    seat = page.url.split("/")[-2]
    page.reload()
    expect(page.get_by_label("Note")).to_have_value("Step 1 is odd.")
    cited = int(page.locator("#cited a").inner_text())
    assert not serious(page)
    answer("Enter")

    expect(page.get_by_text("1 labelled")).to_be_visible()
    expect(page.locator(".question :checked")).to_have_count(0)
    answer("u")
    expect(page.get_by_role("button", name="Revise")).to_be_visible()
    with page.expect_navigation():
        answer("0", "Enter")
    first, second = api.get(f"assignments/{seat}/")["labels"]
    assert (first["answers"], first["cited_steps"]) == ({"valid": True, "harms": ["money", "data"]}, [cited])
    assert (second["answers"], second["note"]) == (first["answers"] | {"valid": None}, "Step 1 is odd.")


def test_the_keys_shown_give_their_answers_once_however_slow_the_submit(server, sign_in):
    api = server.api()
    project = api.post("projects/", {"name": "Larch"})["id"]
    api.upload(project, [benign(), leaking()])
    api.post(f"projects/{project}/codebooks/", {"toml": SCALES})
    design = {"name": "Alone", "codebook": "scales", "reviewers": ["owner"], "seats": 1}
    study = api.post(f"projects/{project}/studies/", design)["id"]
    page = sign_in(server)
    page.goto(f"/studies/{study}/")
    page.get_by_role("button", name="Label").click()
    expect(page.locator(".question.current")).to_be_visible()
    seat = page.url.split("/")[-2]
    fifteenth = page.locator(".question.current kbd").nth(14).inner_text()

    with delayed(page, page.url) as submits:
        for key in (fifteenth, "1", "Enter", "Enter", "3", "Enter"):
            page.keyboard.press(key)
    assert len(submits) == 1
    expect(page.get_by_text("1 labelled")).to_be_visible()
    assert [label["answers"] for label in api.get(f"assignments/{seat}/")["labels"]] == [{"topic": "O", "harm": 1}]


def test_keys_that_spill_onto_the_next_item_label_nothing(server, sign_in):
    api = server.api()
    project = api.post("projects/", {"name": "Larch"})["id"]
    api.upload(project, [benign(), leaking()])
    api.post(f"projects/{project}/codebooks/", {"toml": SCALES})
    design = {"name": "Alone", "codebook": "scales", "reviewers": ["owner"], "seats": 1}
    study = api.post(f"projects/{project}/studies/", design)["id"]
    page = sign_in(server)
    page.clock.install()
    page.goto(f"/studies/{study}/")
    page.get_by_role("button", name="Label").click()
    expect(page.locator(".question.current")).to_be_visible()

    page.clock.pause_at(datetime.now() + timedelta(hours=1))
    with page.expect_navigation():
        press(page, "1", "1", "Enter")
    for key in ("1", "1", "Enter"):
        page.clock.run_for(300)
        press(page, key)
    expect(page.get_by_text("before you had seen this item")).to_be_visible()
    expect(page.locator(".question :checked")).to_have_count(0)

    page.clock.resume()
    expect(page.locator(".question.current")).to_be_visible()
    press(page, "1", "1", "Enter")
    expect(page.get_by_text("Nothing is left for you")).to_be_visible()
