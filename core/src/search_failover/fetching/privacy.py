"""Decides who may be told a URL."""

import asyncio
from dataclasses import replace

import httpx

from search_failover.models.domains import under
from search_failover.net.guard import Scope
from search_failover.routing.planner import Audience, RoutingRequest
from search_failover.routing.runtime import CallContext
from search_failover.text.secrets import Secrecy, for_provider, secrecy

# Behind a proxy there may be no DNS here at all, and the page can be read without it.
_PROXIED_LOOKUP_S = 1


async def with_audience(routing: RoutingRequest, url: httpx.URL, call: CallContext) -> RoutingRequest:
    """The routing request, with the engines that may be told `url`."""
    host, text = url.raw_host.decode("ascii"), str(url)
    judged = secrecy(text)
    # Without the rest of its route, a provider would read some other page.
    needs_fragment = url.fragment.startswith(("/", "!")) and for_provider(text) != text
    secret = judged is Secrecy.SECRET or needs_fragment or call.resolved.redactor.finds(text)
    if secret or (scope := await _scope_of(host, call)) is Scope.PRIVATE:
        return replace(routing, audience=Audience.THIS_MACHINE)
    if judged is Secrecy.OPEN and scope is Scope.PUBLIC:
        return replace(routing, audience=Audience.ANY_PROVIDER)
    if under(host + url.path, call.resolved.config.network.public) or await call.runtime.cache.is_public(
        text
    ):
        return replace(routing, audience=Audience.ANY_PROVIDER)
    return replace(
        routing,
        audience=Audience.ANY_PROVIDER if judged is Secrecy.OPEN else Audience.ITS_OWN_SITE,
        unresolved=scope is Scope.UNRESOLVED and not routing.provider,
    )


async def _scope_of(host: str, call: CallContext) -> Scope:
    network, deadline = call.resolved.network, call.deadline
    if network.proxies.https or network.proxies.http:
        deadline = min(deadline, asyncio.get_running_loop().time() + _PROXIED_LOOKUP_S)
    try:
        async with asyncio.timeout_at(deadline):
            return await call.runtime.guard.scope(host, network.allow)
    except TimeoutError:
        return Scope.PRIVATE
