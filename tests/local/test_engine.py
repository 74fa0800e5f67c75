"""The engine, through the gateway, against a loopback site."""

import asyncio
import json
import random
import subprocess
import sys
import threading

import pytest

from search_failover import CallFailed, Gateway
from search_failover_local import engine
from tests.local.pages import pdf, sentence, story
from tests.simulator import Reply
from tests.support.site import Site, redirect

CONFIG = {"providers": ["local"], "network": {"allow": ["127.0.0.0/8"]}}
# Too large to convert in the gateway's own process.
LARGE = f"<title>Large</title>{'<i></i>' * 35_000}{story(12)}"


@pytest.fixture(scope="module")
def running_site():
    with Site() as site:
        yield site


@pytest.fixture
def site(running_site):
    running_site.pages.clear()
    running_site.requests.clear()
    return running_site


@pytest.fixture
async def gateway():
    async with Gateway(CONFIG, plugins=[engine], discover=False) as gateway:
        yield gateway


@pytest.fixture
def fetch(site, gateway):
    async def fetch(body, content_type="text/html", status=200, headers=None):
        reply = (
            body if callable(body) else Reply(status, body, {"content-type": content_type, **(headers or {})})
        )
        site.pages["/page"] = reply
        return await gateway.fetch(f"{site.url}/page")

    return fetch


async def failure(call):
    with pytest.raises(CallFailed) as failed:
        await call
    (step,) = failed.value.chain
    return f"{step.outcome}: {step.detail}"


async def test_markdown_is_asked_for_first_and_served_as_written(site, fetch):
    text = "---\ntitle: Tides\n---\n\n# High water\n\n<b>as_is</b>"
    reply = await fetch(text, "text/markdown")
    assert (reply.title, reply.content, reply.meta.provider_used) == ("Tides", text, "local")
    assert site.requests[0][1]["accept"].startswith("text/markdown, ")


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ('{"id": 12345678901234567890.10, "tag": "<b>"}', "application/json"),
        ('[{"tag": "<b>mislabelled</b>"}]', "text/html"),
        ("<html><p>source code</p>", "text/plain"),
        ("    let indented = 1", "video/mp2t"),
    ],
)
async def test_text_and_json_pass_through(fetch, body, content_type):
    assert (await fetch(body, content_type)).content == body


@pytest.mark.parametrize(
    ("text", "encoding", "meta", "content_type"),
    [
        ("朱镕基的喆", "gbk", "<meta charset=gb2312>", "text/html"),
        ("朱镕基的喆", "gbk", "<meta charset=utf-8>", "text/html; charset=GB2312"),
        ("潮の満ち引き①", "cp932", f"<!--{' ' * 2000}--><meta charset=Shift_JIS>", "text/html"),
        ("潮の満ち引き", "cp932", "", 'text/plain; charset="shift_jis"'),
        ("Приливы и отливы бывают каждый день", "cp1251", "", "text/html"),
        ("“marée”", "cp1252", "", "text/html; charset=iso-8859-1"),
        ("marée", "utf-8", "", "text/html; charset=nonsense"),
        ("marée", "utf-8-sig", "", "text/plain"),
        ("marée", "utf-8-sig", "", "text/html; charset=utf-8-sig"),
        ("marée", "utf-16", "", "text/plain"),
        ("marée", "utf-16", "<p>", "text/html; charset=gbk"),
    ],
)
async def test_legacy_encodings_are_read_as_a_browser_reads_them(fetch, text, encoding, meta, content_type):
    assert (await fetch((meta + text).encode(encoding), content_type)).content == text


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (f"<p>{'İ' * 30}</p><SCRIPT>leak()</SCRIPT><p>end", f"{'İ' * 30}\n\nend"),
        ('<p title="<script>">kept</p><p>too', "kept\n\ntoo"),
        ("<p>a &#x110000; &#99999999999999999999; b", "a � � b"),
    ],
)
async def test_markup_that_trips_a_naive_scanner_is_read_rightly(fetch, html, expected):
    assert (await fetch(html)).content == expected


async def test_a_character_split_between_chunks_is_whole(fetch):
    def drip(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n")
        for byte in "<html>潮汐".encode():
            handler.wfile.write(b"1\r\n%c\r\n" % byte)
        handler.wfile.write(b"0\r\n\r\n")

    assert (await fetch(drip)).content == "潮汐"


async def test_links_follow_the_final_address_and_never_carry_its_password(site, gateway):
    site.pages["/old"] = redirect("/stub")
    site.pages["/stub"] = Reply(
        200, '<meta http-equiv=refresh content="0; url=/v2/">', {"content-type": "text/html"}
    )
    site.pages["/v2/"] = Reply(200, "<a href=next>go</a>", {"content-type": "text/html"})
    reply = await gateway.fetch(site.url.replace("//", "//ana:secret@") + "/old")
    assert (reply.url, reply.content) == (f"{site.url}/v2/", f"[go]({site.url}/v2/next)")


async def test_endless_refreshing_is_given_up(site, fetch):
    site.pages["/back"] = redirect("/page")
    assert "keeps refreshing" in await failure(fetch('<meta http-equiv=refresh content="0; url=/back">'))


@pytest.mark.parametrize(
    ("status", "headers", "expected"),
    [
        (404, {}, "not_found"),
        (403, {}, "blocked"),
        (500, {}, "request_error"),
        (503, {"cf-mitigated": "challenge"}, "blocked"),
        (202, {"x-amzn-waf-action": "challenge"}, "blocked"),
    ],
)
async def test_an_error_page_is_never_content(fetch, status, headers, expected):
    assert (await failure(fetch(story(), status=status, headers=headers))).startswith(expected)


async def test_a_wall_served_as_a_success_is_blocked(fetch):
    assert await failure(fetch('<div id="px-captcha"></div>')) == (
        "blocked: bot wall: the site asks for a captcha or a browser check"
    )


async def test_a_shell_is_served_with_a_note_when_nothing_can_render_it_unless_it_is_empty(fetch):
    shell = '<title>App</title>{}<div id="root"></div><script src="/a.js"></script>'
    reply = await fetch(shell.format('<meta name="description" content="Plan your tides.">'))
    assert (reply.content, reply.meta.fallback_chain[0].outcome) == ("Plan your tides.", "thin")
    assert "JavaScript" in reply.meta.note
    with pytest.raises(CallFailed, match=r"only part of the page.*needs JavaScript.*[Ii]nstall"):
        await fetch(shell.format(""))


@pytest.mark.parametrize(
    ("content_type", "size"), [("video/mp4", 0), ("image/png", 2000), ("text/html", 2000), ("", 2000)]
)
async def test_binary_content_is_refused_before_the_rest_arrives(fetch, content_type, size):
    answered = threading.Event()

    def stall(handler):
        head = f"HTTP/1.1 200 OK\r\ncontent-type: {content_type}\r\ncontent-length: 9000000\r\n\r\n"
        handler.wfile.write(head.encode() + random.Random(0).randbytes(size))
        answered.wait(30)

    assert "binary content" in await failure(fetch(stall))
    answered.set()


async def test_a_pdf_is_read_whatever_it_is_labelled(fetch):
    reply = await fetch(pdf(["High water", "at noon"], ["Low water"]), "application/octet-stream")
    assert reply.title == "Tide tables"
    assert reply.content == "[Page 1]\n\nHigh water\nat noon\n\n[Page 2]\n\nLow water"


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (b"%PDF-1.4 and no more", "damaged"),
        (pdf([]), "has no text"),
        (pdf(["Tide"], locked=True), "needs a password"),
    ],
    ids=["damaged", "scan", "locked"],
)
async def test_an_unreadable_pdf_says_why(fetch, body, said):
    assert said in await failure(fetch(body, "application/pdf"))


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ("é\nb\nc".encode("utf-8-sig"), "text/plain; charset=iso-8859-1"),
        ("\ufeffé\nb\nc".encode("utf-16-be"), "text/plain; charset=utf-16"),
        ("é\rb\fc", "text/plain; charset=utf-8"),
        ("<p>é<br>b<br>c", "text/html, text/html; charset=utf-8"),
        (
            '<html><head><script src="a.js"/></head><body><p>é<br/>b<br/>c</p></body></html>',
            "application/xhtml+xml",
        ),
    ],
)
async def test_oddly_written_text_reads_as_in_a_browser(fetch, body, content_type):
    assert (await fetch(body, content_type)).content == "é\nb\nc"


async def test_a_redirect_to_no_address_says_so(fetch):
    assert "invalid address" in await failure(fetch("", status=302, headers={"location": "http:page"}))


async def test_a_page_converted_in_a_thread_comes_out_the_same(fetch):
    assert (await fetch(f"{'<i></i>' * 6000}<p>{sentence('Tide')}")).content == sentence("Tide")


async def test_cancelling_a_fetch_kills_its_converter(fetch, monkeypatch):
    loop, spawned = asyncio.get_running_loop(), asyncio.Queue()

    class Watched(subprocess.Popen):
        def __init__(self, _command, **options):
            super().__init__([sys.executable, "-c", "import time; time.sleep(30)"], **options)
            loop.call_soon_threadsafe(spawned.put_nowait, self)

    monkeypatch.setattr(subprocess, "Popen", Watched)
    call = asyncio.create_task(fetch(LARGE))
    child = await asyncio.wait_for(spawned.get(), 10)
    call.cancel()
    assert await asyncio.to_thread(child.wait, 10) != 0


def test_a_plain_script_reads_a_large_page_without_loading_a_parser_or_running_twice(site, tmp_path):
    site.pages["/page"] = Reply(200, LARGE, {"content-type": "text/html"})
    (tmp_path / "config.json").write_text(json.dumps(CONFIG))
    (tmp_path / "cwd" / "turbohtml.py").write_text("raise SystemExit('imported from the working directory')")
    script = tmp_path / "script.py"
    script.write_text(
        "import os, sys, search_failover\n"
        f"os.environ['SEARCH_FAILOVER_CONFIG'] = {str(tmp_path / 'config.json')!r}\n"
        f"page = search_failover.fetch('{site.url}/page')\n"
        "print(page.title, {'turbohtml', 'pypdfium2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, script], text=True, timeout=60) == "Large set()\n"
