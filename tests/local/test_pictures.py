"""Pictures and PDF pages, for a model to look at."""

import base64
import json
import random
from io import BytesIO

import pytest
from PIL import Image, ImageDraw

from search_failover import CallFailed, Gateway, Hit
from search_failover_local import engine
from search_failover_local.documents import Download, Refused, Unreadable
from search_failover_local.formats import convert
from tests.local.pages import URL, damaged, read, story
from tests.local.pdfs import PICTURE, drawn, lines
from tests.simulator import Reply
from tests.support.fakes import FakeFetch, Plugin
from tests.support.fakes import engine as fake
from tests.support.site import Site

RED, BLUE = (255, 0, 0), (0, 0, 255)
TWO_PAGES = drawn("1 0 0 rg 0 0 612 792 re f", "0 0 1 rg 0 0 612 700 re f " + lines("High water"))


def saved(image, kind="PNG", **settings):
    image.save(file := BytesIO(), kind, **settings)
    return file.getvalue()


def flag(size=(60, 40)):
    """Red on the left, and blue on the right."""
    image = Image.new("RGB", size, BLUE)
    image.paste(RED, (0, 0, size[0] // 2, size[1]))
    return image


def shown(content, fragment=""):
    picture = convert(Download(content, "", None, URL, as_image=True, fragment=fragment)).picture
    image = Image.open(BytesIO(picture.data))
    assert image.get_format_mimetype() == picture.media_type
    assert len(base64.b64encode(picture.data)) < 1_000_000
    return image


def colour(image, across, down):
    found = image.convert("RGB").getpixel((int(across * image.width), int(down * image.height)))
    return tuple(255 * round(level / 255) for level in found)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WebP", "GIF"])
def test_a_picture_is_described_and_is_shown_only_when_asked_for(kind):
    content = saved(flag(), kind)
    plain = read(content, media_type="application/octet-stream")
    assert (
        plain.markdown
        == f'A {kind} picture of 60 × 40 pixels, 1 kB. To see it, fetch it with format: "image".'
    )
    assert plain.picture is None
    image = shown(content)
    assert (image.size, colour(image, 0.2, 0.5), colour(image, 0.8, 0.5)) == ((60, 40), RED, BLUE)


def test_a_large_noisy_picture_is_scaled_and_fits():
    noise = Image.frombytes("RGB", (1700, 1700), random.Random(0).randbytes(3 * 1700**2))
    assert shown(saved(noise, compress_level=0)).size == (1568, 1568)


def test_a_photo_is_turned_upright_and_loses_its_metadata():
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010F: "A camera"})
    content = saved(flag((3200, 1600)), "JPEG", exif=exif)
    assert "1600 × 3200" in read(content).markdown
    image = shown(content)
    assert (image.size, colour(image, 0.5, 0.2), dict(image.getexif())) == ((784, 1568), RED, {})


@pytest.mark.parametrize(("ink", "paper"), [((0, 0, 0), (255, 255, 255)), ((255, 255, 255), (0, 0, 0))])
def test_a_transparent_drawing_gets_a_background_that_shows_it(ink, paper):
    drawing = Image.new("RGBA", (40, 40))
    ImageDraw.Draw(drawing).rectangle((0, 0, 19, 39), ink)
    image = shown(saved(drawing))
    assert (colour(image, 0.2, 0.5), colour(image, 0.8, 0.5)) == (ink, paper)


@pytest.mark.parametrize(
    "content",
    [saved(Image.new("I;16", (9, 9), 0x3000)), saved(Image.new("CMYK", (9, 9), (0, 0, 0, 207)), "JPEG")],
    ids=["16 bits", "CMYK"],
)
def test_unusual_pixels_keep_their_shade(content):
    assert shown(content).convert("L").getpixel((4, 4)) == pytest.approx(0x30, abs=2)


def test_a_picture_past_the_limit_is_refused_before_it_is_decoded():
    header = saved(Image.new("1", (9000, 9000)))[:100]
    assert "9000 × 9000" in read(header).markdown
    with pytest.raises(Refused, match="limit of 80 megapixels"):
        shown(header)


def test_a_pdf_shows_the_page_that_its_fragment_names():
    first, second = shown(TWO_PAGES), shown(TWO_PAGES, "page=2&zoom=50")
    assert (first.height, colour(first, 0.5, 0.5), colour(second, 0.5, 0.5)) == (1568, RED, BLUE)
    with pytest.raises(Refused, match="no page 3; its last is 2"):
        shown(TWO_PAGES, "page=3")


def test_mutated_pictures_and_pdfs_give_a_result_or_a_classified_error():
    rng = random.Random(0)
    sound = [*(saved(flag(), kind) for kind in ("PNG", "JPEG", "WebP", "GIF")), drawn(PICTURE + lines("a"))]
    failures = 0
    for number in range(40):
        try:
            convert(Download(damaged(rng, sound[number % 5]), "", None, URL, as_image=number % 3 > 0))
        except Unreadable:
            failures += 1
    assert 0 < failures < 40


@pytest.fixture(scope="module")
def site():
    with Site() as site:
        site.pages["/a.pdf"] = Reply(200, TWO_PAGES, {"content-type": "application/pdf"})
        site.pages["/scan.pdf"] = Reply(200, drawn(lines("Cover"), PICTURE, PICTURE))
        site.pages["/a.png"] = Reply(200, saved(flag()), {"content-type": "image/png"})
        site.pages["/a.html"] = Reply(200, story(), {"content-type": "text/html"})
        yield site


@pytest.fixture
async def gateway():
    plugins = [engine, Plugin(fake("remote", kind=FakeFetch))]
    async with Gateway({"network": {"allow": ["127.0.0.0/8"]}}, plugins=plugins, discover=False) as gateway:
        yield gateway


async def test_the_reply_has_the_bytes_and_its_json_has_them_in_base64(site, gateway):
    reply = await gateway.fetch(f"{site.url}/a.pdf#page=2", format="image")
    assert (reply.content, reply.pages, reply.meta.note) == ("[Page 2]\n\nHigh water", 2, None)
    assert colour(Image.open(BytesIO(reply.image.data)), 0.5, 0.5) == BLUE
    assert base64.b64decode(json.loads(reply.to_json())["image"]["data"], validate=True) == reply.image.data
    assert "image" not in reply.to_text()
    # Neither the text nor another page is taken from the picture's cached copy.
    text = await gateway.fetch(f"{site.url}/a.pdf")
    assert (text.image, text.content[:8]) == (None, "[Page 1]")
    first = await gateway.fetch(f"{site.url}/a.pdf", format="image")
    assert colour(Image.open(BytesIO(first.image.data)), 0.5, 0.5) == RED


async def test_a_scanned_document_is_thin_and_leaves_a_result_s_snippet(site):
    searcher = fake("one", answer=[Hit(f"{site.url}/scan.pdf", "Lease", "The rent is 40 pounds.")], delay=0)
    config = {"network": {"allow": ["127.0.0.0/8"]}}
    async with Gateway(config, plugins=[engine, Plugin(searcher)], discover=False) as gateway:
        note = (await gateway.fetch(f"{site.url}/scan.pdf")).meta.note
        [result] = (await gateway.search("rent", read=1)).results
    assert note.startswith("Most of its pages are scans")
    assert (result.snippet, result.content) == ("The rent is 40 pounds.", None)


async def test_a_screenshot_without_the_browser_says_how_to_get_it(site, gateway):
    with pytest.raises(CallFailed, match=r"needs a browser.*The browser engine would render it"):
        await gateway.fetch(f"{site.url}/a.html", format="image")


async def test_no_remote_engine_is_asked_for_a_picture():
    async def resolver(name):
        return ["93.184.216.34"]

    plugins = [Plugin(fake("remote", kind=FakeFetch))]
    async with Gateway({}, plugins=plugins, discover=False, resolver=resolver) as gateway:
        assert (await gateway.fetch("https://public.example/a.png")).meta.provider_used == "remote"
        for forced in (None, "remote"):
            with pytest.raises(CallFailed, match="picture") as failure:
                await gateway.fetch("https://public.example/a.png", format="image", provider=forced)
            assert failure.value.chain == []


def test_a_page_with_no_area_is_refused():
    with pytest.raises(Refused, match="damaged"):
        shown(drawn(lines("a"), page="/CropBox [700 0 800 792]"))
