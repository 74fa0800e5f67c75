"""Whether a request left the machine, and how much came back."""

import asyncio
import gzip

import httpx
import pytest

from search_failover import NetworkError
from search_failover.net.clients import API_REPLY
from search_failover.net.journey import Journey
from tests.net.rig import answering, network, serving, silent
from tests.support.site import text

STAYED = Journey(begun=True, departed=False)


async def fail(clients, url, proxy=None):
    with pytest.raises((httpx.TransportError, NetworkError, TimeoutError)):
        async with asyncio.timeout(0.15):
            await clients.api(network(proxy), API_REPLY).get(url)


async def test_bytes_are_counted_as_they_came(clients, journey, site):
    packed = gzip.compress(b"a" * 10_000)
    site.pages["/"] = text(packed, content_encoding="gzip")
    await clients.page(network()).get(site.url)
    assert journey == Journey(begun=True, departed=True, received_bytes=len(packed))


async def test_a_request_that_got_no_answer_has_departed(clients, journey):
    async with serving(silent) as port:
        await fail(clients, f"http://127.0.0.1:{port}/")
    assert journey.departed


async def test_a_name_that_does_not_resolve(clients, journey):
    with pytest.raises(NetworkError):
        await clients.page(network()).get("http://far.example/")
    assert journey == STAYED


async def test_a_refused_connection(clients, journey, closed_port):
    await fail(clients, f"http://127.0.0.1:{closed_port}/")
    assert journey == STAYED


@pytest.mark.parametrize("server", [silent, answering(b"not TLS at all")])
async def test_a_failed_handshake(clients, journey, tls, server):
    async with serving(server) as port:
        await fail(clients, f"https://127.0.0.1:{port}/")
    assert journey == STAYED


@pytest.mark.parametrize("scheme", ["http", "socks5", "socks4"])
async def test_a_dead_or_unusable_proxy(clients, journey, closed_port, scheme):
    await fail(clients, "http://far.example/", f"{scheme}://127.0.0.1:{closed_port}")
    assert journey == STAYED


@pytest.mark.parametrize("proxy", [silent, answering(b"HTTP/1.1 502 No\r\nContent-Length: 2\r\n\r\nno")])
async def test_a_failed_tunnel(clients, journey, tls, proxy):
    async with serving(proxy) as port:
        await fail(clients, "https://far.example/", f"http://127.0.0.1:{port}")
    assert journey == STAYED
