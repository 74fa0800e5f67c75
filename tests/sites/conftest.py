import importlib

import pytest

from search_failover import Gateway
from search_failover_hosts.accounts.key_file import KeyFile
from tests.support.fakes import FakeFetch, Plugin, engine, public_resolver


@pytest.fixture
async def chain(simulator, home, clock):
    """Makes a gateway with a site's engine at its simulator, then stand-ins for `local` and a remote one."""
    gateways = []

    def make(name, *, key=None, environ=None, plugins=(), **local):
        gateway = Gateway(
            {"providers": [{"name": name, "base_url": simulator[name].base_url}, {"name": "*"}]},
            plugins=[
                importlib.import_module(f"search_failover_{name}"),
                Plugin(
                    engine("local", kind=FakeFetch, floor=True, position=0, delay=0, **local),
                    engine("remote", kind=FakeFetch, delay=0),
                ),
                *plugins,
            ],
            discover=False,
            environ={"SEARCH_FAILOVER_HOME": str(home), **(environ or {})},
            clock=clock,
            resolver=public_resolver,
        )
        if key:
            KeyFile(gateway.locations.keys, gateway.engines).add(name, key)
        gateways.append(gateway)
        return gateway

    yield make
    for gateway in gateways:
        await gateway.aclose()
