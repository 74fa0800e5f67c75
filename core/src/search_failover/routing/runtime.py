"""What all the calls of one gateway share."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, Any

from search_failover.background import Background
from search_failover.config.accounts import Account
from search_failover.config.engines import ConfiguredEngine
from search_failover.config.resolved import ResolvedConfig
from search_failover.ledger.cache import Cache
from search_failover.ledger.ledger import Ledger
from search_failover.models.outcomes import Outcome
from search_failover.net.clients import API_REPLY, REMOTE_PAGE, Clients
from search_failover.net.guard import Guard
from search_failover.plugin.discovery import Plugins
from search_failover.plugin.engine import Context
from search_failover.routing.sharing import Sharing

if TYPE_CHECKING:
    from search_failover.routing.flight import Flight

EngineId = tuple[str, str]


@dataclass(slots=True)
class Runtime:
    """One store's ledger and cache, and the connections and tasks of one event loop."""

    plugins: Plugins
    ledger: Ledger
    cache: Cache
    guard: Guard
    clients: Clients
    background: Background
    sharing: Sharing
    stragglers: "dict[EngineId, set[Flight[Any]]]" = field(default_factory=lambda: defaultdict(set))
    """Overtaken requests that are left to finish."""
    slot_queues: Counter[EngineId] = field(default_factory=Counter)
    """How many calls are waiting for each engine's next rate slot."""

    def context(self, resolved: ResolvedConfig, engine: ConfiguredEngine, account: Account) -> Context[Any]:
        if engine.traits.on_machine:
            http = self.clients.page(resolved.network)
        else:
            http = self.clients.api(
                resolved.network, REMOTE_PAGE if engine.plugin.role == "fetch" else API_REPLY
            )
        return Context(
            http=http,
            key=account.key,
            options=engine.options,
            now=datetime.fromtimestamp(self.ledger.clock(), UTC),
            timeout=engine.timeout_s,
            base_url=engine.base_url,
            child_environ=resolved.child_environ,
            output_chars=resolved.config.defaults.max_output_chars,
            guarded_proxy=partial(self.clients.guarded_proxy, resolved.network)
            if engine.traits.on_machine
            else None,
        )

    async def aclose(self) -> None:
        for flights in self.stragglers.values():
            for flight in flights:
                flight.cut(Outcome.OVERTAKEN, learn=True)
        await self.background.aclose()
        await self.clients.aclose()
        await self.cache.aclose()
        await self.ledger.mirror.aclose()
