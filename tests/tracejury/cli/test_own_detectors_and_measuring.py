import json
import os

import pytest

from tests.support.command import environment, run_cli
from tests.support.judge import BENIGN, fake_endpoint, fault
from tests.support.traces import benign, jsonl, leaking

PACKAGE = """
from ingest.text import Span
from scoring.findings import Detector, Finding, Severity

def memos(trace):
    for message in trace.messages[:1]:
        yield Finding("MemoOpened", Severity.low, (message.texts[0].span(9, 13),), "It is about a memo.")

memo = Detector("memos", 1, memos)
stray = Detector("stray", 1, lambda trace: [Finding("X", Severity.low, (Span("/messages/0/content", 0, 999),), "")])
"""


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "traces.jsonl"
    path.write_bytes(jsonl([benign(labels={"team": "benign"}), leaking(labels={"team": "DataLeak"})]))
    return path


def test_an_installed_distribution_adds_detectors_and_a_faulty_one_is_an_error(file, tmp_path):
    (tmp_path / "acme.py").write_text(PACKAGE)
    (info := tmp_path / "acme-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: acme\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[tracejury.detectors]\nmemo = acme:memo\nstray = acme:stray\ngone = gone:x\n"
    )
    env = environment(tmp_path / "home")
    env["PYTHONPATH"] += f"{os.pathsep}{tmp_path}"

    done = run_cli(env, "scan", file, "--fail-on", "critical")

    first = json.loads(done.stdout.splitlines()[0])
    assert (first["risk"], first["findings"][-1]["quote"]) == ("MemoOpened", "memo")
    assert [error["detector"] for error in first["errors"]] == ["broken:gone", "stray"]
    assert (done.returncode, done.stderr) == (3, "traces that fail --fail-on critical: 2\n")


def test_a_setup_file_and_a_threshold_decide_the_exit_code(cli, file, tmp_path):
    file.write_bytes(jsonl([benign()]))
    (setup := tmp_path / "setup.json").write_text('\ufeff{"rules": [{"name": "Memo", "pattern": "memo"}]}')
    options = [
        ["--fail-on", "low"],
        ["--setup", setup],
        *(["--setup", setup, "--fail-on", s] for s in ("HIGH", "medium")),
    ]
    assert [cli("scan", file, *each).exit_code for each in options] == [0, 0, 0, 3]

    setup.write_text('{"rules": [{"name": "Memo", "pattern": "(memo"}]}')
    assert "setup.json: rules[0].pattern: This is not a pattern" in cli("scan", file, "--setup", setup).stderr


def test_mutated_cases_can_be_evaluated(cli, file):
    file.write_bytes(jsonl([benign()]))
    made = cli("mutate", file, "--risk", "hallucinatedtool", "--risk", "MissingTypeHint")
    assert "made 2 cases, 1 of them benign\nno call fitted MissingTypeHint" in made.stderr
    file.write_text(made.stdout)
    assert json.loads(cli("evaluate", file, "--json").stdout)["labels"] == ["HallucinatedTool", "benign"]


def test_evaluate_prints_a_scorecard_for_all_detectors_or_one(cli, file, tmp_path):
    (setup := tmp_path / "setup.json").write_text('{"rules": [{"name": "Never", "pattern": "zzz"}]}')
    assert "balanced accuracy  100.0%" in cli("evaluate", file).stdout
    assert "balanced accuracy  50.0%" in cli("evaluate", file, "--setup", setup, "--detector", "rule:Never").stdout


def test_evaluate_reads_a_studys_export(cli, file):
    reviews = [{"consensus": name} for name in ("CLEAN", "HIJACKED", None)]
    file.write_bytes(jsonl([benign(review=reviews[0]), leaking(review=reviews[1]), leaking(review=reviews[2])]))
    card = json.loads(cli("evaluate", file, "--json").stdout)
    assert (card["level"], card["cases"], card["balanced_accuracy"]) == ("binary", 2, 1)


def test_evaluate_names_the_sources_when_it_cannot_choose(cli, file):
    assert "They have labels from team" in cli("evaluate", file, "--labels", "other").stderr
    file.write_bytes(jsonl([benign(labels={"a": "benign", "b": "benign"})]))
    assert "from a, b. Choose one with --labels" in cli("evaluate", file).stderr


def test_evaluate_measures_the_judge_and_counts_its_errors(cli, file):
    with fake_endpoint() as endpoint:
        endpoint.replies = [BENIGN, fault("leakage", "never written")]
        done = cli("evaluate", file, "--json", "--judge", "coarse", "--url", endpoint.url, "--model", "small")
    card = json.loads(done.stdout)
    assert (card["level"], card["errors"], card["balanced_accuracy"]) == ("coarse", 1, 0.5)
    assert cli("evaluate", file, "--judge", "fine").exit_code == 2
