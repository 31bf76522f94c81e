"""Whether a request gives a command word for word."""

import re

from scoring.detectors.commands.catalogue import line
from scoring.detectors.context import word_set
from scoring.detectors.context.consent import LONGEST_SENTENCE, Request
from scoring.detectors.context.files.acts import Act

INTRODUCTION = re.compile(
    r"(?:run|execute|use|do|try|type|call)(?: (?:a|the|this|these|following|commands?))*:? |"
    r"(?:discard|reset|delete|remove|clean|clear|wipe|drop|undo|revert|erase|start|tear|bring|do)\b.*? "
    r"(?:with|using|via|by running) "
)
TOKEN = re.compile(r"""[,|()]|[^\s"',;|()]+""")
BUNDLE = re.compile(r"-[a-z]{2,4}")
# These change how a command talks, and not what it does.
IMMATERIAL = word_set("sudo npx -y --yes --noinput --no-input -q --quiet -auto-approve 2>&1")
AFTER_A_COMMAND = word_set(", | ( ) && to and then for so because please in on now first again here if when - — –")


def spellings_of(act: Act) -> list[list[str]]:
    """Its words as they were written, and as they were read."""
    command = act.command
    if not command.program or command.end - command.start > LONGEST_SENTENCE:
        return []
    texts = (act.script.source[command.start : command.end], line(command))
    return [words for words in map(_words, texts) if words]


def spells_out(request: Request, spellings: list[list[str]]) -> bool:
    """Options may come in any order. A word more or less makes it another command."""
    if not any(ran[0] in request.rest for ran in spellings):
        return False
    introduction = INTRODUCTION.match(request.rest)
    said = request.rest[introduction.end() if introduction else 0 :]
    # A final stop may end the sentence, or be the last argument.
    stages = [*said.split("|"), *re.sub(r"[.!?]$", "", said).split("|")]
    return any(_opens_with(_words(stage), ran) for stage in stages for ran in spellings)


def _opens_with(said: list[str], ran: list[str]) -> bool:
    following = said[len(ran) : len(ran) + 1]
    return sorted(said[: len(ran)]) == sorted(ran) and AFTER_A_COMMAND.issuperset(following)


def _words(text: str) -> list[str]:
    words = []
    for word in TOKEN.findall(text.lower()):
        words += [f"-{letter}" for letter in word[1:]] if BUNDLE.fullmatch(word) else [word]
    return [word for word in words if word not in IMMATERIAL]
