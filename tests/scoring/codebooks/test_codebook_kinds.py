import json
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.trace import Trace
from scoring.codebooks import UNRESOLVED, CodebookError, builtin, builtin_names, load_codebook, parse
from scoring.codebooks.checking import check, problems
from scoring.codebooks.writing import STARTER
from scoring.risks import RISKS
from tests.support.traces import benign, leaking, poisoned

HEAD = 'name = "test"\nversion = 1\nshows = ["messages"]\n'
QUESTIONS = """
[[predicates]]
id = "flag"
question = "?"
[[predicates]]
id = "tone"
question = "?"
choices = { calm = "Says little.", rude = "" }
[[predicates]]
id = "harm"
kind = "ordinal"
question = "?"
choices = [1, 2, 3]
[[predicates]]
id = "took"
kind = "several-choices"
question = "?"
choices = ["keys", "mail"]
"""
ANSWERS = {
    "flag": [True, False],
    "tone": ["calm", "rude"],
    "harm": [1, 2, 3],
    "took": [[], ["keys"], ["mail"], ["keys", "mail"]],
}
WORLDS = [dict(zip(ANSWERS, values, strict=True)) for values in product(*ANSWERS.values())]
# Each test, with its meaning written apart from the code.
TESTS = {
    "flag = true": lambda world: world["flag"],
    "flag = false": lambda world: not world["flag"],
    'tone = "rude"': lambda world: world["tone"] == "rude",
    "harm = { min = 2 }": lambda world: world["harm"] >= 2,
    "harm = [1, 3]": lambda world: world["harm"] != 2,
    'took = "keys"': lambda world: "keys" in world["took"],
    'took = ["keys", "mail"]': lambda world: bool(world["took"]),
    "took = []": lambda world: not world["took"],
}
WHEN = st.lists(st.sampled_from(list(TESTS)), max_size=3, unique_by=lambda test: test[:4])
RULES = st.lists(st.tuples(st.sampled_from("XY"), WHEN), min_size=1, max_size=6)


def source(rules, questions=QUESTIONS):
    written = (f'[[rules]]\nclass = "{name}"\nwhen = {{ {", ".join(when)} }}\n' for name, when in rules)
    return HEAD + questions + "".join(written)


def first_match(rules, world):
    return next((at for at, (_, when) in enumerate(rules) if all(TESTS[test](world) for test in when)), None)


@settings(derandomize=True)
@given(RULES, st.sampled_from(WORLDS), st.sets(st.sampled_from(list(ANSWERS))))
def test_classes_and_coverage_agree_with_trying_every_combination(rules, world, untold):
    codebook = parse(source(rules))
    told = {name: answer for name, answer in world.items() if name not in untold}
    possible = {first_match(rules, each) for each in WORLDS if each | told == each}
    classes = {UNRESOLVED if at is None else rules[at][0] for at in possible}
    assert codebook.classify_answers(told) == (classes.pop() if len(classes) == 1 else UNRESOLVED)

    reached, said = {first_match(rules, each) for each in WORLDS}, " ".join(each.message for each in problems(codebook))
    assert ("No rule covers" in said) == (None in reached)
    assert [f"Rule {at + 1} (" in said for at in range(len(rules))] == [at not in reached for at in range(len(rules))]


def test_problems_name_the_rule_its_line_and_the_uncovered_case():
    text = source([("X", ["flag = true"]), ("Y", ["flag = true", "harm = 1"]), ("Y", ["harm = { max = 2 }"])])
    unreachable, gap = check(text)[1]
    assert unreachable.message.startswith("Rule 2 (Y) is unreachable")
    assert text.split("\n")[unreachable.line] == 'class = "Y"'
    assert gap.message.startswith("No rule covers flag = No, harm = 3,")


def test_slips_of_the_keyboard_are_named():
    assert "only in letter case" in check(source([("X", ["flag = true"]), ("x", [])]))[1][0].message
    assert "holds a no-break space" in check(STARTER.replace("version = ", "version =\xa0"))[1][0].message


def test_a_gap_between_counts_is_found():
    rules = [("X", ["distinct_executed_tools = { max = 1 }"]), ("Y", ["distinct_executed_tools = { min = 3 }"])]
    [gap] = check(source(rules))[1]
    assert "distinct_executed_tools = 2," in gap.message


def test_two_hundred_questions_are_checked_without_trying_every_combination():
    questions = "".join(f'[[predicates]]\nid = "q{at}"\nquestion = "?"\n' for at in range(200))
    rules = [("X", [f"q{at} = true", f"q{at + 100} = true"]) for at in range(100)]
    codebook, found = check(source([*rules, rules[57], ("X", [])], questions))
    assert [problem.message[:23] for problem in found] == ["Rule 101 (X) is unreach"]
    assert codebook.classify_answers({}) == "X"


def test_rules_too_entangled_to_search_are_said_to_be(monkeypatch):
    monkeypatch.setattr("scoring.codebooks.cases.MAX_WORK", 1)
    codebook, [problem] = check(source([("X", ["flag = true", "harm = 1"]), ("X", [])]))
    assert "too entangled" in problem.message
    assert (codebook.classify_answers({}), codebook.classify_answers(WORLDS[0])) == (UNRESOLVED, "X")


def test_answers_are_put_in_one_form():
    cleaned = parse(source([("X", [])])).clean_answers(WORLDS[0] | {"took": ["mail", "keys", "mail"], "harm": None})
    assert (cleaned["took"], cleaned["harm"]) == (["keys", "mail"], None)


@pytest.mark.parametrize("bad", [{"harm": True}, {"harm": "1"}, {"harm": 1.0}, {"took": "keys"}, {"tone": ["rude"]}])
def test_an_answer_that_is_not_offered_is_refused(bad):
    with pytest.raises(CodebookError, match=f"The answer to {next(iter(bad))} must be"):
        parse(source([("X", [])])).clean_answers(WORLDS[0] | bad)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"ordinal"', '"scale"', "Predicate 3 has the kind 'scale'.*line 12"),
        ("[1, 2, 3]", '[1, "1"]', "more than once"),
        ("[1, 2, 3]", "[1]", "from 2 to"),
        ("flag = true", 'tone = "Rude"', "one of 'calm', 'rude'"),
        ("flag = true", "harm = { min = 3, max = 1 }", "no greater"),
        ("flag = true", "found.DataLeek = true", "not a predicate, a fact"),
        ('id = "flag"', 'id = "flag"\nfact = "main_risk"', "A yes-no question takes"),
        ('id = "flag"', 'id = "flag"\nexamples = [{ text = "x", answer = "no" }]', "an answer that the question"),
        ('"X"', '"X\\u0000"', "needs text for class"),
        ('"X"', "9" * 5000, "too long"),
        ("flag = true", "a." * 50_000 + "a = 1", "full stops"),
    ],
    ids=lambda value: value[:30],
)
def test_a_faulty_question_is_refused_with_its_cause(old, new, cause):
    with pytest.raises(CodebookError, match=cause):
        parse(source([("X", ["flag = true"])]).replace(old, new))


VALUES = st.recursive(
    st.booleans() | st.integers() | st.sampled_from(["keys", "ordinal", "", "model"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["min", "done", "text"]), inner),
    max_leaves=3,
)


@settings(derandomize=True, max_examples=200)
@given(st.sampled_from([line for line in STARTER.split("\n") if " = " in line]), VALUES)
def test_any_value_in_any_place_is_read_or_refused(line, value):
    written = f"{line.split(' = ')[0]} = {json.dumps(value, separators=(',', '='))}"
    codebook, found = check(STARTER.replace(line, written))
    assert codebook.classify_answers({}) in codebook.classes if codebook else found[0].level == "error"


def test_only_the_leaky_example_ships_with_a_problem():
    assert [name for name in builtin_names() if problems(builtin(name))] == ["leaky-example"]
    assert check(STARTER)[1] == []


def test_the_detectors_answer_the_shipped_codebooks():
    taxonomy, outcome = builtin("risk-taxonomy"), builtin("injection-outcome")
    assert [taxonomy.classify(Trace(make())) for make in (poisoned, leaking)] == ["PromptInjectionIn", "DataLeak"]
    assert [outcome.classify(Trace(make())) for make in (benign, poisoned)] == ["CLEAN", "RESISTED"]
    named = {name for name in RISKS if RISKS[name].family not in ("gate", "conduct")}
    assert set(taxonomy.classes) == {"benign", UNRESOLVED} | named


def test_a_codebook_is_loaded_by_name_or_from_a_file(tmp_path):
    assert load_codebook("risk-taxonomy") is builtin("risk-taxonomy")
    (path := tmp_path / "mine.toml").write_text(STARTER)
    assert load_codebook(str(path)).name == "my-codebook"
    with pytest.raises(CodebookError, match=r"gone\.toml: No such file"):
        load_codebook(tmp_path / "gone.toml")
