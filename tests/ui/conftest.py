import httpx
import pytest

from search_failover import Gateway
from search_failover.hosting import KeyFile
from search_failover_hosts.ui.app import SettingsPage


@pytest.fixture
def key_file(home):
    return KeyFile(home / "keys.json")


@pytest.fixture
def config_file(installation):
    return installation.home / "config.json"


@pytest.fixture
async def app(installation):
    async with Gateway(refresh_usage=False) as gateway:
        yield SettingsPage(gateway)


@pytest.fixture
async def client(app):
    """Speaks to the page's server as the page does."""
    headers = {"Authorization": f"Bearer {app.path.partition('=')[2]}", "Origin": "http://127.0.0.1:1234"}
    transport = httpx.ASGITransport(app)
    async with httpx.AsyncClient(
        transport=transport, base_url="http://127.0.0.1:1234", headers=headers
    ) as made:
        yield made
