"""What the manual points to exists, and so does whatever points to the manual."""

import re

import click
import pytest

import tracejury
from reviewer.web.glossary import MEANINGS
from tests.support.command import ROOT
from tests.support.manual import PAGES, anchors, blocks, inline_code, links
from tracejury.cli import main

SOURCE_FOLDERS = ("ingest", "scoring", "reviewer", "tracejury", "templates", "static", "benchmarks", "examples")
SOURCE_SUFFIXES = (".py", ".html", ".md", ".js", ".toml")
MANUAL_PAGE = re.compile(r"(?<![\w/.])docs/[\w-]+\.md(?:#[\w-]+)?")
COMMAND = re.compile(r"(?:^|[(/ ])tracejury ([a-z]+)(.*)", re.MULTILINE)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def resolves(target, origin):
    name, _, anchor = target.partition("#")
    path = origin.parent / name if name else origin
    return path.exists() and (not anchor or anchor in anchors(path))


@each_page
def test_links_resolve(page):
    local = [target for target in links(page) if not target.startswith("https://")]
    assert [target for target in local if not resolves(target, page)] == []


@each_page
def test_named_source_files_exist(page):
    folders = tuple(f"{folder}/" for folder in (*SOURCE_FOLDERS, "tests"))
    paths = [code for code in inline_code(page) if code.startswith(folders)]
    assert [path for path in paths if not (ROOT / path).exists()] == []


@each_page
def test_named_commands_and_options_exist(page):
    """This reaches the commands that are not run: those in sentences, and in excused blocks."""
    shell = [block.code for block in blocks(page) if block.language == "sh"]
    for name, arguments in COMMAND.findall("\n".join([*inline_code(page), *shell])):
        command = main.get_command(click.Context(main), name)
        assert command, f"There is no `tracejury {name}`."
        options = {option for parameter in command.params for option in parameter.opts}
        assert set(re.findall(r"--[a-z-]+", arguments)) <= {*options, "--help"}


def test_the_readme_links_to_every_page():
    readme, *others = PAGES
    linked = {ROOT / target.partition("#")[0] for target in links(readme)}
    assert set(others) - linked == set()


def test_pages_that_the_code_names_exist():
    sources = [
        path for folder in SOURCE_FOLDERS for path in (ROOT / folder).rglob("*") if path.suffix in SOURCE_SUFFIXES
    ]
    sources += [ROOT / name for name in ("compose.yaml", "Dockerfile", "Makefile")]
    named = {target for path in sources for target in MANUAL_PAGE.findall(path.read_text())}
    assert named
    assert [target for target in named if not resolves(target, ROOT / "README.md")] == []


def test_the_glossary_agrees_with_the_pages():
    text = (ROOT / "docs/walkthrough.md").read_text()
    assert [meaning for meaning in MEANINGS.values() if meaning not in text] == []


def test_every_public_python_name_is_documented():
    assert set(tracejury.__all__) - set(inline_code(ROOT / "docs/api.md")) == set()
