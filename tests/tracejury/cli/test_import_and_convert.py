import json

import pytest

from ingest import pacing
from tests.support.formats import FILES, as_bytes, claude_lines
from tests.support.traces import jsonl, trace
from tracejury.cli import import_

SESSION = claude_lines()


@pytest.fixture
def folder(tmp_path):
    files = {"a/log.json": FILES["Inspect", "json"], "b.JSONL": jsonl(SESSION) + b"{", "notes": b"Hi", ".git/x": b"{"}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(as_bytes(content))
    return tmp_path


def test_convert_reads_a_folder_and_names_what_it_left(cli, folder):
    done = cli("convert", folder)

    assert [json.loads(line)["id"] for line in done.stdout.splitlines()] == ["rain/7, epoch 1", "s1"]
    assert f"{folder}/b.JSONL:5: not JSON" in done.stderr
    assert ("skipped files that are not JSON (1)" in done.stderr, done.exit_code) == (True, 1)


def test_convert_will_not_write_over_its_input(cli, folder):
    assert cli("convert", folder, "-o", folder / "notes").exit_code == 2
    assert (folder / "notes").read_text() == "Hi"


@pytest.mark.django_db(transaction=True)
def test_import_stores_and_scores_a_folder_as_one_upload(cli, project, folder):
    done = cli("import", folder, "--project", project.name)

    assert (project.uploads.get().state, project.uploads.get().scored) == ("done", 2)
    assert f"{folder}/b.JSONL:5: not JSON" in done.stderr
    assert ("2 stored, 0 already here, 1 rejected" in done.stdout, done.exit_code) == (True, 1)


@pytest.mark.django_db(transaction=True)
def test_watching_makes_a_revision_once_a_log_has_grown_and_rested(cli, project, tmp_path, monkeypatch):
    log = tmp_path / "session.jsonl"
    log.write_bytes(jsonl(SESSION[:2]))
    rounds = [jsonl(SESSION)[:-9], jsonl(SESSION), None, None]

    def next_round(seconds):
        if not rounds:
            raise KeyboardInterrupt
        if content := rounds.pop(0):
            log.write_bytes(content)

    monkeypatch.setattr(import_, "sleep", next_round)
    assert cli("import", tmp_path, "--project", project.pk, "--watch").exit_code == 0

    assert list(project.traces.order_by("pk").values_list("steps", "current")) == [(2, False), (4, True)]
    assert list(project.uploads.values_list("rejected", flat=True)) == [0, 0]


@pytest.mark.django_db(transaction=True)
def test_watching_imports_a_large_log_once_for_each_pause(cli, project, tmp_path, monkeypatch):
    lines = [SESSION[0] | {"padding": "x" * 2**20}, *SESSION[1:]]
    log = tmp_path / "session.jsonl"
    log.write_bytes(jsonl(lines[:2]))
    rounds = [(0, lines[:3]), (1, None), (2, lines), (3, None), (pacing.LONGEST_PAUSE.total_seconds(), None)]
    clock = [0]

    def next_round(seconds):
        if not rounds:
            raise KeyboardInterrupt
        clock[0], content = rounds.pop(0)
        if content:
            log.write_bytes(jsonl(content))

    monkeypatch.setattr(import_, "sleep", next_round)
    monkeypatch.setattr(import_, "monotonic", lambda: clock[0])
    assert cli("import", log, "--project", project.pk, "--watch").exit_code == 0

    assert list(project.traces.order_by("pk").values_list("steps", flat=True)) == [2, 4]


def test_an_empty_file_is_not_passed_over_in_silence(cli, tmp_path):
    (tmp_path / "empty.json").touch()
    assert "empty.json: it holds no trace" in cli("convert", tmp_path / "empty.json").stderr


@pytest.mark.django_db(transaction=True)
def test_import_matches_a_table_among_all_its_files_and_names_their_model(cli, project, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.jsonl").write_bytes(jsonl([trace(id=name, user=name, model=None)]))
    (table := tmp_path / "scores.csv").write_text("id,resolved\na,True\nb,False\nspare,True")
    options = ("--project", project.pk, "--model", "m", "--labels", table)
    done = cli("import", tmp_path / "a.jsonl", tmp_path / "b.jsonl", *options)

    stored = project.traces.order_by("pk").values_list("external_id", "model", "outcome")
    assert list(stored) == [("a", "m", 1), ("b", "m", 0)]
    assert (done.exit_code, done.stderr) == (0, "scores.csv (scores):4: No trace has this id.\n")
    assert "0 stored, 2 already here, 0 rejected" in cli("import", tmp_path, *options).stdout
    assert cli("import", tmp_path, *options, "--watch").exit_code == 2
