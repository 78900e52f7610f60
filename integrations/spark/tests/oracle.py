"""The single-machine answer: all rows in one request, with none of the package's code."""

import math
import os
from datetime import datetime
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import pyarrow as pa
from pyspark.sql import DataFrame


def get(url: str, body: bytes | None = None) -> bytes:
    with urlopen(Request(url, body, {"Authorization": f"Bearer {os.environ['SWISSAGG_TOKEN']}"})) as response:
        return response.read()


def to_ipc(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


def on_one_machine(url: str, table: pa.Table, sql: str) -> pa.Table:
    return pa.ipc.open_stream(get(f"{url}/v1/aggregate?{urlencode({'sql': sql})}", to_ipc(table))).read_all()


def assert_same(result: DataFrame, expected: pa.Table) -> None:
    """The same names, and the same values in the same order. Floats may differ in their last bits."""
    assert result.columns == expected.column_names
    actual = result.toArrow()
    assert actual.num_rows == expected.num_rows
    for name, found, wanted in zip(result.columns, actual.columns, expected.columns):
        for row, (a, b) in enumerate(zip(found.to_pylist(), wanted.to_pylist())):
            assert _close(a, b), f"{name}, row {row}: {a!r} is not {b!r}"


def _close(a: object, b: object) -> bool:
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_close, a, b))
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9) or (math.isnan(a) and math.isnan(b))
    if isinstance(a, datetime) and isinstance(b, datetime) and a.tzinfo and b.tzinfo:
        # For Python, a time in the hour that repeats equals none in another zone.
        return a.timestamp() == b.timestamp()
    return a == b
