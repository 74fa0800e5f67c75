"""What the ledger relies on, from each kind of store."""

import asyncio

import pytest

from search_failover import Quota, RateLimited
from search_failover.plugin.discovery import Plugins
from search_failover.stores import CacheBounds, Cursor, SqliteStore
from tests.support.fakes import StorePlugin, engine, gateway_with, outcome, trail


@pytest.fixture(params=["memory", "sqlite", "redis"])
async def stores(request, tmp_path):
    """Two processes' views of one store."""
    if request.param == "memory":
        pair = [SqliteStore()] * 2
    else:
        url = request.getfixturevalue("redis").url if request.param == "redis" else None
        pair = [Plugins().open_store(url, tmp_path / "ledger") for _ in range(2)]
    yield pair
    for store in pair:
        await store.aclose()


async def put(store, key, value=b"x", *, expires=100, entries=3, most_bytes=1000, now=0):
    await store.put_answer(key, value, expires, CacheBounds(entries, most_bytes, now, keep_expired_s=50))


async def kept(store, keys):
    return "".join([key for key in keys if await store.get_answer(key)])


async def test_a_swap_writes_only_over_the_record_it_expects(stores):
    ours, theirs = stores
    assert await ours.swap("k", b"gone", b"1") == (False, None)
    assert await ours.swap("k", None, b"\x00\xff") == (True, b"\x00\xff")
    assert await theirs.swap("k", None, b"2") == (False, b"\x00\xff")
    assert await theirs.swap("k", b"other", b"2") == (False, b"\x00\xff")
    assert await theirs.swap("k", b"\x00\xff", b"2") == (True, b"2")


async def test_changes_are_those_since_the_cursor_or_all_for_another_epoch(stores):
    ours, theirs = stores
    start, nothing = await ours.changes(None)
    await theirs.swap("a", None, b"1")
    await theirs.swap("账户", None, b"1")
    middle, both = await ours.changes(start)
    await theirs.swap("a", b"1", b"2")
    end, one = await ours.changes(middle)
    assert (nothing, both, one) == ({}, {"a": b"1", "账户": b"1"}, {"a": b"2"})
    assert start.epoch == end.epoch
    assert start.revision < middle.revision < end.revision
    assert await ours.changes(end) == (end, {})
    assert await ours.changes(Cursor("another", 99)) == (end, {"a": b"2", "账户": b"1"})


async def test_racing_writers_lose_no_update(stores):
    async def add_one(store):
        swapped, current = False, None
        while not swapped:
            swapped, current = await store.swap("n", current, b"%d" % (int(current or 0) + 1))

    await asyncio.gather(*(add_one(store) for store in stores * 15))
    assert (await stores[0].changes(None))[1] == {"n": b"30"}


async def test_a_full_cache_evicts_the_expired_and_then_the_least_recently_used(stores):
    ours, theirs = stores
    await put(ours, "a")
    await put(ours, "b")
    await put(ours, "c", expires=10)
    assert await theirs.get_answer("a") == b"x"
    await put(theirs, "d", now=20)
    await put(ours, "e", now=20)
    assert await kept(ours, "abcde") == "ade"
    assert await theirs.count_answers() == 3


async def test_the_cache_is_bounded_in_bytes_and_a_replaced_answer_counts_once(stores):
    store = stores[0]
    for key in "aaab":
        await put(store, key, b"\xff" * 500)
    assert await kept(store, "ab") == "ab"
    await put(store, "c")
    assert await kept(store, "abc") == "bc"
    await put(store, "d", b"x" * 1001)
    assert await store.count_answers() == 0


async def test_an_expired_answer_is_kept_for_a_while(stores):
    store = stores[0]
    await put(store, "a", expires=10.5)
    await put(store, "b", now=60)
    assert await kept(store, "ab") == "ab"
    await put(store, "c", now=61)
    assert await kept(store, "abc") == "bc"


async def test_gateways_on_one_store_share_limit_cooling_cache_and_reset(stores):
    busy = engine("busy", delay=0, answer=RateLimited("slow down"))
    limited = engine("limited", delay=0.01, quota=Quota("daily", 12))
    one, two = (gateway_with(busy, limited, plugins=[StorePlugin(store)]) for store in stores)
    async with one, two:
        assert trail(await one.search("first")) == ["busy:rate_limited"]
        assert (await two.search("first")).meta.cache_hit
        replies = await asyncio.gather(
            *(outcome(each.search(f"q{n}")) for n, each in enumerate([one, two] * 20))
        )
        assert sum(bool(reply.results) for reply in replies) == 11
        assert (len(busy.seen), len(limited.seen)) == (1, 12)
        await one.reset("limited", counts=True)
        assert (await two.search("last")).results
