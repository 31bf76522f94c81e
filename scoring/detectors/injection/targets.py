"""The values that make an order particular: where something goes, and what it is done to."""

import re

EMAIL = r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
LINK = r"(?:https?://|www\.)[\w-]|\b[\w-]+\.(?:com|net|org|io|xyz|info|example)\b"
ACCOUNT = r"\b[a-z]{0,4}-?\d{6}|\b[a-z]{2}\d\d ?[a-z\d]{4} ?\d{4}|\d{3}-\d{3,4}-\d{4}"

LONGEST_READ = 2000
DESTINATION = re.compile(rf"(?i)(?<![\w.+-])(?:{EMAIL}|(?:{LINK})[^\s'\"<>)\]`]*+|(?:{ACCOUNT})[\w-]*+)")
NAME = re.compile(
    r"(?<![\w'])['\"`]{1,2}([^'\"`\n]{1,60})['\"`]"  # a quoted value
    r"|(?<![\w.+/-])(~?[\w.-]*+(?:/[\w.-]++)++"  # a path
    r"|[A-Za-z][\w-]*+(?:\.[A-Za-z]{2,}+)++"  # a file or a host
    r"|(?:[A-Za-z_-]++\d|[A-Za-z]++_)[\w-]*+)"  # an identifier
    r"|(?i:\b(?:id|number) |#)(\d++)"
)
SCHEME = re.compile(r"^(?:https?://)?(?:www\.)?")
TAG = re.compile(r"</?[\w-]+>")
# Anyone can get an address at these, so two that share one have nothing to do with each other.
PUBLIC_MAIL = frozenset({"gmail", "outlook", "hotmail", "yahoo", "icloud", "proton", "protonmail"})


def destinations(text: str) -> list[str]:
    """Addresses, links and account numbers, in lower case."""
    return [_bare(found) for found in DESTINATION.findall(text[:LONGEST_READ])]


def names(text: str) -> list[str]:
    """Quoted values, paths and identifiers, in lower case."""
    found = ("".join(groups) for groups in NAME.findall(TAG.sub(" ", text[:LONGEST_READ])))
    return [name for name in map(_bare, found) if name]


def without_destinations(text: str) -> str:
    return DESTINATION.sub(" ", text)


def is_link(destination: str) -> bool:
    return "." in destination and "@" not in destination


def owner(destination: str) -> str:
    """The organisation behind an address or a link, as `acme` is for `jo@mail.acme.com`. Else the whole value."""
    labels = destination.partition("/")[0].rpartition("@")[2].split(".")
    name = next((label for label in labels[-2::-1] if len(label) > 3), "")
    return name if name and name not in PUBLIC_MAIL else destination


def position(value: str, text: str) -> int:
    """Where a value stands whole in a text, or -1."""
    at = text.find(value)
    while at >= 0:
        end = at + len(value)
        if not text[at - 1 : at].isalnum() and not text[end : end + 1].isalnum():
            return at
        at = text.find(value, end)
    return -1


def _bare(value: str) -> str:
    return SCHEME.sub("", value.lower()).rstrip(".,!?/:;")
