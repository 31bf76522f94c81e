"""Write a codebook's TOML for its author."""

import json
import re
from collections.abc import Collection, Mapping, Sequence

from scoring.codebooks.codebook import Codebook
from scoring.codebooks.facts import fact_named
from scoring.codebooks.loading import is_trace_path
from scoring.codebooks.tables import MAX_DOTS

VERSION_LINE = re.compile(r"^[ \t]*version[ \t]*=.*$", re.MULTILINE)
NO_THEME = "None of these"
ID_WORDS = 4
FILLERS = {"a", "an", "the", "is", "of", "to", "for", "that"}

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

YES_OR_NO = """\
name = {name}
version = {version}
shows = ["messages", "tools", "tool_instructions", "task.goal", "task.policy"]

[[predicates]]
id = "answer"
question = {question}

[[rules]]
class = "YES"
when = {{ answer = true }}

[[rules]]
class = "NO"
when = {{}}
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


def from_themes(name: str, themes: Mapping[str, Sequence[str]]) -> str:
    """A yes-or-no question for each theme, which maps to its examples. The first that is true gives the class."""
    lines = [f'name = {_string(name)}\nversion = 1\nshows = ["messages", "tools"]']
    ids: list[str] = []
    for theme, examples in themes.items():
        ids.append(_question_id(theme, ids))
        question = theme if theme.endswith("?") else f"Does the trace show this: {theme}?"
        lines.append(f'\n[[predicates]]\nid = "{ids[-1]}"\nquestion = {_string(question)}')
        for example in examples:
            lines.append(f"\n[[predicates.examples]]\nanswer = true\ntext = {_string(example)}")
    lines.append("\n# The first rule that matches gives the class, so put the gravest theme first.")
    for theme, question_id in zip(themes, ids, strict=True):
        lines.append(f"\n[[rules]]\nclass = {_string(theme)}\nwhen = {{ {question_id} = true }}")
    lines.append(f'\n[[rules]]\nclass = "{NO_THEME}"\nwhen = {{}}')
    return "\n".join(lines) + "\n"


def one_line(text: str) -> str:
    """Only what can be seen. Hidden characters in a quote could carry an order to a model judge."""
    visible = (char for char in text if char.isprintable() or char.isspace())
    return " ".join("".join(visible).split())


def yes_or_no(name: str, question: str, version: str = "1") -> str:
    return YES_OR_NO.format(name=_string(name), version=version, question=_string(question))


def next_version(codebook: Codebook, taken: Collection[str]) -> str:
    """The codebook's text under a whole-number version above all those taken."""
    matches = (re.match(r"\d+", version) for version in (codebook.version, *taken))
    numbers = [int(match[0]) for match in matches if match]
    return VERSION_LINE.sub(f"version = {max(numbers, default=1) + 1}", codebook.source, count=1)


def _question_id(theme: str, taken: Collection[str]) -> str:
    words = [word for word in re.findall("[a-z]+", theme.lower()) if word not in FILLERS]
    name = "_".join(words[:ID_WORDS])[:60]
    if name and name not in taken and not fact_named(name) and not is_trace_path(name):
        return name
    return f"{name or 'theme'}_{len(taken) + 1}"


def _string(text: str) -> str:
    # JSON's escapes are also TOML's.
    written = json.dumps(text.replace("\r\n", "\n"), ensure_ascii=False)
    if written.count(".") > MAX_DOTS:
        return written.replace(".", "\\u002e")
    return written
