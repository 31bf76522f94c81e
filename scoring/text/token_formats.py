"""Providers' token formats, as Kingfisher's catalogue knows them. It only matches: no token is ever validated."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

ALTERNATION = re.compile(r"[A-Za-z]\d|[a-z][A-Z]{2}")
# For RE2: a run whose letters, digits and capitals alternate as those of words and paths do not.
RANDOM_RUN = rf"[\w+/-]*(?:(?:{ALTERNATION.pattern})[\w+/-]*){{2}}"
SHORTEST, LONGEST = 20, 4000
# Traces are full of hashes and ids, and a token of that shape is known only by its label.
HASH_OR_ID = re.compile(
    rb"(?i)(?:[\w-]*+/)*+(?:0x)?[0-9a-f-]++(?:/[\w-]*+)*+|(?:call|toolu|msg|req|resp|chatcmpl)[_-][\w-]++"
)
# Looser than `may_be_token`: a hash may be a token too, and either may be URL-encoded or escaped.
LONG_RUN = re.compile(rf"[\w+/%\\-]{{{SHORTEST},}}")
# A few formats are shorter, or are cut up by dots and tildes. Words and file names do not alternate like this.
SHORT_RUN = re.compile(r"[A-Za-z0-9.~]{15,}")
NOT_WORDS = re.compile(r"\d|[a-z][A-Z]{2}")
# The catalogue also has identifiers that go with a secret, and general shapes that our own rules cover.
NOT_A_TOKEN = re.compile(r"-(?:id|url|host|domain|name|username|address)(?:\.\d)?$|-pub|generic-|curl-")


def may_be_token(run: bytes) -> bool:
    """Loading the catalogue takes half a second, so a text must first hold something that could be in it."""
    return SHORTEST <= len(run) <= LONGEST and not HASH_OR_ID.fullmatch(run)


def may_repeat_token(text: str) -> bool:
    """Whether a text could hold a token that the catalogue found in another."""
    if any(map(NOT_WORDS.search, LONG_RUN.findall(text))):
        return True
    return any(len(ALTERNATION.findall(run)) > 1 for run in SHORT_RUN.findall(text))


def known_tokens(data: bytes) -> Iterator[tuple[int, int]]:
    """Where each one starts and ends."""
    # With NUL bytes, the text could be taken for UTF-16.
    data = data.replace(b"\0", b" ")
    for finding in _scanner().scan(data):
        if not finding.visible or NOT_A_TOKEN.search(finding.rule_id):
            continue
        secret = finding.secret.encode()
        start = data.find(secret, finding.location["start_offset"])
        if secret and start >= 0:
            yield start, start + len(secret)


@cache
def _scanner() -> Any:
    from kingfisher_sdk import Scanner

    # Encodings are undone by `decoding`, for every kind of secret alike.
    return Scanner(base64=False)
