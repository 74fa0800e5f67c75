"""Starts the browser so that it can reach nothing but the proxy that each page is given."""

import os
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import gettempdir
from typing import NamedTuple

from playwright.async_api import Browser, Error, Playwright

from search_failover import ServerError
from search_failover_browser.folders import note_profile
from search_failover_browser.gate import Gate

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
    "--disable-gpu",
    "--disable-3d-apis",
    "--js-flags=--max-old-space-size=1024",
    f"--disable-features={','.join(_FEATURES_OFF)}",
)
_TEXT_ONLY = ("--blink-settings=imagesEnabled=false", "--disable-remote-fonts")
# Playwright lifts these protections for the sake of tests.
_PROTECTIONS = [
    "--disable-popup-blocking",
    "--disable-ipc-flooding-protection",
    "--enable-unsafe-swiftshader",
]
_PROFILE = re.compile(r"playwright_chromium\w*profile-\w+")


class Launched(NamedTuple):
    browser: Browser
    user_agent: str
    gate: Gate


async def launch(
    playwright: Playwright, path: str, environ: Mapping[str, str], folder: Path, *, with_images: bool
) -> Launched:
    """Start the browser. It ends by itself when its pipe to this process closes."""
    # Chromium refuses to start its sandbox as root.
    sandboxed = sys.platform == "win32" or os.geteuid() != 0
    try:
        browser = await playwright.chromium.launch(
            executable_path=path,
            args=_SWITCHES if with_images else _SWITCHES + _TEXT_ONLY,
            ignore_default_args=_PROTECTIONS,
            artifacts_dir=folder,
            chromium_sandbox=sandboxed,
            # A dump of a crashed page would lie among the user's own, which their browser may upload.
            env={**environ, "BREAKPAD_DUMP_LOCATION": str(folder)},
            timeout=_START_MS,
        )
        await _spend_the_launch_permit(browser)
        session = await browser.new_browser_cdp_session()
        gate = Gate(session, with_images=with_images)
        await gate.watch()
        if profile := _PROFILE.search((await session.send("SystemInfo.getInfo"))["commandLine"]):
            note_profile(folder, Path(gettempdir(), profile[0]))
        return Launched(browser, (await session.send("Browser.getVersion"))["userAgent"], gate)
    except Error:
        needs = "; it must be able to run with its sandbox" if sandboxed else ""
        raise ServerError(f"{path} did not start{needs}") from None


async def _spend_the_launch_permit(browser: Browser) -> None:
    """Keeps a page from starting the user's mail program with a `mailto:` address.

    No switch forbids that. But Chromium heeds only one address of another program between two of the
    user's own clicks, of which there will be none.
    """
    tab = await browser.new_page()
    with suppress(Error):
        await tab.goto("x-search-failover:nothing")
    await tab.close()
