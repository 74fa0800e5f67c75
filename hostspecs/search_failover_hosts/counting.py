"""The hosts' own records in the gateway's store: each token's calls, and the daily totals.

The fields' names are part of the stored format. After an outage of the store, a record's `absorb` adds what
this process counted meanwhile, which is the difference between `ours` and `base`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime

from search_failover import Gateway, GatewayError, Quota
from search_failover.hosting import Ledger, Meter, renews_in

Totals = Mapping[str, Mapping[str, float]]
"""Named rows, each of named figures."""

DAYS_OF_TOTALS = 90
_UTC_DAY = Quota("daily", utc_offset_hours=0)


@dataclass(slots=True)
class CallerRecord:
    """The calls made with one of a server's tokens."""

    meter: Meter = field(default_factory=Meter)

    def absorb(self, ours: "CallerRecord", base: "CallerRecord") -> None:
        self.meter.absorb(ours.meter, base.meter)


@dataclass(slots=True)
class DayRecord:
    """One day's totals. A store cannot delete a record, so a later day takes over an old one's."""

    day: int = 0
    """The date's ordinal."""
    totals: dict[str, dict[str, int | float]] = field(default_factory=dict)

    def add(self, day: int, amounts: Totals) -> None:
        if day != self.day:
            self.day, self.totals = day, {}
        for row, figures in amounts.items():
            totals = self.totals.setdefault(row, {})
            for name, amount in figures.items():
                totals[name] = totals.get(name, 0) + amount

    def absorb(self, ours: "DayRecord", base: "DayRecord") -> None:
        if ours.day < self.day:
            return
        self.add(ours.day, {row: {} for row in ours.totals})
        for row, figures in ours.totals.items():
            totals, before = self.totals[row], base.totals.get(row, {}) if base.day == ours.day else {}
            for name, amount in figures.items():
                totals[name] = max(totals.get(name, 0), before.get(name, 0)) + amount - before.get(name, 0)


async def count_call(gateway: Gateway, caller: str, daily: int | None, count: int) -> float | None:
    """Count a caller's call `count` times; or, if that would pass `daily`, return the seconds to wait."""
    ledger = _ledger(gateway)

    def add(record: CallerRecord) -> float | None:
        now = ledger.clock()
        if daily is not None and record.meter.used(_UTC_DAY, now)[1] + count > daily:
            return renews_in(_UTC_DAY, now)
        record.meter.count(_UTC_DAY, count, now)
        return None

    return await ledger.records.change(f"caller/{caller}", add)


async def calls_today(gateway: Gateway, caller: str) -> int:
    """What `count_call` has counted since midnight UTC, in every process that shares the store."""
    ledger = _ledger(gateway)
    await ledger.records.refresh()
    record: CallerRecord = ledger.records.get(f"caller/{caller}")
    return round(record.meter.used(_UTC_DAY, ledger.clock())[1])


async def add_to_daily_totals(gateway: Gateway, amounts: Totals) -> None:
    ledger = _ledger(gateway)
    today = _today(ledger)
    await ledger.records.change(_day_key(today), lambda record: record.add(today, amounts))


async def daily_totals(gateway: Gateway, days: int) -> dict[date, Totals]:
    """The totals of the last `days` by UTC, oldest first, from every process that shares the store."""
    ledger = _ledger(gateway)
    await ledger.records.refresh()
    if outage := ledger.records.outage:
        why = gateway.resolved.redactor.message(outage)
        raise GatewayError(f"The usage figures cannot be read: the store is unavailable ({why}).")
    today = _today(ledger)
    records = {day: ledger.records.get(_day_key(day)) for day in range(today - days + 1, today + 1)}
    return {date.fromordinal(day): it.totals if it.day == day else {} for day, it in records.items()}


def _ledger(gateway: Gateway) -> Ledger:
    ledger = gateway.host_context().runtime.ledger
    ledger.records.kinds.update(caller=CallerRecord, day=DayRecord)
    return ledger


def _today(ledger: Ledger) -> int:
    return datetime.fromtimestamp(ledger.clock(), UTC).toordinal()


def _day_key(day: int) -> str:
    return f"day/{day % DAYS_OF_TOTALS}"
