"""Turns the rows of all buckets into the query's result, in types that Spark has."""

import json
from typing import TypedDict

import pyarrow as pa
from pyspark.sql import Column, DataFrame, functions, types
from pyspark.sql.pandas.types import from_arrow_schema

from .errors import SwissaggError

MOST_DIGITS = 38
MOST_LIMIT = 2**31 - 1

WIDER = {
    pa.uint8(): pa.int16(),
    pa.uint16(): pa.int32(),
    pa.uint32(): pa.int64(),
    pa.uint64(): pa.decimal128(20, 0),
}


class Ordering(TypedDict):
    column: int
    descending: bool
    nullsFirst: bool


class Result:
    def __init__(self, merged: pa.Schema) -> None:
        """Takes the schema of a merge with `emit=bucket`, which says what is left to do."""
        left = json.loads(merged.metadata[b"swissagg.finish"])
        self._names: list[str] = merged.names[: left["columns"]]
        self._distinct: bool = left["distinct"]
        self._order: list[Ordering] = left["order"]
        self._offset: int = left.get("offset", 0)
        self._limit: int | None = left.get("limit")
        if self._offset + (self._limit or 0) > MOST_LIMIT:
            detail = f"On Spark, LIMIT and OFFSET may add up to {MOST_LIMIT} at most. Lower or drop them."
            raise SwissaggError("limit_exceeded", detail)

        # Names may repeat or hold dots, so columns go by position until the end.
        labels = [f"The result {name!r}" for name in self._names]
        labels += ["A term of ORDER BY"] * (len(merged) - len(labels))
        self._schema = pa.schema({f"c{i}": _exact_type(t, labels[i]) for i, t in enumerate(merged.types)})

    @property
    def spark_schema(self) -> types.StructType:
        return from_arrow_schema(self._schema, prefer_timestamp_ntz=True)

    def convert(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        return batch.rename_columns(self._schema.names).cast(self._schema)

    def finish(self, rows: DataFrame) -> DataFrame:
        if self._distinct:
            rows = rows.distinct()
        if self._order:
            rows = rows.orderBy([self._sort_key(term) for term in self._order])
        if self._offset:
            rows = rows.offset(self._offset)
        if self._limit is not None:
            rows = rows.limit(self._limit)
        return rows.select([functions.col(f"c{i}").alias(name) for i, name in enumerate(self._names)])

    def _sort_key(self, term: Ordering) -> Column:
        field = self._schema[term["column"]]
        key = functions.col(field.name)
        if pa.types.is_list(field.type):
            # Inside a list, null is greatest for swissagg and least for Spark.
            key = functions.transform(key, lambda item: functions.struct(item.isNull(), item))
        if term["descending"]:
            return key.desc_nulls_first() if term["nullsFirst"] else key.desc_nulls_last()
        return key.asc_nulls_first() if term["nullsFirst"] else key.asc_nulls_last()


def _exact_type(arrow_type: pa.DataType, label: str) -> pa.DataType:
    """A type of Spark's that holds every value of this one."""

    def refusal(remedy: str) -> SwissaggError:
        detail = f"{label} has values of type {arrow_type}, which Spark lacks. Cast them to {remedy}."
        return SwissaggError("type_mismatch", detail)

    if pa.types.is_list(arrow_type):
        return pa.list_(_exact_type(arrow_type.value_type, label))
    if pa.types.is_decimal(arrow_type):
        if not 0 <= arrow_type.scale <= arrow_type.precision <= MOST_DIGITS:
            raise refusal(f"a DECIMAL of up to {MOST_DIGITS} digits, or to DOUBLE")
        return pa.decimal128(arrow_type.precision, arrow_type.scale)
    if pa.types.is_time(arrow_type):
        raise refusal("VARCHAR")
    if pa.types.is_timestamp(arrow_type) or pa.types.is_duration(arrow_type):
        if arrow_type.unit == "ns":
            raise refusal("a type in microseconds, or to VARCHAR")
        if pa.types.is_duration(arrow_type):
            return pa.duration("us")
        return pa.timestamp("us", arrow_type.tz and "UTC")
    return WIDER.get(arrow_type, arrow_type)
