"""The proxy that a browser loads a page through."""

import asyncio
import shutil
import ssl
from base64 import b64encode
from hashlib import sha1

import httpx
import pytest

from search_failover import PageError, PageRefused
from search_failover.net import addresses, guarded_proxy
from search_failover.net.bodies import BodyLimit
from search_failover.net.clients import Clients
from search_failover.net.guard import Guard
from tests.net.rig import network, serving, silent, socks, tunnelling, until
from tests.simulator import Reply
from tests.support.site import Site, text


async def through(proxy, *urls, verify=False):
    """Each page's text, or None where the proxy hung up."""
    texts = []
    async with httpx.AsyncClient(proxy=proxy, verify=verify) as browser:
        for url in urls:
            try:
                texts.append((await browser.get(url)).text)
            except httpx.TransportError:
                texts.append(None)
    return texts


async def tunnel(proxy, target):
    reader, writer = await asyncio.open_connection("127.0.0.1", httpx.URL(proxy).port)
    writer.write(f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n\r\nhello".encode())
    return reader, writer


@pytest.fixture
def trusting(authority):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    authority.configure_trust(context)
    return context


async def test_each_request_goes_to_its_own_vetted_server(clients, site, secure_site, trusting, trace):
    site.pages["/"], secure_site.pages["/"] = text("Plain."), text("Secure.")
    page, secure = f"http://a.example:{site.port}/", f"https://good.example:{secure_site.port}/"
    unlisted = f"http://b.example:{site.port}/", f"https://127.0.0.1:{secure_site.port}/"
    async with clients.guarded_proxy(network(allow=["a.example", "good.example"]), page) as proxy:
        texts = await through(proxy, page, *unlisted, secure, page, verify=trusting)
    assert texts == ["Plain.", None, None, "Secure.", "Plain."]
    assert (len(site.requests), len(secure_site.requests), trace.sent) == (2, 1, True)


async def test_a_page_that_may_not_be_fetched_gets_no_proxy(clients, site):
    with pytest.raises(PageRefused, match=r"network\.allow"):
        async with clients.guarded_proxy(network(allow=[]), site.url):
            pass


@pytest.mark.parametrize("answer", [["93.184.216.34"], ["198.18.0.7"], TimeoutError()])
async def test_a_public_page_reaches_no_private_address_even_an_allowed_one(site, answer):
    async def resolver(name):
        if name == "inside.example":
            return ["127.0.0.1"]
        if isinstance(answer, Exception):
            raise answer
        return answer

    site.pages["/"] = text("Private.")
    with Site() as upstream:
        upstream.pages["/"] = text("Public.")
        page, inside = "http://public.example/", f"inside.example:{site.port}"
        settings = network(f"http://me:pass@127.0.0.1:{upstream.port}", allow=["127.0.0.1", "inside.example"])
        async with Clients(Guard(resolver)).guarded_proxy(settings, page) as proxy:
            assert await through(proxy, page, site.url, f"http://{inside}/") == ["Public.", None, None]
            reader, writer = await tunnel(proxy, inside)
            assert await reader.read() == b"HTTP/1.1 200 \r\n\r\n"
            writer.close()
    assert not site.requests
    [(_, headers)] = upstream.requests
    assert headers["proxy-authorization"] == "Basic bWU6cGFzcw=="


async def test_the_pages_own_name_cannot_be_moved_during_the_load(site, monkeypatch):
    monkeypatch.setattr(addresses, "_REMEMBER_S", -1)
    answers = [["127.0.0.1"]]

    async def resolver(name):
        return answers.pop()

    site.pages["/"], page = text("Here."), f"http://moving.example:{site.port}/"
    async with Clients(Guard(resolver)).guarded_proxy(network(), page) as proxy:
        assert await through(proxy, page, page) == ["Here.", "Here."]


@pytest.mark.parametrize(("scheme", "upstream"), [("http", tunnelling), ("socks5", socks)])
async def test_the_users_own_proxy_carries_the_traffic(clients, secure_site, trusting, scheme, upstream):
    secure_site.pages["/"], asked = text("Far."), []
    page = f"https://far.good.example:{secure_site.port}/"
    async with serving(upstream(asked)) as port:  # noqa: SIM117
        async with clients.guarded_proxy(network(f"{scheme}://127.0.0.1:{port}"), page) as proxy:
            assert await through(proxy, page, verify=trusting) == ["Far."]
    assert "far.good.example" in str(asked)


@pytest.mark.parametrize("secure", [False, True])
async def test_a_page_past_the_limit_is_not_passed_off_as_whole(clients, tls, monkeypatch, secure):
    monkeypatch.setattr(guarded_proxy, "PAGE_LOAD", BodyLimit(2_000_000, PageError))
    with Site(tls if secure else None) as site:
        site.pages["/"] = text("a" * 900_000)
        page = f"{'https' if secure else 'http'}://127.0.0.1:{site.port}/"
        with pytest.raises(PageError, match="over 2 MB"):
            async with clients.guarded_proxy(network(), page) as proxy:
                texts = await through(proxy, *[page] * 4)
    assert [body and len(body) for body in texts] == [900_000, 900_000, None, None]


async def test_connections_are_bounded_and_all_closed_on_leaving(clients, monkeypatch):
    monkeypatch.setattr(guarded_proxy, "MOST_CONNECTIONS", 3)
    held = set()

    async def hold(reader, writer):
        held.add(writer)
        await silent(reader, writer)
        held.remove(writer)

    async with serving(hold) as port:
        async with clients.guarded_proxy(network(), f"http://127.0.0.1:{port}/") as proxy:
            tunnels = [await tunnel(proxy, f"127.0.0.1:{port}") for _ in range(3)]
            await until(lambda: len(held) == 3)
            assert await through(proxy, f"http://127.0.0.1:{port}/") == [None]
        await until(lambda: not held)
        for reader, writer in tunnels:
            assert await reader.read() == b"HTTP/1.1 200 \r\n\r\n"
            writer.close()


SCRIPT = """<script>
const read = (url, options) => fetch(url, options).then(reply => reply.text(), () => "refused");
const hear = url => new Promise(done => Object.assign(new WebSocket(url), {
  onmessage: event => done(event.data), onerror: () => done("refused")}));
window.outcomes = Promise.all([%s]);
</script>"""


async def greeting_socket(reader, writer):
    head = await reader.readuntil(b"\r\n\r\n")
    key = head.split(b"Sec-WebSocket-Key: ")[1].split()[0]
    accept = b64encode(sha1(key + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest())
    writer.write(b"HTTP/1.1 101 \r\nUpgrade: websocket\r\nConnection: Upgrade\r\n")
    writer.write(b"Sec-WebSocket-Accept: " + accept + b"\r\n\r\n\x81\x05Hello")
    await reader.read()


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
async def test_chromium_loads_http_https_and_websockets_and_nothing_unlisted(clients, site, secure_site, tls):
    from playwright.async_api import async_playwright

    secure_site.pages["/"] = text("Secure.", access_control_allow_origin="*")
    async with serving(greeting_socket) as plain, serving(greeting_socket, tls) as secured:
        calls = {
            "read('/posted', {method: 'POST', body: 'a'.repeat(300000)})": "Posted.",
            f"read('https://good.example:{secure_site.port}/')": "Secure.",
            f"hear('ws://good.example:{plain}/')": "Hello",
            f"hear('wss://good.example:{secured}/')": "Hello",
            f"read('{site.url}/unlisted', {{mode: 'no-cors'}})": "refused",
            f"hear('ws://127.0.0.1:{plain}/')": "refused",
        }
        html = Reply(200, SCRIPT % ", ".join(calls), {"content-type": "text/html"})
        site.pages = {"/": html, "/posted": text("Posted.")}
        url = f"http://good.example:{site.port}/"
        async with (
            async_playwright() as playwright,
            clients.guarded_proxy(network(allow=["good.example"]), url) as proxy,
        ):
            browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = await browser.new_page(
                proxy={"server": proxy, "bypass": "<-loopback>"}, ignore_https_errors=True
            )
            await page.goto(url)
            assert await page.evaluate("outcomes") == list(calls.values())
            await browser.close()
    assert "/unlisted" not in dict(site.requests)
