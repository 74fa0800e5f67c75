"""Makes the gateway for a server, a command or the settings page."""

from collections.abc import Iterable
from typing import Any

from search_failover import Gateway
from search_failover_hosts.install.advice import how_to_install
from search_failover_hosts.usage import UsageRecorder


def open_gateway(interface: str, plugins: Iterable[object] = (), **options: Any) -> Gateway:
    """A gateway whose calls count in `search-failover usage`: under `(interface)`, if they have no token."""
    recorder = UsageRecorder(f"({interface})")
    recorder.gateway = Gateway(plugins=[recorder, *plugins], install_advice=how_to_install, **options)
    return recorder.gateway
