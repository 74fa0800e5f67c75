"""The records that the ledger stores. Their fields' names are part of the stored format.

Each has an `absorb` method, for use after an outage of the store: it adds what this process learned
meanwhile, which is the difference between `ours` and `base`.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from search_failover.ledger.breaker import CircuitBreaker
from search_failover.ledger.counts import Meter
from search_failover.ledger.hedge_delay import hedge_delay_s, quantile
from search_failover.models.values import Usage

EVERY_ROLE = "all"
_LATENCIES_KEPT = 64


@dataclass(slots=True)
class UsageSnapshot:
    """What the provider last reported about an account."""

    usage: Usage | None = None
    fetched_at: float = 0
    asked_at: float = 0
    error: str | None = None
    spent_then: float = 0
    """The account's total cost when `usage` came, from which its `prepaid` searches are counted."""


@dataclass(slots=True)
class AccountRecord:
    """One account, in all its roles."""

    meters: dict[str, Meter] = field(default_factory=dict)
    health: dict[str, CircuitBreaker] = field(default_factory=dict)
    """Its circuit breakers, by role or under `EVERY_ROLE`."""
    snapshot: UsageSnapshot = field(default_factory=UsageSnapshot)
    last_sent: float = 0
    attempts: int = 0
    accepted: bool = False
    """The provider has been seen to take its key."""

    def absorb(self, ours: "AccountRecord", base: "AccountRecord") -> None:
        for role, meter in ours.meters.items():
            self.meters.setdefault(role, Meter()).absorb(meter, base.meters.get(role, Meter()))
        for scope, health in ours.health.items():
            self.health[scope] = _later(self.health.get(scope, health), health)
        self.snapshot = max(self.snapshot, ours.snapshot, key=lambda snapshot: snapshot.fetched_at)
        self.last_sent = max(self.last_sent, ours.last_sent)
        self.accepted |= ours.accepted


@dataclass(slots=True)
class EngineRecord:
    """One engine in one role, at one address."""

    health: CircuitBreaker = field(default_factory=CircuitBreaker)
    latencies_ms: list[int] = field(default_factory=list)
    outlasted_ms: int = 0
    """How long an overtaken request had run when it was cut short; 0 once a later one has ended."""
    cut_short: int = 0
    """How many requests in a row have been cut short."""
    routes: dict[str, CircuitBreaker] = field(default_factory=dict)
    """Its failures to connect, by `ConfiguredEngine.route_id`."""
    failed_sites: list[str] = field(default_factory=list)
    """Digests of the sites whose pages it has failed on since it last worked."""

    @property
    def latency_ms(self) -> int | None:
        return quantile(sorted(self.latencies_ms), 0.5) if self.latencies_ms else None

    @property
    def hedge_delay_s(self) -> float:
        return hedge_delay_s(self.latencies_ms, self.outlasted_ms)

    def answered_in(self, latency_ms: int) -> None:
        self.latencies_ms = [*self.latencies_ms, latency_ms][-_LATENCIES_KEPT:]
        self.outlasted_ms = self.cut_short = 0

    def absorb(self, ours: "EngineRecord", base: "EngineRecord") -> None:
        self.health = _later(self.health, ours.health)
        self.latencies_ms = self.latencies_ms or ours.latencies_ms


@dataclass(slots=True)
class CacheRecord:
    """Facts about the cache that every process needs."""

    emptied_at: float = 0
    """When the cache was last emptied. What a process has in memory from before then is void."""
    public_urls: list[str] = field(default_factory=list)
    """Digests of the latest URLs that searches of the public web returned."""

    def absorb(self, ours: "CacheRecord", base: "CacheRecord") -> None:
        self.emptied_at = max(self.emptied_at, ours.emptied_at)


def decode(kind: type, data: bytes | None) -> Any:
    """The record in `data`, or a blank one if there is none or it is damaged."""
    if data:
        with suppress(ValidationError):
            return _adapter(kind).validate_json(data)
    return kind()


def encode(record: object) -> bytes:
    kind: type = type(record)
    return _adapter(kind).dump_json(record)


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _later(first: CircuitBreaker, second: CircuitBreaker) -> CircuitBreaker:
    return max(first, second, key=lambda health: health.since)
