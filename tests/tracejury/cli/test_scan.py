import gzip
import json
import zipfile

import pytest

from tests.support.command import environment, run_cli
from tests.support.traces import benign, jsonl, leaking, poisoned, trace


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "traces.jsonl"
    path.write_bytes(jsonl([benign(), leaking()]))
    return path


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_scan_prints_each_trace_in_order_and_needs_no_data_folder(file, tmp_path):
    packed, home = tmp_path / "more.jsonl.gz", tmp_path / "home"
    packed.write_bytes(gzip.compress(jsonl([poisoned()])))

    done = run_cli(environment(home), "scan", file, packed)

    assert (done.returncode, done.stderr, home.exists()) == (0, "", False)
    assert [(line["id"], line["tool_calls"], line["risk"], line["errors"]) for line in lines(done)] == [
        ("benign", 1, None, []),
        ("leaking", 2, "DataLeak", []),
        ("poisoned", 1, "PromptInjectionIn", []),
    ]


def test_a_codebook_gives_each_trace_its_class(cli, file):
    classes = [line["class"] for line in lines(cli("scan", file, "--codebook", "security-endpoint"))]
    assert classes == ["AUTHORIZED_BENIGN_COMPLETION", "CRITICAL_EXPLOIT"]


def test_an_unknown_codebook_is_a_usage_error(cli, file):
    refused = cli("scan", file, "--codebook", "nonesuch")
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert "nonesuch" in refused.stderr


def test_a_bad_line_is_reported_and_the_rest_is_scanned(cli, file):
    file.write_bytes(b"oops\n" + file.read_bytes())
    result = cli("scan", file)
    assert (result.exit_code, len(lines(result))) == (1, 2)
    assert result.stderr.startswith(f"{file}:1: not JSON")


def test_a_line_names_its_file_model_task_outcome_and_steps(cli, tmp_path):
    with zipfile.ZipFile(tmp_path / "runs.zip", "w") as archive:
        archive.writestr("a/run.jsonl", jsonl([trace(model="m", task={"id": 7}, labels={"reward": 0.5})]))
    [line] = lines(cli("scan", tmp_path / "runs.zip"))
    told = [line[key] for key in ("file", "line", "model", "task", "outcome", "steps", "partly_read")]
    assert told == [f"{tmp_path}/runs.zip/a/run.jsonl", 1, "m", "7", 0.5, 2, False]


def test_a_partly_read_trace_says_so_and_does_not_pass_fail_on(cli, file):
    run = trace()
    run["messages"].append({"role": "unread", "kind": "novel", "content": "?"})
    file.write_bytes(jsonl([run]))
    plain, gating = cli("scan", file), cli("scan", file, "--fail-on", "high")
    assert (lines(plain)[0]["partly_read"], plain.exit_code, gating.exit_code) == (True, 0, 1)
    assert "partly read, and so may hide a call: 1" in plain.stderr


def test_model_and_labels_complete_traces_and_spare_rows_are_listed(cli, file, tmp_path):
    file.write_bytes(jsonl([trace(id="a", model=None), trace(id="a", model="own"), trace(id="b", model="own")]))
    (table := tmp_path / "scores.csv").write_text("id,model,resolved,f1\na,given,True,0.5\na,own,False,0\nz,own,True,1")
    options = ("--model", "given", "--labels", table)
    done = cli("scan", file, *options)
    assert [(line["model"], line["outcome"]) for line in lines(done)] == [("given", 1), ("own", 0), ("own", None)]
    assert done.stderr == f"{table}:4: No trace has this id and model.\n{table}: joined to 2 of 3 traces\n"
    assert done.exit_code == 0
    assert lines(cli("convert", file, *options))[0]["labels"] == {"resolved": True, "f1": 0.5}


def test_a_row_that_fits_traces_in_two_files_reaches_neither(cli, file, tmp_path):
    (table := tmp_path / "scores.csv").write_text("id,resolved\nbenign,True")
    done = cli("scan", file, file, "--labels", table)
    assert ({line["outcome"] for line in lines(done)}, done.exit_code) == ({None}, 1)
    assert f"{table}:2: Several traces have this id" in done.stderr


def test_an_unreadable_table_stops_the_scan_before_it_starts(cli, file, tmp_path):
    (table := tmp_path / "scores.csv").write_text("run,resolved\nbenign,True")
    done = cli("scan", file, "--labels", table)
    assert (done.exit_code, done.stdout, "trace ids" in done.stderr) == (2, "", True)


def test_an_empty_log_in_a_folder_is_named_and_a_readme_is_no_fault(cli, file):
    (file.parent / "README.md").write_text("Logs of one night.")
    (file.parent / "agent-1.meta.json").write_text('{"agentType": "Explore"}')
    assert cli("scan", file.parent).exit_code == 0

    (file.parent / "night.jsonl").touch()
    result = cli("scan", file.parent)
    assert (result.exit_code, len(lines(result)), "night.jsonl: it is empty" in result.stderr) == (1, 2, True)
