"""The Prometheus metrics. Labels name engines, accounts, tokens and outcomes, never a query, URL or key."""

from collections.abc import Iterable, Iterator

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    Metric,
    ProcessCollector,
    disable_created_metrics,
    generate_latest,
)
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from search_failover import Attempt, Call, Status, hookimpl
from search_failover.hosting import current_caller

_PREFIX = "search_failover"
_SECONDS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60)


class Metrics:
    """A plugin that observes a gateway."""

    def __init__(self) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self._registry = CollectorRegistry()
        ProcessCollector(registry=self._registry)
        self._attempts = self._counter("attempts", "Requests to engines.", "engine", "role", "outcome")
        self._hedges = self._counter("hedges", "Requests started beside a slow one.", "engine", "role")
        self._calls = self._counter("calls", "Searches and fetches.", "tool", "outcome")
        self._token_calls = self._counter("token_calls", "Calls by token.", "token", "tool", "outcome")
        self._cache_hits = self._counter("cache_hits", "Calls answered from the cache.", "tool")
        self._attempt_seconds = self._histogram("attempt", "How long requests took.", "engine", "role")
        self._call_seconds = self._histogram("call", "How long calls took.", "tool")

    @hookimpl
    def attempt_finished(self, attempt: Attempt) -> None:
        self._attempts.labels(attempt.provider, attempt.role, attempt.outcome).inc()
        self._hedges.labels(attempt.provider, attempt.role).inc(attempt.hedge)
        self._attempt_seconds.labels(attempt.provider, attempt.role).observe(attempt.seconds)

    @hookimpl
    def call_finished(self, call: Call) -> None:
        self._calls.labels(call.tool, call.outcome).inc()
        self._token_calls.labels(current_caller.get() or "-", call.tool, call.outcome).inc()
        self._cache_hits.labels(call.tool).inc(call.outcome in ("cached", "stale"))
        self._call_seconds.labels(call.tool).observe(call.seconds)

    def render(self, status: Status | None, *, in_flight: int, refused: int) -> bytes:
        """The text for one scrape. There is no `status` while there has never been a good config."""
        warnings = len(status.config.warnings) if status else 1
        readings = [
            *self._registry.collect(),
            GaugeMetricFamily(f"{_PREFIX}_calls_in_flight", "Calls being served.", in_flight),
            CounterMetricFamily(f"{_PREFIX}_calls_refused", "Calls refused as too many.", refused),
            GaugeMetricFamily(f"{_PREFIX}_warnings", "Problems with the config or the store.", warnings),
            *(_read_status(status) if status else ()),
        ]
        return generate_latest(_Scrape(readings))

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"{_PREFIX}_{name}", meaning, labels, registry=self._registry)

    def _histogram(self, name: str, meaning: str, *labels: str) -> Histogram:
        return Histogram(
            f"{_PREFIX}_{name}_seconds", meaning, labels, registry=self._registry, buckets=_SECONDS
        )


class _Scrape:
    def __init__(self, readings: Iterable[Metric]) -> None:
        self._readings = readings

    def collect(self) -> Iterable[Metric]:
        return self._readings


def _read_status(status: Status) -> Iterator[Metric]:
    active = GaugeMetricFamily(f"{_PREFIX}_engine_active", "0 while blocked.", labels=["engine", "role"])
    quota_left = GaugeMetricFamily(
        f"{_PREFIX}_quota_left", "Searches left under the local limit.", labels=["engine", "account"]
    )
    for provider in status.providers:
        for role, state in provider.roles.items():
            if state.fix is None:
                active.add_metric([provider.name, role], int(state.state == "active"))
        for account in provider.accounts:
            if provider.in_chain and account.quota_limit is not None:
                left = max(0, account.quota_limit - (account.quota_used or 0))
                quota_left.add_metric([provider.name, account.label], left)
    yield active
    yield quota_left
    yield GaugeMetricFamily(f"{_PREFIX}_cache_entries", "Answers in the cache.", status.cache.entries)
