import pytest
from playwright.sync_api import expect

from tests.support.traces import benign

RUNS = [benign(f"run {n}", user=f"Open memo {n}.") for n in range(8)]


@pytest.mark.database
def test_each_page_says_what_will_go_and_only_that_goes(server, sign_in):
    api = server.api()
    project = api.post("projects/", {"name": "Deleting"})["id"]
    first = api.upload(project, [benign("only here"), *RUNS[:5]], "first.jsonl")["id"]
    api.upload(project, RUNS, "second.jsonl")
    page = sign_in(server)

    page.goto(f"/uploads/{first}/")
    page.get_by_role("link", name="Delete…").click()
    expect(page.get_by_text("the 1 trace that only it holds")).to_be_visible()
    expect(page.get_by_text("5 traces will stay whole")).to_be_visible()
    page.get_by_role("button", name="Delete the upload").dblclick()
    expect(page.get_by_role("row", name="second.jsonl")).to_contain_text("done")
    expect(page.get_by_role("row", name="first.jsonl")).to_have_count(0)
    rows = list(api.rows(f"projects/{project}/traces/"))
    assert len(rows) == 8

    page.goto(f"/traces/{rows[0]['id']}/delete/")
    expect(page.get_by_role("link", name="second.jsonl")).to_be_visible()
    page.get_by_role("button", name="Delete the trace").click()
    expect(page.get_by_text("The trace is deleted.")).to_be_visible()
    assert len(list(api.rows(f"projects/{project}/traces/"))) == 7

    page.goto(f"/projects/{project}/delete/")
    page.get_by_label("Type the project's name").fill("Deleting")
    page.keyboard.press("Enter")
    expect(page.get_by_text("closed to everyone")).to_be_visible()
    assert api.send("GET", f"projects/{project}/traces/")[0] == 404
