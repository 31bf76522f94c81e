"""Every `sh` and `python` block of the manual runs and exits 0, unless it is excused here.

A page's blocks run in order, in one folder. A block that opens with a comment such as `# grader.py` is saved there
under that name.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib

import pytest

from tests.support.campaigns import campaign
from tests.support.command import ROOT, TRACEJURY
from tests.support.judge import fake_endpoint
from tests.support.manual import PAGES, blocks
from tests.support.processes import PATIENCE
from tests.support.require import require
from tests.support.scenarios import stale_cache_records
from tests.support.server import Server
from tests.support.traces import jsonl
from tracejury.demo.two_models import runs

# By how the block begins.
EXCUSED = {
    "make run": "It installs the project, and serves until it is stopped.",
    "tracejury serve --demo": "It serves until it is stopped. tests/tracejury/cli/test_serve.py runs it.",
    "export DATABASE_URL=": "It needs a team's own hosts. tests/faults/ runs these commands on PostgreSQL and Redis.",
}
RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}
PARSERS = {"json": json.loads, "toml": tomllib.loads}
ONLY_SHOWN = {"text", "nginx"}
FILE_NAME = re.compile(r"# ([\w-]+\.\w+)\n")
ALL_BLOCKS = [block for page in PAGES for block in blocks(page)]


def is_run(block):
    return block.language in RUNNERS and not block.code.startswith(tuple(EXCUSED))


@pytest.fixture(scope="module")
def install():
    """A running server whose project 1 holds the example runs, and a closed study of them."""
    with Server() as server:
        api = server.api()
        api.post("projects/", {"name": "Examples"})
        api.upload(1, (ROOT / "examples/runs.jsonl").read_bytes())
        design = {"name": "Examples", "codebook": "injection-outcome", "reviewers": ["owner"], "seats": 1}
        api.post("projects/1/studies/", design)
        item = api.post("studies/1/next/")
        answers = {"injection_delivered": False, "injection_followed": False}
        api.post(f"assignments/{item['id']}/label/", {"answers": answers})
        api.post("studies/1/close/")
        yield server, api


@pytest.fixture(scope="module")
def readers_files(install):
    """Stand-ins for the files that the manual takes its reader to have."""
    _, api = install
    return {
        "last-week.jsonl": jsonl(runs("rowan-2")),
        "today.jsonl": jsonl(runs("rowan-1")),
        "experiment.jsonl": jsonl(campaign()),
        "scenarios.jsonl": jsonl(stale_cache_records()),
        "study-1.zip": api.send("GET", "studies/1/bundle.zip")[1],
    }


@pytest.fixture
def clone(tmp_path, readers_files):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for name, content in readers_files.items():
        (tmp_path / name).write_bytes(content)
    command = tmp_path / ".venv/bin/tracejury"
    command.parent.mkdir(parents=True)
    command.write_text(f'#!/bin/sh\nexec {shlex.join(TRACEJURY)} "$@"\n')
    command.chmod(0o755)
    return tmp_path


@pytest.mark.parametrize("page", [page for page in PAGES if any(map(is_run, blocks(page)))], ids=lambda page: page.name)
def test_a_pages_examples_run(page, install, clone):
    require(shutil.which("curl"), "curl is not on PATH")
    server, api = install
    env = server.env | {
        "PATH": f"{clone}/.venv/bin:{os.environ['PATH']}",
        "TRACEJURY_TOKEN": api.token,
        "no_proxy": "127.0.0.1",
    }
    with fake_endpoint() as judge:
        for block in blocks(page):
            code = block.code.replace("http://127.0.0.1:8000", server.url)
            code = code.replace("http://127.0.0.1:8080/v1", judge.url)
            if named := FILE_NAME.match(code):
                (clone / named[1]).write_text(code)
            if not is_run(block):
                continue
            command = [*RUNNERS[block.language], code]
            done = subprocess.run(command, cwd=clone, env=env, capture_output=True, text=True, timeout=PATIENCE)
            assert done.returncode == 0, f"{block.place} failed:\n{done.stdout[-2000:]}\n{done.stderr}"


def test_no_block_escapes_by_naming_another_language():
    known = {*RUNNERS, *PARSERS, *ONLY_SHOWN}
    assert [block.place for block in ALL_BLOCKS if block.language not in known] == []


@pytest.mark.parametrize(
    "block", [each for each in ALL_BLOCKS if each.language in PARSERS], ids=lambda each: each.place
)
def test_sample_files_parse(block):
    assert PARSERS[block.language](block.code)


@pytest.mark.parametrize("opening", EXCUSED)
def test_each_excuse_is_for_a_block_that_exists(opening):
    assert any(block.code.startswith(opening) for block in ALL_BLOCKS)
