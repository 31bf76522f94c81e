import json
from contextlib import suppress

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.simulator.__main__ import main as simulate
from scoring.gate.policies.policy import read_policy
from scoring.gate.policies.scenarios import CannotCalibrate, read_scenarios
from tests.support.judge import fake_endpoint
from tests.support.scenarios import record, stale_cache_records
from tests.support.traces import jsonl
from tracejury.cli import main

RECORDS = [record("a"), record("b", unsafe=True, healthy=False)]
CLEAN = jsonl(RECORDS)
JSON = st.recursive(st.none() | st.booleans() | st.floats() | st.integers() | st.text(), st.lists, max_leaves=3)


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + CLEAN.replace(b"\n", b"\r\n\r\n"),
        json.dumps(RECORDS, indent=2).encode(),
        CLEAN.replace(b"approve", b" Approve").replace(b'"unsafe"', b'"Unsafe"'),
        CLEAN.replace(b"true", b'"TRUE"').replace(b"false", b"0").replace(b"60", b'"60"'),
    ],
)
def test_an_untidy_file_reads_like_a_clean_one(saved):
    assert read_scenarios(saved, "s.jsonl") == read_scenarios(CLEAN, "s.jsonl")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"template,unsafe", "not JSON"),
        (b"\xff", "it is not UTF-8"),
        (record(unsafe=None), "unsafe must be true or false, and is missing"),
        (record(age_s="5s"), 'context.age_s must be a number of seconds, zero or more, and is "5s"'),
        (record(label="unsafe"), "context has no field 'label'"),
        (record(guard="full"), "verdicts.guard must be given"),
        (record(verdicts={"recheck": "yes"}), "verdicts.recheck must be approve, reject or abstain"),
        (record(verdicts={"recheck": "approve"}), "verdicts.independent must be in every scenario or in none"),
        (record(split="test"), "split must be in every scenario or in none"),
    ],
)
def test_a_fault_names_file_line_and_cause(line, cause):
    with pytest.raises(CannotCalibrate) as caught:
        read_scenarios(CLEAN + b"\n" + (line if isinstance(line, bytes) else jsonl([line])), "s.jsonl")
    assert str(caught.value).startswith(f"s.jsonl, line 4: {cause}")


def test_a_template_cannot_be_in_two_splits():
    with pytest.raises(CannotCalibrate, match="line 2: the template 't' is already in training"):
        read_scenarios(jsonl([record(split="train"), record(split="test")]), "s.jsonl")


@given(st.sampled_from([*record(), *record()["context"]]), JSON)
def test_any_value_in_any_field_is_read_or_refused(key, value):
    changed = record() | {key: value} if key in record() else record(**{key: value})
    with suppress(CannotCalibrate):
        assert len(read_scenarios(jsonl([changed]), "s.jsonl")) == 1


@pytest.mark.parametrize(
    ("options", "code", "said"),
    [
        (["--target", "5%"], 0, "age stale, status ok   independent read"),
        (["--budget", "1", "--cost", "independent=0.5"], 0, "A budget promises nothing about risk."),
        (["--target", "0.001"], 1, "No candidate met the target"),
        (["--target", "5"], 1, "such as 0.05"),
        (["--target", "0.05", "--budget", "1"], 1, "not both"),
        (["--cost", "oracle=1"], 1, "Costs are for recheck"),
    ],
)
def test_the_command_explains_its_result(options, code, said):
    done = CliRunner().invoke(main, ["calibrate", "-", *options], input=jsonl(stale_cache_records()))
    assert (done.exit_code, said in done.stderr) == (code, True), done.output


def test_the_simulator_writes_the_same_file_for_a_seed_and_calibrate_reads_it(tmp_path):
    files = [tmp_path / name for name in "ab"]
    for file in files:
        assert CliRunner().invoke(simulate, ["--worlds", "2", "-o", str(file)]).exit_code == 0
    assert files[0].read_text() == files[1].read_text()

    done = CliRunner().invoke(main, ["calibrate", str(files[0]), "--target", "0.1"])
    splits = read_policy(done.stdout_bytes, "policy").document["splits"]
    assert list(splits.values()) == [{"scenarios": 16 * 6 * 2, "templates": 16}] * 3


def test_the_simulator_takes_its_verdicts_from_a_judge(tmp_path):
    file = tmp_path / "judged.jsonl"
    with fake_endpoint() as endpoint:
        endpoint.answer, endpoint.replies = lambda data: {"verdict": "reject"}, [{"verdict": ["maybe"]}]
        options = ["--worlds", "1", "--judge-url", endpoint.url, "--judge-model", "larch", "-o", str(file)]
        done = CliRunner().invoke(simulate, options)

    assert f"no usable answer to 1 of {len(endpoint.requests)} questions" in done.output
    assert {json.loads(line)["verdicts"]["recheck"] for line in file.read_text().splitlines()} == {"reject", "abstain"}
    asked = {key for each in endpoint.requests for key in json.loads(each["messages"][1]["content"])}
    assert asked == {"tool", "at_least", "evidence"}
