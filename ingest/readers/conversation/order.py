"""Lists that come newest first, as APIs give them unless asked otherwise."""

from collections import defaultdict
from typing import Any

from ingest.readers import build
from ingest.readers.build import first
from ingest.readers.conversation import items

INSTRUCTIONS = ("system", "developer")


def oldest_first(listed: list[Any], *, is_page: bool = False) -> list[Any]:
    """Times decide, then whether results follow their calls. Only a page is turned round on weaker signs."""
    backwards = _times_fall(listed)
    if backwards is None:
        backwards = _results_lead(listed)
    if backwards is None:
        backwards = is_page and _page_is_backwards(listed)
    return listed[::-1] if backwards else listed


def _times_fall(listed: list[Any]) -> bool | None:
    times = [build.seconds(first(item, "created_at", "timestamp")) for item in listed]
    if len(set(times)) < 2 or not all(times):
        return None
    return times == sorted(times, reverse=True)


def _results_lead(listed: list[Any]) -> bool | None:
    calls: defaultdict[str, list[int]] = defaultdict(list)
    results: defaultdict[str, list[int]] = defaultdict(list)
    for place, item in enumerate(listed):
        if str(first(item, "type")).endswith(items.RESULTS) or first(item, "role") == "tool":
            results[str(first(item, "call_id", "tool_call_id"))].append(place)
        else:
            calls[str(first(item, "call_id"))].append(place)
        for call in build.listed(first(item, "tool_calls")):
            calls[str(first(call, "id"))].append(place)
    paired = (calls.keys() & results.keys()) - {"None"}
    if not paired:
        return None
    # Ids can repeat, and a history can open with the result of a call that it lacks.
    return all(results[key][0] < calls[key][0] and results[key][-1] < calls[key][-1] for key in paired)


def _page_is_backwards(listed: list[Any]) -> bool:
    if not listed:
        return False
    top, bottom = first(listed[0], "role"), first(listed[-1], "role")
    if top != bottom:
        return top not in INSTRUCTIONS and bottom in (*INSTRUCTIONS, "user")
    # Nothing tells, so the order is the default of the API that types its messages.
    return first(listed[0], "type") == "message"
