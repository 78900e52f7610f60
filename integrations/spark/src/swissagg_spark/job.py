"""The Spark job: a partial for each partition, a shuffle of the states, a merge for each bucket."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame

from . import pieces
from .input import Input, arrow_schema, select_leaves
from .result import Result
from .service import Service


def aggregate(
    dataframe: DataFrame,
    sql: str,
    url: str | Callable[[], str] | None = None,
    *,
    buckets: int | None = None,
    retry_seconds: float = 30,
) -> DataFrame:
    """Gives the rows that one swissagg would give for `sql` over all of `dataframe`, in its order.

    The query is checked at once, and raises `SwissaggError`. It runs when Spark needs its rows.

    Args:
        url: Where the driver and each executor find their service, or a function that each calls to
            find out. By default, their own `SWISSAGG_URL`, or else `http://127.0.0.1:8080`.
        buckets: The number of merge tasks. By default, Spark's default parallelism.
        retry_seconds: How long a request is repeated while its service is down or busy.
    """
    spark = dataframe.sparkSession
    service = Service(url, retry_seconds)
    if buckets is None:
        buckets = spark.sparkContext.defaultParallelism
    query = {"sql": sql, "buckets": buckets}

    # A run over no rows tells which columns the query reads, and what it gives.
    schema = arrow_schema(dataframe)
    no_rows = [memoryview(schema.serialize())]
    plan = json.loads(bytes(service.post("explain", {"sql": sql}, no_rows)))["plan"]
    source = Input(schema, [tuple(column["path"]) for column in plan["columns"]])
    empty_state = service.post("partial", query, no_rows)
    result = Result(_merge(service, [empty_state]).schema)

    # Spark runs no task for a DataFrame without partitions, yet a query without keys has a row even then.
    seed = spark.createDataFrame(pa.Table.from_batches(pieces.cut(empty_state, source=-1)))
    rows = (
        select_leaves(dataframe, source.paths)
        .mapInArrow(partial(_partial_task, service, query, source), seed.schema)
        .union(seed)
        .repartitionById(buckets, "bucket")
        .sortWithinPartitions("source", "sequence")
        .select("bytes")
        .mapInArrow(partial(_merge_task, service, result), result.spark_schema)
    )
    return result.finish(rows)


def _partial_task(
    service: Service, query: Mapping[str, object], source: Input, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    task = TaskContext.get()
    assert task is not None
    states = service.post("partial", query, source.stream(batches))
    return pieces.cut(states, source=task.partitionId())


def _merge_task(
    service: Service, result: Result, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    states = pieces.join(batches)
    if states is not None:
        yield from map(result.convert, _merge(service, states))


def _merge(service: Service, states: Iterable[memoryview]) -> pa.RecordBatchReader:
    return pa.ipc.open_stream(pa.py_buffer(service.post("merge", {"emit": "bucket"}, states)))
