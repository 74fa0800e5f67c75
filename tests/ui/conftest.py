from contextlib import asynccontextmanager

import httpx
import pytest

from search_failover import Gateway
from search_failover_hosts.accounts.key_file import KeyFile
from search_failover_hosts.ui.app import SettingsPage


@pytest.fixture
def key_file(home):
    return KeyFile(home / "keys.json")


@pytest.fixture
def config_file(installation):
    return installation.home / "config.json"


@pytest.fixture
def page_client(installation):
    """Opens the page's app, and a client that speaks to it as the page does."""

    @asynccontextmanager
    async def opened():
        async with Gateway(refresh_usage=False) as gateway:
            app, origin = SettingsPage(gateway), "http://127.0.0.1:1234"
            headers = {"Authorization": f"Bearer {app.path.partition('=')[2]}", "Origin": origin}
            transport = httpx.ASGITransport(app)
            async with httpx.AsyncClient(transport=transport, base_url=origin, headers=headers) as client:
                yield app, client

    return opened


@pytest.fixture
async def opened(page_client):
    async with page_client() as both:
        yield both


@pytest.fixture
def app(opened):
    return opened[0]


@pytest.fixture
def client(opened):
    return opened[1]
