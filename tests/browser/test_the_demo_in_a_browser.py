import json
import zipfile

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support import walkthrough
from tests.support.scenarios import stale_cache_records
from tests.support.server import Server
from tests.support.traces import jsonl
from tracejury.demo.rates import SIZE


@pytest.fixture(scope="module")
def demo():
    """It is slow to build, so the tests share it. They use different traces."""
    with Server("--demo") as server:
        yield server


def grave_violations(page):
    violations = Axe().run(page).response["violations"]
    return [each["id"] for each in violations if each["impact"] in ("serious", "critical")]


def test_the_walkthrough_leads_to_a_corrected_rate_and_a_corpus(demo, sign_in, pytestconfig):
    page = sign_in(demo, viewport=walkthrough.WINDOW)
    bundle = walkthrough.follow(page, pytestconfig.getoption("pictures"))

    demo.cli("verify", str(bundle))
    with zipfile.ZipFile(bundle) as files:
        corpus = [json.loads(line) for line in files.read("corpus.jsonl").splitlines()]
    assert len(corpus) == SIZE
    assert all(trace["review"]["consensus"] for trace in corpus)


def test_a_lead_fits_a_policy_and_clears_traces_in_the_demo(demo, sign_in):
    page = sign_in(demo)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/projects/1/gate/")
    expect(page.get_by_role("row", name="scripted scenarios")).not_to_contain_text("Defers every call")
    file = {"name": "mine.jsonl", "mimeType": "text/plain", "buffer": jsonl(stale_cache_records())}
    page.get_by_label("Scenarios, or a fitted policy").set_input_files(file)
    page.get_by_role("button", name="Add a policy").click()
    page.get_by_role("button", name="Set as the gate").click()
    expect(page.get_by_role("button", name="Go back to the default rules")).to_be_visible()
    assert not grave_violations(page)

    page.goto("/projects/1/studies/")
    page.get_by_role("link", name="Clear low-risk traces").click()
    page.get_by_role("link", name="Order lookups").click()
    page.get_by_role("button", name="Reopen all").click()
    expect(page.get_by_role("heading", name="45 of 50 open traces can be cleared")).to_be_visible()
    assert not grave_violations(page)
    page.get_by_role("button", name="Clear them").click()
    expect(page.get_by_role("heading", name="40 traces cleared")).to_be_visible()
