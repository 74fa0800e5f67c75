"""A Redis that restarts, forgets, hangs or refuses never fails a search or loses a count."""

import asyncio
import logging
import signal
import sys
import time

import pytest

from search_failover import AuthFailure, CallFailed, Quota
from tests.service.servers import until
from tests.support.fakes import engine, gateway_with

pytestmark = pytest.mark.usefixtures("quick_rejoin")
PASSWORD = "hunter2-hunter2"


def on(url, **script):
    only = engine("a", **{"delay": 0, "keys": 1, "quota": Quota("monthly", 100), **script})
    return gateway_with(only, config={"store": url})


async def used(gateway):
    return (await gateway.status()).providers[0].used_requests


async def rejoined(gateway):
    async def no_warnings():
        return not (await gateway.status()).config.warnings

    await until(no_warnings)


def restart(redis):
    redis.kill()
    redis.start()


@pytest.mark.parametrize(
    "forget",
    [restart, lambda redis: redis.do("FLUSHALL"), lambda redis: redis.do("DEL", "search-failover:ledger")],
    ids=["restarted", "flushed", "evicted"],
)
async def test_counts_that_redis_forgot_are_given_back_once(redis, forget):
    async with on(redis.url) as one, on(redis.url) as two, on(redis.url) as newcomer:
        for n, gateway in enumerate([one, two, one]):
            await gateway.search(f"q{n}")
        assert await used(two) == 3
        forget(redis)
        await asyncio.gather(one.search("after"), two.search("and after"))
        await asyncio.gather(rejoined(one), rejoined(two))
        assert await used(newcomer) == 5


async def test_a_restart_from_an_old_snapshot_is_noticed_even_once_others_have_written_past_it(redis):
    async with on(redis.url) as gateway, on(redis.url) as newcomer:
        await gateway.search("saved")
        redis.do("SAVE")
        for n in range(3):
            await gateway.search(f"lost {n}")
        assert await used(gateway) == 4
        restart(redis)
        for _ in range(20):
            await newcomer.reset()
        await rejoined(gateway)
        assert await used(newcomer) == 4


async def test_a_user_kept_to_our_keys_and_safe_commands_still_notices_an_old_snapshot(redis):
    user = ("ACL", "SETUSER", "fleet", "on", ">pass/word", "~search-failover:*", "+@all", "-@dangerous")
    redis.do(*user)
    url = redis.url.replace("//", "//fleet:pass%2Fword@") + "/3"
    async with on(url) as gateway, on(url) as newcomer:
        assert (await gateway.search("saved")).meta.note is None
        redis.do("SAVE")
        await gateway.search("lost")
        restart(redis)
        redis.do(*user)
        await rejoined(gateway)
        assert await used(newcomer) == 2
        assert (await newcomer.search("saved")).meta.cache_hit


@pytest.mark.parametrize("part", ["answers", "by-use", "by-expiry"])
async def test_a_cache_with_a_part_evicted_starts_afresh(redis, part):
    async with on(redis.url) as gateway:
        await gateway.search("one")
        assert redis.do("DEL", f"search-failover:1:{part}") == 1
        await gateway.search("two")
        assert (await gateway.search("two")).meta.cache_hit
        assert (await gateway.status()).cache.entries == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGSTOP")
async def test_a_hung_redis_is_left_at_the_first_timeout_and_rejoined(redis, monkeypatch):
    monkeypatch.setattr("search_failover_redis.connection.TIMEOUT_S", 0.2)
    async with on(redis.url) as gateway, on(redis.url) as other:
        await gateway.search("before")
        redis.process.send_signal(signal.SIGSTOP)
        for reply in await asyncio.gather(*(gateway.search(f"q{n}") for n in range(10))):
            assert "did not answer in time" in reply.meta.note
        redis.process.send_signal(signal.SIGCONT)
        await rejoined(gateway)
        assert await used(other) == 11


async def test_a_stall_of_our_own_is_not_blamed_on_redis(redis, monkeypatch):
    monkeypatch.setattr("search_failover_redis.connection.TIMEOUT_S", 0.3)
    async with on(redis.url) as gateway:
        searching = asyncio.create_task(gateway.search("q"))
        for _ in range(3):
            await asyncio.sleep(0)
        time.sleep(0.35)
        assert (await searching).meta.note is None


async def test_a_connection_that_redis_closed_while_idle_is_no_outage(redis):
    async with on(redis.url) as gateway:
        await gateway.search("before")
        assert redis.do("CLIENT", "KILL", "TYPE", "normal") == 1
        await asyncio.sleep(0.02)
        assert (await gateway.search("after")).meta.note is None


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (("CONFIG", "SET", "maxmemory", "1"), "out of memory"),
        (("CONFIG", "SET", "min-replicas-to-write", "1"), "writable"),
        (("ACL", "SETUSER", "default", "-eval"), "may not run"),
        (("HSET", "search-failover:ledger", "#format", "99"), "upgrade search-failover"),
    ],
)
async def test_a_refusal_is_explained_and_fails_no_search(redis, command, words):
    redis.do(*command)
    async with on(redis.url) as gateway:
        assert words in (await gateway.search("q")).meta.note
        assert await used(gateway) == 1


@pytest.mark.parametrize(
    ("url", "words"),
    [
        (f"redis://:{PASSWORD}@HOST", "password"),
        (f"redis://HOST?password={PASSWORD}", "password"),
        (f"redis://:{PASSWORD}/x@HOST", "%-encoded"),
        (f"redis://:{PASSWORD}#x@HOST", "%-encoded"),
        (f"redis://HOST/{PASSWORD}", "URL is not like"),
        (f"redis://HOST?{PASSWORD}=1", "URL is not like"),
    ],
)
async def test_a_wrong_or_misplaced_password_is_never_shown(redis, caplog, url, words):
    caplog.set_level(logging.DEBUG, "search_failover")
    redis.do("CONFIG", "SET", "requirepass", "the right one")
    async with on(url.replace("HOST", f"127.0.0.1:{redis.port}")) as gateway:
        note = (await gateway.search("q")).meta.note
        assert words in note
        assert PASSWORD not in note + (await gateway.status()).to_json() + caplog.text


async def test_no_key_reaches_redis(redis):
    async with on(redis.url, answer=lambda seen: AuthFailure(f"{seen.key} is wrong")) as gateway:
        with pytest.raises(CallFailed):
            await gateway.search("q")
    stored = repr([redis.do("HGETALL", key) for key in redis.do("KEYS", "*")])
    assert "is wrong" in stored
    assert "a-secret-0" not in stored


async def test_without_the_extra_searches_go_on_and_say_what_to_install(monkeypatch):
    monkeypatch.delattr("search_failover_redis.open_store")
    async with on("redis://127.0.0.1:0") as gateway:
        assert "install the extra" in (await gateway.search("q")).meta.note
        assert (await gateway.search("q")).meta.cache_hit
