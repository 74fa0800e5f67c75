"""Whether a request left the machine, and how much came back."""

import asyncio
import gzip

import httpx
import pytest

from search_failover import NetworkError
from search_failover.net.clients import API_REPLY
from search_failover.net.trace import RequestTrace
from tests.net.rig import answering, network, serving, silent
from tests.support.site import text

STAYED = RequestTrace(started=True, sent=False)


@pytest.fixture
def fail(clients, extensions):
    async def fail(url, proxy=None):
        with pytest.raises((httpx.TransportError, NetworkError, TimeoutError)):
            async with asyncio.timeout(0.1):
                await clients.api(network(proxy), API_REPLY).get(url, extensions=extensions)

    return fail


async def test_bytes_are_counted_as_they_came(clients, extensions, trace, site):
    packed = gzip.compress(b"a" * 10_000)
    site.pages["/"] = text(packed, content_encoding="gzip")
    await clients.page(network()).get(site.url, extensions=extensions)
    assert trace == RequestTrace(started=True, sent=True, received_bytes=len(packed), site_answered=True)


@pytest.mark.parametrize("server", [silent, answering(b"")])
async def test_a_request_that_got_no_answer_was_sent(fail, trace, server):
    async with serving(server) as port:
        await fail(f"http://127.0.0.1:{port}/")
    assert trace.sent


async def test_a_name_that_does_not_resolve(fail, trace):
    await fail("http://far.example/")
    assert trace == STAYED


async def test_a_refused_connection(fail, trace, closed_port):
    await fail(f"http://127.0.0.1:{closed_port}/")
    assert trace == STAYED


@pytest.mark.parametrize("server", [silent, answering(b"not TLS at all")])
async def test_a_failed_handshake(fail, trace, tls, server):
    async with serving(server) as port:
        await fail(f"https://127.0.0.1:{port}/")
    assert trace == STAYED


@pytest.mark.parametrize("scheme", ["http", "socks5", "socks4"])
async def test_a_dead_or_unusable_proxy(fail, trace, closed_port, scheme):
    await fail("http://far.example/", f"{scheme}://127.0.0.1:{closed_port}")
    assert trace == STAYED


@pytest.mark.parametrize("proxy", [silent, answering(b"HTTP/1.1 502 No\r\nContent-Length: 2\r\n\r\nno")])
async def test_a_failed_tunnel(fail, trace, tls, proxy):
    async with serving(proxy) as port:
        await fail("https://far.example/", f"http://127.0.0.1:{port}")
    assert trace == STAYED


async def test_a_proxy_that_wants_a_password(fail, trace):
    async with serving(answering(b"HTTP/1.1 407 Who\r\nContent-Length: 0\r\n\r\n")) as port:
        await fail("http://far.example/", f"http://127.0.0.1:{port}")
    assert trace == STAYED


@pytest.mark.parametrize("proxy", [silent, answering(b"\x05\xff")])
async def test_a_socks_proxy_that_does_not_connect(fail, trace, proxy):
    async with serving(proxy) as port:
        await fail("http://far.example/", f"socks5://127.0.0.1:{port}")
    assert trace == STAYED


@pytest.mark.parametrize(("status", "answered"), [(200, True), (403, True), (502, False), (503, False)])
async def test_a_forwarding_proxys_own_error_is_not_the_sites_answer(
    clients, extensions, trace, status, answered
):
    async with serving(answering(b"HTTP/1.1 %d X\r\nContent-Length: 0\r\n\r\n" % status)) as port:
        await clients.page(network(f"http://127.0.0.1:{port}")).get(
            "http://far.example/", extensions=extensions
        )
    assert trace.site_answered == answered


async def test_a_tunnel_that_opens_and_closes_is_not_the_sites_answer(fail, trace):
    async with serving(answering(b"HTTP/1.1 200 OK\r\n\r\n")) as port:
        await fail("https://far.example/", f"http://127.0.0.1:{port}")
    assert not trace.site_answered
