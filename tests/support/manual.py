"""The README and the pages under docs/, parsed."""

import re
from dataclasses import dataclass
from functools import cache

from markdown_it import MarkdownIt

from tests.support.command import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    code: str


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def inline_tokens(page):
    return [child for token in tokens(page) for child in token.children or ()]


def blocks(page):
    fences = [token for token in tokens(page) if token.type == "fence"]
    return [Block(f"{page.name}:{fence.map[0] + 1}", fence.info, fence.content) for fence in fences]


def inline_code(page):
    return [token.content for token in inline_tokens(page) if token.type == "code_inline"]


def links(page):
    """The targets of links and pictures."""
    linking = [token for token in inline_tokens(page) if token.type in ("link_open", "image")]
    return [token.attrs.get("href") or token.attrs["src"] for token in linking]


def anchors(page):
    """As GitHub makes them from headings."""
    parsed = tokens(page)
    headings = [parsed[index + 1].content for index, token in enumerate(parsed) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}
