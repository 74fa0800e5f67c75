"""What holds for every request, whether it is sent under our own name or with Chrome's handshake."""

import asyncio
import gzip
import random
import sys
import tracemalloc
import zlib
from base64 import b64encode

import brotli
import httpx
import pytest

from search_failover import NetworkError, PageRefused
from search_failover.net import clients as clients_module
from search_failover.net.bodies import decoders_for
from search_failover.net.clients import API_REPLY, classify
from tests.net.rig import answering, network, serving, socks, tunnelling, until
from tests.support.site import redirect, text

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CODINGS = [
    pytest.param("gzip", gzip.compress, id="gzip"),
    pytest.param("deflate", zlib.compress, id="deflate"),
    pytest.param("deflate", lambda data: zlib.compress(data, wbits=-15), id="raw deflate"),
    pytest.param("br", lambda data: brotli.compress(data, quality=1), id="brotli"),
    pytest.param("zstd", lambda data: zstd.compress(data[:9]) + zstd.compress(data[9:]), id="zstd"),
]


@pytest.fixture
def get(clients, extensions):
    async def get(url, proxy=None, **settings):
        return await clients.page(network(proxy, **settings)).get(url, extensions=extensions)

    return get


@pytest.mark.parametrize(("coding", "compress"), CODINGS)
async def test_a_compressed_body_is_read_whole_or_not_at_all(get, site, coding, compress):
    words = random.Random(0).randbytes(100_000).hex().encode() + b"word " * 200_000
    packed = compress(words)
    site.pages = {
        "/": text(packed, content_encoding=coding),
        "/cut": text(packed[:-9], content_encoding=coding),
    }
    assert (await get(site.url)).content == words
    with pytest.raises(httpx.DecodingError):
        await get(f"{site.url}/cut")


@pytest.mark.parametrize(("coding", "compress"), CODINGS)
@pytest.mark.parametrize("size", [20, 256 * 1024 + 1, 512 * 1024])
def test_a_body_may_be_split_anywhere(coding, compress, size):
    packed = compress(b"a" * size)
    for step in (1, len(packed)):
        [decoder] = decoders_for(coding)
        pieces = [
            piece for at in range(0, len(packed), step) for piece in decoder.decode(packed[at : at + step])
        ]
        assert (b"".join(pieces), decoder.finished) == (b"a" * size, True)


@pytest.mark.parametrize(("coding", "compress"), CODINGS)
async def test_a_bomb_is_stopped_at_the_limit(clients, site, coding, compress):
    site.pages["/"] = text(compress(bytes(30_000_000)), content_encoding=coding)
    tracemalloc.start()
    try:
        with pytest.raises(API_REPLY.refusal, match="over 2 MB"):
            await clients.api(network(), API_REPLY).get(site.url)
        assert tracemalloc.get_traced_memory()[1] < 8_000_000
    finally:
        tracemalloc.stop()


async def test_a_bomb_inside_another_coding_is_stopped_even_if_it_decodes_to_nothing(clients, site):
    site.pages["/"] = text(
        gzip.compress(gzip.compress(b"") + bytes(3_000_000)), content_encoding="gzip, gzip"
    )
    with pytest.raises(API_REPLY.refusal, match="over 2 MB"):
        await clients.api(network(), API_REPLY).get(site.url)


@pytest.mark.parametrize("compress", [gzip.compress, zlib.compress])
def test_a_stream_is_never_complete_with_content_missing(compress):
    words = b" ".join(random.Random(0).choices([b"high", b"low", b"water", b"at", b"noon"], k=600))
    packed = compress(words)
    for size in range(11, len(packed)):
        [decoder] = decoders_for("deflate")
        decoded = b"".join(decoder.decode(packed[:size]))
        assert decoded == words or not decoder.lacks_only_ending("exact")


async def test_an_endless_body_is_stopped(get):
    async def endless(reader, writer):
        await reader.read(65536)
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        while True:
            writer.write(bytes(1_000_000))
            await writer.drain()

    async with serving(endless) as port:
        with pytest.raises(PageRefused, match="over 20 MB"):
            await get(f"http://127.0.0.1:{port}/")


async def test_a_body_that_ends_early_is_a_failure(get):
    async with serving(answering(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf")) as port:
        with pytest.raises(httpx.TransportError):
            await get(f"http://127.0.0.1:{port}/")


async def test_interim_replies_and_trailers_are_passed_over(get):
    reply = (
        b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n"
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\nLate: 1\r\n\r\n"
    )
    async with serving(answering(reply)) as port:
        response = await get(f"http://127.0.0.1:{port}/")
    assert (response.status_code, response.text, "link" in response.headers) == (200, "ok", False)


async def test_cancelling_hangs_up(get):
    seen = []

    async def wait(reader, writer):
        seen.append(await reader.read(65536))
        seen.append(await reader.read())

    async with serving(wait) as port:
        request = asyncio.create_task(get(f"http://127.0.0.1:{port}/"))
        await until(lambda: seen)
        request.cancel()
        await until(lambda: len(seen) == 2)


async def test_a_cancellation_that_comes_while_a_reply_is_closed_is_not_lost(clients, extensions, site):
    async with clients.page(network()).stream("GET", site.url, extensions=extensions) as response:
        closing = asyncio.create_task(response.aclose())
        await asyncio.sleep(0)
        cancelled = closing.cancel()
        await asyncio.wait([closing])
    assert closing.cancelled() == cancelled
    await until(lambda: len(asyncio.all_tasks()) == 1)


async def test_every_hop_is_vetted(get, site):
    site.pages["/"] = redirect(f"http://other.example:{site.port}/next")
    with pytest.raises(PageRefused):
        await get(f"http://listed.example:{site.port}/", allow=["listed.example"])
    assert [headers["host"] for _, headers in site.requests] == [f"listed.example:{site.port}"]


async def test_a_certificate_must_be_trusted_and_for_the_name(get, secure_site, monkeypatch, tmp_path):
    secure_site.pages["/"] = text("Trusted.")
    good = f"https://good.example:{secure_site.port}/"

    async def failure(url):
        with pytest.raises((httpx.TransportError, NetworkError)) as raised:
            await get(url)
        return classify(raised.value).detail

    assert "not accepted" in await failure(f"https://other.example:{secure_site.port}/")
    with monkeypatch.context() as changed:
        changed.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
        assert "SSL_CERT_FILE" in await failure(good)
        changed.delenv("SSL_CERT_FILE")
        changed.setenv("SSL_CERT_DIR", str(tmp_path / "cwd"))
        assert "not accepted" in await failure(good)
        changed.delenv("SSL_CERT_DIR")
        assert "not accepted" in await failure(good)
    assert (await get(good)).text == "Trusted."


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_https_goes_through_a_proxys_tunnel(get, secure_site, tls, scheme):
    secure_site.pages["/"], asked = text("Tunnelled."), []
    async with serving(tunnelling(asked), tls if scheme == "https" else None) as port:
        proxy = f"{scheme}://me:p%40ss@good.example:{port}"
        assert (await get(f"https://far.good.example:{secure_site.port}/", proxy)).text == "Tunnelled."
    assert asked[0].startswith(f"CONNECT far.good.example:{secure_site.port} ")
    assert f"Basic {b64encode(b'me:p@ss').decode()}" in asked[0]
    assert "proxy-authorization" not in secure_site.requests[0][1]


async def test_http_is_handed_to_a_proxy_whole(get, site):
    await get("http://far.example/a?b=1#c", f"http://me:pass@127.0.0.1:{site.port}")
    [(target, headers)] = site.requests
    assert (target, headers["proxy-authorization"]) == ("http://far.example/a?b=1", "Basic bWU6cGFzcw==")


async def test_a_socks_proxy_gets_the_password_and_the_name(get, secure_site):
    secure_site.pages["/"], asked = text("Via SOCKS."), []
    async with serving(socks(asked)) as port:
        response = await get(
            f"https://far.good.example:{secure_site.port}/", f"socks5://me:p%40ss@127.0.0.1:{port}"
        )
    assert (response.text, asked) == ("Via SOCKS.", [b"me", b"p@ss", b"far.good.example"])


async def test_only_our_settings_choose_the_proxy(get, site, closed_port, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{closed_port}")
    await get(f"http://direct.example:{site.port}/")
    monkeypatch.setenv("no_proxy", "*")
    await get("http://far.example/", site.url)
    assert [target for target, _ in site.requests] == ["/", "http://far.example/"]


async def test_a_header_cannot_smuggle_another(clients, extensions, site):
    with pytest.raises(httpx.LocalProtocolError) as raised:
        await clients.api(network(), API_REPLY).get(
            site.url, headers={"key": "k3y\r\nb: c"}, extensions=extensions
        )
    assert "k3y" not in str(raised.value)
    assert not site.requests


@pytest.mark.parametrize(
    ("contact", "project_urls", "comment"),
    [
        ("me@example.org", ["Homepage, https://home.example"], " (me@example.org)"),
        ("https://例.example/(a)\n", [], " (https://%E4%BE%8B.example/%28a%29%0A)"),
        (None, ["Issues, https://bugs.example", "Homepage, https://home.example"], " (https://home.example)"),
        (None, [], ""),
    ],
)
async def test_the_user_agent_carries_a_contact_if_there_is_one(
    clients, site, tmp_path, monkeypatch, contact, project_urls, comment
):
    folder = tmp_path / "search_failover_core-0.dist-info"
    folder.mkdir()
    (folder / "METADATA").write_text("".join(f"Project-URL: {url}\n" for url in project_urls) + "Name: x\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(clients_module, "_project_url", clients_module._project_url.__wrapped__)
    for http in (clients.page(network(contact=contact)), clients.api(network(contact=contact), API_REPLY)):
        await http.get(site.url)
        assert site.requests[-1][1]["user-agent"] == f"search-failover/{clients_module.__version__}{comment}"
