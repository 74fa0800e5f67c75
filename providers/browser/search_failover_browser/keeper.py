"""Keeps one browser running for as long as it is of use, and gives each page a fresh profile in it."""

import asyncio
from collections.abc import AsyncIterator, Coroutine, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from importlib.resources import files
from typing import Any

from playwright.async_api import BrowserContext, Error, async_playwright
from playwright.async_api import Page as Tab

from search_failover import PageError, ServerError
from search_failover_browser.folders import temporary_folder
from search_failover_browser.gate import Refusal
from search_failover_browser.launching import Launched, launch
from search_failover_browser.screenshots import SIDE

_WATCH = files(__package__).joinpath("watch.js").read_text(encoding="utf-8")
_ANSWER_WITHIN_S = 10


class _Run:
    """One browser process, from its start until `over` is set."""

    def __init__(self, path: str, idle_s: float, *, with_images: bool) -> None:
        self.path = path
        self.with_images = with_images
        self.idle_s = idle_s
        self.started: asyncio.Future[Launched] = asyncio.get_running_loop().create_future()
        self.over = asyncio.Event()
        self._tabs = 0
        self._idle: asyncio.TimerHandle | None = None

    async def live(self, environ: Mapping[str, str]) -> None:
        try:
            async with AsyncExitStack() as stack:
                folder = stack.enter_context(temporary_folder())
                playwright = await stack.enter_async_context(async_playwright())
                launched = await launch(playwright, self.path, environ, folder, with_images=self.with_images)
                launched.browser.on("disconnected", lambda _: self.over.set())
                self.started.set_result(launched)
                self.count_tabs(0)
                await self.over.wait()
                await launched.browser.close()
        except Exception as error:
            if not self.started.done():
                known = isinstance(error, ServerError)
                self.started.set_exception(error if known else ServerError("Playwright did not start"))
        finally:
            self.over.set()

    def count_tabs(self, change: int) -> None:
        self._tabs += change
        if self._idle:
            self._idle.cancel()
        if not self._tabs:
            self._idle = asyncio.get_running_loop().call_later(self.idle_s, self.over.set)


class Keeper:
    """Starts the browser when it is needed, and again after it has idled, crashed or hung."""

    def __init__(self, *, with_images: bool) -> None:
        self._with_images = with_images
        self._run: _Run | None = None
        self._chores: set[asyncio.Task[Any]] = set()

    async def start(self, path: str, environ: Mapping[str, str], idle_s: float) -> None:
        if self._run and self._run.path != path:
            self._run.over.set()
        if not self._run or self._run.over.is_set():
            self._run = _Run(path, idle_s, with_images=self._with_images)
            self._see_through(self._run.live(environ))
        run = self._run
        # A caller that gives up must not stop a start that others are waiting for.
        await asyncio.shield(run.started)
        run.idle_s = idle_s
        run.count_tabs(0)

    @asynccontextmanager
    async def tab(self, proxy: str, product: str, refusal: Refusal | None) -> AsyncIterator[Tab]:
        """A tab that shares nothing with any other, whose traffic all goes to `proxy`."""
        assert self._run
        run = self._run
        run.count_tabs(1)
        opening = self._see_through(_open_profile(run, proxy, product, refusal))
        try:
            profile = await asyncio.shield(opening)
            tab = await profile.new_page()
            profile.on("page", _close_pop_up)
            yield tab
        except Error:
            raise PageError("the browser stopped") from None
        finally:
            # The caller has its answer, and need not wait for this.
            self._see_through(_close_profile(run, opening, refusal))

    async def aclose(self) -> None:
        if self._run:
            self._run.over.set()
        await asyncio.gather(*self._chores, return_exceptions=True)

    def _see_through(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(work)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)
        return task


async def _open_profile(run: _Run, proxy: str, product: str, refusal: Refusal | None) -> BrowserContext:
    browser, user_agent, gate = await run.started
    async with asyncio.timeout(_ANSWER_WITHIN_S):
        if refusal:
            await gate.enforce(refusal)
        profile = await browser.new_context(
            proxy={"server": proxy, "bypass": "<-loopback>"},
            user_agent=f"{user_agent} {product}".strip(),
            accept_downloads=False,
            reduced_motion="reduce",
            # Narrower than this, many pages fold their text away.
            viewport={"width": SIDE, "height": SIDE if run.with_images else 900},
        )
        await profile.add_init_script(_WATCH)
        if refusal:
            # The gate does not see WebSockets.
            await profile.route_web_socket(lambda url: bool(refusal(f"http{url[2:]}")), lambda it: it.close())
    return profile


async def _close_profile(run: _Run, opening: asyncio.Task[BrowserContext], refusal: Refusal | None) -> None:
    try:
        async with asyncio.timeout(_ANSWER_WITHIN_S):
            await (await opening).close()
        if refusal:
            (await run.started).gate.lift(refusal)
    except Exception:
        run.over.set()  # A browser that can neither open nor close a profile is of no more use.
    finally:
        run.count_tabs(-1)


async def _close_pop_up(tab: Tab) -> None:
    with suppress(Error):
        await tab.close()
