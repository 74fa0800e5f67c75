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


@pytest.fixture
def fail(clients, extensions):
    async def fail(url, proxy=None):
        with pytest.raises((httpx.TransportError, NetworkError, TimeoutError)):
            async with asyncio.timeout(0.1):
                await clients.api(network(proxy), API_REPLY).get(url, extensions=extensions)

    return fail


async def test_bytes_are_counted_as_they_came(clients, extensions, journey, site):
    packed = gzip.compress(b"a" * 10_000)
    site.pages["/"] = text(packed, content_encoding="gzip")
    await clients.page(network()).get(site.url, extensions=extensions)
    assert journey == Journey(begun=True, departed=True, received_bytes=len(packed))


@pytest.mark.parametrize("server", [silent, answering(b"")])
async def test_a_request_that_got_no_answer_has_departed(fail, journey, server):
    async with serving(server) as port:
        await fail(f"http://127.0.0.1:{port}/")
    assert journey.departed


async def test_a_name_that_does_not_resolve(fail, journey):
    await fail("http://far.example/")
    assert journey == STAYED


async def test_a_refused_connection(fail, journey, closed_port):
    await fail(f"http://127.0.0.1:{closed_port}/")
    assert journey == STAYED


@pytest.mark.parametrize("server", [silent, answering(b"not TLS at all")])
async def test_a_failed_handshake(fail, journey, tls, server):
    async with serving(server) as port:
        await fail(f"https://127.0.0.1:{port}/")
    assert journey == STAYED


@pytest.mark.parametrize("scheme", ["http", "socks5", "socks4"])
async def test_a_dead_or_unusable_proxy(fail, journey, closed_port, scheme):
    await fail("http://far.example/", f"{scheme}://127.0.0.1:{closed_port}")
    assert journey == STAYED


@pytest.mark.parametrize("proxy", [silent, answering(b"HTTP/1.1 502 No\r\nContent-Length: 2\r\n\r\nno")])
async def test_a_failed_tunnel(fail, journey, tls, proxy):
    async with serving(proxy) as port:
        await fail("https://far.example/", f"http://127.0.0.1:{port}")
    assert journey == STAYED


async def test_a_proxy_that_wants_a_password(fail, journey):
    async with serving(answering(b"HTTP/1.1 407 Who\r\nContent-Length: 0\r\n\r\n")) as port:
        await fail("http://far.example/", f"http://127.0.0.1:{port}")
    assert journey == STAYED


@pytest.mark.parametrize("proxy", [silent, answering(b"\x05\xff")])
async def test_a_socks_proxy_that_does_not_connect(fail, journey, proxy):
    async with serving(proxy) as port:
        await fail("http://far.example/", f"socks5://127.0.0.1:{port}")
    assert journey == STAYED
