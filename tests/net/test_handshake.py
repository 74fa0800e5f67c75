"""Chrome's handshake. test_requests.py holds it to the rules of every other request."""

import sys
from ipaddress import ip_address

import httpx
import pytest

from search_failover import Gateway
from search_failover.net import clients as clients_module
from search_failover.net.clients import API_REPLY, LOCAL_PAGE
from search_failover.net.extensions import BROWSER_HANDSHAKE
from search_failover.net.routes import Route
from tests.net.fingerprints import client_hello, http2_opening
from tests.net.rig import answering, network, resolver, serving
from tests.support.fakes import outcome
from tests.support.site import redirect, text

curl = pytest.importorskip("search_failover.net.curl")

# Captured on loopback from Chromium 156.
CHROME_HELLO = {
    "greased": True,
    "ciphers": [4865, 4866, 4867, 49195, 49199, 49196, 49200, 52393, 52392, 49171, 49172, 156, 157, 47, 53],
    "extensions": [0, 5, 10, 11, 13, 16, 18, 23, 27, 35, 43, 45, 51, 17613, 51764, 65037, 65281],
    "groups": [4588, 29, 23, 24],
    "signatures": [2308, 2309, 2310, 1027, 2052, 1025, 1283, 2053, 1281, 2054, 1537],
    "versions": [772, 771],
    "alpn": b"\x02h2\x08http/1.1",
}
CHROME_HTTP2 = ([(1, 65536), (2, 0), (4, 6291456), (6, 262144)], 15663105)


def capturing(read, captured):
    async def handler(reader, writer):
        captured.append(await read(reader))

    return handler


async def test_the_handshake_is_chromes_after_a_redirect_too(clients, site, tls):
    tls.set_alpn_protocols(["h2"])
    captured = []
    for read, context in ((client_hello, None), (http2_opening, tls)):
        async with serving(capturing(read, captured), context) as port:
            site.pages["/"] = redirect(f"https://good.example:{port}/")
            with pytest.raises(httpx.TransportError):
                await clients.page(network()).get(site.url, extensions=BROWSER_HANDSHAKE)
    assert captured == [CHROME_HELLO, CHROME_HTTP2]


async def test_duckduckgo_is_greeted_as_chrome(tls):
    captured = []
    async with serving(capturing(client_hello, captured)) as port:
        config = {"providers": [{"name": "duckduckgo", "base_url": f"https://good.example:{port}"}]}
        async with Gateway(config, environ={}, resolver=resolver) as gateway:
            await outcome(gateway.search("tides", provider="duckduckgo"))
    assert captured[0] == CHROME_HELLO


async def test_chromes_headers_replace_ours_and_the_engines_others_go_along(clients, site):
    site.pages = {"/": redirect("/next", set_cookie="seen=1"), "/next": text("Arrived.")}
    http = clients.page(network(contact="me@example.org"))
    own = {"Accept": "text/markdown", "Accept-Language": "de"}
    assert (await http.get(site.url, headers=own, extensions=BROWSER_HANDSHAKE)).text == "Arrived."
    await http.get(f"{site.url}/next")
    _, (_, as_chrome), (_, afterwards) = site.requests
    assert "Chrome/" in as_chrome["user-agent"]
    assert as_chrome["accept"].startswith("text/html")
    assert (as_chrome.get_all("accept-language"), as_chrome["cookie"]) == (["de"], "seen=1")
    assert afterwards["user-agent"].startswith("search-failover/")


async def test_only_the_vetted_address_is_dialled_however_curl_reads_the_host(trace, closed_port):
    request = httpx.Request("GET", f"http://0x7f.1:{closed_port}/")
    route, vetted = Route("http", "a.example", closed_port), [ip_address("::1")]
    async with serving(answering(b"HTTP/1.1 200 OK\r\n\r\nPinned."), ipv6_port=closed_port):
        response = await curl.send(request, route, vetted, LOCAL_PAGE, trace, as_chrome=True)
        assert await response.aread() == b"Pinned."


async def test_without_the_library_the_request_is_an_ordinary_one(clients, site, monkeypatch):
    monkeypatch.setitem(sys.modules, "curl_cffi", None)
    monkeypatch.delitem(sys.modules, curl.__name__)
    monkeypatch.setattr(clients_module, "_curl_module", clients_module._curl_module.__wrapped__)
    await clients.api(network(), API_REPLY).get(site.url, extensions=BROWSER_HANDSHAKE)
    assert site.requests[0][1]["user-agent"].startswith("search-failover/")
