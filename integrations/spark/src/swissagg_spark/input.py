"""Only the columns that a query reads leave Spark, yet the service sees the DataFrame's whole schema.

Dropping the others would change what `$2`, `*` or a name that is also an alias means. So each is sent as one
run of nulls, which takes a few bytes for any number of rows.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import pyarrow as pa
from pyspark.sql import Column, DataFrame, functions, types
from pyspark.sql.pandas.types import to_arrow_type

from .errors import SwissaggError

# A column's position in the schema, then its position in each struct on the way down.
Path = tuple[int, ...]

BATCH_BYTES = 2 * 2**20

# Stand-ins for types that no query can read. The service names them if one tries.
UNREADABLE: dict[type[types.DataType], pa.DataType] = {
    types.ArrayType: pa.list_(pa.null()),
    types.MapType: pa.map_(pa.int8(), pa.null()),
    types.YearMonthIntervalType: pa.month_day_nano_interval(),
    types.CalendarIntervalType: pa.month_day_nano_interval(),
}


def arrow_schema(dataframe: DataFrame) -> pa.Schema:
    """Timestamps are in the session's zone, so that days begin where they do for Spark."""
    zone = dataframe.sparkSession.conf.get("spark.sql.session.timeZone")

    def convert(spark_type: types.DataType) -> pa.DataType:
        if isinstance(spark_type, types.StructType):
            return pa.struct([(field.name, convert(field.dataType)) for field in spark_type])
        if isinstance(spark_type, types.TimestampType):
            return pa.timestamp("us", zone)
        return UNREADABLE[type(spark_type)] if type(spark_type) in UNREADABLE else to_arrow_type(spark_type)

    return pa.schema(convert(dataframe.schema))


def select_leaves(dataframe: DataFrame, paths: list[Path]) -> DataFrame:
    """A column for each path. Names may repeat or hold dots, so columns are taken by position."""

    def leaf(path: Path) -> Column:
        column, spark_type = functions.col(f"c{path[0]}"), dataframe.schema[path[0]].dataType
        for position in path[1:]:
            if not isinstance(spark_type, types.StructType):
                # A variant or a user-defined type, which is a struct for Arrow alone.
                detail = f"A query cannot read a {spark_type.simpleString()}. Extract its values in Spark."
                raise SwissaggError("type_mismatch", detail)
            field = spark_type[position]
            column, spark_type = column.getField(field.name), field.dataType
        return column

    # `count(*)` reads nothing, and Spark needs a column to carry rows.
    leaves = [leaf(path) for path in paths] or [functions.lit(True)]
    numbered = dataframe.toDF(*(f"c{i}" for i in range(len(dataframe.schema))))
    return numbered.select([column.alias(f"leaf{i}") for i, column in enumerate(leaves)])


@dataclass(frozen=True)
class Input:
    schema: pa.Schema
    paths: list[Path]

    def stream(self, batches: Iterable[pa.RecordBatch]) -> Iterator[memoryview]:
        """Arrow IPC messages of the whole schema, from batches of `select_leaves`."""
        nothing = {path: pa.nulls(0) for path in self.paths}
        yield memoryview(self._widen(nothing, 0).schema.serialize())
        for batch in _joined(batches):
            yield memoryview(self._widen(dict(zip(self.paths, batch.columns)), batch.num_rows).serialize())

    def _widen(self, leaves: dict[Path, pa.Array], rows: int) -> pa.RecordBatch:
        def build(arrow_type: pa.DataType, path: Path) -> pa.Array:
            if path in leaves:
                leaf = leaves[path]
                return leaf if leaf.type == arrow_type else leaf.cast(arrow_type)
            if not pa.types.is_struct(arrow_type):
                return _run_of_nulls(arrow_type, rows)
            children = [build(field.type, (*path, i)) for i, field in enumerate(arrow_type)]
            struct = pa.struct([(field.name, child.type) for field, child in zip(arrow_type, children)])
            return pa.Array.from_buffers(struct, rows, [None], children=children)

        return pa.RecordBatch.from_struct_array(build(pa.struct(self.schema), ()))


def _joined(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Fewer and longer batches, since each costs some microseconds for every column of the schema."""
    held: list[pa.RecordBatch] = []
    size = 0
    for batch in batches:
        held.append(batch)
        # A column of NullType has rows and no bytes.
        size += max(batch.nbytes, batch.num_rows)
        if size >= BATCH_BYTES:
            yield pa.concat_batches(held)
            held, size = [], 0
    if held:
        yield pa.concat_batches(held)


@lru_cache(maxsize=256)
def _run_of_nulls(arrow_type: pa.DataType, rows: int) -> pa.Array:
    ends = pa.array([rows] if rows else [], pa.int32())
    return pa.RunEndEncodedArray.from_arrays(ends, pa.nulls(len(ends), arrow_type))
