"""Servers that bend HTTP or stop half way. What a browser reads is read, and a part is called a part."""

import asyncio
import gzip
import json
import os
import shutil
import subprocess
import sys
import zlib
from contextlib import asynccontextmanager

import pytest

from search_failover import CallFailed, Gateway
from search_failover_local import engine
from tests.local.pages import story
from tests.net.rig import resolver, serving, silent
from tests.simulator import Reply

CONFIG = {"providers": ["local"], "network": {"allow": ["127.0.0.1"]}}
TEXT = b"High water is at noon."
OK, PLAIN, HTML = b"HTTP/1.1 200 OK", b"Content-Type: text/plain", b"Content-Type: text/html"
PAGE = f"<!doctype html><html><body><article>{story(12)}</article></body></html>".encode()
CUT = "may be incomplete"


def raw(*lines, body=b""):
    return b"\r\n".join([*lines, b"", body])


def sized(*lines, body=TEXT):
    return raw(*lines, b"Content-Length: %d" % len(body), body=body)


def chunked(body, end=b"\r\n"):
    return end.join([b"%x" % len(body), body, b"0", b"", b""])


def flushed(body):
    compressor = zlib.compressobj(wbits=31)
    return compressor.compress(body) + compressor.flush(zlib.Z_SYNC_FLUSH)


def moved(*lines, body=b""):
    return raw(b"HTTP/1.1 302 Found", b"Location: /next", *lines, body=body)


@asynccontextmanager
async def visiting(reply, config=CONFIG, afterwards=None):
    """Yields a gateway, a URL that gets `reply`, and the requests. `/next` is an ordinary page."""
    requests = []

    async def handler(reader, writer):
        requests.append(head := (await reader.readuntil(b"\r\n\r\n")).decode())
        if head.startswith("GET /next "):
            writer.write(sized(OK, PLAIN, b"Connection: close"))
            return
        writer.write(reply)
        await writer.drain()
        if afterwards:
            await afterwards(reader, writer)

    async with (
        serving(handler) as port,
        Gateway(config, plugins=[engine], discover=False, resolver=resolver) as gateway,
    ):
        yield gateway, f"http://127.0.0.1:{port}/page", requests


async def fetched(reply, **options):
    async with visiting(reply, **options) as (gateway, url, _):
        return await gateway.fetch(url)


CHUNKED = b"Transfer-Encoding: chunked"
SPACED = sized(OK, PLAIN, b"X-Frame-Options : DENY")
BENT = {
    "space before a colon": SPACED,
    "space in a name": sized(OK, PLAIN, b"X Powered By: PHP"),
    "chunked twice": raw(OK, PLAIN, CHUNKED, CHUNKED, body=chunked(TEXT)),
    "bare line feeds in chunks": raw(OK, PLAIN, CHUNKED, body=chunked(TEXT, b"\n")),
    "two spaces in the status line": sized(b"HTTP/1.1  200 OK", PLAIN),
    "no space in the status line": sized(b"HTTP/1.1 200OK", PLAIN),
    "200 kB of headers": sized(OK, PLAIN, *[b"X-Padding: " + b"a" * 2000] * 100),
    "gzip twice": sized(OK, PLAIN, b"Content-Encoding: gzip, gzip", body=gzip.compress(gzip.compress(TEXT))),
    "deflate, then gzip": sized(
        OK, PLAIN, b"Content-Encoding: deflate, gzip", body=gzip.compress(zlib.compress(TEXT))
    ),
    "gzip with no trailer": sized(OK, PLAIN, b"Content-Encoding: gzip", body=gzip.compress(TEXT)[:-8]),
    "gzip with half a trailer": sized(OK, PLAIN, b"Content-Encoding: gzip", body=gzip.compress(TEXT)[:-3]),
    "gzip never finished": sized(OK, PLAIN, b"Content-Encoding: gzip", body=flushed(TEXT)),
    "deflate with no checksum": sized(OK, PLAIN, b"Content-Encoding: deflate", body=zlib.compress(TEXT)[:-4]),
    "a redirect that is cut": moved(b"Content-Length: 99", b"Connection: close", body=b"Moved"),
    "a redirect that is not gzip": moved(b"Content-Length: 5", b"Content-Encoding: gzip", body=b"Moved"),
    "a redirect with bad chunks": moved(CHUNKED, b"Connection: close", body=b"Moved\r\n"),
    "Location twice": moved(b"Location: /next", b"Content-Length: 0", b"Connection: close"),
}


@pytest.mark.parametrize("reply", BENT.values(), ids=BENT)
async def test_what_curl_reads_is_read(reply):
    async with visiting(reply) as (gateway, url, requests):
        page = await gateway.fetch(url)
        assert (page.content, page.meta.note) == (TEXT.decode(), None)
        assert len(requests) <= 3
        assert all("user-agent: search-failover/" in request.lower() for request in requests)
        assert not any("sec-ch-ua" in request.lower() for request in requests)


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
@pytest.mark.parametrize("name", BENT)
async def test_curl_does_read_it(name):
    async with visiting(BENT[name]) as (_, url, _):
        command = ["curl", "-q", "--silent", "--location", "--compressed", "--noproxy", "*", url]
        done = await asyncio.to_thread(subprocess.run, command, capture_output=True, timeout=30)
    assert done.stdout == TEXT


async def test_a_redirect_is_followed_without_waiting_for_its_body():
    assert (await fetched(moved(b"Content-Length: 99"), afterwards=silent)).content == TEXT.decode()


async def test_a_secret_url_is_requested_once_and_no_header_is_quoted():
    async with visiting(sized(OK, b"Set-Cookie : session=hunter2")) as (gateway, url, requests):
        with pytest.raises(CallFailed) as failed:
            await gateway.fetch(f"{url}?token=a1b2c3d4e5f6")
    assert len(requests) == 1
    assert "hunter2" not in failed.value.reply.model_dump_json()


@pytest.mark.parametrize(
    "reply",
    [
        b"Set-Cookie: session=hunter2\r\n\r\n",
        raw(OK, CHUNKED, body=b"1\r\na\r\nSet-Cookie: session=hunter2\r\n\r\n"),
        sized(b"HTTP/1.1 302 Found", b"Location: http://example.com:hunter2/"),
    ],
    ids=["status line", "chunk", "Location"],
)
async def test_an_error_quotes_nothing_of_a_malformed_reply(reply):
    with pytest.raises(CallFailed) as failed:
        await fetched(reply)
    assert "hunter2" not in failed.value.reply.model_dump_json()


async def test_a_status_line_with_no_version_is_called_invalid():
    with pytest.raises(CallFailed, match="not valid HTTP"):
        await fetched(sized(b"HTTP/200 OK", PLAIN))


async def test_the_second_try_keeps_to_the_size_limit():
    with pytest.raises(CallFailed, match="over 20 MB"):
        await fetched(raw(OK, PLAIN, b"A B: c", b"Content-Length: 30000000", body=TEXT))


async def test_the_second_try_is_guarded(site):
    reply = sized(b"HTTP/1.1 302 Found", b"A B: c", b"Location: " + site.url.encode())
    async with visiting(reply, {**CONFIG, "network": {"allow": ["bent.example"]}}) as (
        gateway,
        url,
        requests,
    ):
        with pytest.raises(CallFailed, match="private address"):
            await gateway.fetch(url.replace("127.0.0.1", "bent.example"))
    assert (len(requests), site.requests) == (2, [])


@pytest.mark.parametrize(
    ("status", "said", "contact", "advised"),
    [
        (b"403 Forbidden", b"Please set a user-agent.", None, True),
        (b"429 Too Many Requests", b"Tell the Wikimedia administrators.", None, True),
        (b"429 Comply with the User-Agent policy", b"", None, True),
        (b"429 Too Many Requests", b"See our User-Agent policy.", "me@example.org", False),
        (b"429 Too Many Requests", b"Slow down.", None, False),
        (b"404 Not Found", b"Wikimedia has no such page.", None, False),
    ],
)
async def test_a_site_that_wants_a_contact_gets_the_setting_named(status, said, contact, advised):
    config = {**CONFIG, "network": {**CONFIG["network"], "contact": contact}}
    with pytest.raises(CallFailed) as failed:
        await fetched(sized(b"HTTP/1.1 " + status, PLAIN, body=said), config=config)
    assert ("network.contact" in str(failed.value)) == advised


@pytest.mark.parametrize("value", [b"0; url=/next", b"0;URL='next'", b"3, /next"])
async def test_a_refresh_header_is_followed(value):
    assert (await fetched(sized(OK, HTML, b"Refresh: " + value, body=b""))).content == TEXT.decode()


@pytest.mark.parametrize(
    "value", [b"0", b"0; url=/page", b"5; url=/next", b"600; url=/next", b"0; url=app:x"]
)
async def test_a_page_that_reloads_itself_or_moves_on_later_is_read(value):
    assert (await fetched(sized(OK, HTML, b"Refresh: " + value, body=PAGE))).url.endswith("/page")


HALF = PAGE[: len(PAGE) // 2]
ETAG = b'ETag: "1"'
SHORT = raw(OK, HTML, ETAG, b"Content-Length: %d" % len(HALF), body=PAGE)
PARTS = {
    "closed half way": raw(OK, HTML, ETAG, body=HALF),
    "closed inside a tag": raw(OK, HTML, ETAG, body=b"<p>High water.</p><a href='/ne"),
    "closed inside a paragraph": raw(OK, HTML, ETAG, body=b"<p>High water.</p><p>Low water is at"),
    "short length": SHORT,
    "short length, through curl": SHORT.replace(ETAG, ETAG + b"\r\nA B: c"),
    "206": sized(b"HTTP/1.1 206 Partial", HTML, ETAG, b"Content-Range: bytes 0-99/5000", body=HALF),
}


@pytest.mark.parametrize("reply", PARTS.values(), ids=PARTS)
async def test_a_part_is_called_a_part_and_never_served_again(reply):
    async with visiting(reply) as (gateway, url, requests):
        for _ in range(2):
            before = len(requests)
            assert CUT in (await gateway.fetch(url, query="water")).meta.note
            assert len(requests) > before


async def test_surplus_that_comes_in_a_later_packet_is_noticed():
    async def rest(reader, writer):
        await asyncio.sleep(0.005)
        writer.write(PAGE[len(HALF) :])

    page = await fetched(sized(OK, HTML, b"Connection: close", body=HALF), afterwards=rest)
    assert CUT in page.meta.note


WHOLES = {
    "closed at the end": raw(OK, HTML, body=PAGE + b"\n<!-- 12 ms -->"),
    "no </html>": raw(OK, HTML, body=PAGE.removesuffix(b"</body></html>")),
    "no end tags": raw(OK, HTML, body=b"<title>Tides</title><p>High water<p>Low water"),
    "an unclosed div": raw(OK, HTML, body=PAGE.replace(b"<article>", b"<div><article>")),
    "tags in a script": raw(OK, HTML, body=b"<p>High water.</p><script>a = '<div>'; b < c</script>"),
    "text": raw(OK, PLAIN, body=b"if a <b"),
    "sloppy, with a length": sized(OK, HTML, body=HALF),
    "sloppy, in finished gzip": raw(OK, HTML, b"Content-Encoding: gzip", body=gzip.compress(HALF)),
    "a stray line break": sized(OK, HTML, body=PAGE) + b"\r\n",
    "206 of everything": sized(b"HTTP/1.1 206 Partial", PLAIN, b"Content-Range: bytes 0-21/22"),
}


@pytest.mark.parametrize("reply", WHOLES.values(), ids=WHOLES)
async def test_a_whole_page_gets_no_note(reply):
    assert (await fetched(reply)).meta.note is None


async def test_gzip_that_stops_with_its_connection_is_a_failure():
    with pytest.raises(CallFailed, match="cut off"):
        await fetched(raw(OK, PLAIN, b"Content-Encoding: gzip", body=flushed(TEXT)))


@pytest.mark.parametrize(("build", "revalidated"), [(sized, True), (raw, False)])
async def test_a_body_that_ended_only_by_a_close_is_not_revalidated(build, revalidated):
    requests = []

    async def proxy(reader, writer):
        requests.append((await reader.readuntil(b"\r\n\r\n")).lower())
        writer.write(build(OK, PLAIN, ETAG, b"Cache-Control: max-age=0", b"Connection: close", body=TEXT))

    async with serving(proxy) as port:
        config = {"providers": ["local"], "network": {"proxy": f"http://127.0.0.1:{port}"}}
        async with Gateway(config, plugins=[engine], discover=False, resolver=resolver) as gateway:
            for _ in range(2):
                await gateway.fetch("http://far.example/tides")
    assert (b"if-none-match" in requests[1]) == revalidated


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_reads_a_large_page_after_its_parent_has(site, tmp_path):
    # Large enough for the converter's threads, and for core's.
    site.pages["/"] = Reply(200, f"{'<i></i>' * 6000}{story(1400)}", {"content-type": "text/html"})
    (tmp_path / "config.json").write_text(json.dumps(CONFIG))
    program = f"""
import os, signal, search_failover
os.environ["SEARCH_FAILOVER_CONFIG"] = {str(tmp_path / "config.json")!r}
assert search_failover.fetch("{site.url}/").total_chars > 100_000
if not os.fork():
    signal.alarm(20)
    search_failover.fetch("{site.url}/")
    os._exit(0)
assert os.wait()[1] == 0
"""
    subprocess.run([sys.executable, "-W", "ignore", "-c", program], check=True, timeout=50)
