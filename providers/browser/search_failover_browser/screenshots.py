"""A picture of a tab: one screen of a page, from its fragment on, or the whole of an SVG."""

from contextlib import suppress
from importlib.resources import files
from typing import Literal
from urllib.parse import unquote

from playwright.async_api import Error, FloatRect
from playwright.async_api import Page as Tab

from search_failover import Image, PageError

SIDE = 1280
"""The width and the height of the screen, in pixels."""
_FRAME = files(__package__).joinpath("frame.js").read_text(encoding="utf-8")


async def bring_into_view(tab: Tab, fragment: str) -> FloatRect | None:
    """Scroll to the fragment, which scripts may have written late. An SVG is fitted, and its box returned."""
    with suppress(Error):
        if isinstance(size := await tab.evaluate(_FRAME, unquote(fragment)), list):
            width, height = (min(max(side, 1), SIDE) if isinstance(side, int) else SIDE for side in size[:2])
            return FloatRect(x=0, y=0, width=width, height=height)
    return None


async def screenshot(tab: Tab, box: FloatRect | None) -> Image:
    """As PNG, or as the best JPEG that is small enough."""
    try:
        for quality in (None, 80, 45, 15):
            kind: Literal["jpeg", "png"] = "jpeg" if quality else "png"
            data = await tab.screenshot(type=kind, quality=quality, clip=box, animations="disabled")
            if len(data) <= Image.MOST_BYTES:
                return Image(data=data, media_type=f"image/{kind}")
    except Error:
        pass
    raise PageError("the browser could not take a picture of the page")
