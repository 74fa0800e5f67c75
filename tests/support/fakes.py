"""In-process engines that follow a script, for tests that run in virtual time."""

import asyncio
import copy
import math
from dataclasses import dataclass

from search_failover import CallFailed, FetchEngine, Gateway, Hit, Page, SearchEngine, hookimpl
from tests.support.clock import Clock

HANG = 1e6


@dataclass
class Seen:
    request: object
    key: str
    at: float
    cancelled: bool = False
    ended: float = math.inf


class _Scripted:
    """`answer` is a value, an error, or a function of the `Seen` request; `delay` likewise, in seconds."""

    def __init__(self):
        self.seen = []
        self.delay = 0.2
        self.answer = None

    async def _respond(self, request, context, usual):
        seen = Seen(request, context.key, asyncio.get_running_loop().time())
        self.seen.append(seen)
        delay, answer = (value(seen) if callable(value) else value for value in (self.delay, self.answer))
        try:
            await asyncio.sleep(delay)
        except asyncio.CancelledError:
            seen.cancelled = True
            raise
        finally:
            seen.ended = asyncio.get_running_loop().time()
        if isinstance(answer, BaseException):
            raise copy.copy(answer)
        return usual if answer is None else answer


class FakeSearch(_Scripted, SearchEngine):
    async def search(self, request, context):
        usual = [Hit(f"https://{self.name}.example/{n}", f"Title {n}", f"Snippet {n}.") for n in range(20)]
        return await self._respond(request, context, usual)


class FakeFetch(_Scripted, FetchEngine):
    async def fetch(self, request, context):
        return await self._respond(request, context, Page(f"The page, from {self.name}.", "Title"))


def engine(name, *, kind=FakeSearch, delay=0.2, answer=None, keys=0, **facts):
    """With `keys`, its accounts have the keys NAME-secret-0, NAME-secret-1 and so on."""
    if keys:
        facts["key_variable"] = f"{name.upper()}_API_KEY"
    made = type(name, (kind,), {"name": name, **facts})()
    made.delay, made.answer, made.keys = delay, answer, [f"{name}-secret-{n}" for n in range(keys)]
    return made


class StorePlugin:
    def __init__(self, store):
        self.store = store

    @hookimpl
    def open_store(self):
        return self.store


class Plugin:
    def __init__(self, *engines):
        self.engines = engines
        self.attempts = []

    @hookimpl
    def search_engines(self):
        return [each for each in self.engines if isinstance(each, SearchEngine)]

    @hookimpl
    def fetch_engines(self):
        return [each for each in self.engines if isinstance(each, FetchEngine)]

    @hookimpl
    def attempt_finished(self, attempt):
        self.attempts.append(attempt)


async def public_resolver(name):
    return ["93.184.216.34"]


def gateway_with(*engines, config=None, environ=None, **options):
    """A gateway with just these engines, in this order. With no `config`, the usual files are read."""
    for position, each in enumerate(engines):
        type(each).position = position
    keys = {each.key_variable: ",".join(each.keys) for each in engines if each.keys}
    options = {"clock": Clock(), "resolver": public_resolver, **options}
    plugins = [Plugin(*engines), *options.pop("plugins", ())]
    return Gateway(config, plugins=plugins, discover=False, environ={**keys, **(environ or {})}, **options)


async def outcome(call):
    """The reply, whether or not the call failed."""
    try:
        return await call
    except CallFailed as failure:
        return failure.reply


def trail(reply):
    return [f"{step.provider}:{step.outcome}" for step in reply.meta.fallback_chain]
