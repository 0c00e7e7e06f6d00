"""Clients that leave, stall or crowd the server. Each test has a server of its own on loopback, and no model."""

import asyncio
import json
import socket
import threading
import time
from contextlib import ExitStack

import pytest

from fstag.core.cancellation import check_cancelled
from fstag.core.errors import InputError
from fstag.core.labels import to_labels
from fstag.core.schema import Schema
from fstag.web import api, guards, listening, server
from fstag.web.batching import BATCH_CHARACTERS, Batcher

PATIENCE = 10
LARGE = "slow " * BATCH_CHARACTERS


class SlowTagger:
    """Works on a text that begins with "slow" until it is stopped or released."""

    schema, labels, scripts = Schema((), to_labels(["city"])), ["city"], None

    def __init__(self):
        self.released, self.started, self.stopped = threading.Event(), threading.Semaphore(0), threading.Semaphore(0)

    def __call__(self, texts, **_):
        if texts[0].startswith("slow"):
            self.started.release()
            try:
                for _ in range(300 * PATIENCE):
                    check_cancelled()
                    if self.released.wait(0.01):
                        break
            finally:
                self.stopped.release()
        return [[] for _ in texts]


@pytest.fixture
def tagger(run_app):
    yield (slow := SlowTagger())
    slow.released.set()


@pytest.fixture
def serve(run_app, tagger):
    return lambda **options: run_app(api.serving_app(tagger, **options))


@pytest.fixture
def connect(run_app):
    with ExitStack() as opened:

        def to(running, sent=b""):
            address = (listening.LOOPBACK, running.client.base_url.port)
            connection = opened.enter_context(socket.create_connection(address, PATIENCE))
            connection.sendall(sent)
            return connection

        yield to


def head(length):
    return b"POST /tag HTTP/1.1\r\nhost: localhost\r\ncontent-length: %d\r\n\r\n" % length


def request(text, **parameters):
    body = json.dumps({"inputs": text, "parameters": parameters}).encode()
    return head(len(body)) + body


def rest_of(connection):
    """All that comes until the server closes it."""
    received = b""
    try:
        while more := connection.recv(65536):
            received += more
    except ConnectionResetError:
        pass
    return received


def soon(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("sent", [request(LARGE), request("slow"), request("slow", labels=["dish"])], ids=len)
def test_work_stops_when_its_client_leaves(serve, connect, tagger, sent):
    running = serve()
    connection = connect(running, sent)
    assert tagger.started.acquire(timeout=PATIENCE)
    connection.close()
    assert tagger.stopped.acquire(timeout=PATIENCE)
    assert running.client.post("/tag", json={"inputs": "quick"}).json() == []


def test_large_requests_do_not_hold_up_small_ones_that_bring_labels(serve, connect, tagger):
    running = serve()
    for _ in range(2):
        connect(running, request(LARGE))
        assert tagger.started.acquire(timeout=PATIENCE)
    body = {"inputs": "quick", "parameters": {"labels": ["dish"]}}
    assert running.client.post("/tag", json=body, timeout=PATIENCE).json() == []


def test_work_stops_at_its_deadline(serve, tagger):
    answer = serve(timeout=0.5).client.post("/tag", json={"inputs": LARGE})
    assert answer.status_code == 504 and "0.5 seconds" in answer.json()["error"]
    assert tagger.stopped.acquire(timeout=PATIENCE)


def test_work_stops_with_the_server(serve, connect, tagger, monkeypatch):
    monkeypatch.setattr(server, "_SHUTDOWN_SECONDS", 0.1)
    running = serve()
    connect(running, request(LARGE))
    assert tagger.started.acquire(timeout=PATIENCE)
    running.stop()
    assert tagger.stopped.acquire(timeout=PATIENCE)


def test_a_batch_goes_on_for_whoever_stays_and_skips_whoever_left_before_it():
    started, released, batches = threading.Event(), threading.Event(), []

    def work(texts):
        batches.append(list(texts))
        started.set()
        released.wait(PATIENCE)
        check_cancelled()
        return texts

    async def scenario():
        batcher = Batcher()
        leaving, staying = (asyncio.create_task(batcher.run(1, work, [text], 1)) for text in "ab")
        await asyncio.to_thread(started.wait, PATIENCE)
        queued, last = (asyncio.create_task(batcher.run(1, work, [text], 1)) for text in "cd")
        await asyncio.sleep(0)
        leaving.cancel()
        queued.cancel()
        await asyncio.sleep(0.01)
        released.set()
        return await staying, await last

    assert asyncio.run(scenario()) == (["b"], ["d"]) and batches == [["a", "b"], ["d"]]


@pytest.mark.parametrize("sent", [b"", b"POST /tag HTTP/1.1\r\nhost: loc", request("quick") + b"POST /t"], ids=len)
def test_a_connection_that_brings_no_request_is_closed(serve, connect, monkeypatch, sent):
    monkeypatch.setattr("fstag.web.connections.HEAD_SECONDS", 0.3)
    monkeypatch.setattr(server, "_IDLE_SECONDS", 0.3)
    connection = connect(serve(), sent)
    if is_second := sent.endswith(b"/t"):
        time.sleep(0.1)
        connection.sendall(b"a")
    assert rest_of(connection).startswith(b"HTTP/1.1 200") == is_second


def test_slow_work_is_not_taken_for_a_silent_client(serve, connect, tagger, monkeypatch):
    monkeypatch.setattr("fstag.web.connections.HEAD_SECONDS", 0.3)
    connection = connect(serve(), request("slow"))
    time.sleep(0.6)
    tagger.released.set()
    assert connection.recv(100).startswith(b"HTTP/1.1 200")


def test_silent_connections_make_way_for_one_that_asks(serve, connect, tagger, monkeypatch):
    monkeypatch.setattr(server, "CONNECTIONS", 10)
    running = serve()
    working = connect(running, request("slow"))
    assert tagger.started.acquire(timeout=PATIENCE)
    for _ in range(30):
        connect(running)
    assert running.client.get("/health").status_code == 200
    tagger.released.set()
    assert working.recv(100).startswith(b"HTTP/1.1 200")


@pytest.mark.parametrize("drips", [0, 50])
def test_a_body_that_stalls_or_drips_gets_408(serve, connect, monkeypatch, drips):
    monkeypatch.setattr(guards, "STALL_SECONDS", 0.3, raising=False)
    connection, answer = connect(serve(), head(9_000_000) + b" " * (0 if drips else 8_000_000)), b""
    connection.settimeout(0.1)
    for _ in range(50):
        try:
            answer = connection.recv(100)
            break
        except TimeoutError:
            connection.sendall(b" " if drips else b"")
    assert answer.startswith(b"HTTP/1.1 408")


def test_all_bodies_share_one_budget_that_small_ones_do_without(serve, connect, monkeypatch):
    monkeypatch.setattr(guards, "ALL_BODIES_BYTES", 1_000_000, raising=False)
    running = serve()

    def status(size):
        return running.client.post("/tag", content='{"inputs": "quick"}' + " " * size).status_code

    assert [status(900_000) for _ in range(3)] == [200] * 3
    unfinished = connect(running, head(9_000_000) + b" " * 1_000_000)
    time.sleep(0.5)
    assert (status(900_000), status(10_000)) == (503, 200)
    unfinished.close()
    soon(lambda: status(900_000) == 200)


@pytest.mark.parametrize("was_in_use", [False, True])
def test_a_port_is_taken_from_its_claim_until_its_server_stops(serve, connect, was_in_use):
    port = listening.ANY_PORT
    if was_in_use:
        running = serve()
        # The side that closes first keeps the port for a while.
        rest_of(connection := connect(running, b"GET /health HTTP/1.0\r\nhost: localhost\r\n\r\n"))
        connection.close()
        port = running.client.base_url.port
        running.stop()
    with listening.claim(listening.LOOPBACK, port) as first, pytest.raises(InputError, match="cannot listen on port"):
        listening.claim(*first.getsockname()).close()
