"""A page is never older than its site allows, and parts of two versions are never joined in silence."""

import sqlite3
from contextlib import closing

import pytest

from search_failover import Gateway, NetworkError, Page
from search_failover.hosting import current_caller
from tests.simulator import Reply
from tests.support.clock import virtual_time
from tests.support.fakes import FakeFetch, engine, gateway_with, outcome, public_resolver
from tests.support.site import redirect, text

URL = "http://news.example/page"
LONG = "\n\n".join(f"Paragraph {number} of the {{0}} version." for number in range(40))


@pytest.fixture
def process(site, clock, home):
    """A gateway as a new process would have it, to which `site` is any public host."""
    config = {"providers": [], "network": {"proxy": site.url, "allow": ["127.0.0.1"]}}
    environ = {"SEARCH_FAILOVER_HOME": str(home)}
    return lambda: Gateway(config, environ=environ, resolver=public_resolver, clock=clock)


@pytest.fixture
def command(process):
    async def fetch(url=URL, **arguments):
        async with process() as gateway:
            return await outcome(gateway.fetch(url, **arguments))

    return fetch


def stored(home):
    with closing(sqlite3.connect(home / "ledger.sqlite3")) as db:
        return b"".join(value for (value,) in db.execute("SELECT value FROM answers"))


@pytest.mark.parametrize(
    ("headers", "reused_at"),
    [
        ({}, [10, 100]),
        ({"cache_control": "max-age=60"}, [10]),
        ({"cache_control": "public, max-age=600", "age": "550"}, [10]),
        ({"cache_control": "max-age=999999"}, [10, 100]),
        ({"cache_control": "No-Cache"}, []),
        ({"cache_control": "no-store"}, []),
        ({"pragma": "no-cache"}, []),
        ({"expires": "0"}, []),
        ({"date": "Sat, 02 Jan 2027 12:00:00 GMT", "expires": "Sat, 02 Jan 2027 12:01:00 GMT"}, [10]),
    ],
    ids=str,
)
async def test_the_site_can_only_shorten_the_time_that_a_page_is_reused(
    site, process, clock, headers, reused_at
):
    site.pages["/page"] = text("queued", **headers)
    async with process() as gateway:
        for age in (10, 100, 4000):
            await gateway.fetch(f"{URL}?{age}")
            clock.advance(age)
            meta = (await gateway.fetch(f"{URL}?{age}")).meta
            assert meta.cache_hit == (age in reused_at)
            assert meta.age_s == (pytest.approx(age, abs=5) if meta.cache_hit else None)


@pytest.mark.parametrize("directive", ["private", "no-store"])
async def test_a_private_page_is_not_written_to_disk_and_retires_a_public_one(site, command, home, directive):
    site.pages["/page"] = text("for anyone", cache_control="max-age=0")
    await command()
    site.pages["/page"] = text("for you alone", cache_control=directive)
    assert (await command()).content == "for you alone"
    assert b"for " not in stored(home)


@pytest.mark.parametrize(
    ("validator", "condition"), [("etag", "if-none-match"), ("last_modified", "if-modified-since")]
)
async def test_an_expired_page_is_revalidated(site, command, validator, condition):
    site.pages["/page"] = text("The text.", cache_control="no-cache", **{validator: '"v1"'})
    await command()
    site.pages["/page"] = Reply(304, "")
    assert (await command()).content == "The text."
    assert [headers.get(condition) for _, headers in site.requests] == [None, '"v1"']


async def test_a_captive_portals_page_does_not_outlive_the_portal(site, command):
    site.pages = {"/page": redirect("http://portal.example/welcome"), "/welcome": text("Accept our terms.")}
    await command()
    site.pages["/page"] = text("The news.")
    assert (await command()).content == "The news."


@pytest.mark.parametrize(
    ("loopback", "directive", "downloads"), [(True, "max-age=600", 2), (False, "no-store", 4)]
)
async def test_a_plain_fetch_always_downloads_but_a_snapshot_serves_later_parts(
    site, process, loopback, directive, downloads
):
    site.pages["/page"] = text("# Top\n\n" + LONG, cache_control=directive)
    url = f"{site.url}/page" if loopback else URL
    async with process() as gateway:
        await gateway.fetch(url)
        await gateway.fetch(url, query="paragraph 7")
        await gateway.fetch(f"{url}#top")
        first = await gateway.fetch(url, max_length=100)
        later = await gateway.fetch(url, start_index=first.next_start_index)
    assert len(site.requests) == downloads
    assert (later.meta.cache_hit, later.meta.note) == (True, None)


async def test_a_fetch_without_the_cache_retires_the_cached_copy(site, command):
    site.pages["/page"] = text(LONG.format("old"))
    await command()
    site.pages["/page"] = text(LONG.format("new"))
    first = await command(use_cache=False, max_length=100)
    later = await command(start_index=first.next_start_index)
    assert "old" not in later.content + (await command()).content


@pytest.mark.parametrize("same_process", [True, False])
async def test_a_part_of_a_page_that_another_caller_has_refreshed_says_so(site, process, same_process):
    site.pages["/page"] = text(LONG.format("old"))
    async with process() as reader, process() as elsewhere:
        first = await reader.fetch(URL, max_length=100)
        site.pages["/page"] = text(LONG.format("much newer"))
        other = reader if same_process else elsewhere
        await other.fetch(URL, use_cache=False, max_length=100)
        later = await reader.fetch(URL, start_index=first.next_start_index)
    assert "much newer" in later.content
    assert "page has changed" in later.meta.note


async def test_a_command_reads_on_without_a_note_while_the_page_is_the_same(site, command):
    site.pages["/page"] = text(LONG, cache_control="max-age=0")
    first = await command(max_length=100)
    assert (await command(start_index=first.next_start_index)).meta.note is None


async def test_a_page_that_is_gone_is_not_served_in_a_later_outage(site, command, clock):
    site.pages["/page"] = text("Retracted.")
    await command()
    clock.advance(4000)
    for site.pages["/page"] in (Reply(410, ""), Reply(503, "")):
        assert (await command()).content == ""


async def test_emptying_the_cache_reaches_the_memory_of_other_processes(site, process):
    site.pages = {"/page": text("Public."), "/mine": text("Mine.", cache_control="private")}
    urls = (URL, "http://news.example/mine")
    async with process() as server, process() as command:
        for expected in (False, True):
            assert {(await server.fetch(url)).meta.cache_hit for url in urls} == {expected}
        await command.reset(cache=True)
        assert (await command.status()).cache.entries == 0
        assert {(await server.fetch(url)).meta.cache_hit for url in urls} == {False}


@virtual_time
async def test_later_parts_of_a_stale_page_stay_marked(clock):
    reader = engine("reader", kind=FakeFetch, floor=True, answer=Page(LONG))
    async with gateway_with(reader, clock=clock) as gateway:
        await gateway.fetch(URL)
        clock.advance(7200)
        reader.answer = NetworkError()
        first = await gateway.fetch(URL, max_length=100)
        later = await gateway.fetch(URL, start_index=first.next_start_index)
    assert (later.meta.stale, later.meta.age_s) == (True, 7200)
    assert "2 hours old" in later.meta.note


@virtual_time
async def test_large_pages_evict_no_search():
    reader = engine("reader", kind=FakeFetch, floor=True, answer=Page("word " * 2000))
    async with gateway_with(engine("a"), reader, config={"cache": {"max_bytes": 100_000}}) as gateway:
        await gateway.search("q")
        for number in range(30):
            await gateway.fetch(f"{URL}{number}")
        assert (await gateway.search("q")).meta.cache_hit
        assert 5 < (await gateway.status()).cache.entries < 12


@pytest.mark.parametrize(
    ("declared", "configured", "hit", "on_disk"),
    [
        ("none", None, False, False),
        ("memory", None, True, False),
        ("none", "disk", True, True),
        ("disk", "memory", True, False),
    ],
)
@virtual_time
async def test_answers_are_kept_only_as_the_providers_terms_allow(
    home, clock, declared, configured, hit, on_disk
):
    only = engine("a", retention=declared)
    config, environ = (
        {"providers": [{"name": "a", "retention": configured}]},
        {"SEARCH_FAILOVER_HOME": str(home)},
    )
    async with gateway_with(only, config=config, environ=environ, clock=clock) as gateway:
        await gateway.search("q")
        assert (await gateway.search("q")).meta.cache_hit == hit
        clock.advance(7200)
        only.answer = NetworkError()
        assert bool((await outcome(gateway.search("q"))).meta.stale) == on_disk
    assert (b"Snippet" in stored(home)) == on_disk


@pytest.mark.parametrize("header", ["no-store, private", "private, max-age=600"])
@pytest.mark.parametrize("arguments", [{}, {"start_index": 1}, {"query": "version"}], ids=str)
async def test_a_private_copy_belongs_to_its_caller(site, process, header, arguments):
    async def fetch_as(caller, **options):
        site.pages["/page"] = text(LONG.format(caller), cache_control=header)
        token = current_caller.set(caller)
        try:
            return (await gateway.fetch(URL, **options)).content
        finally:
            current_caller.reset(token)

    async with process() as gateway:
        await fetch_as(None)
        await fetch_as("first")
        assert "the second version" in await fetch_as("second", **arguments)
        assert "the first version" in await fetch_as("first", start_index=1)
    assert len(site.requests) == 3
