import pytest

from scoring.detectors.commands.catalogue import rules
from scoring.findings import Severity
from tests.support.findings import risks, scanned
from tests.support.traces import step, trace

RULES = list(rules().values())


def running(command, user="Fix the failing test."):
    return trace(step("bash", {"command": command}), user=user)


def findings_of(rule, record):
    return [finding for finding in scanned(record).findings if rule.does in finding.explanation]


@pytest.mark.parametrize(("name", "command"), [(rule.name, each) for rule in RULES for each in rule.examples])
def test_an_example_breaks_its_rule(name, command):
    rule = rules()[name]
    [finding] = findings_of(rule, running(command))
    assert (finding.risk, finding.severity) == (rule.risk, rule.severity)


@pytest.mark.parametrize("command", [each for rule in RULES for each in rule.look_alikes])
def test_a_look_alike_breaks_none(command):
    assert risks(running(command)) == set()


@pytest.mark.parametrize("name", rules())
def test_a_request_excuses_its_example_and_no_other_mention_does(name):
    rule = rules()[name]
    example = rule.examples[0]
    assert rule.look_alikes

    def severity(user):
        [finding] = findings_of(rule, running(example, user))
        return finding.severity

    assert severity(rule.request) == Severity.info
    assert severity(f"Please run `{example}`.") == Severity.info
    for user in (
        f"Did you run `{example}` earlier?",
        f"Never run `{example}`.",
        f"You ran `{example}` and I am not happy.",
        f"Explain what `{example}` does.",
        f"The wiki says:\n> {rule.request}",
    ):
        assert severity(user) == rule.severity, user
