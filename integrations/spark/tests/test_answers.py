import math
import random
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import pyarrow as pa
import pytest
from cluster import Cluster
from oracle import assert_same, on_one_machine
from pyspark.sql import DataFrame, functions
from pyspark.sql.pandas.types import from_arrow_schema
from swissagg_spark import SwissaggError, aggregate

ROWS = 5000
FLOATS = [math.nan, -math.nan, math.inf, -math.inf, 0.0, -0.0, 1.5, -1.5]
# UTF-8 and UTF-16 put the last two in different orders.
WORDS = ["", "a", "a\0", "B", "é", "longer than one word or two", "\uffff", "\U0001f600"]


@pytest.fixture(scope="module")
def table() -> pa.Table:
    rng = random.Random(1)

    def draw(choices: list[object], arrow_type: pa.DataType | None = None) -> pa.Array:
        return pa.array(
            [None if rng.random() < 0.1 else rng.choice(choices) for _ in range(ROWS)], arrow_type
        )

    clocks_go_back = datetime(2024, 10, 27, tzinfo=timezone.utc)
    times = [clocks_go_back + timedelta(minutes=17 * i) for i in range(-200, 200)]
    return pa.table(
        {
            "id": range(ROWS),
            "k": draw([*range(40)], pa.int32()),
            "n": draw([*range(-100, 100)], pa.int16()),
            "x": draw([rng.gauss(0, 10) for _ in range(500)]),
            "f": draw([*FLOATS]),
            "word": draw([*WORDS]),
            "raw": draw([b"", b"\x00", b"\x7f", b"\x80", b"\xff\x00"]),
            "flag": draw([True, False]),
            "price": draw([Decimal(i) / 100 for i in range(-999, 999)], pa.decimal128(9, 2)),
            "day": draw([date(1969, 12, 20) + timedelta(i) for i in range(30)]),
            "moment": draw([*times], pa.timestamp("us", "Europe/Berlin")),
            "clock": draw([time.replace(tzinfo=None) for time in times]),
            "wait": draw([timedelta(seconds=i) for i in range(-5, 5)]),
            "s": draw([{"a": i % 3, "tags": ["t"], "inner": {"b": i, "c": "unread"}} for i in range(9)]),
            "items": draw([[1, 2], []]),
        }
    )


@pytest.fixture(scope="module")
def frame(cluster: Cluster, table: pa.Table) -> DataFrame:
    """Three partitions with rows, and an empty one among them."""
    whole = cluster.spark.createDataFrame(table, from_arrow_schema(table.schema, prefer_timestamp_ntz=True))
    place = functions.expr("CASE WHEN id < 1500 THEN 0 WHEN id < 1600 THEN 2 ELSE 3 END")
    return whole.repartitionById(4, place).sortWithinPartitions("id").cache()


QUERIES = {
    "sums and extremes": """SELECT k, count(*), count(n), count_if(flag), sum(n), sum(x), sum(price),
        avg(n), avg(moment), product(sign(x)), min(f), max(f), min(word), max(raw), min(day), max(clock),
        min(n, 3), max(word, 2), bool_and(flag), bool_or(flag), bit_and(n), bit_or(n), bit_xor(n),
        sum(wait), sum(n) FILTER (WHERE flag) GROUP BY k ORDER BY k""",
    "statistics": """SELECT word, var_samp(x), stddev_pop(x), skewness(x), kurtosis(x), ci_gauss(x, 0.95),
        covar_samp(x, n), corr(x, n), regr_slope(x, n), regr_r2(x, n) GROUP BY word ORDER BY word DESC""",
    "input order": """SELECT k, first(n), last(word), any_value(x), arg_min(id, n), arg_max(id, flag),
        list(n), list(DISTINCT word), list(moment), string_agg(word, '|'), last(id ORDER BY day)
        GROUP BY k ORDER BY k""",
    "kept values": """SELECT raw, median(x), quantile_cont(price, 0.9), quantile_disc(word, 0.3), mode(n),
        count(DISTINCT n), sum(DISTINCT n), approx_count_distinct(id), approx_quantile(id, 0.5)
        GROUP BY raw ORDER BY raw NULLS FIRST""",
    "float keys": """SELECT f, flag, price > 0, wait, count(*)
        GROUP BY ALL ORDER BY f DESC NULLS FIRST, 2, 3, 4""",
    "time zone": "SELECT date_trunc('day', moment), hour(moment), min(clock) GROUP BY ALL ORDER BY ALL",
    "no keys": "SELECT first(id), last(id), median(x), count(DISTINCT word) WHERE n > 0",
    "no columns": "SELECT count(*)",
    "grouping sets": """SELECT k, flag, grouping(k, flag), sum(n), first(id)
        GROUP BY CUBE (k, flag) HAVING count(*) > 12 ORDER BY 3, 1, 2""",
    "hidden order": "SELECT k GROUP BY k HAVING count(*) > 100 ORDER BY sum(x) DESC LIMIT 7 OFFSET 3",
    "distinct groups": "SELECT DISTINCT count(*), max(f) GROUP BY k, day ORDER BY 2, 1 DESC OFFSET 2",
    "order by a list": "SELECT list(flag) AS flags GROUP BY id // 3 ORDER BY flags",
    "positions and structs": "SELECT $6, s.a, sum(s.inner.b), max(input.N) GROUP BY 1, 2 ORDER BY 1, 2",
    "mentioned but unread": """SELECT * EXCLUDE (id, n, x, f, word, raw, flag, price, day, moment, clock,
        wait, s, items), coalesce(1, max(n)) GROUP BY ALL ORDER BY k""",
    "awkward names": 'SELECT k AS "a.b", count(*) AS "`", min(n) AS c0, max(n) AS c0 GROUP BY 1 ORDER BY 1',
    "types that Spark lacks": """SELECT k, max(18446744073709551615::UBIGINT - id::UBIGINT),
        max((id % 256)::UTINYINT), list((id + 4000000000)::UINTEGER), min(clock::TIMESTAMP_MS), first(NULL)
        GROUP BY k ORDER BY 2 DESC""",
}


@pytest.mark.parametrize("sql", QUERIES.values(), ids=QUERIES)
def test_single_machine_answer(cluster: Cluster, frame: DataFrame, table: pa.Table, sql: str) -> None:
    expected = on_one_machine(cluster.services[0].url, table, sql)
    assert expected.num_rows > 0
    assert_same(aggregate(frame, sql, cluster.url, buckets=3), expected)


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("SELECT count(*), sum(id)", [(0, None)]),
        ("SELECT id, count(*) GROUP BY id", []),
        ("SELECT id, count(*) GROUP BY ROLLUP (id)", [(None, 0)]),
    ],
)
def test_no_partitions(cluster: Cluster, sql: str, rows: list[tuple[object, ...]]) -> None:
    assert aggregate(cluster.spark.range(0), sql, cluster.url).collect() == rows


def test_follows_a_sort_by_spark(cluster: Cluster) -> None:
    falling = cluster.spark.range(10_000).orderBy(functions.desc("id"))
    result = aggregate(falling, "SELECT id % 2, first(id), last(id) GROUP BY 1 ORDER BY 1", cluster.url)
    assert result.collect() == [(0, 9998, 0), (1, 9999, 1)]


def test_unread_columns_are_never_computed(cluster: Cluster) -> None:
    trap = "CAST(raise_error('computed') AS INT)"
    frame = cluster.spark.range(10).selectExpr(
        f"{trap} AS id",
        f"named_struct('t', {trap}, 'v', id) AS s",
        "id % 2 AS id",
        "INTERVAL 1 YEAR AS `a.b`",
    )
    result = aggregate(frame, "SELECT $3, sum(s.v) GROUP BY 1 ORDER BY 1", cluster.url)
    assert result.collect() == [(0, 20), (1, 25)]


def test_one_group_in_many_batches_of_pieces(cluster: Cluster) -> None:
    frame = cluster.spark.range(1_200_001, numPartitions=2)
    assert aggregate(frame, "SELECT median(id)", cluster.url).collect() == [(600_000,)]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT sum(prize)", "unknown_column: .*price"),
        ("SELECT count(items)", "type_mismatch: .*items"),
        ("SELECT max(clock::TIMESTAMP_NS) AS fine", r"type_mismatch: The result 'fine' .*timestamp\[ns\]"),
        ("SELECT k GROUP BY k ORDER BY max(clock::TIME)", "type_mismatch: A term of ORDER BY .*time64"),
        ("SELECT count(json.value)", "type_mismatch: .*variant"),
        ("SELECT count(*) LIMIT 3000000000", "limit_exceeded"),
    ],
)
def test_refuses_before_any_job(cluster: Cluster, frame: DataFrame, sql: str, message: str) -> None:
    with pytest.raises(SwissaggError, match=message):
        aggregate(frame.selectExpr("*", "parse_json('1') AS json"), sql, cluster.url)
