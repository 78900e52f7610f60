"""The HTTP client, without Spark."""

import json
import socket
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pytest
from cluster import ServiceProcess, wait_for
from oracle import to_ipc
from swissagg_spark import SwissaggError
from swissagg_spark.service import Service

STREAM = memoryview(to_ipc(pa.table({"n": [1, 2, 3]})))
SUM = {"sql": "SELECT sum(n) AS total", "format": "json"}
TOKEN = "the-token-of-this-test"


@pytest.fixture(scope="module")
def process(tmp_path_factory: pytest.TempPathFactory) -> Iterator[ServiceProcess]:
    process = ServiceProcess(
        tmp_path_factory.mktemp("service") / "log", "--idle-timeout=1s", f"--token={TOKEN}"
    )
    yield process
    process.kill()


@pytest.fixture(autouse=True)
def token(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("SWISSAGG_TOKEN", TOKEN)


def total(service: Service, body: Iterator[memoryview] | None = None) -> int:
    return json.loads(bytes(service.post("aggregate", SUM, body or [STREAM])))[0]["total"]


def test_repeats_an_upload_that_stalled(process: ServiceProcess) -> None:
    def slowly() -> Iterator[memoryview]:
        yield STREAM
        wait_for(lambda: any(record.get("code") == "stalled" for record in process.records()), "a 408")
        yield STREAM

    assert total(Service(process.url, 30), slowly()) == 12


def test_repeats_an_upload_across_a_restart(process: ServiceProcess) -> None:
    def interrupted() -> Iterator[memoryview]:
        yield STREAM
        process.kill()
        yield from [STREAM] * 3
        process.start()

    assert total(Service(process.url, 30), interrupted()) == 24


def test_a_failing_input_is_never_taken_for_its_end(process: ServiceProcess) -> None:
    def failing() -> Iterator[memoryview]:
        yield STREAM
        raise ConnectionResetError("from Spark")

    with pytest.raises(ConnectionResetError, match="from Spark"):
        total(Service(process.url, 30), failing())


@pytest.mark.parametrize(
    "first",
    [
        b"503 Busy\r\nContent-Length: 0\r\n\r\n",
        b"200 OK\r\nContent-Length: 5\r\n\r\nwho",
        b"200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nwho\r\n",
    ],
    ids=["busy", "cut short", "cut between chunks"],
)
def test_repeats_after_a_bad_answer(first: bytes) -> None:
    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor() as pool:
        server.settimeout(30)
        service = Service(f"http://127.0.0.1:{server.getsockname()[1]}", 5)
        answer = pool.submit(service.post, "merge", {}, iter([memoryview(b"body")]))
        for response in (first, b"200 OK\r\nContent-Length: 5\r\n\r\nwhole"):
            with server.accept()[0] as connection, connection.makefile("rb") as request:
                assert b"body\r\n" in list(iter(request.readline, b"0\r\n"))
                request.readline()
                connection.sendall(b"HTTP/1.1 " + response)
        assert answer.result() == b"whole"


def test_gives_up_on_refused_connections(caplog: pytest.LogCaptureFixture) -> None:
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(SwissaggError, match="unavailable: .*ConnectionRefusedError"):
            total(Service(f"http://127.0.0.1:{deaf.getsockname()[1]}", 0.5))
    assert "Trying again" in caplog.text


def test_reads_its_settings(process: ServiceProcess, monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    (tmp_path / "token").write_text(f"{TOKEN}\n")
    monkeypatch.delenv("SWISSAGG_TOKEN")
    monkeypatch.setenv("SWISSAGG_TOKEN_FILE", str(tmp_path / "token"))
    monkeypatch.setenv("SWISSAGG_URL", f"{process.url}/")
    assert total(Service(None, 0)) == 6


@pytest.mark.parametrize(("token", "code"), [("hush", "unauthorized"), ("hush\nhush", "invalid_option")])
def test_never_quotes_a_bad_token(
    process: ServiceProcess, monkeypatch: pytest.MonkeyPatch, token: str, code: str
) -> None:
    monkeypatch.setenv("SWISSAGG_TOKEN", token)
    with pytest.raises(SwissaggError, match=code) as failure:
        total(Service(process.url, 0))
    assert "hush" not in str(failure.value)


@pytest.mark.parametrize("start", ["", "ftp://", "http://user:hush@"])
def test_refuses_another_kind_of_url(process: ServiceProcess, start: str) -> None:
    with pytest.raises(SwissaggError, match="url must look like"):
        total(Service(process.url.replace("http://", start), 0))
