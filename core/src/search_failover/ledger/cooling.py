"""The rules for cooling after a failure. Pure: they are handed the time."""

import math
from dataclasses import dataclass, replace

from search_failover.config.engines import ConfiguredEngine
from search_failover.ledger.counts import renews_in
from search_failover.models.errors import EngineError
from search_failover.models.outcomes import TRANSIENT, Outcome
from search_failover.plugin.wire import seconds

BLIP_S = 5
"""Failures that last no longer than this are no reason to pay another engine."""
_FAILURES_TO_BE_DOWN = 3
_FAILURES_COUNT_FOR_S = 120
_REJECTED_KEY_S = 3600
_UNREACHABLE_S = 30
_LONGEST_S = 32 * 86400
_CLOCK_SKEW_S = 5


@dataclass(frozen=True, slots=True)
class Failure:
    """A failure that no success has followed. `status` reports it; routing never reads it."""

    outcome: str
    at: float
    recent_until: float = 0
    """After this time it is reported as "not checked since". A reset sets it to 0."""
    renews_at: float | None = None
    """For a spent quota, when the quota renews and the failure stops being reported."""

    @classmethod
    def spent(cls, outcome: Outcome, engine: ConfiguredEngine, now: float, wait: float | None) -> "Failure":
        """A spent quota. It renews after `wait` if the provider named one, or else with its window."""
        wait = wait or renews_in(engine.quota, now)
        return cls(outcome, now, renews_at=now + wait if wait < math.inf else None)

    @classmethod
    def offline(cls, now: float) -> "Failure":
        return cls(Outcome.NETWORK, now, now + _UNREACHABLE_S)


@dataclass(slots=True)
class Health:
    """The latest verdict on an account, an account in one role, or an engine in one role."""

    reason: str | None = None
    since: float = 0
    """When the failure was seen or, with no `reason`, when the last request that worked was sent."""
    until: float = 0
    named: bool = False
    """The provider itself named `until`."""
    probed: float = 0
    """When a request was last let through to recheck it."""
    streak: int = 0
    """How many cooldowns in a row."""
    failures: int = 0
    """How many requests in a row failed in a way that may pass at once."""
    failing_since: float = 0
    last_error: str | None = None
    last_error_at: float = 0
    failure: Failure | None = None
    """Unlike `reason`, it outlasts a reset. Only a success clears it."""

    def __post_init__(self) -> None:
        if self.reason and not self.failure:  # Written by release 0.2.0 or earlier.
            self.failure = Failure(self.reason, self.since)

    def after_reset(self, now: float) -> "Health":
        """The same record without its cooldown."""
        return Health(since=now, failure=self.failure and replace(self.failure, recent_until=0))

    def left(self, now: float) -> float:
        return max(0, self.until - now) if self.reason and not self._from_the_future(now) else 0

    def is_blip(self, now: float) -> bool:
        """Whether its failures are too few, too brief or too long ago to show that it is down."""
        brief = self.failures < _FAILURES_TO_BE_DOWN or self.since - self.failing_since < BLIP_S - 1
        return self.failures > 0 and not self.named and (brief or now - self.since > _FAILURES_COUNT_FOR_S)

    def recheck_due(self, now: float, every_s: float) -> bool:
        return not self.named and abs(now - max(self.since, self.probed)) >= every_s

    def lift(self, sent_at: float, now: float) -> None:
        if not self._outdates(sent_at, now):
            self.reason, self.since, self.until, self.named = None, sent_at, 0, False
            self.streak = self.failures = 0
            self.failure = None

    def fail(self, error: EngineError, engine: ConfiguredEngine, sent_at: float, now: float) -> None:
        already_cooling = self.left(now) > 0
        named_wait = named_wait_of(error)
        # A wait that the provider named holds whichever request brought it.
        if self._outdates(sent_at, now) and named_wait is None:
            return
        if error.outcome in TRANSIENT and not already_cooling:
            self.streak += 1
        if not self.failures or now - self.since > _FAILURES_COUNT_FOR_S:
            self.failures, self.failing_since = 0, now
        self.failures = self.failures + 1 if may_pass_at_once(error) else 0
        until = now + _length(error, named_wait, engine, self.streak)
        self.last_error, self.last_error_at = error.detail or error.outcome, now
        better_informed = named_wait is not None and not self.named and error.outcome in TRANSIENT
        if until >= self.until or not already_cooling or better_informed:
            self.reason, self.until, self.named = error.outcome, until, named_wait is not None
        self.since = now
        if error.outcome is Outcome.QUOTA_EXHAUSTED:
            self.failure = Failure.spent(error.outcome, engine, now, named_wait)
        elif self.reason == error.outcome:
            self.failure = Failure(error.outcome, now)

    def _outdates(self, sent_at: float, now: float) -> bool:
        return sent_at < self.since and not self._from_the_future(now)

    def _from_the_future(self, now: float) -> bool:
        return self.since > now + _CLOCK_SKEW_S


def may_pass_at_once(error: EngineError) -> bool:
    """A refusal for going too fast may, too, unless the provider or its engine says how long it lasts."""
    unexplained = error.outcome is Outcome.RATE_LIMITED and seconds(error.cooldown) is None
    return (unexplained or error.outcome in TRANSIENT) and named_wait_of(error) is None


def named_wait_of(error: EngineError) -> float | None:
    wait = seconds(error.retry_after)
    if error.outcome is Outcome.RATE_LIMITED:
        return wait
    # "Now" cannot be true of anything else, and no wait mends a rejected key.
    return wait if wait and error.outcome is not Outcome.AUTH_FAILURE else None


def _length(error: EngineError, named_wait: float | None, engine: ConfiguredEngine, streak: int) -> float:
    stated = named_wait if named_wait is not None else seconds(error.cooldown)
    if error.outcome in (Outcome.AUTH_FAILURE, Outcome.QUOTA_EXHAUSTED):
        usual = _REJECTED_KEY_S if error.outcome is Outcome.AUTH_FAILURE else engine.quota_retry_s
        return min(stated or usual, _LONGEST_S)
    usual = (
        _UNREACHABLE_S if error.outcome in (Outcome.TIMEOUT, Outcome.NETWORK) else engine.cooldown_default_s
    )
    doubled = usual * 2 ** min(max(streak - 1, 0), 20)
    return float(min(doubled if stated is None else stated, engine.cooldown_max_s))
