"""What users have stored opens whole. The files in `format-1/` stand for theirs: never regenerate them."""

import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from search_failover import Quota
from tests.support.clock import Clock, virtual_time
from tests.support.fakes import engine, gateway_with

STORED = Path(__file__).with_name("format-1")


@virtual_time
async def test_keys_counts_cooldowns_and_latencies_of_format_1_are_read(home):
    home.mkdir()
    shutil.copy(STORED / "keys.json", home)
    with closing(sqlite3.connect(home / "ledger.sqlite3")) as db:
        db.executescript((STORED / "ledger.sql").read_text(encoding="utf-8"))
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
