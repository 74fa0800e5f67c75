"""Tells when a page has finished: its text stands still, and it waits for no request, timer or spinner."""

import asyncio
import time
from contextlib import suppress
from typing import Any

from playwright.async_api import Error, Frame
from playwright.async_api import Page as Tab

from search_failover import PageError
from search_failover_browser.snapshots import MOST_FRAMES, has_content
from search_failover_browser.traffic import Traffic

_LOOK = "window[Symbol.for('search-failover')].look()"
_QUIET_S = 0.1
# What a page begins this long after its text last changed is its background chatter.
_STALL_S = 2.5
# A shell or a wall may be working at something that cannot be seen, such as a proof of work.
_HOPE_S = 3
_AFTER_NAVIGATION_S = 0.05


class Progress:
    """Watches one tab until `deadline`, on the monotonic clock."""

    def __init__(self, tab: Tab, traffic: Traffic, deadline: float) -> None:
        self._tab = tab
        self._traffic = traffic
        self._deadline = deadline
        self._changed_at = self._busy_at = time.monotonic()
        self._seen: set[tuple[int, ...]] = set()
        self._inert = False
        self._inner_looks: dict[Frame, asyncio.Task[dict[str, Any]]] = {}
        self._inner: dict[Frame, dict[str, Any]] = {}
        self._gone = asyncio.Event()
        tab.on("crash", lambda _: self._gone.set())
        tab.on("close", lambda _: self._gone.set())

    async def settle(self) -> bool:
        """Whether the page finished, rather than being given up on."""
        while time.monotonic() < self._deadline:
            await self._look()
            now, stalled_at = time.monotonic(), self._changed_at + _STALL_S
            active_at = min(stalled_at, max(self._changed_at, self._busy_at, self._traffic.changed_at))
            if now - active_at >= _QUIET_S and not self._traffic.is_waiting(stalled_at):
                return not self._traffic.awaits_own(stalled_at)
        return False

    async def changes(self) -> bool:
        """Whether a page that has settled on nothing of use moves on after all."""
        began, seen = time.monotonic(), len(self._seen)
        while len(self._seen) == seen:
            now = time.monotonic()
            hopeless = self._inert or now - began > _HOPE_S
            if now >= self._deadline or (hopeless and not self._traffic.has_unanswered):
                return False
            await self._look()
        return True

    def stop(self) -> None:
        for look in self._inner_looks.values():
            look.cancel()

    async def _look(self) -> None:
        self._look_into_frames()
        outer = await self._state_of(self._tab.main_frame)
        if self._gone.is_set():
            raise PageError("the page crashed the browser's tab, or closed it")
        states = [outer, *(self._inner.get(frame, {}) for frame in self._inner_looks)]
        self._inert = bool(outer.get("inert"))
        if any(state.get("busy", True) for state in states):
            self._busy_at = time.monotonic()
        # A length that it has had before is a clock's or a carousel's.
        lengths = (length for state in states if isinstance(length := state.get("length"), int))
        if (mark := (self._traffic.documents, sum(lengths))) not in self._seen:
            self._seen.add(mark)
            self._changed_at = time.monotonic()

    def _look_into_frames(self) -> None:
        """Without waiting for them, since one that hangs must not hold up the page."""
        frames = [frame for frame in self._tab.frames if frame.parent_frame and has_content(frame)]
        for frame in self._inner_looks.keys() - frames:
            self._inner_looks.pop(frame).cancel()
        for frame in frames[:MOST_FRAMES]:
            if (look := self._inner_looks.get(frame)) and look.done():
                self._inner[frame] = look.result()
            if not look or look.done():
                self._inner_looks[frame] = asyncio.create_task(self._state_of(frame))

    async def _state_of(self, frame: Frame) -> dict[str, Any]:
        """Empty while the frame is between two documents."""
        with suppress(Error):
            if isinstance(state := await frame.evaluate(_LOOK), dict):
                return state
        with suppress(TimeoutError):
            await asyncio.wait_for(self._gone.wait(), _AFTER_NAVIGATION_S)
        return {}
