import os
import signal
import subprocess
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pytest
from cluster import Cluster, wait_for
from oracle import get
from pyspark import TaskContext, cloudpickle
from pyspark.errors import PythonException
from pyspark.sql import DataFrame
from swissagg_spark import aggregate
from swissagg_spark.service import Service

ROWS = 120_000
GROUPS = 10_000


def held(frame: DataFrame, gate: Path) -> DataFrame:
    """Tasks after the first two leave their executor's pid, and wait halfway for the gate to open."""

    def hold(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        task = TaskContext.get()
        whole = list(batches)
        yield from whole[: len(whole) // 2]
        if task and task.partitionId() >= 2 and not (gate / "open").exists():
            # The executor started the daemon that started this process.
            executor = int(subprocess.check_output(["ps", "-o", "ppid=", "-p", str(os.getppid())]))
            (gate / f"held-{Path.cwd().name}-{executor}").touch()
            wait_for((gate / "open").exists, "the gate to open")
        yield from whole[len(whole) // 2 :]

    return frame.mapInArrow(hold, frame.schema)


@pytest.mark.parametrize("stage", ["partial", "merge"])
def test_killing_the_services_and_an_executor(cluster: Cluster, tmp_path: Path, stage: str) -> None:
    frame = cluster.spark.range(ROWS, numPartitions=4)
    sql = f"SELECT id % {GROUPS}, count(*), list(id) GROUP BY 1"
    if stage == "partial":
        result = aggregate(held(frame, tmp_path), sql, cluster.url)
    else:
        result = held(aggregate(frame, sql, cluster.url, buckets=6).toDF("a", "b", "c"), tmp_path)

    with ThreadPoolExecutor() as pool:
        job = pool.submit(result.collect)
        try:
            wait_for(lambda: len(list(tmp_path.glob("held-*"))) == 2, "both executors to be in mid-task")
            (_, survivor, _), (_, _, victim) = (path.name.split("-") for path in tmp_path.glob("held-*"))
            if stage == "partial":
                url = cluster.services[int(survivor) % len(cluster.services)].url
                wait_for(lambda: b"swissagg_open_queries 1" in get(f"{url}/metrics"), "an upload")
            # All of them, because Spark may give the remaining tasks to any executor.
            for service in cluster.services:
                service.kill()
            os.kill(int(victim), signal.SIGKILL)
        finally:
            (tmp_path / "open").touch()
        for service in cluster.services:
            service.start()
        rows = sorted(job.result())

    assert rows == [(key, ROWS // GROUPS, list(range(key, ROWS, GROUPS))) for key in range(GROUPS)]

    def routes() -> set[object]:
        return {record.get("route") for service in cluster.services for record in service.records()}

    wait_for(lambda: f"/v1/{stage}" in routes(), "a restarted service to log its part")


def test_a_failed_query_says_why_and_no_log_has_the_token(cluster: Cluster) -> None:
    result = aggregate(cluster.spark.range(4, numPartitions=1), f"SELECT sum(id + {2**62})", cluster.url)
    with pytest.raises(PythonException, match="SwissaggError: overflow") as failure:
        result.collect()

    logs = [*cluster.directory.glob("home/work/*/*/std*"), *cluster.directory.glob("eventlog*/events*")]
    texts = [path.read_bytes() for path in logs]
    assert any(b"MapInArrow" in text for text in texts) and any(b"overflow" in text for text in texts)
    texts += [str(failure.value).encode(), cloudpickle.dumps(Service(cluster.url, 1))]
    assert not any(os.environ["SWISSAGG_TOKEN"].encode() in text for text in texts)
