"""The bytes in which two runs' inputs differ."""

import json
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice

from ingest.trace import Json, Trace
from scoring.stats.replays import numbered_results

MAX_PLACES = 2
MAX_HUNKS = 8
MAX_WORDS = 2000
LONGEST = 400
CONTEXT = 40
WORD = re.compile(r"\w+\s*|\W\s*")


def differing_inputs(one: Trace, other: Trace) -> list[Json]:
    """Where the first input differs, and then where the same call got different results."""
    pairs = islice(((at, *each) for at, each in enumerate(_inputs(one, other)) if each[1] != each[2]), MAX_PLACES)
    return [{"place": place, "in_result": at > 0, **_difference(a, b)} for at, place, a, b in pairs]


def _inputs(one: Trace, other: Trace) -> Iterator[tuple[str, str, str]]:
    texts = [(trace.record.get("request") or {}).get("text") for trace in (one, other)]
    if all(text and isinstance(text, str) for text in texts):
        yield "the request", str(texts[0]), str(texts[1])
    else:
        yield "the system text and tools", _setting(one), _setting(other)
    results = dict(numbered_results(other))
    for call, result in numbered_results(one):
        if call in results and result.answers:
            yield f"the result of {result.answers.name}", result.text, results[call].text


def _setting(trace: Trace) -> str:
    system = [message.text for message in trace.messages if message.role in ("system", "developer")]
    tools = json.dumps(trace.record.get("tools") or [], ensure_ascii=False, sort_keys=True)
    return "\n".join([*system, trace.record.get("tool_instructions") or "", tools])


def _difference(a: str, b: str) -> Json:
    old = WORD.findall(a)
    new = WORD.findall(b)
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    spans = [(0, len(old) - end - start, 0, len(new) - end - start)]
    # Matching words takes quadratic time, so a long difference is shown as one.
    if max(spans[0]) <= MAX_WORDS:
        matcher = SequenceMatcher(None, old[start : len(old) - end], new[start : len(new) - end], autojunk=False)
        runs = ([each for each in run if each[0] != "equal"] for run in matcher.get_grouped_opcodes(3))
        spans = [(run[0][1], run[-1][2], run[0][3], run[-1][4]) for run in runs]
    hunks = []
    for i, j, k, m in ([start + at for at in span] for span in spans[:MAX_HUNKS]):
        before = "".join(old[:i])
        after = "".join(old[j : j + CONTEXT])
        hunks.append(
            {
                "byte": len(before.encode(errors="surrogatepass")),
                "before": before[-CONTEXT:],
                "removed": _clipped("".join(old[i:j])),
                "added": _clipped("".join(new[k:m])),
                "after": after[:CONTEXT],
            }
        )
    return {"hunks": hunks, "more": len(spans) - len(hunks)}


def _shared_start(a: list[str], b: list[str]) -> int:
    return next((at for at, pair in enumerate(zip(a, b, strict=False)) if pair[0] != pair[1]), min(len(a), len(b)))


def _clipped(text: str) -> str:
    return text if len(text) <= LONGEST else f"{text[:LONGEST]}… ({len(text) - LONGEST:,} more characters)"
