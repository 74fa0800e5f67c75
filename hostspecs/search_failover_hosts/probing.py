"""Puts an engine's scenarios to its real provider, on the user's own account, and judges the readings."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from search_failover import Gateway, InvalidRequest, ProgramEngine, __version__
from search_failover.hosting import (
    ACCOUNT_FAULTS,
    CallContext,
    ConfiguredEngine,
    Denial,
    Outcome,
    did_you_mean,
)
from search_failover.testing import Scenario, Setup, capture, scenarios
from search_failover.testing.cassettes import Capture

Verdict = Literal["right", "misread", "inconclusive", "unanswered"]
WRONG_KEY = "search-failover-probe-made-up-key"
_LONGEST_WAIT_S = 60


@dataclass(frozen=True, slots=True)
class Finding:
    """How the engine read the reply to one scenario."""

    scenario: Scenario
    verdict: Verdict
    remark: str
    cassette: Path | None = None


class Probe:
    """A plan to record one engine's replies. Making it sends nothing, and may raise a `GatewayError`."""

    def __init__(self, engine: str, account: str | None = None) -> None:
        self._gateway = Gateway(refresh_usage=False)
        resolved = self._gateway.resolved
        if not engine.strip():
            raise InvalidRequest("Name the engine to probe.")
        self.name = resolved.name_of("engine", engine)
        engines = [it for role in resolved.engines.values() for it in role if it.name == self.name]
        usable = _usable(engines)
        accounts = {known.label: known for known in usable[0].accounts}
        if account is not None and account not in accounts:
            raise InvalidRequest(f"{self.name} has no account {account!r}. {did_you_mean(account, accounts)}")
        self._account = accounts[account] if account else usable[0].accounts[0]
        self.account = self._account.label
        self.costs_money = any(configured.costly for configured in usable)
        # The roles of a provider share one usage look-up, which needs a key.
        self._steps = {
            scenario.name: (configured, scenario)
            for configured in usable
            for scenario in scenarios(configured.plugin)
            if scenario.request or self._account.key
        }

    @property
    def costs(self) -> dict[Scenario, float]:
        """What will be asked, and how much of the quota each request takes, in ordinary searches."""
        return {scenario: _cost(engine, scenario) for engine, scenario in self._steps.values()}

    async def run(self, folder: Path) -> AsyncIterator[Finding]:
        """Write cassettes into `folder`. A role's remaining scenarios are dropped once one gets no answer."""
        stopped: set[ConfiguredEngine] = set()
        async with self._gateway:
            call = self._gateway.host_context()
            for engine, scenario in self._steps.values():
                if engine in stopped:
                    continue
                if denial := await self._reserve(call, engine, scenario):
                    finding = Finding(scenario, "unanswered", f"not sent: {denial.reason} ({denial.detail})")
                else:
                    finding = await self._record(call, engine, scenario, folder)
                yield finding
                if finding.verdict == "unanswered" and scenario.request:
                    stopped.add(engine)

    async def _reserve(
        self, call: CallContext, engine: ConfiguredEngine, scenario: Scenario
    ) -> Denial | None:
        """Counts the request against the account's limits like any other, or says what forbids it."""
        if scenario.request is None or scenario.wrong_key:
            return None
        ledger = call.runtime.ledger
        while True:
            await ledger.records.refresh()
            denial = await ledger.reserve(engine, self._account, _cost(engine, scenario), despite_outage=True)
            if not isinstance(denial, Denial):
                return None
            if denial.reason is not Outcome.LOCAL_RATE or denial.left_s > _LONGEST_WAIT_S:
                return denial
            await asyncio.sleep(denial.left_s)

    async def _record(
        self, call: CallContext, engine: ConfiguredEngine, scenario: Scenario, folder: Path
    ) -> Finding:
        now = datetime.now(UTC).replace(microsecond=0)
        setup = Setup(
            request=scenario.request,
            options=dict(engine.options),
            base_url=engine.base_url,
            now=now,
            timeout=engine.timeout_s,
        )
        key = WRONG_KEY if scenario.wrong_key else self._account.key
        http = call.runtime.context(call.resolved, engine, self._account).http
        captured = await capture(engine.plugin, setup, http, key)
        verdict, remark = _judge(scenario, captured)
        remark = call.resolved.redactor.message(captured.scrubber.text(remark), 400)
        if not captured.replies or verdict == "inconclusive":
            return Finding(scenario, verdict, remark)

        name, outcome = scenario.name, captured.reading.outcome
        if verdict == "unanswered":
            name = f"{name.partition('-')[0]}-{outcome}"
        elif outcome not in scenario.outcomes:
            outcome = scenario.outcomes[0]
        source = "a base_url of the user's own" if engine.base_url else "the real provider"
        provenance = f"Recorded from {source} by search-failover {__version__} probe on {now:%Y-%m-%d}."
        await captured.save(path := folder / f"{name}.yaml", provenance, outcome)
        return Finding(scenario, verdict, remark, path)


def _usable(engines: list[ConfiguredEngine]) -> list[ConfiguredEngine]:
    name = engines[0].name
    engines = [
        engine
        for engine in engines
        if not (engine.traits.on_machine or isinstance(engine.plugin, ProgramEngine))
    ]
    if not engines:
        raise InvalidRequest(f"{name} calls no provider's API, so there is nothing to record.")
    if not (usable := [engine for engine in engines if not engine.absence]):
        fixes = "; then ".join(str(fix) for fix in (engines[0].disabled, engines[0].unconfigured) if fix)
        raise InvalidRequest(f"{name} cannot be probed yet: {fixes}.")
    return usable


def _cost(engine: ConfiguredEngine, scenario: Scenario) -> float:
    if scenario.request is None or scenario.wrong_key:
        return 0
    return engine.plugin.cost(scenario.request, engine.options)


def _judge(scenario: Scenario, captured: Capture) -> tuple[Verdict, str]:
    reading = captured.reading
    if not captured.replies:
        return "unanswered", f"no reply: {reading}"
    status = captured.replies[-1].status_code
    if reading.flaws:
        return "misread", f"HTTP {status}: {'; '.join(reading.flaws)}"
    if reading.outcome in scenario.outcomes:
        return "right", f"HTTP {status} read as {reading}"
    if reading.outcome == "ok" and scenario.may_succeed:
        return "inconclusive", "the provider answered it anyway"
    if reading.outcome in ACCOUNT_FAULTS or status >= 500:
        return "unanswered", f"HTTP {status} read as {reading}; check that the cassette bears this out"
    return "misread", f"HTTP {status} read as {reading}, where {scenario.outcomes[0]} was expected"
