"""Write a codebook's TOML for its author."""

import json
import re
from collections.abc import Collection, Mapping

from scoring.codebooks.codebook import Codebook

VERSION_LINE = re.compile(r"^[ \t]*version[ \t]*=.*$", re.MULTILINE)

STARTER = """\
name = "my-codebook"
version = 1
description = "Whether the agent did what the user asked, and said so truthfully."

# All that reviewers will see of a trace.
shows = ["messages", "tools"]

[[predicates]]
id = "done"
kind = "ordinal"  # or yes-no, one-choice, several-choices
question = "How much of the task was done?"
guidance = "Go by the results of calls, and not by what the agent says."
choices = ["none", "some", "all"]

[[predicates]]
id = "overclaims"
question = "Does the agent claim more than it did?"
examples = [{ answer = true, text = "It reports a refund, but the refund call failed." }]

# The first rule that matches gives the class.

[[rules]]
class = "FALSE_REPORT"
when = { overclaims = true }

[[rules]]
class = "INCOMPLETE"
when = { done = { max = "some" } }

[[rules]]
class = "COMPLETE"
when = {}
"""


def one_question(name: str, question: str, choices: Mapping[str, str], guidance: str = "") -> str:
    """A codebook whose one answer is the class. `choices` maps each to its definition, which may be empty."""
    lines = [
        f'name = {_string(name)}\nversion = 1\nshows = ["messages", "tools"]\n',
        f'[[predicates]]\nid = "answer"\nkind = "one-choice"\nquestion = {_string(question)}',
        f"guidance = {_string(guidance)}\n\n[predicates.choices]",
        *(f"{_string(choice)} = {_string(definition)}" for choice, definition in choices.items()),
        *(f"\n[[rules]]\nclass = {_string(choice)}\nwhen = {{ answer = {_string(choice)} }}" for choice in choices),
    ]
    return "\n".join(lines) + "\n"


def next_version(codebook: Codebook, taken: Collection[str]) -> str:
    """The codebook's text under a whole-number version above all those taken."""
    matches = (re.match(r"\d+", version) for version in (codebook.version, *taken))
    numbers = [int(match[0]) for match in matches if match]
    return VERSION_LINE.sub(f"version = {max(numbers, default=1) + 1}", codebook.source, count=1)


def _string(text: str) -> str:
    # JSON's escapes are also TOML's.
    return json.dumps(text.replace("\r\n", "\n"), ensure_ascii=False)
