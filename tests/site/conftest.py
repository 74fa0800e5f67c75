import pytest

from search_failover import Gateway
from tests.support.fakes import Plugin, public_resolver


@pytest.fixture
def gateway_for(site):
    """Makes a gateway whose every request goes to `site`, which answers for any host name."""

    def make(*engines, config=None):
        names = [engine.name for engine in engines]
        config = {"providers": [*names, "site", "local"], "network": {"proxy": site.url}, **(config or {})}
        return Gateway(config, plugins=[Plugin(*engines)], environ={}, resolver=public_resolver)

    return make


@pytest.fixture
async def gateway(gateway_for):
    async with gateway_for() as made:
        yield made
