from playwright.sync_api import expect

from tests.support.tls import behind_tls
from tests.support.traces import benign, jsonl

PASSWORD = "four tall larches"


def test_signing_in_and_uploading(sign_in, tmp_path):
    with behind_tls(tmp_path) as site:
        page = sign_in(site, ignore_https_errors=True)
        page.goto("/accounts/")
        for field in page.locator("[type=password]").all():
            field.fill(PASSWORD)
        page.get_by_role("button", name="Set password").click()
        page.get_by_role("link", name="owner").click()
        page.get_by_role("button", name="Sign out").click()
        page.get_by_label("Username").fill("owner")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()

        page.get_by_label("Project name").fill("Runs")
        page.get_by_role("button", name="Create project").click()
        page.wait_for_url("**/projects/*/")
        # Over nginx's own limit of 1 MB.
        (tmp_path / "runs.jsonl").write_bytes(jsonl([benign()]) + b" " * 2**21)
        page.get_by_label("Trace files").set_input_files(tmp_path / "runs.jsonl")
        expect(page.get_by_role("row", name="runs.jsonl")).to_contain_text("done")
        assert page.url.startswith(site.url)
        assert {cookie["name"]: cookie["secure"] for cookie in page.context.cookies()} == {
            "tracejury_csrf": True,
            "tracejury_session": True,
        }
