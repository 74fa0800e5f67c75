"""Who may be told a URL. No argument of a call changes that."""

import asyncio

import httpx

from search_failover.answers.asking import Session
from search_failover.models.domains import under
from search_failover.routing.planner import Audience
from search_failover.text.secrets import Secrecy, for_provider, secrecy

# Behind a proxy there may be no DNS here at all, and the page can be read without it.
_PROXIED_LOOKUP_S = 1


async def audience_of(url: httpx.URL, session: Session) -> Audience:
    resolved, runtime, text = session.resolved, session.runtime, str(url)
    host, judged = url.raw_host.decode("ascii"), secrecy(text)
    if judged is Secrecy.SECRET or resolved.redactor.finds(text):
        return Audience.THIS_MACHINE
    route = url.fragment.startswith(("/", "!"))
    if route and for_provider(text) != text:
        # Without the rest of its route, a provider would read some other page.
        return Audience.THIS_MACHINE
    deadline = session.deadline
    if resolved.network.proxies.https or resolved.network.proxies.http:
        deadline = min(deadline, asyncio.get_running_loop().time() + _PROXIED_LOOKUP_S)
    try:
        async with asyncio.timeout_at(deadline):
            if await runtime.guard.is_private(host, resolved.network.allow):
                return Audience.THIS_MACHINE
    except TimeoutError:
        return Audience.THIS_MACHINE
    if judged is Secrecy.OPEN or under(host + url.path, resolved.config.network.public):
        return Audience.ANY_PROVIDER
    return Audience.ANY_PROVIDER if await runtime.cache.is_vouched_for(text) else Audience.ITS_OWN_SITE
