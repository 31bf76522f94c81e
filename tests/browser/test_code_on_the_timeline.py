from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from ingest.text import resolve
from tests.support.traces import step, trace

OLD = "def lock(name):\r\n    # 🔒 first\r\n    return None\r\n"
NEW = "def lock(name):\r\n    # 🔒 first\r\n    if name == '<b>🎯':\r\n        return 42\r\n"
EDIT = step("Edit", {"file_path": "lock.py", "old_string": OLD, "new_string": NEW})
SELECT = """([first, last]) => {
    const runs = [...document.querySelectorAll(".tl-added [data-at]")];
    const [from, to] = [first, last].map((text) => runs.find((run) => run.textContent === text).firstChild);
    getSelection().setBaseAndExtent(from, 1, to, 1);
}"""


def test_code_is_cited_and_found_exactly_and_one_key_shows_it_as_written(server, sign_in):
    api = server.api()
    project = api.post("projects/", {"name": "Larch"})["id"]
    api.upload(project, [trace(EDIT, answer="Run:\n```bash\necho 'done' $HOME # 1\n```")])
    [row] = api.rows(f"projects/{project}/traces/")
    page = sign_in(server)
    page.goto(f"/traces/{row['id']}/")
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        assert Axe().run(page, context="#timeline", options={"runOnly": ["color-contrast"]}).violations_count == 0

    page.evaluate(SELECT, ["if", "42"])
    page.keyboard.press("m")
    page.locator("dialog[open] textarea").fill("Why?")
    with page.expect_navigation():
        page.keyboard.press("Control+Enter")
    saved = api.get(f"traces/{row['id']}/")
    [span] = saved["comments"][0]["evidence"]
    cited = resolve(saved["trace"], span["pointer"])[span["start"] : span["end"]]
    assert cited == r"f name == '<b>\ud83c\udfaf':\r\n        return 4"

    page.locator("#tl-find").fill("echo 'do")
    expect(page.locator("mark.tl-hit")).to_have_text("echo 'do")
    page.keyboard.press("Escape")

    removed = page.locator(".tl-removed")
    expect(removed).to_have_text("return None")
    expect(removed).to_have_css("display", "block")
    page.keyboard.press("W")
    expect(removed).to_have_css("display", "inline")
    assert page.locator(".tl-value:has(.tl-added)").text_content() == NEW
