"""The program that `parquet.py` runs: Parquet on its input, and a line of JSON for each row on its output.

A row that is too large gives an empty line. Tracejury's own exports come back as the traces that they were made from.
"""

import json
import sys
from contextlib import suppress
from typing import IO, Any

OUT_OF_MEMORY = 3
TOO_MANY_HUGE_ROWS = 4
# A few more bytes repeat a huge row without end.
MOST_HUGE_ROWS = 10
# Traces differ too much in shape for a nested schema, so these columns often hold JSON text.
JSON_COLUMNS = ("messages", "tools", "review", "rest")


def decode(file: IO[bytes], lines: IO[bytes], longest: int) -> None:
    import pyarrow.parquet as pq

    huge = 0
    table = pq.ParquetFile(file, pre_buffer=False, buffer_size=2**20)
    for batch in table.iter_batches(1, use_threads=False):
        line = b""
        if batch.get_total_buffer_size() <= longest or _size_alone(batch) <= longest:
            line = json.dumps(_record(batch.to_pylist()[0]), default=str).encode()
        if not 0 < len(line) <= longest:
            line = b""
            huge += 1
        lines.writelines([line, b"\n"])
        lines.flush()
        if huge == MOST_HUGE_ROWS:
            sys.exit(TOO_MANY_HUGE_ROWS)


def _size_alone(row: Any) -> int:
    """A categorical cell comes with its column's whole dictionary, which is no part of the row."""
    return sum((cell.dictionary_decode() if hasattr(cell, "dictionary") else cell).nbytes for cell in row.columns)


def _record(row: dict[str, Any]) -> dict[str, Any]:
    row = {name: cell for name, cell in row.items() if cell is not None}
    for name in JSON_COLUMNS:
        if isinstance(row.get(name), str) and row[name] != "null":
            with suppress(ValueError, RecursionError):
                row[name] = json.loads(row[name])
    if "review" in row and isinstance(row.get("rest"), dict):  # the other columns only repeat parts of these
        return row.pop("rest") | {name: row[name] for name in JSON_COLUMNS if name in row}
    return row


if __name__ == "__main__":
    try:
        decode(sys.stdin.buffer, sys.stdout.buffer, int(sys.argv[1]))
    except MemoryError:
        sys.exit(OUT_OF_MEMORY)
    except Exception as error:
        sys.exit(str(error))
