"""Judges a browser's requests before they leave it. The guarded proxy cannot see a path inside TLS."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, Error

Refusal = Callable[[str], str | None]
"""The rule of the user's policy that forbids a URL, if one does."""

_ANOTHER_PROGRAMS = re.compile(r"(?!https?:)[^/?#:]*:", re.IGNORECASE)


class Gate:
    """Unlike a route, this holds for every frame, worker and redirect, in all of the browser's tabs."""

    def __init__(self, session: CDPSession, *, with_images: bool) -> None:
        self._session = session
        self._never_loaded = ("Media", "Ping") if with_images else ("Media", "Ping", "Image")
        self._refusals: list[Refusal] = []
        session.on("Fetch.requestPaused", self._judge)

    async def watch(self, *, everything: bool = False) -> None:
        """Without a policy, no script or data need wait for a verdict."""
        requests = (
            [{"urlPattern": "*"}] if everything else [{"resourceType": it} for it in self._never_loaded]
        )
        patterns = [*requests, {"resourceType": "Document", "requestStage": "Response"}]
        await self._session.send("Fetch.enable", {"patterns": patterns})

    async def enforce(self, refusal: Refusal) -> None:
        """Refuse what a tab's policy forbids, until `lift` is called."""
        self._refusals.append(refusal)
        await self.watch(everything=True)

    def lift(self, refusal: Refusal) -> None:
        self._refusals.remove(refusal)

    async def _judge(self, paused: dict[str, Any]) -> None:
        headers = paused.get("responseHeaders", ())
        targets = [header["value"] for header in headers if header["name"].lower() == "location"]
        is_refused = (
            paused["resourceType"] in self._never_loaded
            or any(refusal(paused["request"]["url"]) for refusal in self._refusals)
            # A redirect to another program counts as a click.
            or any(map(_ANOTHER_PROGRAMS.match, targets))
        )
        request = {"requestId": paused["requestId"]}
        with suppress(Error):
            if is_refused:
                await self._session.send("Fetch.failRequest", request | {"errorReason": "Aborted"})
            else:
                await self._session.send("Fetch.continueRequest", request)
