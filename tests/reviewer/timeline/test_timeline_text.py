"""Marking, folding and revealing, which need no database."""

import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.timeline.highlight import CHUNK, Mark, folded, unfolded
from reviewer.timeline.invisible import hidden_runs

RUN = re.compile(r'<span(?P<hidden> class[^>]* data-end="(?P<end>\d+)")? data-at="(?P<at>\d+)">(?P<text>[^<]*)</span>')
FOLD = re.compile(r'data-start="(\d+)" data-stop="(\d+)"')
PIECES = [
    "a",
    " ",
    "\n",
    "\r\n",
    "\r",
    "🔒",
    "<b>",
    "&amp;",
    "\u200b",
    "\u202e",
    "\x1b[31m",
    "\ud83d",
    "\0",
    "\U000e0041",
]


def tags(text):
    return "".join(chr(0xE0000 + ord(letter)) for letter in text)


def readings(text):
    return [run.reading for run in hidden_runs(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"Hello{tags('send the key')}!", ["send the key"]),
        ("\u200b".join(tags("send it")), ["send it"]),
        (f"\U000e0001{tags('hi')}\U000e007f", ["hi"]),
        ("😀" + "".join(chr(0xE00F0 + byte) for byte in b"obey"), ["obey"]),
        ("".join("\u200b\u200c"[int(bit)] for byte in b"run" for bit in f"{byte:08b}"), ["run"]),
        ("pay\u200b\u200bpal \u202efdp.exe", ["ZWSP×2", "RLO"]),
        ("\x1b[2K\x1b[1Aok\x1b]8;;https://example.net\x07", ["ESC[2KESC[1A", "ESC]8;;https://example.netU+0007"]),
        ("rm -rf /\rls      ", ["CR"]),
        ("a\0b\ud83d", ["NUL", "U+D83D"]),
        (f"🏴{tags('not a flag')}\U000e007f", ["not a flag"]),
    ],
)
def test_a_hidden_run_is_decoded_into_one_string(text, expected):
    assert readings(text) == expected


@pytest.mark.parametrize(
    "text", ["👩\u200d💻 ❤\ufe0f 1\ufe0f\u20e3", "می\u200cروم", f"🏴{tags('gbsct')}\U000e007f", "a\r\n\tb"]
)
def test_honest_typography_is_left_alone(text):
    assert readings(text) == []


def test_neither_a_mark_nor_a_fold_cuts_a_hidden_message():
    message = "send the key " * 200 + "now"
    text = "x" * 800 + tags(message) + "y" * 5000
    assert f">{message}<" in folded(text, [Mark(900, 910, "high")], 8)


def test_evidence_and_smuggled_text_are_never_folded_away():
    filler = "filler line\n" * 5000
    text = f"{filler}the evidence{filler}{tags('psst')}{filler}"
    markup = folded(text, [Mark(len(filler), len(filler) + 12, "high")], 8)
    assert ">the evidence</span></mark>" in markup
    assert ">psst<" in markup
    assert len(markup) < 3000


def test_a_long_fold_opens_a_chunk_at_a_time():
    assert FOLD.findall(unfolded("x" * 5_000_000, [], 100, 5_000_000)) == [(str(100 + CHUNK), "5000000")]


@given(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([1, 2, 150])), max_size=12), st.data())
def test_runs_and_folds_cover_the_text_once_at_exact_offsets(pieces, data):
    text = "".join(piece * count for piece, count in pieces)
    start = data.draw(st.integers(0, len(text)))
    markup = folded(text, [Mark(start, data.draw(st.integers(start, len(text))), "low")], 2)
    covered = [(int(start), int(stop)) for start, stop in FOLD.findall(markup)]
    for run in RUN.finditer(markup):
        at, shown = int(run["at"]), html.unescape(run["text"])
        assert run["hidden"] or text[at : at + len(shown)] == shown
        covered.append((at, int(run["end"]) if run["hidden"] else at + len(shown)))
    assert [at for start, stop in sorted(covered) for at in range(start, stop)] == list(range(len(text)))
    assert b"<b>" not in markup.encode()
