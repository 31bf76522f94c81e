import gzip
import json

import pytest

from tests.support.command import environment, run_cli
from tests.support.traces import benign, jsonl, leaking, poisoned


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
