"""Build the text index and the facets. That costs as much as storing, so it waits until nothing else does."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import islice
from typing import Any

from ingest import ledger
from ingest.fields import storable
from ingest.job_kinds import JobKind
from ingest.models import Job, StoredTrace
from ingest.store import load_many
from ingest.text import leaves
from ingest.trace import Trace
from reviewer.models.triage import Facet, SearchText
from reviewer.traces.terms import searchable, words_of

LAST = 2_000_000_000
FACET_LENGTH = 200
METADATA_FACETS = 40
# Labels wait behind each write on SQLite, so it is kept short.
WRITE_CHARACTERS = 500_000
PAUSE = timedelta(seconds=2)


def index_later(project_id: int, trace_ids: list[int]) -> None:
    ledger.enqueue(JobKind.INDEX, project_id, rank=LAST, trace_ids=trace_ids)


def catching_up(project_id: int) -> bool:
    """Whether some of the project's traces are still to be stored, scored or indexed."""
    return Job.objects.filter(project_id=project_id, queue=ledger.DEFAULT_QUEUE, failed=False).exists()


def index_batch(job: Job, trace_ids: list[int]) -> None:
    if Job.objects.filter(project_id=job.project_id, queue=ledger.LONG_QUEUE, failed=False).exclude(worker="").exists():
        ledger.postpone(job, PAUSE)  # an upload is being read, and needs the processor more
        return
    texts: list[SearchText] = []
    facets: list[Facet] = []
    size = 0
    # Traces share their list of tools. It is kept beside its words, so that no other list gets its id.
    known: dict[int, tuple[Any, list[str]]] = {}
    for pk, trace in load_many(trace_ids):
        tools = trace.record.get("tools")
        if id(tools) not in known:
            known[id(tools)] = tools, words_of(tools)
        # `request` repeats the first messages and the tools.
        words = words_of(trace.record | {"request": None, "tools": None}) + known[id(tools)][1]
        texts.append(SearchText(trace_id=pk, words=searchable(words)))
        facets += [Facet(trace_id=pk, kind=kind, value=value) for kind, value in _facets(trace)]
        size += len(texts[-1].words)
        if size > WRITE_CHARACTERS:
            with ledger.holding(job):
                _save(texts, facets)
            texts = []
            facets = []
            size = 0
    with ledger.holding(job):
        _save(texts, facets)
        ledger.finish(job)


def _save(texts: list[SearchText], facets: list[Facet]) -> None:
    whole = StoredTrace.objects.filter(pk__in=[text.pk for text in texts], dropped=False)
    kept = set(whole.values_list("pk", flat=True))
    SearchText.objects.bulk_create([text for text in texts if text.pk in kept], ignore_conflicts=True)
    Facet.objects.bulk_create([facet for facet in facets if facet.trace_id in kept], ignore_conflicts=True)


def _facets(trace: Trace) -> set[tuple[str, str]]:
    tools = {("tool", storable(call.name[:FACET_LENGTH])) for call in trace.calls if call.name}
    return tools | {("meta", storable(pair)) for pair in islice(_metadata(trace), METADATA_FACETS)}


def _metadata(trace: Trace) -> Iterator[str]:
    for key, path in (("treatment", ("treatment",)), ("labels", ("labels",)), ("metadata", ())):
        for leaf in leaves(trace.record[key], "", path) if trace.record.get(key) else ():
            name = ".".join(part for part in leaf.path if isinstance(part, str))
            if name and len(name) + len(leaf.value) < FACET_LENGTH:
                yield f"{name}={leaf.value}"
