"""A cluster on this machine, for the tests and the benchmark: two executors, each with a service."""

import json
import os
import secrets
import subprocess
import sys
import time
from collections.abc import Callable, Generator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyspark
from pyspark.sql import SparkSession

PACKAGE = Path(__file__).resolve().parents[1]
ROOT = PACKAGE.parents[1]
CLI = ["node", str(ROOT / "dist/bundle/cli.js")]
EXECUTORS = 2


def wait_for(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}")
        time.sleep(0.02)


class ServiceProcess:
    """A `swissagg serve` on a free port, which it keeps when it is started again."""

    def __init__(self, log: Path, *flags: str) -> None:
        self.log = log
        self._flags = ["--threads", "1", "--memory", "1GiB", *flags]
        self._port = 0
        self.start()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self._port}"

    def start(self) -> None:
        with self.log.open("w") as log:
            self._process = subprocess.Popen(
                [*CLI, "serve", "--host", "127.0.0.1", "--port", str(self._port), *self._flags], stdout=log
            )
        wait_for(self.records, "a service to listen")
        self._port = int(self.records()[0]["msg"].rpartition(":")[2])

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def records(self) -> list[dict[str, Any]]:
        """The whole lines of its log since it last started."""
        return [json.loads(line) for line in self.log.read_text().split("\n")[:-1]]


@dataclass(frozen=True)
class Cluster:
    spark: SparkSession
    services: list[ServiceProcess]
    directory: Path

    @property
    def url(self) -> Callable[[], str]:
        """The executors share a host, so each picks its service by its own number."""
        urls = [service.url for service in self.services]
        # An executor's working directory is named after its number.
        return lambda: urls[int(Path.cwd().name) % len(urls) if pyspark.TaskContext.get() else 0]


@contextmanager
def local_cluster(directory: Path, settings: dict[str, str]) -> Generator[Cluster]:
    # Workers write beneath SPARK_HOME, so it is a directory of links to the real one.
    home = directory / "home"
    home.mkdir()
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(Path(pyspark.__file__).parent / name)
    os.environ.update(
        SPARK_HOME=str(home),
        SPARK_SCALA_VERSION="2.13",
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_LOCAL_DIRS=str(directory),
        PYSPARK_PYTHON=sys.executable,
        PYTHONPATH=os.pathsep.join([str(PACKAGE / "src"), str(PACKAGE / "dev")]),
        SWISSAGG_TOKEN=secrets.token_hex(16),
    )
    with ExitStack() as running:
        services = []
        for number in range(EXECUTORS):
            services.append(ServiceProcess(directory / f"service-{number}.log"))
            running.callback(services[-1].kill)
        spark = SparkSession.builder.config(
            map={
                "spark.master": f"local-cluster[{EXECUTORS},1,2048]",
                "spark.executor.memory": "2g",
                "spark.scheduler.minRegisteredResourcesRatio": "1",
                "spark.cores.max": str(EXECUTORS),
                "spark.ui.enabled": "false",
                "spark.ui.showConsoleProgress": "false",
                "spark.sql.shuffle.partitions": str(EXECUTORS),
                "spark.sql.warehouse.dir": str(directory / "warehouse"),
                **settings,
            }
        ).getOrCreate()
        running.callback(spark.stop)
        yield Cluster(spark, services, directory)
