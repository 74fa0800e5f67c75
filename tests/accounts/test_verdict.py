"""`doctor` and the settings page share one verdict, which never says "ready" after a failure."""

import json
from datetime import datetime

import httpx
import pytest

from search_failover import AuthFailure, Quota, QuotaExhausted, RateLimited, ServerError, Usage
from search_failover_hosts.accounts.verdict import verdict_on
from tests.support.clock import Clock, virtual_time
from tests.support.fakes import FakeSearch, engine, gateway_with, outcome

FAILURES = [ServerError("down"), httpx.ConnectError("no route"), AuthFailure("no"), RateLimited("slow down")]


async def verdict(gateway):
    return verdict_on(await gateway.status())


@pytest.mark.parametrize("ending", ["cooldown", "reset"])
@pytest.mark.parametrize("error", FAILURES, ids=lambda error: type(error).__name__)
@virtual_time
async def test_a_failure_stands_until_a_success(error, ending):
    clock, engines = Clock(), [engine(name, keys=1) for name in ("one", "two")]
    async with gateway_with(*engines, config={}, clock=clock) as gateway:
        await gateway.search("first")
        engines[0].answer = engines[1].answer = error
        await outcome(gateway.search("second"))
        assert (await verdict(gateway)).kind == "failing"

        await gateway.reset() if ending == "reset" else clock.advance(30 * 86400)
        after = await verdict(gateway)
        assert (after.kind, after.level, after.not_checked_since) == ("unchecked", "warning", ["one", "two"])

        engines[0].answer = None
        await gateway.search("third")
        after = await verdict(gateway)
        assert (after.kind, after.ready, after.not_checked_since) == ("ready", ["one"], ["two"])


@virtual_time
async def test_a_spent_quota_stands_until_it_renews():
    clock = Clock(datetime(2027, 3, 10))
    spent = engine("one", keys=1, quota=Quota("monthly", 100))
    async with gateway_with(spent, config={}, clock=clock) as gateway:
        await gateway.search("first")
        spent.answer = QuotaExhausted("none left")
        await outcome(gateway.search("second"))
        clock.set(datetime(2027, 3, 30))
        assert (await verdict(gateway)).not_checked_since == ["one"]
        clock.set(datetime(2027, 4, 2))
        assert (await verdict(gateway)).ready == ["one"]


@virtual_time
async def test_a_report_of_no_credit_outlasts_a_reset_until_credit_is_reported():
    class Reporting(FakeSearch):
        exhausted = True

        async def usage(self, context):
            return Usage(exhausted=self.exhausted)

    clock, one = Clock(), engine("one", kind=Reporting, keys=1)
    async with gateway_with(one, config={}, clock=clock, refresh_usage=False) as gateway:
        assert verdict_on(await gateway.status(refresh=True)).kind == "failing"
        await gateway.reset()
        assert (await verdict(gateway)).not_checked_since == ["one"]
        one.exhausted = False
        clock.advance(60)
        assert verdict_on(await gateway.status(refresh=True)).ready == ["one"]


def test_the_commands_keep_a_rejection_through_a_reset_but_not_for_a_new_key(run, installation, simulator):
    installation.configure("brave")
    simulator["brave"].fail("auth_failure")
    run("search", "anything")
    assert run("doctor").exit_code == 1
    run("reset")
    doctor = run("doctor")
    assert doctor.exit_code == 0 and "Ready" not in doctor.stdout
    for output in (doctor.stdout, run("status").stdout):
        assert "key rejected; not checked since" in output
    renewed = json.loads(run("doctor", "--json", BRAVE_API_KEY="another").stdout)["verdict"]
    assert (renewed["never_checked"], renewed["not_checked_since"]) == (["brave"], [])


async def test_a_broken_config_is_an_error_though_a_running_server_keeps_the_last_good_one(installation):
    installation.configure("duckduckgo")
    async with installation.gateway() as gateway:
        assert (await verdict(gateway)).kind == "alone"
        (installation.home / "config.json").write_text("{")
        assert (await verdict(gateway)).kind == "broken_config"
