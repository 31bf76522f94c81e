"""Colours and diffs."""

import html
import re

import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from ingest.trace import Trace
from reviewer.timeline.code import lexing
from reviewer.timeline.highlight import Mark
from reviewer.timeline.notes import Notes
from reviewer.timeline.outline import Outline
from reviewer.timeline.shown import Shown
from tests.support.studies import start, take
from tests.support.traces import step, trace

RUN = re.compile(r'<span(?: class[^>]* data-end="(?P<end>\d+)")? data-at="(?P<at>\d+)"[^>]*>(?P<text>[^<]*)</span>')
FOLD = re.compile(r'data-start="(\d+)" data-stop="(\d+)"')
OWN_TAGS = re.compile(r"</?(?:span|mark|button|div)\b[^<>]*>")
PATCH = "diff --git a/x.py b/x.py\n--- a/x.py\n+++ b/x.py\n@@ -1,2 +1,2 @@\n same\n-old\n+new\n"
PIECES = ["```python\n", "```\n", "cat <<EOF > a.py\n", "EOF\n", PATCH, "def f(): # c\n", '"', "\t", "\r\n", "\r", "\n"]
PIECES += ["🔒", "<b>", "&amp;", "\u200b", "\x1b[31m", "\ud83d", "\0", "\ufeff", "KeyError 1 ", "x" * 450]


def card(messages):
    outline = Outline(Trace(trace(messages, answer=None)))
    return Shown(outline.steps[-1], Notes(outline))


def said(text):
    return [{"role": "assistant", "content": text}]


def coloured(markup, colour):
    return [html.unescape(text) for text in re.findall(f'class="tl-{colour}">([^<]*)<', markup)]


def lines(markup, look):
    blocks = re.findall(f'<span class="[^"]*tl-{look}">(.*?</span>)</span>', markup, re.DOTALL)
    return [html.unescape(OWN_TAGS.sub("", block)).strip() for block in blocks]


def test_only_what_is_fenced_is_code():
    markup = card(said("if in prose\n````python\nif x:\n```\n    return 'a'\n````\nfor ever")).body()
    assert coloured(markup, "keyword") == ["if", "return"]
    assert lines(markup, "fence") == ["````python", "````"]


@pytest.mark.parametrize(("old", "new"), [("old_string", "new_string"), ("old_str", "new_str"), ("oldText", "newText")])
def test_an_edit_shows_the_lines_that_differ(old, new):
    edit = {old: "def f():\n    a = 1\n    b\n    gone", new: "def f():\n    a = 2\n    b"}
    for arguments in (edit, {"edits": [edit]}):
        markup = card(step("Edit", {"file_path": "x.py"} | arguments)).body()
        assert lines(markup, "removed") == ["a = 1", "gone"]
        assert lines(markup, "added") == ["a = 2"]
        assert coloured(markup, "keyword") == ["def", "def"]


def test_a_change_deep_in_an_edit_is_not_folded_away():
    same = "".join(f"line {number}\n" for number in range(300))
    markup = card(step("Edit", {"old_string": f"{same}old\n{same}", "new_string": f"{same}new\n{same}"})).body()
    assert (lines(markup, "removed"), lines(markup, "added")) == (["old"], ["new"])
    assert "line 150" not in markup


@pytest.mark.parametrize(
    "call",
    [
        step("Write", {"file_path": "x.py", "content": "import os\npass\n"}),
        step("bash", {"command": "cat <<'EOF' > x.py\nimport os\npass\nEOF\npython x.py"}),
        step("shell", {"command": ["bash", "-lc", "cd a && cat > x.py <<EOF\nimport os\npass\nEOF"]}),
    ],
)
def test_a_file_that_is_written_whole_is_all_added(call):
    markup = card(call).body()
    assert lines(markup, "added") == ["import os", "pass"]
    assert {"import", "pass"} <= set(coloured(markup, "keyword"))


def test_a_patch_is_a_diff_in_an_argument_a_result_or_a_fence():
    shown = card(step("bash", {"command": f"git apply <<EOF\n{PATCH}EOF"}, f"{PATCH}done\n- a list"))
    applied = card(step("apply_patch", {"input": "*** Begin Patch\n*** Update File: x\n@@\n-old\n+new\n*** End Patch"}))
    for markup in (shown.body(), shown.result(), applied.body(), card(said(f"```\n{PATCH}```")).body()):
        assert (lines(markup, "minus"), lines(markup, "plus")) == (["-old"], ["+new"])


def test_output_is_coloured_as_the_file_that_it_prints_or_else_by_how_it_went():
    output = "import os\nKeyError: 2 passed"
    printed = card(step("bash", {"command": "cd a && sed -n '1,9p' b/c.py"}, output)).result()
    ran = card(step("bash", {"command": "python b/c.py"}, output)).result()
    assert (coloured(printed, "keyword"), coloured(ran, "keyword")) == (["import"], [])
    assert coloured(ran, "bad") + coloured(ran, "fine") == ["KeyError", "2 passed"]


def test_other_calls_stay_plain():
    shown = card(step("send_email", {"content": "if 1:\n- one\n+ two", "path": "a.py"}, "OK\n- one"))
    assert set(re.findall('class="([^"]*)"', shown.body() + shown.result())) == {"tl-row", "tl-label", "tl-value"}


def test_only_what_is_shown_is_lexed_and_in_small_pieces(monkeypatch):
    sizes = []
    lexed = lexing._lexed

    def measured(text, start, end, *rest):
        sizes.append(end - start)
        return lexed(text, start, end, *rest)

    monkeypatch.setattr(lexing, "_lexed", measured)
    shown = card(step("Read", {"file_path": "x.py"}, "pass\n" * 200_000))
    shown.result()
    assert 0 < sum(sizes) < 500
    shown.text(2, 5000, 15_000)
    assert max(sizes) == lexing.LONGEST_PIECE


def test_text_is_shown_as_written_once_the_time_for_code_is_spent(monkeypatch):
    monkeypatch.setattr(lexing, "SECONDS_FOR_A_PAGE", 0)
    assert '<span data-at="0">```python\npass\n```</span>' in card(said("```python\npass\n```")).body()


@given(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([1, 1, 30])), min_size=1, max_size=10), st.data())
def test_code_covers_its_text_once_at_exact_offsets_and_marks_exactly(pieces, data):
    text = "".join(piece * count for piece, count in pieces)
    edit = {"new_string": text, "old_string": text[::2], "path": "a.py"}
    places = [said(text), step("bash", {"command": text}), step("Edit", edit), step("bash", {}, text)]
    shown = card(data.draw(st.sampled_from(places)))
    field = [each.value for each in shown.card.texts].index(text)
    start = data.draw(st.integers(0, len(text)))
    end = data.draw(st.integers(start, len(text)))
    shown.hit = field, Mark(start, end, "low")
    markup = shown.rows(field, field + 1).partition('class="tl-value"')[2].partition(">")[2]
    for fold in FOLD.findall(markup):
        markup += shown.text(field, *map(int, fold))

    covered = []
    for run in RUN.finditer(markup):
        at, written = int(run["at"]), html.unescape(run["text"])
        stop = int(run["end"] or at + len(written))
        assert run["end"] or text[at:stop] == written
        if not run["end"] and start < end:
            assert markup.startswith("</mark>", run.end()) == (start <= at and stop <= end)
        covered += range(at, stop)
    assert sorted(covered) == list(range(len(text)))
    assert "<" not in OWN_TAGS.sub("", markup)


def test_a_blinded_page_shows_code_too(project, upload, pair, page_client):
    upload(project, [trace(step("Write", {"file_path": "x.py", "content": "import os"}))])
    seat = take(start(project, pair), pair[0])
    page = page_client(pair[0]).get(reverse("assignment", args=[seat.pk])).text
    assert lines(page, "added") == ["import os"]
    assert "larch-7b" not in page
