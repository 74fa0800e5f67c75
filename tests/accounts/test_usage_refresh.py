import asyncio
import itertools

import pytest

from search_failover import Gateway, Hit, SearchEngine, Usage, hookimpl
from tests.simulator import Reply
from tests.support.clock import run_in_virtual_time


def accounts(status, engine):
    provider = next(provider for provider in status.providers if provider.name == engine)
    return {account.label: account for account in provider.accounts}


async def test_a_spent_account_gets_no_request_until_a_refresh_shows_credit(installation, simulator, clock):
    installation.configure("tavily", "brave")
    tavily = simulator["tavily"]
    tavily.credit = 0
    async with installation.gateway(clock=clock) as gateway:
        await gateway.status(refresh=True)
        meta = (await gateway.search("one")).meta
        assert (meta.provider_used, tavily.searches) == ("brave", [])
        assert [step.outcome for step in meta.fallback_chain] == ["skipped:usage"]

        tavily.credit = 500
        clock.advance(61)
        await gateway.status(refresh=True)
        assert (await gateway.search("two")).meta.provider_used == "tavily"


@pytest.mark.parametrize(("preflight", "age_s"), [(False, 0), (True, 3600)])
async def test_an_old_snapshot_or_preflight_off_holds_nobody(
    installation, simulator, clock, preflight, age_s
):
    installation.configure("tavily", usage={"refresh_minutes": 0, "preflight": preflight})
    simulator["tavily"].credit = 0
    async with installation.gateway(clock=clock) as gateway:
        assert accounts(await gateway.status(refresh=True), "tavily")["env"].usage.exhausted
        clock.advance(age_s)
        assert (await gateway.search("one")).meta.provider_used == "tavily"


@pytest.mark.parametrize(
    "fault",
    ["rate_limited", "html", "hang", Reply(200, {"key": {"usage": "NaN", "limit": 5}})],
    ids=lambda fault: fault if isinstance(fault, str) else "not a number",
)
async def test_a_failed_look_up_touches_no_other_account_and_no_search(installation, simulator, fault):
    tavily = simulator["tavily"]
    keys = [tavily.key("a"), tavily.key("b")]
    installation.environ["TAVILY_API_KEY"] = ",".join(keys)
    installation.configure({"name": "tavily", "timeout_ms": 700 if fault == "hang" else 9000}, "firecrawl")
    tavily.fail(fault, key=keys[0], kind="usage")
    async with installation.gateway() as gateway:
        status = await gateway.status(refresh=True)
        await gateway.search("one")
        await gateway.search("two")
    failed, sibling = accounts(status, "tavily").values()
    assert (failed.state, failed.usage, bool(failed.usage_error)) == ("active", None, True)
    assert (sibling.usage.limit, sibling.usage_error) == (1000, None)
    assert accounts(status, "firecrawl")["env"].usage.balance == 1000
    assert {request.key for request in tavily.searches} == set(keys)


async def test_a_server_error_is_retried_unless_look_ups_are_rationed(installation, simulator):
    installation.configure("tavily", "firecrawl")
    for name in ("tavily", "firecrawl"):
        simulator[name].fail("server_error", times=1, kind="usage")
    async with installation.gateway() as gateway:
        status = await gateway.status(refresh=True)
    assert accounts(status, "firecrawl")["env"].usage
    assert len(simulator["tavily"].lookups) == 1


async def test_a_look_up_by_another_process_is_shared_not_repeated(installation, simulator):
    installation.configure("tavily")
    simulator["tavily"].credit = 250
    assert installation.run("status", "--refresh").returncode == 0
    async with installation.gateway() as gateway:
        status = await gateway.status(refresh=True)
    assert accounts(status, "tavily")["env"].usage.used == 750
    assert len(simulator["tavily"].lookups) == 1


class Metered(SearchEngine):
    name = "metered"
    usage_interval_s = 60

    def __init__(self):
        self.looked_up_at = []

    @hookimpl
    def search_engines(self):
        return [self]

    async def search(self, request, context):
        return [Hit("https://example.com/")]

    async def usage(self, context):
        self.looked_up_at.append(context.now.timestamp())
        return Usage(balance=1)


@pytest.mark.parametrize(("minutes", "apart_s"), [(2, 120), (0.1, 60), (0, None)])
def test_gateways_on_one_store_take_turns_within_the_engines_limit(clock, minutes, apart_s):
    engine = Metered()

    async def run_two_for_five_minutes():
        settings = {"usage": {"refresh_minutes": minutes}}
        first, second = (Gateway(settings, plugins=[engine], discover=False, clock=clock) for _ in range(2))
        async with first, second:
            await first.search("one")
            await second.search("two")
            await asyncio.sleep(300)

    run_in_virtual_time(run_two_for_five_minutes())
    times = engine.looked_up_at
    if apart_s is None:
        assert times == []
    else:
        assert len(times) >= 3
        assert all(later - earlier >= apart_s - 0.01 for earlier, later in itertools.pairwise(times))
