"""The HTML of a tab as it is shown, with the frames that hold content in their places."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files

from playwright.async_api import ElementHandle, Error, Frame

from search_failover import PageError

MOST_FRAMES = 10
_SNAPSHOT = files(__package__).joinpath("snapshot.js").read_text(encoding="utf-8")
_MOST_CHARS = 10_000_000
_MOST_ELEMENTS = 100_000
_FRAME_WITHIN_S = 1.5
# Smaller frames are buttons, counters and the boxes of captchas.
_LEAST_WIDTH, _LEAST_HEIGHT = 200, 100
_IS_LARGE = f"frame => frame.offsetWidth >= {_LEAST_WIDTH} && frame.offsetHeight >= {_LEAST_HEIGHT}"
_IS_CAPTCHA = re.compile("captcha|Incapsula")


def has_content(frame: Frame) -> bool:
    """A frame that failed to load shows the browser's own words. A captcha's is left as a sign of a wall."""
    return frame.url.startswith(("http", "about:", "blob:", "data:")) and not _IS_CAPTCHA.search(frame.url)


@dataclass
class Snapshot:
    """One reading of a tab, within bounds that all its frames share."""

    cut: bool = False
    lacks_frames: bool = False
    _frames_left: int = MOST_FRAMES

    async def html_of(self, frame: Frame, share: float = 1) -> str:
        found = await asyncio.gather(*map(self._inner, filter(has_content, frame.child_frames[:100])))
        inner = [pair for pair in found if pair]
        bounds = {"mostChars": int(_MOST_CHARS * share), "mostElements": int(_MOST_ELEMENTS * share)}
        holders = [holder for holder, _ in inner]
        taken = await frame.evaluate(_SNAPSHOT, {**bounds, "frames": holders})
        if not (isinstance(taken, dict) and isinstance(html := taken.get("html"), str)):
            raise PageError("the page's scripts keep it from being read")
        self.cut |= bool(taken.get("cut"))
        for number, (_, inner_html) in enumerate(inner):
            html = html.replace(f"<!--frame {number}-->", inner_html, 1)
        return html

    async def _inner(self, frame: Frame) -> tuple[ElementHandle, str] | None:
        """The element that holds a frame, and the frame's HTML."""
        matters = False
        with suppress(Error, TimeoutError, PageError):
            async with asyncio.timeout(_FRAME_WITHIN_S):
                holder = await frame.frame_element()
                if (matters := bool(await holder.evaluate(_IS_LARGE))) and self._frames_left:
                    self._frames_left -= 1
                    return holder, await self.html_of(frame, 1 / MOST_FRAMES)
        self.lacks_frames |= matters
        return None
