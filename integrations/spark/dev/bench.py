"""Times Spark's own aggregation against `aggregate`, on the same cluster and the same Parquet files."""

import argparse
import os
import platform
import re
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyspark
from cluster import EXECUTORS, ROOT, Cluster, local_cluster
from pandas.testing import assert_frame_equal
from pyspark.sql import DataFrame
from swissagg_spark import aggregate

PAGE = ROOT / "docs/scaling.md"
WARM_UPS = 1
BYTE_LIMIT = "spark.sql.execution.arrow.maxBytesPerBatch"

# Keys are sparse, so that none can serve as an index.
COLUMNS = [
    "xxhash64(pmod(xxhash64(id, 1), 1000000)) AS k1m",
    "xxhash64(pmod(xxhash64(id, 2), 10000)) AS k10k",
    "xxhash64(pmod(xxhash64(id, 3), 100)) AS k100",
    "pmod(xxhash64(id, 4), 1000) AS v",
    "pmod(xxhash64(id, 5), 1000000000) / 1e6 AS x",
]

# The headline is the geometric mean of the first two.
WORKLOADS = {
    "Sum and count, 1M groups": "SELECT k1m AS k, sum(v) AS s, count(*) AS n FROM input GROUP BY 1",
    "Median, 10K groups": "SELECT k10k AS k, median(x) AS m FROM input GROUP BY 1",
    "Sum and count, 100 groups": "SELECT k100 AS k, sum(v) AS s, count(*) AS n FROM input GROUP BY 1",
}


@dataclass(frozen=True)
class Timing:
    seconds: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    def __str__(self) -> str:
        return f"{self.median:.2f} s ({min(self.seconds):.2f} to {max(self.seconds):.2f})"


def measure(runs: int, *contenders: Callable[[], DataFrame]) -> list[Timing]:
    """They take turns. A run plans the query, and makes every row of its result."""

    def seconds(contender: Callable[[], DataFrame]) -> float:
        start = time.perf_counter()
        contender().write.format("noop").mode("overwrite").save()
        return time.perf_counter() - start

    rounds = [[seconds(contender) for contender in contenders] for _ in range(WARM_UPS + runs)]
    return [Timing(list(column)) for column in zip(*rounds[WARM_UPS:])]


def tune(cluster: Cluster, tuned: bool) -> None:
    if tuned:
        cluster.spark.conf.set(BYTE_LIMIT, 2**31 - 1)
    else:
        cluster.spark.conf.unset(BYTE_LIMIT)


def compare(cluster: Cluster, frame: DataFrame, sql: str, runs: int) -> list[Timing]:
    """Spark's own, ours with the recipe's setting, and ours without it."""

    def ours(tuned: bool) -> DataFrame:
        tune(cluster, tuned)
        return aggregate(frame, sql, cluster.url)

    contenders = (lambda: cluster.spark.sql(sql), lambda: ours(True), lambda: ours(False))
    expected, *answers = (contender().toArrow().sort_by("k").to_pandas() for contender in contenders)
    for answer in answers:
        assert_frame_equal(answer, expected, rtol=1e-12, atol=0)
    return measure(runs, *contenders)


def discard(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    return (batch.slice(0, 0) for batch in batches)


def report(cluster: Cluster, rows: int, runs: int) -> Iterator[str]:
    files = str(cluster.directory / "input")
    cluster.spark.range(rows).selectExpr(*COLUMNS).write.parquet(files)
    frame = cluster.spark.read.parquet(files)
    frame.createTempView("input")

    yield f"{rows:,} rows, PySpark {pyspark.__version__}, {EXECUTORS} executors of one core, each with a"
    yield f"service of one thread, all on {os.cpu_count()} {platform.machine()} cores."
    yield f"Times are the median of {runs} runs, and their range."
    yield "\n| Query | Spark's own | With swissagg | Speed-up | Without the setting |"
    yield "|---|--:|--:|--:|--:|"
    gains, untuned_gains = [], []
    for name, sql in WORKLOADS.items():
        own, ours, untuned = compare(cluster, frame, sql, runs)
        gains.append(own.median / ours.median)
        untuned_gains.append(own.median / untuned.median)
        yield f"| {name} | {own} | {ours} | {gains[-1]:.2f}x | {untuned_gains[-1]:.2f}x |"
    mean, untuned_mean = (statistics.geometric_mean(each[:2]) for each in (gains, untuned_gains))
    yield f"\nGeometric mean of the first two: **{mean:.2f}x** ({untuned_mean:.2f}x without the setting)."
    tune(cluster, True)
    pair = frame.select("k100", "v")
    (floor,) = measure(runs, lambda: pair.mapInArrow(discard, pair.schema))
    yield f"Merely handing two columns to Python takes Spark {floor}."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--publish", action="store_true", help="write the figures into docs/scaling.md")
    options = parser.parse_args()

    lines = []
    with tempfile.TemporaryDirectory() as directory, local_cluster(Path(directory), {}) as cluster:
        for line in report(cluster, options.rows, options.runs):
            print(line, flush=True)
            lines.append(line)
    if options.publish:
        before, _, after = re.split(r"(?s)(?<=<!-- spark -->)(.*)(?=<!-- /spark -->)", PAGE.read_text())
        PAGE.write_text("\n".join([before, *lines, after]))


if __name__ == "__main__":
    main()
