import gzip
import io
import json
import tarfile
import tracemalloc
import zipfile
import zlib
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest import limits, zstd
from ingest.readers import Record, UnreadableFile, read, values
from tests.support.formats import (
    FILES,
    INSPECT_HEADER,
    MCP_FILES,
    OUTLINE,
    SAMPLE,
    as_bytes,
    only_trace,
    outline,
    read_all,
    zipped,
)
from tests.support.traces import benign, jsonl, trace

ODD = trace(user="nul \x00 half \ud83d line \u2028 é ] } \\", metadata={"n": [float("nan"), 2**200, -1.5e-7]})
TRACES = [benign("a"), ODD, benign("b")]
LINES = jsonl(TRACES)


def tarred(members):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return file.getvalue()


SAVED = {
    "byte-order mark": b"\xef\xbb\xbf" + LINES,
    "CRLF and blank lines": b"\r\n" + LINES.replace(b"\n", b"\r\n \r\n"),
    "CR": LINES.replace(b"\n", b"\r"),
    "no line ends": LINES.replace(b"\n", b""),
    "trailing commas": LINES.replace(b"\n", b",\n"),
    "unescaped": LINES.replace(b"\\u2028", "\u2028".encode()).replace(b"\\u0000", b"\0"),
    "array": json.dumps(TRACES).encode(),
    "indented array": b"\xef\xbb\xbf" + json.dumps(TRACES, indent=2).encode().replace(b"\n", b"\r\n"),
    "array, an item a line": b"[" + LINES.strip().replace(b"\n", b",\n") + b"]",
    "indented documents": b"\n".join(map(as_bytes, TRACES)),
    "gzip": gzip.compress(LINES),
    "zstd": zstd.compress(LINES),
    "zip": zipped({"../../a.TXT": gzip.compress(jsonl(TRACES[:2])), "b": TRACES[2], "README": b"Traces."}),
    "tar": tarred({"runs/all.zip": zipped({"all": LINES})}),
}


def dumped(records):
    return [json.dumps(record.trace.record) for record in records]


@pytest.mark.parametrize("name", SAVED)
def test_an_untidy_file_gives_what_a_clean_one_does(name):
    records, rejected, _ = read_all(SAVED[name])
    assert (dumped(records), rejected) == (list(map(json.dumps, TRACES)), [])


@pytest.mark.parametrize("size", [1, 7, 64])
def test_an_array_reads_the_same_wherever_its_chunks_end(monkeypatch, size):
    monkeypatch.setattr(values, "CHUNK", size)
    records, rejected, _ = read_all(b'[{"a": "\\"]", bad}, ' + json.dumps(TRACES).encode()[1:])
    assert (dumped(records), len(rejected)) == (list(map(json.dumps, TRACES)), 1)
    assert "column 15" in rejected[0].cause


def test_an_integer_too_long_to_convert_is_kept_as_text():
    assert only_trace(b'{"messages": [], "id": %s}' % (b"9" * 5000)).id == "9" * 5000


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        (b'{"id": "\xff"}', "not UTF-8"),
        (b'{"id": oops}', "not JSON"),
        (b"oops", "not JSON"),
        (b'{"id": "5" wide", "note": "a \\"b\\" c"}', "not JSON"),
        (b"[" * 5000 + b"]" * 5000, "TRACEJURY_MAX_NESTING"),
        (b'{"id": "%s"}' % (b"x" * 2 * limits.MB), "TRACEJURY_MAX_TRACE_MB"),
        (b'{"name": "x"}', "no known format (its keys: name). Accepted: "),
    ],
    ids=["not UTF-8", "not JSON", "stray text", "stray quote", "deep", "long", "unknown"],
)
def test_a_bad_item_of_an_array_costs_only_itself(monkeypatch, item, cause):
    monkeypatch.setattr(limits, "MAX_TRACE_MB", 1)
    good = json.dumps(benign()).encode()
    records, [rejected], _ = read_all(b"[\n%s,\n%s,\n%s\n]" % (good, item, good))
    assert ([record.line for record in records], rejected.line) == ([2, 4], 3)
    assert cause in rejected.cause


@pytest.mark.parametrize("name", ["CRLF and blank lines", "array", "indented array", "indented documents"])
def test_a_cut_off_file_loses_only_its_last_trace(name):
    records, [rejected], _ = read_all(SAVED[name][:-40])
    assert (len(records), "cut off" in rejected.cause) == (2, True)


def test_a_damaged_first_line_costs_only_itself():
    records, [rejected], _ = read_all(LINES[:50] + b"\n" + LINES)
    assert (len(records), rejected.line) == (3, 1)


@pytest.mark.parametrize(
    ("content", "found"),
    [
        (LINES.decode().encode("utf-16"), "UTF-16"),
        (b"id,messages\n1,hello\n", "text that begins 'id,messages'. Accepted"),
        (b"%PDF-1.7\n", "a PDF. Accepted"),
        (SAVED["zip"][:-30], "zip archive is damaged"),
        (b'{"price": 1}\n' * 2000, "none of its first 1,000 records"),
    ],
    ids=["UTF-16", "CSV", "PDF", "cut-off zip", "other data"],
)
def test_an_unreadable_file_is_named_for_what_it_is(content, found):
    with pytest.raises(UnreadableFile, match=found):
        read_all(content)


def test_a_rejection_in_an_archive_names_its_member_and_other_files_are_counted():
    members = {"in.zip": zipped({"a.jsonl": LINES + b"{"}), "wide.json": "{}".encode("utf-16"), "logo": b"\x89PNG"}
    _, rejected, skipped = read_all(zipped(members))
    assert [(each.member, each.line) for each in rejected] == [("in.zip/a.jsonl", 4), ("wide.json", 1)]
    assert skipped == {"files that are not JSON": 1}


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"\0" * 9, "zero bytes"), (b"\0" * limits.MB, "zero bytes"), (b"\x93\x07", "not JSON")],
    ids=["empty", "zeros", "many zeros", "noise"],
)
def test_a_damaged_log_among_others_is_rejected_by_name_and_notes_are_not(pack, content, cause):
    beside = {
        "README.md": b"Such as:\n" + LINES,
        "a.meta.json": b'{"agentType": "x"}',
        "._a.jsonl": b"\0\5",
        "x.py": b"",
    }
    records, [rejected], _ = read_all(pack({"a.jsonl": LINES, "night.JSONL": content} | beside))
    assert (len(records), rejected.member, cause in rejected.cause) == (3, "night.JSONL", True)


@pytest.mark.parametrize("line", [0, 1, 3])
@pytest.mark.parametrize(("damage", "lost"), [(b"\0" * 99, 0), (b"\0" * 99 + b"\n", 0), (b'{"id": "cut\0\0', 1)])
def test_a_whole_record_after_zero_bytes_is_read(line, damage, lost):
    lines = LINES.splitlines(keepends=True)
    records, rejected, skipped = read_all(b"".join([*lines[:line], damage, *lines[line:]]))
    assert (len(records), len(rejected), skipped) == (3, lost, {"lines padded with zero bytes": 1})


@pytest.mark.parametrize("header", ["header.json", "_journal/start.json"])
def test_an_eval_archive_is_read_with_zstd_members_of_several_frames(header):
    sample = json.dumps(SAMPLE).encode()
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(header, json.dumps(INSPECT_HEADER))
        archive.writestr("summaries.json", "[{}]")
        archive.writestr("samples/7_epoch_1.json", zstd.compress(sample[:99]) + zstd.compress(sample[99:]))
        info = archive.infolist()[-1]
        info.compress_type, info.file_size, info.CRC = 93, len(sample), zlib.crc32(sample)
        archive.fp.seek(0, io.SEEK_END)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(zipfile, "_check_compression", lambda method: None)
            archive.close()
    found = only_trace(file.getvalue())
    assert (found.model, outline(found)) == ("larch-7b", OUTLINE)


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("MAX_UNPACKED_MB", gzip.compress(b"\n" * 100 + b" " * 2 * limits.MB)),
        ("MAX_UNPACKED_MB", zipped({"a": b" " * 2 * limits.MB})),
        ("MAX_ARCHIVE_MEMBERS", zipped({"a": b"", "b": b""})),
        ("MAX_ARCHIVE_MEMBERS", tarred({"a": b"", "b": b""})),
    ],
    ids=["gzip size", "zip size", "zip members", "tar members"],
)
def test_an_archive_past_a_limit_is_refused_by_its_name(monkeypatch, limit, content):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(UnreadableFile, match=f"TRACEJURY_{limit}"):
        read_all(content)


@pytest.mark.parametrize("shape", [b"%s", b"[%s]"], ids=["lines", "array"])
def test_memory_follows_the_largest_trace(shape):
    line = json.dumps(trace(user="x" * 20_000)).encode()
    file = io.BytesIO(shape % (b"," if b"[" in shape else b"\n").join([line] * 1000))
    tracemalloc.start()
    try:
        assert sum(isinstance(each, Record) for each in read(file)) == 1000
        assert tracemalloc.get_traced_memory()[1] < 4 * limits.MB
    finally:
        tracemalloc.stop()


def places(value):
    for key, child in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(child, dict | list):
            yield from places(child)


def assert_read_or_explained(content):
    with suppress(UnreadableFile):
        records, rejected, _ = read_all(content)
        assert all(each.line >= 1 and each.cause for each in rejected)
        for record in records:
            outline(record.trace)
            assert all(isinstance(tool.name, str) for tool in record.trace.tools)


SOUND = [each for each in (*FILES.values(), *MCP_FILES.values()) if not isinstance(each, bytes)]
WRONG = [None, True, -1, 10**400, float("nan"), "", "\ud83d\x00", "tool", "[1]", [], [None], [[]], {}, {"type": []}]


@settings(max_examples=600)
@given(st.data())
def test_a_damaged_record_is_read_or_rejected_and_never_crashes(data):
    sound = data.draw(st.sampled_from(SOUND))
    damaged = json.loads(json.dumps(sound))
    found = list(places(damaged))
    parent, key = found[data.draw(st.integers(0, len(found) - 1))]
    if data.draw(st.booleans()):
        del parent[key]
    else:
        parent[key] = data.draw(st.sampled_from(WRONG))
    assert_read_or_explained(tuple(damaged) if isinstance(sound, tuple) else damaged)


@settings(max_examples=300)
@given(st.sampled_from(sorted(SAVED)), st.floats(0, 1), st.integers(0, 30), st.binary(max_size=4))
def test_damaged_bytes_never_crash_a_read(name, where, lost, added):
    at = int(where * len(SAVED[name]))
    assert_read_or_explained(SAVED[name][:at] + added + SAVED[name][at + lost :])
