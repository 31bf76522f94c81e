import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.formats import FILES, as_bytes
from tests.support.processes import wait_for
from tests.support.traces import jsonl, trace

DROP = """text => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "dropped.json"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def expect_accessible_when_narrow(page):
    page.set_viewport_size({"width": 900, "height": 900})
    assert page.evaluate("document.documentElement.scrollWidth") <= 900
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        serious = [each for each in Axe().run(page).response["violations"] if each["impact"] in ("serious", "critical")]
        assert not [(each["id"], each["nodes"][0]["html"]) for each in serious]


@pytest.mark.database
def test_a_folder_is_one_upload_and_a_file_can_be_dropped_anywhere(server, sign_in, tmp_path):
    deep = tmp_path / "runs" / ("é" * 80)
    deep.mkdir(parents=True)
    (deep / "session.jsonl").write_bytes(as_bytes(FILES["Claude Code", "session"]) + b"{")
    (deep.parent / "log.json").write_bytes(as_bytes(FILES["Inspect", "json"]))
    (deep.parent / ".hidden").write_text("{")
    project = server.api().post("projects/", {"name": "Logs"})["id"]
    page = sign_in(server)
    page.goto(f"/projects/{project}/")

    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a folder").click()
    chooser.value.set_files(deep.parent)
    expect(page.get_by_role("row", name="runs (folder)")).to_contain_text("done")
    page.evaluate(DROP, as_bytes(FILES["ATIF", "steps"]).decode())
    expect(page.get_by_role("row", name="dropped.json")).to_contain_text("done")
    page.locator("form.drop").evaluate("form => form.dataset.limitBytes = 1")
    page.evaluate(DROP, "{}")
    expect(page.get_by_text("dropped.json is over the limit of 4096 MB per upload")).to_be_visible()

    page.get_by_role("link", name="All uploads").click()
    page.get_by_text("Send traces as they happen").click()
    expect_accessible_when_narrow(page)

    page.get_by_role("table").get_by_role("link", name="runs (folder)").click()
    expect(page.get_by_role("row", name="cut off")).to_contain_text(f"{deep.name}/session.jsonl")
    expect(page.get_by_role("row", name="Inspect")).to_be_visible()
    expect_accessible_when_narrow(page)
    page.keyboard.press("Enter")
    page.wait_for_url("**/*?upload=*")


def test_scores_go_with_an_upload_or_are_joined_afterwards(server, sign_in):
    def file(name, content):
        return {"name": name, "mimeType": "", "buffer": content}

    api = server.api()
    project = api.post("projects/", {"name": "Scores"})["id"]
    page = sign_in(server)
    page.goto(f"/projects/{project}/")
    page.get_by_text("Add a model's name or scores").click()
    page.get_by_label("Model", exact=True).fill("larch")
    page.get_by_label("File of scores").set_input_files(file("first.csv", b"id,reward\na,1\n"))
    runs = [file(f"{name}.jsonl", jsonl([trace(id=name, user=name, model=None)])) for name in "ab"]
    page.get_by_label("Trace files").set_input_files(runs)
    expect(page.get_by_role("row", name="2 files")).to_contain_text("done")

    page.get_by_text("Add a model's name or scores").click()
    page.get_by_role("link", name="join scores").click()
    page.wait_for_load_state()
    page.get_by_label("File of scores").set_input_files(file("more.csv", b"run;reward\nb;0,5\nlost;1\n"))
    page.get_by_label("Trace id").select_option("run")
    expect(page.get_by_role("row", name="larch")).to_contain_text("reward: 0.5")
    expect(page.get_by_role("row", name="lost")).to_contain_text("No trace has this id")
    expect_accessible_when_narrow(page)
    page.get_by_role("button", name="Join to 1 trace").dblclick()
    page.wait_for_url(f"**/projects/{project}/")

    def exported():
        return page.request.get(f"/projects/{project}/export/?as=jsonl").text()

    wait_for(lambda: '"reward":0.5' in exported(), "the new revision")
    assert '"reward":1' in exported()
