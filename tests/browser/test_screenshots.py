"""Pictures of web pages and of SVG drawings."""

from io import BytesIO

import pytest
from PIL import Image

from search_failover import CallFailed
from tests.browser.rig import STORY, app, html, needs_browser
from tests.local.test_pictures import BLUE, RED, colour, flag, saved
from tests.simulator import Reply

pytestmark = needs_browser


async def test_a_screenshot_starts_at_its_fragment_and_has_the_page_s_pictures(site, chain):
    late = """<div style="height: 4000px"></div><h2 id=flag>Flag</h2>
      <img loading=lazy src=/flag.png style="width: 100%; height: 1300px">"""
    site.pages = {
        "/": app(f"show(STORY); setTimeout(() => root.insertAdjacentHTML('beforeend', `{late}`), 200)"),
        "/flag.png": Reply(200, saved(flag()), {"content-type": "image/png"}),
    }
    reply = await chain().fetch(f"{site.url}/#flag", format="image")
    image = Image.open(BytesIO(reply.image.data))
    assert (image.size, colour(image, 0.2, 0.5), colour(image, 0.8, 0.5)) == ((1280, 1280), RED, BLUE)
    assert reply.content.startswith("## Flag")


async def test_an_svg_is_shown_whole(site, chain):
    drawing = """<svg xmlns="http://www.w3.org/2000/svg" width="4000" height="2000">
      <rect width="4000" height="2000" fill="red"/>
      <rect x="3000" width="1000" height="2000" fill="blue"/></svg>"""
    site.pages["/a.svg"] = Reply(200, drawing, {"content-type": "image/svg+xml"})
    gateway = chain()
    assert 'format: "image"' in (await gateway.fetch(f"{site.url}/a.svg")).meta.note
    image = Image.open(BytesIO((await gateway.fetch(f"{site.url}/a.svg", format="image")).image.data))
    assert (image.size, colour(image, 0.7, 0.9), colour(image, 0.8, 0.9)) == ((1280, 640), RED, BLUE)


async def test_a_missing_page_is_a_failure_and_not_a_picture(site, chain):
    site.pages["/"] = html(STORY, status=404)
    with pytest.raises(CallFailed, match="404"):
        await chain().fetch(site.url, format="image", provider="browser")
