"""The daily totals, the report on them, and what counts against a token's limit."""

import asyncio
import sys
from dataclasses import asdict

import pytest
from prometheus_client.parser import text_string_to_metric_families

from search_failover import GatewayError, PageNotFound, ServerError
from search_failover_hosts.counting import add_to_daily_totals, daily_totals
from search_failover_hosts.token_file import TokenFile
from search_failover_hosts.usage import Row, UsageRecorder, report, total
from tests.benchmarks.week import GROUPINGS, figures, play_week
from tests.service.servers import until
from tests.support.clock import Clock, virtual_time
from tests.support.fakes import HANG, FakeFetch, engine, gateway_with, outcome

DAY = 86400


def recording(*engines, config=None, **options):
    recorder = UsageRecorder("(test)")
    recorder.gateway = gateway_with(*engines, config=config or {}, plugins=[recorder], **options)
    return recorder.gateway


async def rows(gateway, by="engine", days=7):
    await asyncio.sleep(1)
    return report(await daily_totals(gateway, days), by)


async def test_a_week_on_two_replicas_matches_the_simulators_counts(installation):
    truth = await play_week(installation, calls_a_day=12)
    async with installation.gateway() as gateway:
        days = await daily_totals(gateway, 7)
    for by in GROUPINGS:
        reported = {row.pop("name"): row for row in map(asdict, report(days, by))}
        assert figures(reported) == figures(truth[by])
    assert all(asdict(total(days)).values())


@virtual_time
async def test_another_process_sees_a_call_within_a_second():
    async with recording(engine("a")) as one, recording(engine("a")) as other:
        await one.search("q")
        await one.search("q")
        assert await rows(other, "token") == [Row("(test)", calls=2, requests=1, cached=1)]


@virtual_time
async def test_cost_follows_the_declared_price_and_then_the_configs():
    for entry, each in [({}, 0.01), ({"price": 0.5}, 0.5), ({"price": 0}, 0)]:
        paid = engine("paid", opt_in=True, price=0.01, cost=lambda self, request, options: 2)
        config = {"providers": [{"name": "paid", **entry}], "store": "memory"}
        async with recording(paid, config=config) as gateway:
            await gateway.search("one")
            paid.answer = ServerError("down")
            await outcome(gateway.search("two"))
            assert (await rows(gateway))[0].cost == 2 * each


@virtual_time
async def test_a_hedge_that_wins_is_a_rescue_and_one_that_loses_is_not():
    slow = engine("slow", delay=lambda seen: HANG if seen.request.query == "hangs" else 4, timeout_ms=25_000)
    async with recording(slow, engine("spare", delay=3)) as gateway:
        await gateway.search("late")
        await gateway.search("hangs")
    # Closing stopped the hung request, which still counts.
    async with recording() as gateway:
        assert await rows(gateway) == [
            Row("slow", calls=1, requests=2),
            Row("spare", calls=1, requests=2, rescued=1),
        ]


@virtual_time
async def test_a_missing_page_fails_the_call_but_not_the_engine():
    async with recording(engine("a", kind=FakeFetch, answer=PageNotFound("gone"))) as gateway:
        await outcome(gateway.fetch("https://example.com/gone"))
        assert await rows(gateway) == [Row("a", requests=1), Row("(none)", calls=1, failed_calls=1)]


@virtual_time
async def test_a_day_is_kept_for_90_days_and_no_longer(clock):
    async with recording(engine("a"), clock=clock) as gateway:
        for days, calls in [(0, 1), (89, 2), (1, 2), (90, 1)]:
            clock.advance(days * DAY)
            await gateway.search("q", use_cache=False)
            assert [row.calls for row in await rows(gateway, days=90)] == [calls]
        clock.advance(90 * DAY)
        assert await rows(gateway, days=90) == []


async def test_totals_outlast_a_redis_restart_and_are_not_shown_as_zero_meanwhile(redis, quick_rejoin):
    clock, one_call = Clock(), {"engine/a": {"calls": 1}}
    one, two = (gateway_with(config={"store": redis.url}, clock=clock) for _ in range(2))

    async def all_are_counted():
        try:
            return total(await daily_totals(one, 1)).calls == 4
        except GatewayError:
            return False

    async with one, two:
        for gateway in (one, two):
            await add_to_daily_totals(gateway, one_call)
        await daily_totals(one, 1)
        redis.kill()
        for gateway in (one, two):
            await add_to_daily_totals(gateway, one_call)
        with pytest.raises(GatewayError, match="store is unavailable"):
            await daily_totals(one, 1)
        redis.start()
        await until(all_are_counted)


async def test_a_limit_counts_each_query_engine_and_url_and_refuses_before_sending(
    service, web, site, simulator
):
    tokens, urls = TokenFile(), [f"{site.url}/{path}" for path in ("short", "long", "a", "b")]
    token = tokens.add("app", 3)
    wide = {"query": "a", "more_queries": ["b", "a"], "provider": "brave,tavily"}
    async with service() as http:
        http.headers["authorization"] = f"Bearer {token}"

        async def used():
            credits = (await http.get("/v2/team/credit-usage")).json()["data"]
            return credits["planCredits"] - credits["remainingCredits"]

        for path, body in [
            ("/v1/search", wide),
            ("/v1/fetch", {"url": urls[0], "more_urls": urls[1:]}),
            ("/tavily/extract", {"urls": [*urls, "not a URL"]}),
        ]:
            refused = await http.post(path, json=body)
            assert refused.status_code == 429 and "counts as 4" in refused.text and "3 left" in refused.text
        assert (await used(), web.requests, simulator["brave"].requests, site.requests) == (0, [], [], [])

        await http.post("/v1/search", json={"query": "tides", "read": 3})
        await http.post("/tavily/search", json={"query": "moon", "include_raw_content": True})
        assert await used() == 2
        tokens.set_limit("app", 6)
        assert (await http.post("/v1/search", json=wide)).status_code == 200
        assert await used() == 6
        families = text_string_to_metric_families((await http.get("/metrics")).text)

    [by_token] = [family for family in families if family.name == "search_failover_token_calls"]
    assert {sample.labels["token"] for sample in by_token.samples} == {"app"}
    assert sum(it.value for it in by_token.samples if it.labels["tool"] == "search") == 3


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be deleted")
async def test_a_program_that_keeps_no_totals_leaves_them_alone_when_the_ledger_is_replaced(home):
    environ, one_call = {"SEARCH_FAILOVER_HOME": str(home)}, {"engine/a": {"calls": 1}}
    async with gateway_with(environ=environ) as host, gateway_with(environ=environ) as program:
        await add_to_daily_totals(host, one_call)
        await host.status()
        await program.status()
        for file in home.glob("ledger.sqlite3*"):
            file.unlink()
        await daily_totals(host, 1)
        await add_to_daily_totals(host, one_call)
        await program.status()
        assert total(await daily_totals(host, 1)).calls == 2
