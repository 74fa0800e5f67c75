"""The default chain of an install with no key and no config, with its providers simulated in this process."""

import asyncio
from dataclasses import replace

import httpx

from search_failover import Gateway
from tests.kit.simulated import answer_of
from tests.providers.rig import KEYLESS, plugin
from tests.simulator.server import _protocol
from tests.support.fakes import Plugin

BREAKDOWNS = ("server_error", "html", "drop")


def ways_of(name):
    """Each way in which the provider may promptly fail a search without a key."""
    return [*_protocol(name).keyless_errors, *BREAKDOWNS]


class KeylessWeb:
    """The six providers. `received` has the times at which each got its requests."""

    def __init__(self, clock, latency_s=0.1):
        self.clock, self.latency_s = clock, latency_s
        self.providers = {name: _protocol(name)(name, "") for name in KEYLESS}
        self.received = {name: [] for name in KEYLESS}

    def gateway(self, home):
        engines = [self._connected(plugin(name).search_engines()[0]) for name in sorted(KEYLESS)]
        environ = {"SEARCH_FAILOVER_HOME": str(home)}
        return Gateway(plugins=[Plugin(*engines)], discover=False, environ=environ, clock=self.clock)

    def _connected(self, engine):
        async def receive(sent):
            self.received[engine.name].append(self.clock())
            await asyncio.sleep(self.latency_s)
            return answer_of(self.providers[engine.name], sent)

        http = httpx.AsyncClient(transport=httpx.MockTransport(receive))

        class Connected(type(engine)):
            async def search(self, request, context):
                return await engine.search(request, replace(context, http=http))

        return Connected()
