"""Finds the user's browser by looking at files alone, since this is asked on every start."""

import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

_COMMANDS = (
    "google-chrome-stable",
    "google-chrome",
    "microsoft-edge-stable",
    "microsoft-edge",
    "chromium",
    "chromium-browser",
)
# An agent's host may start the gateway with little or no PATH.
_USUAL_FOLDERS = ("/usr/bin", "/usr/local/bin", "/snap/bin")
_MAC_APPS = ("Google Chrome", "Microsoft Edge", "Chromium")
_WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "Chromium/Application/chrome.exe",
)
_WINDOWS_FOLDERS = {
    "PROGRAMFILES": "C:/Program Files",
    "PROGRAMFILES(X86)": "C:/Program Files (x86)",
    "LOCALAPPDATA": "~/AppData/Local",
}


def find_browser(given: str | None, environ: Mapping[str, str]) -> str | None:
    """Never one in the working directory, which may be anyone's project."""
    for place in _spellings(given) if given else _usual_places(environ):
        path = Path(os.path.expanduser(place))  # noqa: PTH111 - Path.expanduser raises for an unknown user
        if path.is_absolute() and os.access(path, os.X_OK) and path.is_file():
            return str(path)
    return None


def _spellings(given: str) -> list[str]:
    """On macOS, what a user knows as the browser is a folder."""
    return [given, f"{given}/Contents/MacOS/{Path(given).stem}"]


def _usual_places(environ: Mapping[str, str]) -> Iterator[str]:
    if sys.platform == "win32":
        variables = {name.upper(): value for name, value in environ.items()}
        roots = [variables.get(name, usual) for name, usual in _WINDOWS_FOLDERS.items()]
        yield from (f"{root}/{program}" for program in _WINDOWS_PROGRAMS for root in roots)
    elif sys.platform == "darwin":
        for app in _MAC_APPS:
            yield from (f"{root}/Applications/{app}.app/Contents/MacOS/{app}" for root in ("~", ""))
    else:
        folders = dict.fromkeys([*filter(None, environ.get("PATH", "").split(os.pathsep)), *_USUAL_FOLDERS])
        yield from (f"{folder}/{command}" for command in _COMMANDS for folder in folders)
