"""Each writer turns records into a stream of bytes, with only a little of it in memory."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ingest.batching import batches
from ingest.text import storable
from ingest.trace import Json
from scoring.corpus.options import label_of

CHUNK = 1 << 20
ROW_GROUP = 8 * CHUNK
FORMULA_STARTS = tuple("=+-@＝＋－＠")

# ASCII escapes carry NUL and half an emoji through any file or column.
compact = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Pipe(io.RawIOBase):
    """A file for a library to write to, whose bytes are passed on as they come."""

    def __init__(self) -> None:
        self.parts: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.parts.append(bytes(data))
        return len(self.parts[-1])

    def drain(self) -> bytes:
        data = b"".join(self.parts)
        self.parts = []
        return data


def chunks(lines: Iterable[bytes]) -> Iterator[bytes]:
    return map(b"".join, batches(lines, CHUNK))


def json_lines(records: Iterable[Any]) -> Iterator[bytes]:
    return chunks(f"{compact(record)}\n".encode() for record in records)


def csv_file(rows: Iterable[Json], columns: Sequence[str]) -> Iterator[bytes]:
    def line(cells: Iterable[Any]) -> bytes:
        text = io.StringIO()
        csv.writer(text, quoting=csv.QUOTE_ALL).writerow(map(_inert, cells))
        return text.getvalue().encode()

    # Without the byte order mark, Excel reads UTF-8 as a legacy encoding.
    yield b"\xef\xbb\xbf" + line(columns)
    yield from chunks(line(map(row.get, columns)) for row in rows)


def parquet_file(
    rows: Iterable[Json], columns: Sequence[str], types: Mapping[str, str] | None = None
) -> Iterator[bytes]:
    """A column is text unless `types` names another. Traces differ too much in shape for a nested schema."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    pipe = Pipe()
    arrow_types = {
        "integer": pa.int64(),
        "decimal": pa.float64(),
        "time": pa.timestamp("us", tz="UTC"),
        "texts": pa.list_(pa.string()),
    }
    typed = {name: arrow_types[kind] for name, kind in (types or {}).items() if kind != "text"}
    schema = pa.schema([(name, typed.get(name, pa.string())) for name in columns])
    cells = ({name: row.get(name) if name in typed else as_text(row.get(name)) for name in columns} for row in rows)
    with pq.ParquetWriter(pipe, schema, compression="zstd", write_statistics=False) as writer:
        for batch in batches(cells, ROW_GROUP, _characters):
            writer.write_table(pa.Table.from_pylist(batch, schema))
            batch.clear()
            pa.default_memory_pool().release_unused()  # Arrow would keep tens of megabytes for the next group
            yield pipe.drain()
    yield pipe.drain()


def _characters(row: Json) -> int:
    return sum(len(cell) for cell in row.values() if isinstance(cell, str))


def parquet_columns(split: bool) -> list[str]:
    return ["id", "model", "label", *(["split"] if split else []), "messages", "tools", "review", "rest"]


def parquet_row(record: Json) -> Json:
    """`messages`, `tools`, `review` and `rest` together are the whole record. The other columns are for filtering."""
    own = {key: record[key] for key in ("messages", "tools", "review") if record.get(key) is not None}
    rest = {key: value for key, value in record.items() if key not in own}
    names = {"id": record.get("id"), "model": record.get("model")}
    return names | {"label": label_of(own["review"]), "split": own["review"].get("split"), **own, "rest": rest}


def as_text(value: Any) -> str | None:
    if value is None:
        return None
    return storable(value) if isinstance(value, str) else compact(value)


def _inert(value: Any) -> str:
    text = as_text(value) or ""
    runs = text.lstrip().startswith(FORMULA_STARTS) or text.startswith(("\t", "\r", "\n"))
    return f"'{text}" if runs and isinstance(value, str) else text
