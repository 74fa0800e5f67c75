"""Renders a page that needs its scripts, in the Chrome, Edge or Chromium that the user already has."""

import asyncio
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from pydantic import Field

from search_failover import Context, FetchEngine, Options, Page, PageRequest, ServerError, hookimpl
from search_failover_browser.finding import find_browser
from search_failover_browser.worker import Worker

if TYPE_CHECKING:
    from search_failover_browser.keeper import Keeper


class BrowserOptions(Options):
    path: str | None = None
    """The browser's full path, if it is not in a usual place."""
    max_pages: int = Field(default=3, ge=1, le=16)
    idle_s: float = Field(default=120, gt=0, le=86_400)


class Browser(FetchEngine):
    name = "browser"
    position = 5
    options = BrowserOptions
    timeout_ms = 15_000
    on_machine = leads = renders = True
    # It is always slow, which is no reason to tell a remote engine the URL; and its failures are the sites'.
    hedged = cooled = False

    def __init__(self) -> None:
        self._worker: Worker | None = None
        # Whether a browser loads images is set when it starts, so screenshots have one of their own.
        self._keepers: dict[bool, Keeper] = {}
        self._turns: WeakKeyDictionary[object, dict[int, asyncio.Semaphore]] = WeakKeyDictionary()

    def missing(self, options: BrowserOptions, environ: Mapping[str, str]) -> str | None:
        if find_browser(options.path, environ):
            return None
        if options.path:
            return f"no browser was found at {options.path}; set its options.path to a full path"
        return "install Chrome, Edge or Chromium, or set its options.path in the config"

    async def fetch(self, request: PageRequest, context: Context[BrowserOptions]) -> Page:
        assert context.guarded_proxy
        most = context.options.max_pages
        by_size = self._turns.setdefault(asyncio.get_running_loop(), {})
        turns = by_size.setdefault(most, asyncio.Semaphore(most))
        with context.queued():
            await turns.acquire()
        try:
            async with context.guarded_proxy(request.url) as proxy:
                worker = self._worker = self._worker or Worker()
                with context.queued():
                    await worker.run(self._start(request, context))
                # The attempt's clock belongs to this thread.
                return await worker.run(self._render(request, proxy, replace(context, queued=nullcontext)))
        finally:
            turns.release()

    async def aclose(self) -> None:
        if worker := self._worker:
            self._worker = None
            await worker.finish(self._stop())

    # These run in the worker, where the time that Playwright takes to load holds up no other call.

    async def _start(self, request: PageRequest, context: Context[BrowserOptions]) -> None:
        from search_failover_browser.keeper import Keeper

        options, environ = context.options, context.child_environ
        if not (path := find_browser(options.path, environ)):
            raise ServerError("the browser is no longer installed")
        keeper = self._keepers.setdefault(request.as_image, Keeper(with_images=request.as_image))
        await keeper.start(path, environ, options.idle_s)

    async def _render(self, request: PageRequest, proxy: str, context: Context[BrowserOptions]) -> Page:
        from search_failover_browser.rendering import render

        keeper = self._keepers[request.as_image]
        async with keeper.tab(proxy, context.http.headers.get("user-agent", ""), context.refusal) as tab:
            return await render(tab, request, context)

    async def _stop(self) -> None:
        keepers, self._keepers = self._keepers, {}
        await asyncio.gather(*(keeper.aclose() for keeper in keepers.values()))


@hookimpl
def fetch_engines() -> list[FetchEngine]:
    return [Browser()]
