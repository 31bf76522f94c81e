import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.test_results_pages import expect_accessible
from tests.support.hurry import act
from tests.support.processes import PATIENCE

EXAMPLE = Path(__file__).parents[2] / "examples" / "refund_agent.py"


def test_the_example_agent_writes_once_after_a_person_approves(server, sign_in, tmp_path):
    project, page, shop = server.api().post("projects/", {"name": "Shop"})["id"], sign_in(server), tmp_path / "shop.db"
    page.goto(f"/projects/{project}/gate/")
    page.get_by_role("button", name="Make an agent's token").click()
    env = server.env | {"TRACEJURY_TOKEN": page.locator("#gate-token code").inner_text()}
    command = [sys.executable, EXAMPLE, "--url", server.url, "--project", str(project), "--database", shop]

    def written():
        with closing(sqlite3.connect(shop)) as database:
            return database.execute("SELECT state, version, (SELECT count(*) FROM refunds) FROM orders").fetchall()

    page.get_by_role("link", name="Traces", exact=True).click()
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as agent:
        try:
            assert agent.stdout.readline().startswith("Deferred")
            expect(page.get_by_role("heading", name="1 call is waiting")).to_be_visible()
            expect_accessible(page)
            page.keyboard.press("o")
            expect(page.get_by_text("healthy, but stale")).to_be_visible()
            expect_accessible(page)
            second_tab = page.context.new_page()
            second_tab.goto(page.url)
            assert written() == [("paid", 1, 0)]

            act(page, "A")
            expect_accessible(page)
            page.keyboard.press("Control+Enter")
            expect(page.get_by_text("You approved the call to refund.")).to_be_visible()
            assert agent.wait(PATIENCE) == 0
        finally:
            agent.kill()
    assert written() == [("refunded", 2, 1)]

    act(second_tab, "B", "Control+Enter")
    expect(second_tab.get_by_role("dialog")).to_contain_text("owner approved this call.")
    page.get_by_role("link", name="Gate", exact=True).click()
    expect(page.get_by_role("row").filter(has_text="owner approved this call")).to_contain_text("commit")
    expect_accessible(page)
    assert written() == [("refunded", 2, 1)]
