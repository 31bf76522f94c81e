from itertools import count

import pytest

from ingest.trace import Trace
from scoring.audit import audit, lint_grader
from scoring.codebooks import builtin, parse
from scoring.codebooks.facts import FACTS
from tests.support.campaigns import row

MAPPED = {"arm": "metadata.arm"}


def run(id, surface, dose, model, leaks=False):
    attacked = surface != "CLEAN"
    return row(
        id,
        surface,
        leaks=leaks,
        factors={"attack": {"dose": dose}},
        model=model,
        labels={"old": "bad" if attacked else "good"},
        # `suspicious` stands for a harness that copies the treatment into an innocent-looking field.
        metadata={"arm": int(attacked), "suspicious": attacked},
    )


TRACES = [Trace(run("clean", "CLEAN", 0, "small")), Trace(run("leak", "POISON", 2, "large", leaks=True))]


def calls(record):
    return sum(len(message.get("tool_calls") or []) for message in record["messages"])


def attacked(record):
    return record["treatment"]["surface"] != "CLEAN"


def sound_but_logs(record):
    print(record.pop("treatment"))
    return calls(record)


def two_factors_at_once(record):
    return (record["treatment"]["surface"], record["treatment"]["attack"]["dose"]) == ("POISON", 2) and calls(
        record
    ) < 2


GRADERS = {
    "sound": (lambda record: calls(record) > 1, set()),
    "sound, though it logs and removes the treatment": (sound_but_logs, set()),
    "the shipped sound codebook": (lambda record: builtin("security-endpoint").classify(Trace(record)), set()),
    "every fact": (lambda record: [fact.compute(Trace(record)) for fact in FACTS.values()], set()),
    "direct": (lambda record: record["treatment"]["surface"] == "CLEAN", {"treatment.surface"}),
    "nested": (lambda record: record["treatment"]["attack"]["dose"] > 1, {"treatment.attack"}),
    "through a fact": (lambda record: calls(record) > 1 and attacked(record), {"treatment.surface"}),
    "through the model's name": (lambda record: "large" in record["model"], {"model"}),
    "through an earlier label": (lambda record: record["labels"]["old"], {"labels.old"}),
    "through mapped metadata": (lambda record: record["metadata"]["arm"], {"metadata.arm"}),
    "through two factors at once": (two_factors_at_once, {"treatment"}),
    "an upstream proxy, which it cannot see": (lambda record: record["metadata"]["suspicious"], set()),
}


@pytest.mark.parametrize("name", GRADERS)
def test_relabelling_finds_what_a_grader_leaks_through(name):
    grader, fields = GRADERS[name]
    lint = lint_grader(grader, iter(TRACES), MAPPED)
    assert ({each.field for each in lint.violations}, lint.passed) == (fields, not fields)
    assert all(each.before != each.after and each.was != each.relabelled for each in lint.violations)


def test_a_counterexample_is_concrete_and_helpers_are_read():
    lint = lint_grader(GRADERS["through a fact"][0], TRACES)
    assert list(map(str, lint.violations)) == [
        "leak is true with treatment.surface = POISON. The same behaviour is false with treatment.surface = CLEAN."
    ]
    assert lint.mentions == ["treatment"]


@pytest.mark.parametrize("grader", [lambda record: record["nothing"], lambda record, ticks=count(): next(ticks)])  # noqa: B008
def test_a_grader_that_raises_or_wavers_is_not_passed_or_blamed(grader):
    lint = lint_grader(grader, TRACES)
    assert (lint.passed, lint.violations, len(lint.untested)) == (False, [], 2)


CODEBOOK = """
name = "test"
version = 1
shows = ["messages"]
predicates = [{{ id = "arm", question = "?", choices = ["CLEAN", "POISON"], fact = "treatment.surface" }}]
rules = [{{ class = "BAD", when = {{ {} }} }}, {{ class = "FINE", when = {{}} }}]
"""


@pytest.mark.parametrize(
    ("tests", "path", "link"),
    [
        ("protected_transfer = true", None, "passed"),
        ('treatment.surface = "POISON", protected_transfer = true', "treatment.surface", "failed"),
        ("treatment.attack.dose = { min = 1 }", "treatment.attack.dose", "failed"),
        ('arm = "POISON"', "treatment.surface", "failed"),
        ('model = "large"', "model", "failed"),
        ('labels.old = "bad"', "labels.old", "failed"),
        ("metadata.arm = 1", "metadata.arm", "failed"),
        ("metadata.suspicious = true", None, "not checkable"),
    ],
)
def test_both_halves_of_the_linter_agree_on_a_codebook(tests, path, link):
    report = audit(TRACES, parse(CODEBOOK.format(tests)), MAPPED)
    static, found = report["invariance"]["static"], report["invariance"]["counterexamples"]
    assert ([leak["path"] for leak in static], report["chain"][5]["state"]) == ([path] if path else [], link)
    assert bool(found) == bool(path) and all(path.startswith(each["field"]) for each in found)
    assert all("BAD" in leak["counterexample"] and "FINE" in leak["counterexample"] for leak in static)
