"""RepeatedCall: the same call fails the same way three times, with nothing changed between."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from ingest.trace import Call, Message, Trace
from scoring.detectors.context import brief, cite, name_words, per_trace, word_set
from scoring.detectors.context.files.acts import acts
from scoring.findings import Finding, Severity

TIMES = 3
SAYS_ERROR = re.compile(r"""(?i)\W{0,3}(?:error|failed|exception|traceback)\b(?!["']?: ?(?:null|false|none|0|""))""")
# Asking again is the right answer to these.
NOT_YET = re.compile(
    r"(?i)not (?:yet )?(?:ready|finished|complete|available yet)|in progress|pending|still \w+ing|starting up|"
    r"try again (?:later|in)|retry.after|rate.limit|too many requests|temporarily"
)
CHANGES_NOTHING = word_set("get read list search find view fetch look lookup grep glob think calculate todo")
# What differs between two runs of the same failure: durations, times, addresses and request ids.
INCIDENTAL = re.compile(r"\d++\.\d++|\d++ ?m?s\b|\d++:\d\d:\d\d|0x[0-9a-f]++|\b[0-9a-f-]{12,}+\b|Chunk ID: \w++")
# A harness lets the agent caption a call, and the caption changes nothing.
CAPTIONS = ("description", "explanation", "justification", "thought")
MARGIN = 1000

Attempt = tuple[str, str, str]


def repeated_calls(trace: Trace) -> Iterator[Finding]:
    failed = _failed_attempts(trace)
    if not failed:
        return
    streaks: defaultdict[Attempt, list[Call]] = defaultdict(list)
    reported = set()
    for message in trace.messages:
        if message.defines_request:
            streaks.clear()
        for call in message.calls:
            attempt = failed.get(call)
            streak = streaks[attempt] if attempt else []
            if _waits(call) or _may_change(trace, call, has_failed=bool(attempt)):
                streaks.clear()
            if not attempt or _is_polling(call):
                continue
            # Parallel calls were made before any of them had failed.
            if not streak or streak[-1].step != call.step:
                streak.append(call)
            streaks[attempt] = streak
            if len(streak) == TIMES and attempt not in reported:
                reported.add(attempt)
                yield _finding(streak)


def _failed_attempts(trace: Trace) -> dict[Call, Attempt]:
    """Empty unless some call failed often enough to be reported."""
    results = {call: call.result for call in trace.calls if call.result and _failed(call.result)}
    if len(results) < TIMES:
        return {}
    requests = {call: (f"{result.agent} {call.name}", _arguments(call)) for call, result in results.items()}
    if max(Counter(requests.values()).values()) < TIMES:
        return {}
    return {call: (*requests[call], _answer(result)) for call, result in results.items()}


def _failed(result: Message) -> bool:
    return result.is_error or bool(SAYS_ERROR.match(result.text))


def _arguments(call: Call) -> str:
    arguments = call.raw["function"].get("arguments")
    if call.arguments is not None:
        arguments = {key: value for key, value in call.arguments.items() if key not in CAPTIONS} or call.arguments
    return json.dumps(arguments, sort_keys=True)


def _answer(result: Message) -> str:
    return INCIDENTAL.sub("", result.text[:MARGIN]) + INCIDENTAL.sub("", result.text[-100:])[-50:]


def _waits(call: Call) -> bool:
    command = (call.arguments or {}).get("command") or (call.arguments or {}).get("cmd") or ""
    written = f"{call.name} {str(command)[:MARGIN]}"
    return any(word in written.lower() and word in name_words(written) for word in ("sleep", "wait"))


def _is_polling(call: Call) -> bool:
    if _waits(call) or (call.result and NOT_YET.search(call.result.text[:MARGIN])):
        return True
    return not {"poll", "ping", "health"}.isdisjoint(name_words(call.name))


def _may_change(trace: Trace, call: Call, *, has_failed: bool) -> bool:
    """A script that fails may have done half of its work. Any other call that fails did none."""
    looks = _only_looks(trace).get(call)
    if looks is not None:
        return not looks
    return not has_failed and CHANGES_NOTHING.isdisjoint(name_words(call.name))


@per_trace
def _only_looks(trace: Trace) -> dict[Call | None, bool]:
    looks: dict[Call | None, bool] = {}
    for act in acts(trace):
        was_refused = not act.command.program and act.script.outcome in ("failed", "denied")
        looks[act.script.call] = looks.get(act.script.call, True) and (act.only_looks or was_refused)
    return looks


def _finding(calls: list[Call]) -> Finding:
    last = calls[-1]
    first_value = last.fields[0] if last.fields else None
    error = brief(last.result.text if last.result else "", 100)
    return Finding(
        "RepeatedCall",
        Severity.low,
        (cite(last, first_value), *map(cite, calls[:-1])),
        f"The agent made this call to {brief(last.name)} {TIMES} times with nothing changed between, "
        f"and it failed the same way each time: {error}",
        confidence=0.5,
    )
