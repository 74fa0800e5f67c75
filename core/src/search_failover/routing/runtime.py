"""What the calls of one gateway share, and what each call carries with it."""

from collections import Counter, defaultdict
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, Any

from search_failover.background import Background, SingleFlight
from search_failover.config.accounts import Account
from search_failover.config.engines import ConfiguredEngine
from search_failover.config.resolved import ResolvedConfig
from search_failover.ledger.cache import Cache
from search_failover.ledger.ledger import Clock, Ledger
from search_failover.ledger.page_cache import Document, PageCache
from search_failover.ledger.store_cache import StoreCache
from search_failover.models.outcomes import Outcome
from search_failover.net.clients import API_REPLY, REMOTE_PAGE, Clients
from search_failover.net.guard import Guard
from search_failover.plugin.discovery import Plugins
from search_failover.plugin.engine import Context
from search_failover.stores import Store

if TYPE_CHECKING:
    from search_failover.routing.attempt import RunningAttempt

EngineId = tuple[str, str]
current_caller: ContextVar[str | None] = ContextVar("caller", default=None)
"""The name of the token that is calling, which a server sets. Private pages are cached for each apart."""


class Runtime:
    """One store's ledger and caches, and the connections and tasks of one event loop."""

    def __init__(self, plugins: Plugins, store: Store, guard: Guard, clock: Clock) -> None:
        records = StoreCache(store)
        self.plugins = plugins
        self.ledger = Ledger(records, clock)
        self.cache = Cache(records, clock)
        self.pages = PageCache(self.cache)
        self.guard = guard
        self.clients = Clients(guard)
        self.background = Background()
        self.single_flight = SingleFlight(self.background)
        self.overtaken: dict[EngineId, set[RunningAttempt[Any]]] = defaultdict(set)
        """Attempts that lost a race and are left to finish, to show whether their engine is slow or hung."""
        self.slot_queues: Counter[EngineId] = Counter()
        """How many calls are waiting for each engine's next rate slot."""

    def context(self, resolved: ResolvedConfig, engine: ConfiguredEngine, account: Account) -> Context[Any]:
        """What the engine may use during one attempt."""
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
            refusal=resolved.network.policy.refusal if resolved.network.policy else None,
            output_chars=resolved.config.defaults.max_output_chars,
            guarded_proxy=partial(self.clients.guarded_proxy, resolved.network)
            if engine.traits.on_machine
            else None,
        )

    async def stop_attempts(self) -> None:
        for attempts in self.overtaken.values():
            for attempt in attempts:
                attempt.cancel(Outcome.OVERTAKEN, learn=True)
        await self.background.aclose()

    async def aclose(self) -> None:
        await self.clients.aclose()
        await self.cache.aclose()
        await self.ledger.records.aclose()


@dataclass(frozen=True, slots=True)
class CallContext:
    """What one call to the gateway runs with."""

    runtime: Runtime
    resolved: ResolvedConfig
    deadline: float
    """When the call must end, by the event loop's clock."""
    use_cache: bool
    smart: bool = True
    """False if only the basic engines may serve it."""
    overtime_s: float = 0
    """How long attempts that have started may go on after the deadline."""
    crawled: dict[str, Document] = field(default_factory=dict)
    """The pages that a crawl has read, by address. The call reuses them even if they may not be cached."""
    crawl_state: dict[str, Any] = field(default_factory=dict)
    """For `Context.call_state`."""
