"""What goes wrong on a real laptop, over real connections on loopback."""

import socket
import time

import pytest

from search_failover import Gateway
from tests.simulator import Reply
from tests.support.fakes import outcome, trail
from tests.support.site import text

LOCAL = {"providers": [], "network": {"allow": ["127.0.0.1"]}}


@pytest.fixture
def nowhere():
    """An address that refuses connections."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{closed.getsockname()[1]}"


async def test_a_dead_proxy_spends_no_quota_and_cools_nobody(installation, nowhere):
    installation.configure(
        *({"name": name, "base_url": f"https://{name}.example"} for name in ("bocha", "tavily"))
    )
    installation.environ["HTTPS_PROXY"] = nowhere
    async with installation.gateway() as gateway:
        for number in range(40):
            reply = await outcome(gateway.search(f"q{number}"))
        used = [
            provider
            for provider in (await gateway.status()).providers
            if provider.name in ("bocha", "tavily")
        ]
    assert trail(reply) == ["bocha:network", "tavily:network"]
    assert "the network is down" in reply.meta.note
    assert {(provider.state, provider.used_requests) for provider in used} == {("active", 0)}


async def test_a_request_that_arrived_counts_even_if_its_connection_then_drops(
    installation, simulator, nowhere
):
    installation.configure({"name": "bocha", "base_url": nowhere}, "tavily")
    simulator["tavily"].fail("drop")
    async with installation.gateway() as gateway:
        reply = await outcome(gateway.search("q"))
        counts = {provider.name: provider.used_requests for provider in (await gateway.status()).providers}
    assert (counts["bocha"], counts["tavily"]) == (0, 1)
    assert "network is down" not in reply.meta.note


async def test_a_large_page_that_keeps_arriving_outlasts_the_engines_timeout(site):
    def steadily(handler):
        handler.wfile.write(text("").head(60 * 20_000))
        for _ in range(60):
            handler.wfile.write(b"a word.\n\n" * 2222 + b"\n\n")
            time.sleep(0.025)

    site.pages["/"] = steadily
    async with Gateway({**LOCAL, "defaults": {"timeout_ms": 1000}}, environ={}) as gateway:
        assert (await gateway.fetch(site.url)).total_chars > 1_190_000


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (
            Reply(400, {"error": "sort must be asc or desc"}),
            'answered 400: {"error": "sort must be asc or desc"}',
        ),
        (
            Reply(
                404,
                "<h1>Gone away</h1><p>It is now under <a href='/v2'>v2</a>.</p>",
                {"content-type": "text/html"},
            ),
            "404: Gone away It is now under v2.",
        ),
        (Reply(500, b"\x00\x01\x02" * 99), "(the site answered 500)"),
    ],
    ids=["json", "html", "binary"],
)
async def test_an_error_status_brings_the_start_of_the_sites_message(site, reply, words):
    site.pages["/"] = reply
    async with Gateway(LOCAL, environ={}) as gateway:
        assert words in (await outcome(gateway.fetch(site.url))).meta.note


@pytest.mark.parametrize(("status", "content"), [(403, "Welcome."), (401, ""), (429, "")])
async def test_local_asks_under_its_own_name_and_as_a_browser_only_after_a_wall(site, status, content):
    def by_name(handler):
        reply = text("Welcome.") if "Chrome" in handler.headers["user-agent"] else Reply(status, "No.")
        handler.wfile.write(reply.head(len(reply.content())) + reply.content())

    site.pages["/"] = by_name
    async with Gateway(LOCAL, environ={}, without=["browser"]) as gateway:
        assert (await outcome(gateway.fetch(site.url))).content == content
    assert site.requests[0][1]["user-agent"].startswith("search-failover/")
    assert len(site.requests) == 1 + bool(content)
