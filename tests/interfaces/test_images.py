"""A picture, through each way in."""

import base64
import json
from io import BytesIO

import pytest
from PIL import Image

from search_failover.tools import web_fetch
from tests.local.test_pictures import RED, colour, flag, saved
from tests.simulator import Reply


@pytest.fixture
def url(installation, site):
    installation.configure(network={"allow": ["127.0.0.0/8"]})
    site.pages["/flag"] = Reply(200, saved(flag()), {"content-type": "image/png"})
    return f"{site.url}/flag"


async def test_mcp_sends_an_image_block_after_the_text_and_only_when_asked(installation, url):
    async with installation.mcp() as client:
        [hint] = (await client.call_tool("fetch", {"url": url})).content
        text, image = (await client.call_tool("fetch", {"url": url, "format": "image"})).content
    assert 'format: "image"' in hint.text
    assert json.loads(text.text.partition("\n")[0])["url"] == url
    assert (image.type, image.mime_type) == ("image", "image/png")
    assert colour(Image.open(BytesIO(base64.b64decode(image.data, validate=True))), 0.2, 0.5) == RED


def test_the_command_writes_the_picture_to_a_file(installation, url, tmp_path):
    assert installation.run("fetch", url, "--output", str(tmp_path / "a.png")).returncode == 0
    with Image.open(tmp_path / "a.png") as image:
        assert colour(image, 0.2, 0.5) == RED


def test_the_python_tool_says_that_it_stays_text(installation, url, monkeypatch):
    for name, value in installation.environ.items():
        monkeypatch.setenv(name, value)
    assert "the picture is left out" in web_fetch(url, format="image")
