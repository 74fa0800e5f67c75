"""Starts the browser so that it can reach nothing but the proxy that each page is given."""

import os
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from playwright.async_api import Browser, CDPSession, Error, Playwright

from search_failover import ServerError

_START_MS = 20_000
_FEATURES_OFF = (
    # This switch replaces Playwright's own, so these repeat what matters of that.
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "PaintHolding", "MediaRouter", "Translate"),
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "AvoidCorsURLLoaderRestartOnRedirect", "OptimizationHints"),
    *("DestroyProfileOnBrowserClose", "ThirdPartyStoragePartitioning", "NetworkTimeServiceQuerying"),
    *("AimEnabled", "PreconnectToSearch", "msForceBrowserSignIn"),
    "msEdgeUpdateLaunchServicesPreferredVersion",
    # Each window would start processes for its address bar, which doubles the cost of a page.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "PreloadTopChromeWebUI"),
    *("InitialWebUI", "SpareRendererForSitePerProcess"),
    # These would tell Google of a page's forms, and the local network of a page's calls.
    *("AutofillServerCommunication", "WebRtcHideLocalIpsWithMdns"),
)
_SWITCHES = (
    # Whatever is not a page's own goes to a proxy that has no address, and no name is ever looked up.
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # UDP passes no proxy. Chrome reads the first spelling, and its headless shell the second.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--blink-settings=imagesEnabled=false",
    "--disable-remote-fonts",
    "--disable-gpu",
    "--disable-3d-apis",
    "--js-flags=--max-old-space-size=1024",
    f"--disable-features={','.join(_FEATURES_OFF)}",
)
# Playwright lifts these protections for the sake of tests.
_PROTECTIONS = [
    "--disable-popup-blocking",
    "--disable-ipc-flooding-protection",
    "--enable-unsafe-swiftshader",
]
_JUDGED = [
    *({"resourceType": never_loaded} for never_loaded in ("Image", "Media", "Ping")),
    {"resourceType": "Document", "requestStage": "Response"},
]
_ANOTHER_PROGRAMS = re.compile(r"(?!https?:)[^/?#:]*:", re.IGNORECASE)


async def launch(playwright: Playwright, path: str, environ: Mapping[str, str]) -> tuple[Browser, str]:
    """The browser and its `User-Agent`. It ends by itself when its pipe to this process closes."""
    # Chromium refuses to start its sandbox as root.
    sandboxed = sys.platform == "win32" or os.geteuid() != 0
    try:
        browser = await playwright.chromium.launch(
            executable_path=path,
            args=_SWITCHES,
            ignore_default_args=_PROTECTIONS,
            chromium_sandbox=sandboxed,
            env=dict(environ),
            timeout=_START_MS,
        )
        await _spend_the_launch_permit(browser)
        session = await browser.new_browser_cdp_session()
        # Unlike a route, this holds for every frame and worker, and delays no script or data.
        session.on("Fetch.requestPaused", partial(_judge, session))
        await session.send("Fetch.enable", {"patterns": _JUDGED})
        return browser, (await session.send("Browser.getVersion"))["userAgent"]
    except Error:
        needs = "; it must be able to run with its sandbox" if sandboxed else ""
        raise ServerError(f"{path} did not start{needs}") from None


async def _judge(session: CDPSession, paused: dict[str, Any]) -> None:
    """Lets only a document through, unless it redirects to another program, which counts as a click."""
    headers = paused.get("responseHeaders", ())
    targets = [header["value"] for header in headers if header["name"].lower() == "location"]
    request = {"requestId": paused["requestId"]}
    with suppress(Error):
        if paused["resourceType"] == "Document" and not any(map(_ANOTHER_PROGRAMS.match, targets)):
            await session.send("Fetch.continueRequest", request)
        else:
            await session.send("Fetch.failRequest", request | {"errorReason": "Aborted"})


async def _spend_the_launch_permit(browser: Browser) -> None:
    """Keeps a page from starting the user's mail program with a `mailto:` address.

    No switch forbids that. But Chromium heeds only one address of another program between two of the
    user's own clicks, of which there will be none.
    """
    tab = await browser.new_page()
    with suppress(Error):
        await tab.goto("x-search-failover:nothing")
    await tab.close()
