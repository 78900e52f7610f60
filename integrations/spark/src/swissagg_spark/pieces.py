"""States as rows that Spark can shuffle: a bucket's `bytes`, by `source` and `sequence`, are its states."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import pyarrow as pa

SCHEMA = pa.schema({"bucket": pa.int32(), "source": pa.int32(), "sequence": pa.int32(), "bytes": pa.binary()})

# Spark may bound a batch by its rows alone, so a row must be small however long a state is.
PIECE_BYTES = 4096
BATCH_PIECES = 1024


def cut(states: memoryview, source: int) -> Iterator[pa.RecordBatch]:
    """Takes states back to back."""
    rows = ((bucket, source, sequence, piece) for sequence, (bucket, piece) in enumerate(_pieces(states)))
    while batch := list(islice(rows, BATCH_PIECES)):
        yield pa.record_batch(list(zip(*batch)), schema=SCHEMA)


def join(batches: Iterable[pa.RecordBatch]) -> Iterator[memoryview] | None:
    """The bytes of sorted pieces, or None if there are no pieces."""
    chunks = (memoryview(b"".join(batch["bytes"].to_pylist())) for batch in batches if batch.num_rows)
    first = next(chunks, None)
    return None if first is None else chain([first], chunks)


def _pieces(states: memoryview) -> Iterator[tuple[int, memoryview]]:
    reader = pa.BufferReader(states)
    while (start := reader.tell()) < len(states):
        bucket = int(pa.ipc.open_stream(reader).read_all().schema.metadata[b"swissagg.bucket"])
        state = states[start : reader.tell()]
        for at in range(0, len(state), PIECE_BYTES):
            yield bucket, state[at : at + PIECE_BYTES]
