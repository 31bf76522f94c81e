"""Write stored traces as JSON Lines without parsing them, which is most of an export's cost."""

from collections.abc import Iterable, Iterator

from ingest import zstd
from ingest.batching import BATCH_ROWS, by_count
from ingest.store import Bodies, body_batches, load
from ingest.trace import Json
from scoring.corpus.options import with_review
from scoring.corpus.writers import compact

NO_TOOLS = b'"tools":[]'


def spliced_lines(reviews: Iterable[tuple[int, Json]]) -> Iterator[bytes]:
    """The lines come in pieces, so that a trace is copied only when they are joined."""
    for by_id in map(dict, by_count(reviews, BATCH_ROWS)):
        for batch in body_batches(by_id):
            yield from _pieces(batch, by_id)


def _pieces(batch: Bodies, reviews: dict[int, Json]) -> Iterator[bytes]:
    tools = {pk: b'"tools":' + zstd.decompress(data) for pk, data in batch.toolsets.items()}
    for row in batch.rows:
        review = reviews[row.pk]
        body = row.text()
        # Inside a string these quotes would be escaped, so each match is a key, though perhaps a nested one.
        before, *after = body.split(NO_TOOLS) if row.toolset_id else [body]
        if b'"review":' in body or len(after) > 1:
            yield f"{compact(with_review(load(row.pk).record, review))}\n".encode()
            continue
        if row.toolset_id:
            yield from (before, tools[row.toolset_id], after[0][:-1])
        else:
            yield before[:-1]
        yield f',"review":{compact(review)}}}\n'.encode()
