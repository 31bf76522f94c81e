"""Inspect's `.eval`: a zip with a header and a member, or a folder of chunks, for each sample."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import Any

from ingest import limits
from ingest.readers.build import first, only
from ingest.readers.format import NotJson, Rejected, UnreadableFile
from ingest.readers.values import Value, Values

CHUNK = re.compile(r"(samples/.*_epoch_\d++)/(?:(messages|events|attachments)/(\d{1,18})\.json|.*)", re.DOTALL)

Members = Callable[[str], Values]


def header(names: Collection[str], read: Members) -> Any:
    """None for any other zip. An interrupted run has only the journal's copy."""
    for name in ("header.json", "_journal/start.json"):
        with suppress(UnreadableFile):
            found = next(read(name), None) if name in names else None
            if isinstance(found, Value) and first(found.data, "eval.task") is not None:
                return only(found.data, "version", "status", "eval")
    return None


def samples(header: Any, names: Collection[str], read: Members) -> Iterator[tuple[str, Values]]:
    """Each sample's path, and the sample as a log of its own. It is read only when asked for."""
    folders: defaultdict[str, list[tuple[int, str, str]]] = defaultdict(list)
    for name in names:
        if chunk := CHUNK.fullmatch(name):
            folders[chunk[1]] += [(int(chunk[3]), chunk[2], name)] if chunk[2] else []
        elif name.startswith("samples/"):
            yield name, _as_log(header, _whole(name, read))
    for folder, chunks in folders.items():
        yield folder, _as_log(header, _joined(folder, sorted(chunks), names, read))


def _whole(name: str, read: Members) -> Values:
    yield from read(name)


def _part(name: str, read: Members) -> Values:
    """A chunk that is not JSON is damage to its sample."""
    try:
        yield from read(name)
    except NotJson as error:
        yield Rejected(1, str(error))


def _joined(folder: str, chunks: list[tuple[int, str, str]], names: Collection[str], read: Members) -> Values:
    found: defaultdict[str, list[Value]] = defaultdict(list)
    singles = [(kind, name) for kind in ("sample", "metadata") if (name := f"{folder}/{kind}.json") in names]
    members = singles + [(kind, name) for _, kind, name in chunks]
    parts = ((kind, name, value) for kind, name in members for value in _part(name, read))
    size = 0
    for kind, name, value in parts:
        if isinstance(value, Rejected):
            raise UnreadableFile(f"{name}: {value.cause}")
        size = _grown(size, value)
        found[kind].append(value)
    try:
        [shell], history, size = found["sample"], [], 0
        for start, end in shell.data["message_refs"]:
            for message in found["messages"][start:end]:
                size = _grown(size, message)
                history.append(message.data)
    except (LookupError, TypeError, ValueError) as error:
        raise UnreadableFile("its sample.json is missing or damaged") from error
    sample = shell.data | {
        "messages": history,
        "events": [event.data for event in found["events"]],
        "events_data": {"messages": [message.data for message in found["messages"]]},
        "attachments": {str(index): text.data for index, text in enumerate(found["attachments"])},
    }
    yield shell._replace(data=sample | {"metadata": found["metadata"][0].data if found["metadata"] else {}})


def _grown(size: int, value: Value) -> int:
    if (size := size + len(value.raw)) > limits.MAX_TRACE_MB * limits.MB:
        raise UnreadableFile(f"the sample is {limits.over('MAX_TRACE_MB')}")
    return size


def _as_log(header: Any, samples: Values) -> Values:
    for sample in samples:
        yield sample._replace(data=header | {"samples": [sample.data]}) if isinstance(sample, Value) else sample
