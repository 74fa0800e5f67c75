"""Every test gets a home of its own, with no keys or proxies from the person running it."""

import importlib.util
import os
import re
import sys
from functools import cache

import pytest

from search_failover.plugin import discovery
from tests.simulator import Simulator
from tests.support.clock import Clock
from tests.support.installation import Installation
from tests.support.site import Site

_PERSONAL = re.compile(r".*_API_KEY|SEARCH_FAILOVER_.*|SEARXNG_URL|ZHIPU_.*|(HTTPS?|ALL|NO)_PROXY|LOG", re.I)

_INSTALLING_GROUPS = ("apps", "hosts", "packaging", "sdks")


def pytest_collection_modifyitems(items):
    """A test that installs programs gets a longer time limit than pyproject's."""
    for item in items:
        if any(map(item.get_closest_marker, _INSTALLING_GROUPS)):
            item.add_marker(pytest.mark.timeout(1200))


@pytest.fixture(autouse=True)
def home(request, tmp_path, monkeypatch):
    """The folder for config, keys and state; the working directory is an empty one beside it."""
    if not any(request.node.get_closest_marker(mark) for mark in ("live", "hosts", "packaging")):
        for name in filter(_PERSONAL.fullmatch, list(os.environ)):
            monkeypatch.delenv(name)
    # Without cached bytecode, each of the many subprocesses would compile the package again.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    folder = tmp_path / "search-failover-home"
    monkeypatch.setenv("SEARCH_FAILOVER_HOME", str(folder))
    # A gateway that is given its own `environ` falls back on the user's home folder.
    if not any(request.node.get_closest_marker(mark) for mark in ("hosts", "packaging")):
        monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    (tmp_path / "cwd").mkdir()
    monkeypatch.chdir(tmp_path / "cwd")
    return folder


@pytest.fixture(autouse=True)
def curl_stays_on_loopback(request, monkeypatch):
    """curl opens its own sockets, which the block on other traffic cannot see."""
    if request.node.get_closest_marker("live") or not importlib.util.find_spec("curl_cffi"):
        return
    from search_failover.net import curl

    def checked(sent, route, addresses, *others, send=curl.send, **options):
        if not all(address.is_loopback for address in addresses):
            pytest.fail(f"a test would have connected to {addresses}")
        return send(sent, route, addresses, *others, **options)

    monkeypatch.setattr(curl, "send", checked)


@pytest.fixture(autouse=True, scope="session")
def installed_plugins_are_listed_once():
    """Thousands of gateways would each read every distribution's metadata. A test's own path still is."""
    usual_path, listed, read = list(sys.path), cache(discovery.entry_points), discovery.entry_points
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            discovery, "entry_points", lambda group: (listed if sys.path == usual_path else read)(group=group)
        )
        yield


@pytest.fixture
def simulator():
    with Simulator() as running:
        yield running


@pytest.fixture
def site():
    with Site() as running:
        yield running


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def installation(home, simulator):
    return Installation(home, simulator)
