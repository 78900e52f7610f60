"""States as rows that Spark can shuffle: a bucket's `bytes`, by `source` and `sequence`, are its states."""

from collections.abc import Iterable, Iterator
from itertools import chain

import pyarrow as pa

SCHEMA = pa.schema({"bucket": pa.int32(), "source": pa.int32(), "sequence": pa.int32(), "bytes": pa.binary()})

# A state is longer than this if one group is, and Spark holds a row in memory several times over.
PIECE_BYTES = 4 * 2**20


def cut(states: memoryview, source: int) -> Iterator[pa.RecordBatch]:
    """Takes states back to back."""
    rows: list[dict[str, object]] = []
    held = 0
    for sequence, (bucket, piece) in enumerate(_pieces(states)):
        if held >= PIECE_BYTES:
            yield pa.RecordBatch.from_pylist(rows, SCHEMA)
            rows, held = [], 0
        rows.append({"bucket": bucket, "source": source, "sequence": sequence, "bytes": piece})
        held += len(piece)
    yield pa.RecordBatch.from_pylist(rows, SCHEMA)


def join(batches: Iterable[pa.RecordBatch]) -> Iterator[memoryview] | None:
    """The bytes of sorted pieces, or None if there are no pieces."""
    cells = (memoryview(cell.as_buffer()) for batch in batches for cell in batch["bytes"])
    first = next(cells, None)
    return None if first is None else chain([first], cells)


def _pieces(states: memoryview) -> Iterator[tuple[int, memoryview]]:
    reader = pa.BufferReader(states)
    while (start := reader.tell()) < len(states):
        bucket = int(pa.ipc.open_stream(reader).read_all().schema.metadata[b"swissagg.bucket"])
        state = states[start : reader.tell()]
        for at in range(0, len(state), PIECE_BYTES):
            yield bucket, state[at : at + PIECE_BYTES]
