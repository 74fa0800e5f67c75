"""Times pictures and PDFs through each interface: `python -m tests.benchmarks.pictures [PDF]...`.

Each figure is the median of five uncached fetches from loopback. A PDF given as an argument is timed too.
"""

import asyncio
import sys
import tempfile
import time
from contextlib import AsyncExitStack
from io import BytesIO
from pathlib import Path
from statistics import median

import httpx
from PIL import Image, ImageDraw, ImageFilter

from tests.local.pages import story
from tests.local.pdfs import PROSE, drawn, lines, table
from tests.service.servers import Replica
from tests.simulator import Reply
from tests.support.installation import Installation
from tests.support.site import Site

_ROUNDS = 5


def saved(image, kind):
    image.save(file := BytesIO(), kind)
    return file.getvalue()


def photo(width, height):
    bands = [Image.effect_noise((width // 8, height // 8), 60) for _ in "rgb"]
    return saved(Image.merge("RGB", bands).filter(ImageFilter.SMOOTH).resize((width, height)), "JPEG")


def diagram(width, height):
    pen = ImageDraw.Draw(image := Image.new("RGB", (width, height), "white"))
    for top in range(20, height, 40):
        pen.rectangle((20, top, width - 20, top + 30), outline="navy")
        pen.text((30, top + 8), PROSE, "black")
    return saved(image, "PNG")


def inputs():
    """Each input's name, its reply, and the format that is asked for."""
    page = lines(*[PROSE] * 25) + table([["Rope", "85.00", "555.00"]] * 12, ruled=True, top=400)
    yield "Diagram, 1,200 × 800", Reply(200, diagram(1200, 800), {"content-type": "image/png"}), "image"
    for name, size in (("12", (4000, 3000)), ("50", (8192, 6144))):
        yield f"Photo, {name} megapixels", Reply(200, photo(*size), {"content-type": "image/jpeg"}), "image"
    pdf = {"content-type": "application/pdf"}
    yield "A page of a PDF, as a picture", Reply(200, drawn(*[page] * 100), pdf), "image"
    yield "Screenshot", Reply(200, story(40), {"content-type": "text/html"}), "image"
    for count in (1, 100, 1000):
        yield f"Text of a {count:,}-page PDF", Reply(200, drawn(*[page] * count), pdf), "markdown"
    for path in map(Path, sys.argv[1:]):
        yield f"{path.name}, as a picture", Reply(200, path.read_bytes(), pdf), "image"
        yield f"Text of {path.name}", Reply(200, path.read_bytes(), pdf), "markdown"


async def seconds(fetch, url, format):
    """The first fetch, which loads libraries and starts the browser, is not counted."""
    times = []
    for _ in range(1 + _ROUNDS):
        start = time.perf_counter()
        await fetch({"url": url, "format": format, "use_cache": False})
        times.append(time.perf_counter() - start)
    return median(times[1:])


async def main():
    async with AsyncExitStack() as stack:
        installation = Installation(Path(stack.enter_context(tempfile.TemporaryDirectory())), None)
        installation.configure("local", "browser", network={"allow": ["127.0.0.0/8"]})
        site = stack.enter_context(Site())
        gateway = await stack.enter_async_context(installation.gateway())
        client = await stack.enter_async_context(installation.mcp())
        server = stack.enter_context(Replica(installation.spawn("--http", "--port", "0")))
        http = await stack.enter_async_context(httpx.AsyncClient(timeout=60, trust_env=False))

        async def library(arguments):
            await gateway.fetch(**arguments)

        async def mcp(arguments):
            assert not (await client.call_tool("fetch", arguments)).is_error

        async def json_api(arguments):
            (await http.post(server.url.replace("/mcp", "/v1/fetch"), json=arguments)).raise_for_status()

        async def command(arguments):
            flags = "--no-cache", "--json", "--format", arguments["format"]
            await asyncio.to_thread(installation.run, "fetch", arguments["url"], *flags, check=True)

        print("| Seconds | Library | MCP | HTTP | Command |\n|---|---|---|---|---|")
        for name, site.pages["/"], format in inputs():
            times = [await seconds(way, site.url, format) for way in (library, mcp, json_api, command)]
            print(f"| {name} | {' | '.join(f'{it:.2f}' for it in times)} |", flush=True)


if __name__ == "__main__":
    asyncio.run(main())
