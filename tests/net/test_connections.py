"""Kept-alive connections: how many, for how long, and what happens when they die."""

import asyncio
import time
from contextlib import nullcontext

import httpx
import pytest

from search_failover.net import pool
from search_failover.net.clients import API_REPLY, Clients
from search_failover.net.guard import Guard
from tests.net.rig import answering, network, resolver, serving, silent, until

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"


class Server:
    """Answers every request, except on connections that it has been told to treat as dead."""

    def __init__(self):
        self.open, self.opened, self.answered = set(), 0, 0
        self.dead, self.death = set(), None

    def kill(self, death):
        self.dead, self.death = set(self.open), death

    async def __call__(self, reader, writer):
        self.open.add(writer)
        self.opened += 1
        try:
            while await reader.read(65536):
                if writer in self.dead:
                    return await self.death(reader, writer)
                self.answered += 1
                writer.write(OK)
        finally:
            self.open.remove(writer)


async def hang_up(reader, writer):
    writer.transport.abort()


@pytest.fixture
async def server():
    server = Server()
    async with serving(server) as server.port:
        server.url = f"http://127.0.0.1:{server.port}/"
        yield server


@pytest.fixture
async def http(clients, server):
    """With four connections idle."""
    http = clients.api(network(), API_REPLY)
    await asyncio.gather(*(http.get(server.url) for _ in range(4)))
    assert server.opened == 4
    return http


async def test_a_connection_that_died_while_idle_is_replaced_and_the_others_dropped(http, server):
    server.kill(hang_up)
    assert (await http.get(server.url)).text == "ok"
    assert server.answered == 5
    await until(lambda: len(server.open) == 1)


@pytest.mark.parametrize(
    ("method", "allowed", "copies"),
    [("POST", None, 0), ("POST", True, 1), ("POST", False, 0), ("GET", False, 0)],
)
async def test_a_request_is_repeated_only_once_it_is_counted(http, server, trace, method, allowed, copies):
    asked = []

    async def reserve():
        asked.append(server.answered)
        return allowed

    trace.reserve_resend = None if allowed is None else reserve
    server.kill(hang_up)
    with nullcontext() if allowed else pytest.raises(httpx.TransportError):
        await http.request(method, server.url)
    assert (server.answered - 4, asked) == (copies, [] if allowed is None else [4])


async def test_a_silent_death_costs_one_attempt(http, server):
    server.kill(silent)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(http.get(server.url), 0.05)
    assert (await asyncio.wait_for(http.get(server.url), 5)).text == "ok"


async def test_a_request_that_the_server_may_have_worked_on_is_not_sent_again(http, server, monkeypatch):
    async def late_hang_up(reader, writer):
        await asyncio.sleep(0.05)

    async def half_an_answer(reader, writer):
        writer.write(b"HTTP/1.1 2")

    for death, prompt_s in ((late_hang_up, 0.01), (half_an_answer, 60)):
        monkeypatch.setattr(pool, "_FOUND_DEAD_WITHIN_S", prompt_s)
        await http.get(server.url)
        server.kill(death)
        with pytest.raises(httpx.RemoteProtocolError):
            await http.get(server.url)


async def test_a_dead_connection_and_then_none_still_counts_as_sent(clients, trace):
    async def answer_once(reader, writer):
        await reader.read(65536)
        writer.write(OK)
        listener.close()
        await reader.read(65536)
        writer.close()

    listener = await asyncio.start_server(answer_once, "127.0.0.1")
    http, url = clients.api(network(), API_REPLY), f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}/"
    await http.get(url)
    trace.sent = False
    with pytest.raises(httpx.ConnectError):
        await http.get(url)
    assert trace.sent


async def test_what_a_server_says_unasked_is_not_taken_for_the_next_answer(http, server):
    for writer in server.open:
        writer.write(OK.replace(b"ok", b"no"))
    await asyncio.sleep(0.02)
    assert (await http.get(server.url)).text == "ok"


async def test_no_connection_is_used_after_the_machine_has_slept(server):
    slept = 0
    clients = Clients(Guard(resolver), clock=lambda: time.time() + slept)
    for slept, opened in ((0, 1), (30, 1), (3600, 2)):  # noqa: B007
        await clients.api(network(), API_REPLY).get(server.url)
        assert server.opened == opened
    await clients.aclose()
    await until(lambda: not server.open)


async def test_idle_connections_are_closed_unasked(clients, server, monkeypatch):
    monkeypatch.setattr(pool, "IDLE_S", 0.03)
    await clients.api(network(), API_REPLY).get(server.url)
    await until(lambda: not server.open)


async def test_idle_connections_leave_most_of_the_open_file_limit_free(server, monkeypatch):
    monkeypatch.setattr(pytest.importorskip("resource"), "getrlimit", lambda _: (256, 10240))
    clients = Clients(Guard(resolver))
    for n in range(100):
        await clients.page(network()).get(f"http://site{n}.example:{server.port}/")
    await until(lambda: len(server.open) == 64)
    await clients.aclose()


async def test_a_page_never_rides_on_a_providers_unvetted_connection(clients, http, server):
    await clients.page(network()).get(server.url)
    assert server.opened == 5


async def test_the_next_address_is_tried(closed_port):
    async def both(name):
        return ["::1", "127.0.0.1"]

    async with serving(answering(b"HTTP/1.1 200 OK\r\n\r\nv6"), ipv6_port=closed_port):
        http = Clients(Guard(both)).api(network(), API_REPLY)
        assert (await http.get(f"http://both.example:{closed_port}/")).text == "v6"


async def test_an_engines_own_timeout_holds(clients):
    async with serving(silent) as port:
        with pytest.raises(httpx.ReadTimeout):
            await clients.api(network(), API_REPLY).get(f"http://127.0.0.1:{port}/", timeout=0.05)
