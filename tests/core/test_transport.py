"""Real connections on loopback: broken replies, limits, redirects, certificates and proxies."""

import asyncio
import gzip
import socket
import ssl
import time
import tracemalloc

import httpx
import pytest
import trustme

from search_failover import Gateway
from tests.simulator import Reply
from tests.support.fakes import outcome, trail
from tests.support.site import Site, redirect, text

LOOPBACK = {"network": {"allow": ["127.0.0.1/32"]}, "providers": []}


async def to_loopback(name):
    return ["127.0.0.1"]


async def unresolvable(name):
    raise OSError


async def fetch(url, config=LOOPBACK, resolver=to_loopback, environ=None):
    async with Gateway(config, environ=environ or {}, resolver=resolver) as gateway:
        return await outcome(gateway.fetch(url))


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        *((fault, "server_error") for fault in ("html", "cut_json", "oversized", "endless")),
        (Reply(200, {}), "server_error"),
        (Reply(200, "[" * 100_000), "server_error"),
        (Reply(200, gzip.compress(b'{"results": []}')[:-4], {"content-encoding": "gzip"}), "server_error"),
        (Reply(302, "", {"location": "/search"}), "server_error"),
        ("stall_body", "timeout"),
        ("hang", "timeout"),
        ("drop", "network"),
    ],
    ids=lambda value: value if isinstance(value, str) else "literal",
)
async def test_a_broken_reply_is_never_an_empty_result(installation, simulator, fault, expected):
    installation.configure({"name": "tavily", "timeout_ms": 200 if expected == "timeout" else 10_000})
    simulator["tavily"].fail(fault)
    async with installation.gateway() as gateway:
        assert trail(await outcome(gateway.search("q"))) == [f"tavily:{expected}"]
    assert len(simulator["tavily"].requests) <= 1


async def test_a_failed_connection_gives_its_cause(installation):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        installation.configure({"name": "tavily", "base_url": f"http://127.0.0.1:{closed.getsockname()[1]}"})
        async with installation.gateway() as gateway:
            [step] = (await outcome(gateway.search("q"))).meta.fallback_chain
    assert (step.outcome, step.detail) == ("network", "connection refused")


async def test_searches_reuse_a_connection_and_carry_no_cookies(installation, simulator):
    installation.configure("tavily")
    simulator["tavily"].fail(Reply(200, {"results": []}, {"set-cookie": "id=1"}), times=1)
    async with installation.gateway() as gateway:
        for query in "abc":
            await gateway.search(query)
    assert simulator["tavily"].connections == 1
    assert not any("cookie" in request.headers for request in simulator["tavily"].requests)


async def test_the_connection_goes_to_the_vetted_address_under_its_own_name(site):
    site.pages["/"] = text("Pinned.")
    assert (await fetch(f"http://pinned.example:{site.port}/")).content == "Pinned."
    assert site.requests[0][1]["host"] == f"pinned.example:{site.port}"


async def test_loopback_is_refused_by_default(site):
    reply = await fetch(site.url, {"providers": []})
    assert "network.allow" in reply.meta.note
    assert not site.requests


@pytest.mark.parametrize(
    ("target", "message"), [("http://127.0.0.2:1/", "network.allow"), ("ftp://127.0.0.1/", "only http")]
)
async def test_every_hop_is_vetted(site, target, message):
    site.pages["/"] = redirect(target)
    assert message in (await fetch(site.url)).meta.note


@pytest.mark.parametrize(("hops", "expected"), [(10, "Arrived."), (11, "")])
async def test_ten_redirects_are_followed(site, hops, expected):
    site.pages = {f"/{n}": redirect(f"/{n + 1}") for n in range(hops)} | {f"/{hops}": text("Arrived.")}
    reply = await fetch(f"{site.url}/0")
    assert reply.content == expected
    assert reply.url == f"{site.url}/10" if expected else "more than 10 redirects" in reply.meta.note


async def test_a_certificate_is_checked_for_each_name_on_one_address(tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("good.example").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with Site(tls) as site:
        site.pages["/"] = text("Trusted.")
        async with Gateway(LOOPBACK, environ={}, resolver=to_loopback) as gateway:
            assert (await gateway.fetch(f"https://good.example:{site.port}/")).content == "Trusted."
            assert (
                "certificate"
                in (await outcome(gateway.fetch(f"https://other.example:{site.port}/"))).meta.note
            )


async def test_gzip_is_read_whole(site):
    words = "word " * 300_000
    site.pages["/"] = text(
        gzip.compress(words.encode()) + gzip.compress(b"end") + b"\n", content_encoding="gzip"
    )
    assert (await fetch(site.url)).total_chars == len(words) + 3


@pytest.mark.parametrize("layers", [1, 2])
async def test_a_compression_bomb_is_refused_in_bounded_memory(site, layers):
    bomb = gzip.compress(b"a" * 1_000_000) * 1000
    site.pages["/"] = text(
        gzip.compress(bomb) if layers == 2 else bomb, content_encoding=", ".join(["gzip"] * layers)
    )
    tracemalloc.start()
    try:
        reply = await fetch(site.url)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert "over 20 MB" in reply.meta.note
    assert peak < 60_000_000


async def test_the_deadline_covers_a_dripping_body(site):
    def drip(handler):
        handler.wfile.write(text("").head(1000))
        for _ in range(1000):
            handler.wfile.write(b"x")
            time.sleep(0.02)

    site.pages["/"] = drip
    assert trail(await fetch(site.url, {**LOOPBACK, "defaults": {"timeout_ms": 200}})) == ["local:timeout"]


async def test_a_proxy_carries_pages_and_providers_but_never_loopback(installation, site):
    site.pages = {"/page": text("Proxied."), "/search": Reply(200, {"results": []})}
    installation.configure({"name": "tavily", "base_url": "http://tavily.example"}, "brave")
    installation.environ |= {"HTTP_PROXY": site.url, "NO_PROXY": "[::1]"}
    async with installation.gateway(resolver=unresolvable) as gateway:
        assert (await gateway.fetch("http://far.example/page")).content == "Proxied."
        assert (await gateway.search("q")).meta.provider_used == "brave"
    assert [path for path, _ in site.requests] == ["http://far.example/page", "http://tavily.example/search"]


async def test_a_socks_proxy_is_given_the_name():
    asked = []

    async def socks(reader, writer):
        await reader.read(100)
        writer.write(b"\x05\x00")
        asked.append(await reader.read(100))
        writer.write(b"\x05\x00\x00\x01" + bytes(6))
        await reader.readuntil(b"\r\n\r\n")
        writer.write(text("").head(10) + b"Via SOCKS.")
        writer.close()

    async with await asyncio.start_server(socks, "127.0.0.1") as server:
        environ = {"ALL_PROXY": f"socks://127.0.0.1:{server.sockets[0].getsockname()[1]}"}
        assert (
            await fetch("http://far.example/", resolver=unresolvable, environ=environ)
        ).content == "Via SOCKS."
    assert b"far.example" in asked[0]


async def test_a_proxy_variable_that_cannot_be_used_is_not_bypassed(site):
    reply = await fetch(f"http://far.example:{site.port}/", environ={"ALL_PROXY": "socks4://127.0.0.1:1"})
    assert "proxy variable" in reply.meta.note
    assert not site.requests


async def test_a_good_page_calls_no_provider_and_a_wall_goes_down_the_chain(installation, simulator, site):
    wall = (
        "<html><title>Just a moment...</title><body>Enable JavaScript and cookies to continue</body></html>"
    )
    site.pages = {"/good": text("A good page."), "/wall": Reply(403, wall)}
    installation.configure("tinyfish", "tavily", network={"proxy": site.url})
    async with installation.gateway(resolver=unresolvable, without=["browser"]) as gateway:
        assert (await gateway.fetch("http://far.example/good")).meta.provider_used == "local"
        assert not simulator["tinyfish"].requests + simulator["tavily"].requests

        simulator["tinyfish"].fail("page_blocked")
        reply = await gateway.fetch("http://far.example/wall")
        assert (reply.meta.provider_used, trail(reply)) == ("tavily", ["local:blocked", "tinyfish:blocked"])

        network = {"proxy": site.url, "public": ["far.example"]}
        installation.configure("tavily", network=network, prefer={"fetch": "tavily"})
        simulator["tavily"].fail("server_error")
        reply = await gateway.fetch("http://far.example/good")
        assert (reply.meta.provider_used, trail(reply)) == ("local", ["tavily:server_error"])


async def test_a_redirect_keeps_the_cookies_that_can_be_sent_back(site):
    site.pages = {
        "/": redirect("/next", set_cookie="city=北京"),
        "/next": redirect("/last", set_cookie="seen=1"),
        "/last": text("Arrived."),
    }
    assert (await fetch(site.url)).content == "Arrived."
    assert site.requests[-1][1]["cookie"] == "seen=1"


async def test_a_redirect_to_an_impossible_port_is_the_sites_fault(site):
    site.pages["/"] = redirect("http://127.0.0.1:99999/")
    assert "invalid address" in (await fetch(site.url)).meta.note


async def test_our_requests_stay_out_of_httpxs_log_and_the_applications_own_are_untouched(site, caplog):
    caplog.set_level("DEBUG")
    site.pages["/ours"] = redirect("/next?sig=abcdef123456")
    await fetch(f"{site.url}/ours")
    assert len(site.requests) == 2
    assert "/ours" not in caplog.text
    assert "abcdef123456" not in caplog.text

    async with httpx.AsyncClient(verify=False) as own:
        await own.get(f"{site.url}/?token=abcdef123456")
    [record] = [record for record in caplog.records if record.name == "httpx"]
    assert record.args[1] == f"{site.url}/?token=abcdef123456"
