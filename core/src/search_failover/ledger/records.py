"""What the ledger keeps about each account and each engine, as stored."""

import math
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from search_failover.ledger.cooling import Health
from search_failover.ledger.counts import Meter
from search_failover.models import Usage

EVERY_ROLE = "all"
FIRST_PATIENCE_S = 2.5
LEAST_PATIENCE_S = 0.5
_LATENCIES_KEPT = 64
_LATENCIES_TRUSTED = 8


@dataclass(slots=True)
class UsageSnapshot:
    usage: Usage | None = None
    fetched_at: float = 0
    asked_at: float = 0
    error: str | None = None


@dataclass(slots=True)
class AccountRecord:
    meters: dict[str, Meter] = field(default_factory=dict)
    health: dict[str, Health] = field(default_factory=dict)
    """By role, or under `EVERY_ROLE`."""
    snapshot: UsageSnapshot = field(default_factory=UsageSnapshot)
    last_sent: float = 0
    attempts: int = 0

    def absorb(self, ours: "AccountRecord", base: "AccountRecord") -> None:
        for role, meter in ours.meters.items():
            self.meters.setdefault(role, Meter()).absorb(meter, base.meters.get(role, Meter()))
        for scope, health in ours.health.items():
            self.health[scope] = _later(self.health.get(scope, health), health)
        self.snapshot = max(self.snapshot, ours.snapshot, key=lambda snapshot: snapshot.fetched_at)
        self.last_sent = max(self.last_sent, ours.last_sent)


@dataclass(slots=True)
class EngineRecord:
    health: Health = field(default_factory=Health)
    latencies_ms: list[int] = field(default_factory=list)
    outlasted_ms: int = 0
    """How long an overtaken request had run when it was cut short; 0 once a later one has ended."""
    cut_short: int = 0
    """How many in a row have been."""

    def latency_ms(self, quantile: float) -> int | None:
        ordered = sorted(self.latencies_ms)
        return ordered[math.ceil(quantile * len(ordered)) - 1] if ordered else None

    @property
    def patience_s(self) -> float:
        least = LEAST_PATIENCE_S if len(self.latencies_ms) >= _LATENCIES_TRUSTED else FIRST_PATIENCE_S
        return max(least, 1.5 * max(self.latency_ms(0.95) or 0, self.outlasted_ms) / 1000)

    def answered_in(self, latency_ms: int) -> None:
        # The engine was slow rather than hung, so the lower bound is a fair sample too.
        samples = [*filter(None, [self.outlasted_ms]), latency_ms]
        self.latencies_ms = (self.latencies_ms + samples)[-_LATENCIES_KEPT:]
        self.outlasted_ms = self.cut_short = 0

    def absorb(self, ours: "EngineRecord", base: "EngineRecord") -> None:
        self.health = _later(self.health, ours.health)
        self.latencies_ms = self.latencies_ms or ours.latencies_ms


def decode(key: str, data: bytes | None) -> Any:
    """The record under `key`; a blank one if there is none, or it is damaged."""
    kind: type = AccountRecord if key.startswith("account/") else EngineRecord
    if data:
        with suppress(ValidationError):
            return _adapter(kind).validate_json(data)
    return kind()


def encode(record: AccountRecord | EngineRecord) -> bytes:
    kind: type = type(record)
    return _adapter(kind).dump_json(record)


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _later(first: Health, second: Health) -> Health:
    return max(first, second, key=lambda health: health.since)
