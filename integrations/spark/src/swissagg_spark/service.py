"""Requests to the swissagg beside this process."""

import json
import logging
import mmap
import os
import random
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPResponse, IncompleteRead
from pathlib import Path
from typing import IO
from urllib.parse import urlencode, urlsplit

from pyspark import TaskContext

from .errors import SwissaggError

DEFAULT_URL = "http://127.0.0.1:8080"
BLOCK_BYTES = 2**20
CONNECT_SECONDS = 10
# Far past the service's own timeouts: this ends only the wait for one that is frozen.
SILENCE_SECONDS = 3600
LONGEST_PAUSE_SECONDS = 4

# 408 means that Spark was slow with the next batch. The repeat comes from a file, and will not be.
PASSING_STATUSES = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.SERVICE_UNAVAILABLE)

log = logging.getLogger(__name__)


class _Passing(Exception):
    """A failure that may be over by the next attempt."""


@dataclass(frozen=True)
class Service:
    """Spark pickles this, so it holds no token: each process reads its own, for each request."""

    url: str | Callable[[], str] | None
    retry_seconds: float

    def post(self, route: str, parameters: Mapping[str, object], body: Iterable[memoryview]) -> memoryview:
        """Streams the body, and keeps a copy on disk to repeat it from. The answer is a mapped file."""
        url = self.url() if callable(self.url) else self.url or os.environ.get("SWISSAGG_URL") or DEFAULT_URL
        target = f"/v1/{route}?{urlencode(parameters)}"
        deadline, pause = None, 0.25
        with _temporary_file() as copy:
            chunks = _copying(body, copy)
            while True:
                try:
                    with closing(_Request(url, target)) as request:
                        for chunk in chunks:
                            request.send(chunk)
                        return request.answer()
                except _Passing as failure:
                    deadline = deadline or time.monotonic() + self.retry_seconds
                    if time.monotonic() >= deadline:
                        detail = f"The swissagg at {url} failed for {self.retry_seconds} s ({failure})."
                        raise SwissaggError("unavailable", f"{detail} Start it, or correct url.") from None
                    log.warning("The swissagg at %s failed (%s). Trying again.", url, failure)
                time.sleep(random.uniform(pause / 2, pause))
                pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
                copy.seek(0)
                chunks = iter(lambda: copy.read(BLOCK_BYTES), b"")


class _Request:
    """One attempt. Only `answer` tells of a broken connection, so by then the copy of the body is whole."""

    def __init__(self, url: str, target: str) -> None:
        parts = urlsplit(url)
        if parts.scheme != "http" or not parts.hostname or "@" in parts.netloc or parts.query:
            detail = f"url must look like {DEFAULT_URL}. A token belongs in SWISSAGG_TOKEN."
            raise SwissaggError("invalid_option", detail)
        self._broken: OSError | None = None
        self._connection = HTTPConnection(parts.netloc, timeout=CONNECT_SECONDS)
        self._connection.putrequest("POST", parts.path.rstrip("/") + target)
        self._connection.putheader("Transfer-Encoding", "chunked")
        _authorize(self._connection)
        try:
            self._connection.endheaders()
            self._connection.sock.settimeout(SILENCE_SECONDS)
        except OSError as error:
            self._broken = error

    def send(self, chunk: bytes | memoryview) -> None:
        """An empty chunk ends the body."""
        try:
            if not self._broken:
                self._connection.send(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        except OSError as error:
            self._broken = error

    def answer(self) -> memoryview:
        self.send(b"")
        if self._broken:
            raise _Passing(repr(self._broken))
        try:
            response = self._connection.getresponse()
            if response.status != HTTPStatus.OK:
                raise _failure(response)
            return _download(response)
        except (ConnectionError, TimeoutError, HTTPException) as error:
            raise _Passing(repr(error)) from None

    def close(self) -> None:
        self._connection.close()


def _authorize(connection: HTTPConnection) -> None:
    path = os.environ.get("SWISSAGG_TOKEN_FILE")
    token = (Path(path).read_text() if path else os.environ.get("SWISSAGG_TOKEN", "")).strip()
    if not (token.isascii() and token.isprintable()):
        # http.client would refuse it too, but quote it in Spark's log.
        raise SwissaggError("invalid_option", "The token must be one line of ASCII.")
    if token:
        connection.putheader("Authorization", f"Bearer {token}")


def _failure(response: HTTPResponse) -> Exception:
    status = f"{response.status} {response.reason}"
    if response.status in PASSING_STATUSES:
        return _Passing(status)
    if response.headers.get_content_type() != "application/problem+json":
        return SwissaggError("invalid_option", f"The answer {status} is not a swissagg's. Correct url.")
    problem = json.load(response)
    return SwissaggError(problem["code"], problem["detail"])


def _download(response: HTTPResponse) -> memoryview:
    """All at once, so that the service need not hold a result for as long as Spark takes over it."""
    with _temporary_file() as file:
        shutil.copyfileobj(response, file, BLOCK_BYTES)
        # Read in blocks, a response that ends before its Content-Length raises nothing by itself.
        if response.length:
            raise IncompleteRead(b"", response.length)
        file.flush()
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


def _copying(chunks: Iterable[memoryview], file: IO[bytes]) -> Iterator[memoryview]:
    for chunk in chunks:
        file.write(chunk)
        yield chunk


def _temporary_file() -> IO[bytes]:
    """Private and without a name. On an executor, it lies on one of Spark's scratch disks."""
    directory = random.choice(os.environ["SPARK_LOCAL_DIRS"].split(",")) if TaskContext.get() else None
    return tempfile.TemporaryFile(dir=directory)
