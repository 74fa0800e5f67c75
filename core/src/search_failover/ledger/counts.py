"""Counting against quotas and rate limits. It is pure: every function is given the time."""

import calendar
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import lru_cache

from search_failover.plugin.engine import Quota, Rate

_DAYS_KEPT = 40
_RATE_BUCKETS = 16
# Counts dated a little ahead still count, in case the clock was set back across midnight.
_DAYS_AHEAD = 2
_CLOCK_SKEW_S = 5

Tally = tuple[int, float]
"""A number of requests, and what they cost."""


@dataclass(slots=True)
class Meter:
    """One account's use in one role. Counts are by day, so a change of quota type loses none."""

    total: Tally = (0, 0)
    days: dict[int, Tally] = field(default_factory=dict)
    sent: dict[str, list[tuple[float, int]]] = field(default_factory=dict)
    """For each rate window's length: (time, requests) pairs, oldest first."""

    def count(self, quota: Quota, cost: float, now: float) -> None:
        today = _window(quota, int(now // 60))[1]
        self.total = _add(self.total, (1, cost))
        self.days[today] = _add(self.days.pop(today, (0, 0)), (1, cost))
        while len(self.days) > _DAYS_KEPT:
            del self.days[next(iter(self.days))]

    def take_back(self, quota: Quota, rates: Iterable[Rate], cost: float, counted_at: float) -> None:
        """Undo `count` and `take_slot`, as far as they have not been reset since."""
        day = _window(quota, int(counted_at // 60))[1]
        if self.days.get(day, (0, 0))[0]:
            self.total, self.days[day] = _add(self.total, (-1, -cost)), _add(self.days[day], (-1, -cost))
        for name, slots in {_window_name(rate): _slots(rate, cost) for rate in rates}.items():
            log = self.sent.get(name, [])
            for index, (when, requests) in enumerate(log):
                if when >= counted_at:
                    log[index : index + 1] = [(when, requests - slots)] if requests > slots else []
                    break

    def used(self, quota: Quota, now: float) -> Tally:
        if quota.type in ("one_time", "unbounded"):
            return self.total
        first, _, last = _window(quota, int(now // 60))
        return add_up(tally for day, tally in self.days.items() if first <= day <= last + _DAYS_AHEAD)

    def wait_for_slot(self, rates: Iterable[Rate], cost: float, now: float) -> float:
        wait = 0.0
        for rate in rates:
            seen = _slots(rate, cost)
            for when, requests in reversed(self._recent(rate, now) if seen else ()):
                seen += requests
                if seen > rate.limit:
                    wait = max(wait, when + rate.seconds - now)
                    break
        return wait

    def take_slot(self, rates: Iterable[Rate], cost: float, now: float) -> None:
        logs = {_window_name(rate): (rate, self._recent(rate, now)) for rate in rates if _slots(rate, cost)}
        for name, (rate, log) in logs.items():
            # Near neighbours merge under the later time: a long window stays small, and errs safely.
            width = rate.seconds / _RATE_BUCKETS
            merged = log.pop()[1] if log and log[-1][0] // width == now // width else 0
            self.sent[name] = [*log, (now, merged + _slots(rate, cost))]

    def absorb(self, ours: "Meter", base: "Meter") -> None:
        """Add what `ours` counted since `base`. A store that lost its counts gets `base` back too."""

        def merged(theirs: Tally, now: Tally, before: Tally) -> Tally:
            return _add(max(theirs, before), (max(0, now[0] - before[0]), max(0, now[1] - before[1])))

        self.total = merged(self.total, ours.total, base.total)
        for day, tally in ours.days.items():
            self.days[day] = merged(self.days.get(day, (0, 0)), tally, base.days.get(day, (0, 0)))
        for name, log in ours.sent.items():
            self.sent[name] = sorted({*self.sent.get(name, ()), *log})

    def _recent(self, rate: Rate, now: float) -> list[tuple[float, int]]:
        # Entries far in the future were written before the clock was set back.
        log = self.sent.get(_window_name(rate), ())
        return [entry for entry in log if now - rate.seconds < entry[0] < now + max(rate.seconds, 2)]


def renews_in(quota: Quota, now: float) -> float:
    """Seconds until the quota renews. It is infinite for one that never does, or that is rolling."""
    if quota.type in ("one_time", "unbounded") or quota.rolling:
        return math.inf
    next_day = date.fromordinal(_window(quota, int(now // 60))[2] + 1)
    return datetime.combine(next_day, time(), _zone(quota)).timestamp() - now


def is_in_the_future(moment: float, now: float) -> bool:
    """Whether a stored time is so far ahead that the clock must have been set back since."""
    return moment > now + _CLOCK_SKEW_S


def add_up(tallies: Iterable[Tally]) -> Tally:
    requests, cost = 0, 0.0
    for more_requests, more_cost in tallies:
        requests += more_requests
        cost += more_cost
    return requests, round(cost, 4)


def _add(first: Tally, second: Tally) -> Tally:
    return add_up((first, second))


def _slots(rate: Rate, cost: float) -> int:
    return math.ceil(cost) if rate.by_cost else 1


def _window_name(rate: Rate) -> str:
    return f"{rate.seconds:g}"


def _zone(quota: Quota) -> timezone | None:
    return None if quota.utc_offset_hours is None else timezone(timedelta(hours=quota.utc_offset_hours))


@lru_cache(maxsize=64)
def _window(quota: Quota, minute: int) -> tuple[int, int, int]:
    """The ordinals of the quota window's first day, of today, and of its last day."""
    today = datetime.fromtimestamp(minute * 60, UTC).astimezone(_zone(quota)).date()
    if quota.type != "monthly":
        return (today.toordinal(),) * 3
    if quota.rolling:
        return today.toordinal() - 30, today.toordinal(), today.toordinal()

    def reset(months_on: int) -> int:
        year, month = divmod(today.year * 12 + today.month - 1 + months_on, 12)
        day = min(quota.reset_day, calendar.monthrange(year, month + 1)[1])
        return date(year, month + 1, day).toordinal()

    started = 0 if reset(0) <= today.toordinal() else -1
    return reset(started), today.toordinal(), reset(started + 1) - 1
