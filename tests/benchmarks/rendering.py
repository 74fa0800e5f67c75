"""Real builds of client-rendered sites, from npm, read through the whole chain on loopback.

uv run python -m tests.benchmarks.rendering [--keep FOLDER]
"""

import argparse
import asyncio
import json
import mimetypes
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from search_failover import Gateway
from tests.simulator import Reply
from tests.support.fakes import outcome
from tests.support.site import Site

PACKAGES = {
    "docsify": "5.1.0",
    "swagger-ui-dist": "5.36.0",
    "redoc": "2.5.4",
    "create-vite": "9.4.1",
    "@readme/oas-examples": "8.2.2",
}
DOCSIFY = """<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="dist/themes/core.min.css">
<div id="app"></div><script>window.$docsify = {name: "Docs"}</script>
<script src="dist/docsify.min.js"></script>"""
REDOC = """<!doctype html><title>Redoc</title><meta charset="utf-8"><redoc spec-url="petstore.json"></redoc>
<script src="redoc.standalone.js"></script>"""
RUNS = 7


def npm(folder, *arguments):
    subprocess.run([shutil.which("npm"), *arguments, "--silent"], cwd=folder, check=True, capture_output=True)


def install(folder):
    (folder / "package.json").write_text(json.dumps({"dependencies": PACKAGES}))
    npm(folder, "install", "--ignore-scripts")
    shutil.copytree(folder / "node_modules/create-vite/template-react", folder / "app")
    npm(folder / "app", "install", "--ignore-scripts")
    npm(folder / "app", "run", "build")


def sites(folder):
    """Each site's name, files, and the words that a reading of it must have."""
    modules = folder / "node_modules"

    def files(root):
        return {
            path.relative_to(root).as_posix(): path.read_bytes()
            for path in root.rglob("*.*")
            if path.is_file()
        }

    spec = (modules / "@readme/oas-examples/3.0/json/petstore.json").read_bytes()
    summaries = [call["summary"] for path in json.loads(spec)["paths"].values() for call in path.values()]
    docsify = files(modules / "docsify") | {"index.html": DOCSIFY.encode()}
    headings = [line[3:] for line in docsify["README.md"].decode().splitlines() if line.startswith("## ")]
    swagger = files(modules / "swagger-ui-dist") | {"petstore.json": spec}
    swagger["swagger-initializer.js"] = swagger["swagger-initializer.js"].replace(
        b"https://petstore.swagger.io/v2/swagger.json", b"petstore.json"
    )
    redoc = files(modules / "redoc/bundles") | {"index.html": REDOC.encode(), "petstore.json": spec}
    app_headings = re.findall(r"<h[12]>(.+?)<", (folder / "app/src/App.jsx").read_text(encoding="utf-8"))
    yield f"Docsify {PACKAGES['docsify']}", docsify, headings
    yield f"Swagger UI {PACKAGES['swagger-ui-dist']}", swagger, summaries
    yield f"Redoc {PACKAGES['redoc']}", redoc, summaries
    yield (
        f"create-vite {PACKAGES['create-vite']}, React",
        files(folder / "app/dist"),
        app_headings,
    )


async def no_such_name(name):
    raise OSError(f"{name} is not on loopback")


async def measure(folder, home):
    config = {"providers": ["local", "browser"], "network": {"allow": ["127.0.0.1"]}}
    print(
        "| Site | `local` | Read by | Expected phrases | Characters | Median | Slowest |\n" + "|---" * 7 + "|"
    )
    first_s = None
    async with Gateway(config, environ={"SEARCH_FAILOVER_HOME": home}, resolver=no_such_name) as gateway:
        for name, files, expected in sites(folder):
            with Site() as site:
                for path, content in files.items():
                    kind = mimetypes.guess_type(path)[0] or "text/plain"
                    site.pages[f"/{path}"] = Reply(200, content, {"content-type": kind})
                site.pages["/"], times = site.pages["/index.html"], []
                while len(times) < RUNS:
                    began = time.perf_counter()
                    reply = await outcome(gateway.fetch(site.url, max_length=100_000, use_cache=False))
                    times.append(time.perf_counter() - began)
                    first_s = first_s or times.pop()
            meta, content = reply.meta, reply.content or ""
            (folder / f"{name.split()[0]}.md").write_text(f"{meta.note}\n\n{content}", encoding="utf-8")
            found = f"{sum(words in content for words in expected)} of {len(expected)}"
            plain = meta.fallback_chain[0].outcome if meta.fallback_chain else "ok"
            figures = f"{len(content):,} | {median(times):.2f} s | {max(times):.2f} s"
            print(f"| {name} | {plain} | {meta.provider_used} | {found} | {figures} |")
    print(f"\nThe first fetch, which starts the browser: {first_s:.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="install here, once, and leave what was read of each site")
    with tempfile.TemporaryDirectory() as scratch:
        folder = parser.parse_args().keep or Path(scratch)
        if not (folder / "app/dist").exists():
            folder.mkdir(parents=True, exist_ok=True)
            install(folder)
        asyncio.run(measure(folder, scratch))
