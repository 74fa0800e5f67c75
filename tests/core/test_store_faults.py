"""A store that is damaged, locked, read-only, full or from the future never fails a search."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from search_failover import GatewayError, Quota
from tests.support.clock import virtual_time
from tests.support.fakes import engine, gateway_with, outcome, trail


@pytest.fixture
def ledger(home):
    home.mkdir()
    return home / "ledger.sqlite3"


@pytest.fixture
def open_gateway(home, clock):
    only = engine("a", quota=Quota("monthly", 5))
    return lambda: gateway_with(only, environ={"SEARCH_FAILOVER_HOME": str(home)}, clock=clock)


async def used(gateway):
    return (await gateway.status()).providers[0].used_requests


@pytest.mark.parametrize("keep", [0, 4096])
@virtual_time
async def test_a_damaged_file_is_set_aside_and_counting_goes_on(ledger, open_gateway, keep):
    async with open_gateway() as gateway:
        await gateway.search("before")
    damaged = ledger.read_bytes()[:keep].ljust(ledger.stat().st_size, b"\xff")
    ledger.write_bytes(damaged)
    async with open_gateway() as gateway:
        assert "in memory" in (await gateway.search("during")).meta.note
    async with open_gateway() as gateway:
        assert (await gateway.search("after")).meta.note is None
        assert await used(gateway) == 2
    assert ledger.with_suffix(".sqlite3.damaged").read_bytes() == damaged


@virtual_time
async def test_a_locked_store_keeps_its_limit_from_memory_and_gets_the_counts_back(ledger, open_gateway):
    async with open_gateway() as gateway, open_gateway() as other:
        await gateway.search("one")
        await other.search("two")
        with closing(sqlite3.connect(ledger, isolation_level=None)) as lock:
            lock.execute("BEGIN EXCLUSIVE")
            replies = [await outcome(gateway.search(f"locked {n}")) for n in range(4)]
            with pytest.raises(GatewayError, match="not saved"):
                await gateway.reset(counts=True)
        assert list(map(trail, replies)) == [[], [], [], ["a:skipped:quota_local"]]
        assert all("locked" in reply.meta.note for reply in replies)
        await asyncio.sleep(3)
        assert await used(other) == await used(gateway) == 5
        assert (await gateway.status()).config.warnings == []


@pytest.mark.parametrize(
    ("pragma", "message"), [("query_only = 1", "readonly"), ("max_page_count = 1", "full")]
)
@virtual_time
async def test_a_read_only_or_full_store_goes_on_from_its_counts(
    ledger, open_gateway, monkeypatch, pragma, message
):
    async with open_gateway() as gateway:
        await gateway.search("before")
    connect = sqlite3.connect

    def restricted(path, **options):
        db = connect(path, **options)
        # File modes do not bind root, so SQLite itself is told to refuse.
        db.execute(f"PRAGMA {pragma if path == ledger else 'user_version'}")
        return db

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", restricted)
        async with open_gateway() as gateway:
            replies = [await outcome(gateway.search(f"q{n}", max_results=20)) for n in range(5)]
    assert [bool(reply.results) for reply in replies] == [True] * 4 + [False]
    assert any(message in (reply.meta.note or "") for reply in replies)


@virtual_time
async def test_a_folder_that_cannot_be_made_fails_no_search(tmp_path):
    (tmp_path / "file").touch()
    async with gateway_with(
        engine("a"), environ={"SEARCH_FAILOVER_HOME": str(tmp_path / "file/home")}
    ) as gateway:
        assert "in memory" in (await gateway.search("q")).meta.note
        assert (await gateway.search("q")).meta.cache_hit


@virtual_time
async def test_a_newer_format_is_left_untouched(ledger, open_gateway):
    with closing(sqlite3.connect(ledger)) as db:
        db.execute("PRAGMA user_version = 99")
    before = ledger.read_bytes()
    async with open_gateway() as gateway:
        assert "upgrade" in (await gateway.search("q")).meta.note
    assert ledger.read_bytes() == before


@virtual_time
async def test_the_file_stays_bounded_over_years(ledger, home, clock):
    options = {"config": {"cache": {"max_entries": 20}}, "environ": {"SEARCH_FAILOVER_HOME": str(home)}}
    sizes = []
    for _ in range(2):
        async with gateway_with(engine("a", quota=Quota("daily", 5)), clock=clock, **options) as gateway:
            for day in range(400):
                clock.advance(86400)
                await gateway.search(f"q{day}")
        sizes.append(ledger.stat().st_size)
    assert sizes[0] == sizes[1] < 100_000
