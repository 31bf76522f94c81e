"""Write stored traces as JSON Lines without parsing them, which is most of an export's cost."""

from collections.abc import Iterable, Iterator

from ingest import zstd
from ingest.models import Body, Toolset
from ingest.store import load
from ingest.trace import Json
from scoring.corpus.options import with_review
from scoring.corpus.writers import batches, compact

NO_TOOLS = b'"tools":[]'


def spliced_lines(reviews: Iterable[tuple[int, Json]]) -> Iterator[bytes]:
    """The lines come in pieces, so that a trace is copied only when they are joined."""
    for batch in batches(reviews, 200, size=lambda _: 1):
        rows = Body.objects.filter(pk__in=[pk for pk, _ in batch]).values_list("pk", "toolset", "data")
        bodies = {pk: (toolset, data) for pk, toolset, data in rows}
        toolsets = Toolset.objects.filter(pk__in={toolset for toolset, _ in bodies.values()})
        tools = {pk: b'"tools":' + zstd.decompress(data) for pk, data in toolsets.values_list("pk", "data")}
        for pk, review in (each for each in batch if each[0] in bodies):
            toolset, data = bodies[pk]
            body = zstd.decompress(data)
            # Inside a string these quotes would be escaped, so each match is a key, though perhaps a nested one.
            before, *after = body.split(NO_TOOLS) if toolset else [body]
            if b'"review":' in body or len(after) > 1:
                yield f"{compact(with_review(load(pk).record, review))}\n".encode()
                continue
            if toolset:
                yield from (before, tools[toolset], after[0][:-1])
            else:
                yield before[:-1]
            yield f',"review":{compact(review)}}}\n'.encode()
