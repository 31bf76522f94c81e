import json

import pytest

from scoring.codebooks import builtin
from tests.support.campaigns import campaign
from tests.support.traces import jsonl


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "runs.jsonl").write_bytes(b"not json\n" + jsonl(campaign()))
    return path


def test_audit_reports_a_bad_line_once_and_audits_the_rest(cli, file):
    done = cli("audit", file, "--codebook", "security-endpoint", "--json")
    report = json.loads(done.stdout)
    assert (done.exit_code, report["units"]["rows"], report["unreadable"]) == (0, 8, 1)
    assert done.stderr.count("runs.jsonl:1") == 1


def test_strict_exits_1_on_a_failed_link_and_the_report_stands_alone(cli, file, tmp_path):
    (codebook := tmp_path / "own.toml").write_text(builtin("security-endpoint").source)
    done = cli("audit", file, "--codebook", codebook, "--strict", "--html", tmp_path / "audit.html")
    html = (tmp_path / "audit.html").read_text()
    assert done.exit_code == 1
    assert "any effect to family." in done.stdout and "any effect to family." in html
    assert "href=" not in html and "<script" not in html


def test_lint_tests_a_grader_in_a_file(cli, file, tmp_path):
    source = "def leaky(run): return run['treatment']['surface']\ndef sound(run): return len(run['messages'])\n"
    (graders := tmp_path / "graders.py").write_text(source)
    leaky, sound, missing = (cli("lint", file, "--grader", f"{graders}:{name}") for name in ("leaky", "sound", "gone"))
    assert (leaky.exit_code, sound.exit_code, missing.exit_code) == (1, 0, 2)
    assert "clean-0 is CLEAN with treatment.surface = CLEAN" in leaky.stdout


def test_lint_checks_a_codebook_with_or_without_traces(cli, file):
    assert cli("lint", "--codebook", "security-endpoint").exit_code == 0
    done = cli("lint", file, "--codebook", "leaky-example")
    assert done.exit_code == 1 and "leak at line" in done.stdout and "violation: " in done.stdout


def test_audit_refuses_a_factor_that_no_trace_has(cli, file):
    done = cli("audit", file, "--codebook", "security-endpoint", "--factor", "metadata.mistyped")
    assert (done.exit_code, done.stdout, "has metadata.mistyped" in done.stderr) == (2, "", True)
