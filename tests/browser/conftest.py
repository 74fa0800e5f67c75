import asyncio
import os

import pytest

from search_failover import Gateway
from search_failover_browser import Browser
from search_failover_local.engine import Local
from tests.support.fakes import Plugin


class Warm(Browser):
    """Outlasts each test's gateway and event loop, since a start is slow."""

    async def aclose(self):
        pass


@pytest.fixture(scope="session")
def warm():
    engine = Warm()
    yield engine
    asyncio.run(Browser.aclose(engine))


async def resolver(name):
    """Nothing is dialled at the public address: pages there come through the test's own proxy."""
    return ["93.184.216.34" if name == "public.example" else "127.0.0.1"]


@pytest.fixture
async def chain(warm, home):
    """Makes a gateway with `local`, the browser and any `others`. Further settings are the browser's."""
    gateways = []

    def make(*others, browser=warm, network=None, path=os.environ["PATH"], **entry):
        config = {
            "providers": [{"name": "browser", "timeout_ms": 60_000, **entry}, {"name": "*"}],
            "network": network or {"allow": ["127.0.0.1"]},
            "defaults": {"total_budget_ms": 90_000},
        }
        environ = {"SEARCH_FAILOVER_HOME": str(home), "PATH": path}
        plugins = [Plugin(Local(), browser, *others)]
        gateways.append(Gateway(config, plugins=plugins, discover=False, environ=environ, resolver=resolver))
        return gateways[-1]

    yield make
    for gateway in gateways:
        await gateway.aclose()
