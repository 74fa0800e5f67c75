"""The user's choices about the network, as the clients need them."""

from dataclasses import dataclass

from search_failover.net.guard import Allowed
from search_failover.net.proxies import Proxies


@dataclass(frozen=True, slots=True)
class NetworkSettings:
    proxies: Proxies
    allow: Allowed = ()
    contact: str | None = None
    """An address or URL at which a site's owner can reach the user."""
