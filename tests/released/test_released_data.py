"""A release's data folder, backup and bundle open whole in today's code."""

import tarfile

from tests.support.command import environment, run_cli
from tests.support.http import Api
from tests.support.processes import wait_for
from tests.support.released import LOG_HEADS, RELEASE, backed_up_file, backed_up_rows
from tests.support.server import Server

DEMO, WAITING = 1, 2  # the projects
WAITING_UPLOADS = (11, 12, 13)  # still to be indexed, scored and read
WAITING_AUDIT = 2
TOKEN = "tj_b9fa8af3f2f1d4d1e00c85f03098c70e870812658a2fe3aa"  # issued by the release, and good only for this data


def assert_is_whole(api):
    status, exported = api.send("GET", f"projects/{DEMO}/export.jsonl?state=any")
    assert (status, len(exported.splitlines())) == (200, 162)  # as the release exported
    for study, head in LOG_HEADS.items():
        assert api.get(f"studies/{study}/concordance/")["log_head"] == head


def assert_waiting_jobs_finish(api):
    assert [api.wait(upload)["scored"] for upload in WAITING_UPLOADS] == [3, 3, 3]
    search = f"projects/{WAITING}/traces/?q=quokka"
    wait_for(lambda: len(api.get(search)["results"]) == 9, "search to find every trace")
    wait_for(lambda: api.get(f"audits/{WAITING_AUDIT}/")["state"] == "done", "the audit to end")


def assert_rows_are_filled_and_old_files_are_known(api):
    wait_for(lambda: not api.get(f"projects/{DEMO}/outcome/")["catching_up"], "the rows to be filled")
    assert all(row["tool_calls"] is not None for row in api.rows(f"projects/{DEMO}/traces/"))
    api.post(f"projects/{DEMO}/rereading/")
    wait_for(lambda: api.get(f"projects/{DEMO}/rereading/")["state"] == "done", "the traces to be read again")
    for old in backed_up_rows("ingest.Upload"):
        if old["project_id"] == DEMO and old["file"]:
            api.upload(DEMO, backed_up_file(f"files/{old['file']}"), "renamed")
    assert_is_whole(api)


def test_the_data_folder_opens_and_its_jobs_finish(tmp_path):
    with tarfile.open(RELEASE / "home.tar.gz") as folder:
        folder.extractall(tmp_path)
    with Server(env={"TRACEJURY_HOME": str(tmp_path), "DATABASE_URL": ""}) as server:
        api = Api(server.url, TOKEN)
        assert_waiting_jobs_finish(api)
        assert_is_whole(api)
        assert_rows_are_filled_and_old_files_are_known(api)


def test_the_backup_restores_and_its_jobs_finish(new_install):
    restored = run_cli(environment(new_install["TRACEJURY_HOME"]) | new_install, "restore", RELEASE / "backup.zip")
    assert restored.stdout == "Restored. Projects: 2. Traces: 169.\n", restored.stderr
    with Server(env=new_install) as server:
        api = Api(server.url, TOKEN)
        assert_waiting_jobs_finish(api)
        assert_is_whole(api)


def test_the_bundle_verifies_and_its_log_ends_where_it_did(tmp_path):
    verified = run_cli(environment(tmp_path), "verify", RELEASE / "bundle.zip", "--head", LOG_HEADS[1])
    assert verified.stdout.endswith("Verified.\n"), verified.stderr
