"""Keeps a gateway from being its own engine.

Requests carry nothing that would tell one gateway from another, since providers could track that. Nor does
the address help: a proxy may rewrite it, or lead to another replica. So it goes by its own config.
"""

from itertools import chain

from search_failover import Gateway
from search_failover_hosts.server.apis import Api, native, searxng, tavily
from search_failover_hosts.server.errors import ApiError, ErrorCode

_OUR_PRODUCT = "search-failover/"
_GATEWAY_PATHS = (searxng.API.prefix, tavily.API.prefix)


def refuse_a_loop(user_agent: str, api: Api, gateway: Gateway) -> None:
    """Refuses another gateway's request if this one, or a replica with its config, could have caused it."""
    if not user_agent.startswith(_OUR_PRODUCT):
        return
    if api is native.API:
        # No engine speaks it, so this is a fetch that was given our address, or redirected to it.
        raise ApiError(ErrorCode.LOOP, "A gateway does not fetch a gateway's API as a page.")
    for engine in chain(*gateway.resolved.engines.values()):
        # An instance goes by its original's name.
        name, address = getattr(type(engine.plugin), "name", engine.name), engine.base_url
        # The second kind of address could close a ring of several gateways.
        if address and (name == api.name or address.rstrip("/").endswith(_GATEWAY_PATHS)):
            why = f"This gateway may be pointed at itself: its {name} engine has an address of its own."
            raise ApiError(ErrorCode.LOOP, why)
