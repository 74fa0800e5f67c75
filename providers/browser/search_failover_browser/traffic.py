"""What a page has asked for: what it still waits on, what failed, and how long its answers may be kept."""

import time
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import urlsplit

import httpx
from playwright.async_api import Frame, Request, Response, WebSocket
from playwright.async_api import Page as Tab

from search_failover import Caching, caching_of

_DATA = ("xhr", "fetch")
_SHAPES_THE_TEXT = ("document", "script", "stylesheet", "eventsource", *_DATA)
# After this a request is taken for a long poll, or for a tracker that cannot be reached.
_OWN_TIMEOUT_S = 6
_FOREIGN_TIMEOUT_S = 2.5
_STREAM_TIMEOUT_S = 1


class _Wait(NamedTuple):
    begun: float
    until: float
    is_stream: bool
    """It is not meant to end, so only its first news is waited for."""


class Traffic:
    """Follows one tab's requests, those of its frames and workers included."""

    def __init__(self, tab: Tab, url: str, *, with_images: bool) -> None:
        self.status = 200
        """Of the document that is shown."""
        self.destination = url
        """The address to which the tab last set out."""
        self.documents = 0
        self.failures = 0
        """Of the site's own scripts and data, for that document."""
        self.changed_at = time.monotonic()
        self._tab = tab
        self._awaited = (*_SHAPES_THE_TEXT, "image", "font") if with_images else _SHAPES_THE_TEXT
        self._site = self._first_site = _site_of(url)
        self._pending: dict[Request | WebSocket, _Wait] = {}
        self._arriving: Response | None = None
        self._allowed: set[Caching] = set()
        tab.on("request", self._begin)
        tab.on("response", self._answered)
        tab.on("requestfinished", self._end)
        tab.on("requestfailed", self._failed)
        tab.on("framenavigated", self._navigated)
        tab.on("websocket", self._opened)

    def is_waiting(self, begun_before: float) -> bool:
        now = time.monotonic()
        return any(wait.begun < begun_before and now < wait.until for wait in self._pending.values())

    @property
    def has_unanswered(self) -> bool:
        return not all(wait.is_stream for wait in self._pending.values())

    def awaits_own(self, begun_before: float) -> bool:
        waits = self._pending.items()
        return any(
            self._is_own(it) and not wait.is_stream and wait.begun < begun_before for it, wait in waits
        )

    @property
    def caching(self) -> Caching:
        """The strictest of the document and its site's data; without validators, which are the shell's."""
        every = self._allowed
        strictest = Caching(
            max_age_s=min((it.max_age_s for it in every if it.max_age_s is not None), default=None),
            private=any(it.private for it in every),
            no_store=any(it.no_store for it in every),
            no_stale=any(it.no_stale for it in every),
        )
        # A captive portal or a login sends every address to its own page.
        return strictest if self._site == self._first_site else replace(strictest, max_age_s=0, no_stale=True)

    def _is_own(self, request: Request | WebSocket) -> bool:
        return _site_of(request.url) == self._site

    def _begin(self, request: Request) -> None:
        if request.is_navigation_request() and not request.frame.parent_frame:
            self.destination = request.url
        if request.resource_type in self._awaited and request.url.startswith("http"):
            self._wait_for(request, _OWN_TIMEOUT_S if self._is_own(request) else _FOREIGN_TIMEOUT_S)

    def _opened(self, socket: WebSocket) -> None:
        self._wait_for(socket, _STREAM_TIMEOUT_S, is_stream=True)
        socket.on("framereceived", lambda _: self._end(socket))
        socket.on("close", lambda _: self._end(socket))

    def _wait_for(self, subject: Request | WebSocket, timeout_s: float, *, is_stream: bool = False) -> None:
        self.changed_at = now = time.monotonic()
        self._pending[subject] = _Wait(now, now + timeout_s, is_stream)

    def _end(self, subject: Request | WebSocket) -> None:
        if self._pending.pop(subject, None):
            self.changed_at = time.monotonic()

    def _answered(self, response: Response) -> None:
        request = response.request
        if request.is_navigation_request() and not response.frame.parent_frame:
            self._arriving = response
        elif request.resource_type in _SHAPES_THE_TEXT and self._is_own(request):
            self.failures += response.status == 429 or response.status >= 500
            if request.resource_type in ("document", *_DATA) and response.ok:
                self._allowed.add(_caching_of(response))
        if response.headers.get("content-type", "").startswith("text/event-stream"):
            self._wait_for(request, _STREAM_TIMEOUT_S, is_stream=True)

    def _failed(self, request: Request) -> None:
        if self._arriving and self._arriving.request is request:
            self._arriving = None
        if request in self._pending and self._is_own(request):
            self.failures += request.failure != "net::ERR_ABORTED"
        self._end(request)

    def _navigated(self, frame: Frame) -> None:
        if frame is self._tab.main_frame and (shown := self._arriving):
            self._arriving, self.status, self._site = None, shown.status, _site_of(shown.url)
            self._allowed, self.failures = {_caching_of(shown)}, 0
            self.documents += 1
            # What the last document asked for may never be reported on.
            self._pending = {it: wait for it, wait in self._pending.items() if it is shown.request}


def _caching_of(response: Response) -> Caching:
    headers = [(name.encode(), value.encode(errors="replace")) for name, value in response.headers.items()]
    return caching_of(httpx.Response(response.status, headers=headers, stream=httpx.ByteStream(b"")))


def _site_of(url: str) -> str:
    """Roughly: a page's data often comes from a sister host."""
    return ".".join((urlsplit(url).hostname or "").split(".")[-2:])
