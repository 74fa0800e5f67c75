"""What users have stored opens whole. Earlier releases wrote the fixtures: never regenerate them."""

import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from search_failover import Quota
from search_failover_hosts.counting import calls_today, count_call, daily_totals
from search_failover_hosts.token_file import TokenFile
from tests.support.clock import Clock, virtual_time
from tests.support.fakes import FakeFetch, engine, gateway_with


def restore(fixture, home):
    shutil.copytree(Path(__file__).with_name(fixture), home)
    with closing(sqlite3.connect(home / "ledger.sqlite3")) as db:
        db.executescript((home / "ledger.sql").read_text(encoding="utf-8"))


@virtual_time
async def test_keys_counts_cooldowns_and_latencies_of_format_1_are_read(home):
    restore("format-1", home)
    only = engine("a", key_variable="A_API_KEY", quota=Quota("monthly", 10, utc_offset_hours=0))
    an_hour_later = Clock(datetime(2027, 3, 10, 13, tzinfo=UTC))

    async with gateway_with(
        only, environ={"SEARCH_FAILOVER_HOME": str(home)}, clock=an_hour_later
    ) as gateway:
        status = await gateway.status()

    [account] = status.providers[0].accounts
    assert (account.label, account.used_requests, account.cooling.seconds_left) == ("work", 2, 5 * 3600)
    assert (status.providers[0].roles["search"].latency_ms, status.cache.entries) == (200, 1)
    assert status.config.warnings == []


@virtual_time
async def test_the_config_keys_tokens_and_ledger_of_0_2_0_are_read(home):
    restore("written-by-0.2.0", home)
    keyed = engine("a", key_variable="A_API_KEY", quota=Quota("monthly", 10, utc_offset_hours=0))
    engines = engine("down"), keyed, engine("b", kind=FakeFetch), engine("paid", opt_in=True)
    later = Clock(datetime(2027, 3, 10, 12, 10, tzinfo=UTC))

    async with gateway_with(*engines, environ={"SEARCH_FAILOVER_HOME": str(home)}, clock=later) as gateway:
        status = await gateway.status()
        assert await calls_today(gateway, "ci") == 3
        assert await count_call(gateway, "ci", 4, 2) and not await count_call(gateway, "ci", 4, 1)
        assert not any((await daily_totals(gateway, 90)).values())

    down, a = status.providers[:2]
    assert status.chains == {"search": ["a", "down"], "fetch": ["b"], "social": []}
    assert down.roles["search"].cooling.seconds_left == pytest.approx(6600, abs=1)
    accounts = [(it.label, it.used_requests, it.cooling and it.cooling.reason) for it in a.accounts]
    assert accounts == [("work", 3, None), ("家", 1, "auth_failure")]
    assert (a.roles["search"].latency_ms, status.cache.entries, status.config.warnings) == (200, 4, [])
    assert [(it.name, it.daily) for it in TokenFile().tokens()] == [("ci", 4), ("wiki", None)]
