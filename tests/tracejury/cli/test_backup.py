import json
from zipfile import ZipFile

import pytest

from tests.support.command import environment, run_cli
from tests.support.server import Server
from tests.support.traces import trace

HOSTILE = "nul \x00, half an emoji \ud83d, kestrel"
# These hold look-up tables as jsonb, whose keys PostgreSQL puts in its own order.
UNORDERED_KEYS = ("tables/ingest.TraceFields.jsonl", "tables/reviewer.Frame.jsonl")


@pytest.fixture(scope="module")
def backed_up(tmp_path_factory):
    """Backups of a running demo on SQLite with a second project, and a token that works on it."""
    folder = tmp_path_factory.mktemp("backups")
    with Server("--demo", env={"DATABASE_URL": ""}) as server:
        owner = server.api()
        owner.upload(owner.post("projects/", {"name": "Second"})["id"], [trace(user=HOSTILE, score=float("nan"))])
        server.cli("backup", folder / "all.zip")
        server.cli("backup", folder / "second.zip", "--project", "Second")
    return folder, owner.token


def run(install, *args):
    return run_cli(environment(install["TRACEJURY_HOME"]) | install, *args)


def contents(path):
    with ZipFile(path) as archive:
        files = {name: archive.read(name).splitlines() for name in archive.namelist()}
    for name in UNORDERED_KEYS:
        files[name] = [json.dumps(json.loads(line), sort_keys=True) for line in files[name]]
    return {name: sorted(lines) for name, lines in files.items()}


def test_a_restored_backup_holds_every_row_and_file(backed_up, new_install, tmp_path):
    original = backed_up[0] / "all.zip"
    assert run(new_install, "restore", original).stdout.startswith("Restored. Projects: 2.")
    assert run(new_install, "backup", tmp_path / "again.zip").returncode == 0

    assert contents(tmp_path / "again.zip") == contents(original)
    assert contents(original)["tables/reviewer.Label.jsonl"]
    assert "in use" in run(new_install, "restore", original).stderr


def test_one_project_moves_alone_and_goes_on_working(backed_up, new_install):
    folder, token = backed_up
    assert sum(name.startswith("files/") for name in contents(folder / "second.zip")) == 1
    assert run(new_install, "restore", folder / "second.zip").returncode == 0

    with Server(env=new_install) as server:
        owner = server.api()
        owner.token = token
        [project] = owner.get("projects/")
        [row] = owner.get(f"projects/{project['id']}/traces/")["results"]
        assert json.dumps(HOSTILE) in json.dumps(owner.get(f"traces/{row['id']}/"))
        assert owner.upload(project["id"], [trace(id="later")])["scored"] == 1


def test_a_cut_off_backup_is_refused_by_name(backed_up, new_install, tmp_path):
    (tmp_path / "cut.zip").write_bytes((backed_up[0] / "all.zip").read_bytes()[:5000])
    refused = run(new_install, "restore", tmp_path / "cut.zip")
    assert refused.returncode == 1
    assert "cut.zip is damaged" in refused.stderr
