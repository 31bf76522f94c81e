import json

import pytest

from tests.support.command import environment, run_cli
from tests.support.traces import jsonl, trace


@pytest.fixture
def runs(tmp_path):
    def runs(name, outcomes):
        traces = [trace(id=f"t{n}", task={"id": n}, labels={"reward": each}) for n, each in enumerate(outcomes)]
        path = tmp_path / f"{name}.jsonl"
        path.write_bytes(jsonl(traces))
        return path

    return runs


def test_a_regression_fails_the_gate_with_no_data_folder(runs, tmp_path):
    files = runs("a", [1] * 20), runs("b", [0] * 10 + [1] * 10)
    done = run_cli(environment(tmp_path / "home"), "compare", *files, "--json", "--fail-on-regression")
    result = json.loads(done.stdout)
    assert (done.returncode, (tmp_path / "home").exists()) == (1, False)
    assert (result["tasks"], result["better"], result["worse"], result["difference"]["value"]) == (20, 0, 10, -0.5)


def test_only_the_gate_fails_and_only_beyond_noise(cli, runs):
    good, slightly_worse, bad = runs("a", [1] * 20), runs("b", [0] + [1] * 19), runs("c", [0] * 20)
    noise = cli("compare", good, slightly_worse, "--fail-on-regression")
    assert (noise.exit_code, "within noise" in noise.stdout, "Worse (1): 0" in noise.stdout) == (0, True, True)
    assert cli("compare", bad, good, "--fail-on-regression").exit_code == 0
    assert cli("compare", good, bad).exit_code == 0


def test_a_gate_with_nothing_to_compare_does_not_pass(cli, runs):
    done = cli("compare", runs("a", [1]), runs("b", [None]), "--fail-on-regression")
    assert done.exit_code == 2
    assert "B: Traces with no outcome (1): t0" in done.stderr


def test_an_unread_line_is_named_and_is_no_regression(cli, runs):
    broken = runs("b", [1, 1])
    broken.write_bytes(broken.read_bytes() + b"{oops\n")
    done = cli("compare", runs("a", [1, 1]), broken, "--json")
    assert (done.exit_code, json.loads(done.stdout)["tasks"], "b.jsonl:3" in done.stderr) == (2, 2, True)


def test_each_side_takes_its_own_table_and_model(cli, tmp_path):
    file, first, second = (tmp_path / name for name in ("runs.jsonl", "a.csv", "b.csv"))
    file.write_bytes(jsonl([trace(id="t", model="", task={"id": "\x1b[2J"})]))
    first.write_text("id,resolved\nt,True\n")
    second.write_text("id,resolved\nt,False\n")
    done = cli("compare", file, file, "--labels", first, "--labels", second, "--model", "old", "--model", "new")
    assert "Worse (1): \\x1b[2J" in done.stdout
    assert "models old\nB: traces 1, tasks 1, models new" in done.stdout
