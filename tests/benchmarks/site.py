"""How often the `site` engine finds an answer from a manual's front page alone, and what that costs.

uv run python -m tests.benchmarks.site [--each] [SITE ...]
uv run python -m tests.benchmarks.site --interfaces

Each manual is a Debian package, served on loopback by another process that takes 100 ms a request. Every
question starts with an empty cache. The questions on Python, PostgreSQL and Git are in ../shared/questions,
and the others, which are model-labelled, in site_questions.json.
"""

import argparse
import asyncio
import json
import multiprocessing
import runpy
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

import httpx

from search_failover import CallFailed, Gateway
from tests.benchmarks.stdio_client import StdioClient, clean_environ
from tests.service.servers import Replica
from tests.support.installation import COMMAND, REPOSITORY

SHARED = REPOSITORY.parent / "shared" / "questions"
DELAY_S = 0.1
CONFIG = {"providers": ["site", "local"], "network": {"allow": ["127.0.0.1/32"]}}
MAIN_SITES = (
    ("python", "Sphinx", "python3.11-doc", "usr/share/doc/python3.11/html"),
    ("postgresql", "DocBook", "postgresql-doc-15", "usr/share/doc/postgresql-doc-15/html"),
    ("git", "AsciiDoc", "git-doc", "usr/share/doc/git-doc"),
)


class Outcome(NamedTuple):
    answered: bool
    requests: int
    chars: int
    seconds: float
    cpu_seconds: float


def all_sites():
    shared = json.loads((SHARED / "manuals.json").read_bytes())
    main = [
        {"name": name, "generator": generator, "package": package, "folder": folder, "set": "main"}
        | {"questions": [question for question in shared if question["package"] == package]}
        for name, generator, package, folder in MAIN_SITES
    ]
    return main + json.loads(Path(__file__).with_name("site_questions.json").read_bytes())


def serve(folder, port, requests):
    class Handler(SimpleHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            with requests.get_lock():
                requests.value += 1
            time.sleep(DELAY_S)
            with suppress(OSError):
                super().do_GET()

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder))
    port.put(server.server_port)
    server.serve_forever()


@contextmanager
def served(manuals, site):
    """The manual's address, which has the path that `manuals.py` gives it, and the count of requests."""
    folder = manuals["unpack"](site["package"]).parent
    port, requests = multiprocessing.Queue(), multiprocessing.Value("i")
    server = multiprocessing.Process(target=serve, args=(folder, port, requests), daemon=True)
    server.start()
    try:
        yield f"http://127.0.0.1:{port.get()}/{site['package']}/{site['folder']}/", requests
    finally:
        server.terminate()


async def ask(url, requests, question, answers):
    with tempfile.TemporaryDirectory() as home:
        async with Gateway(CONFIG, environ={"SEARCH_FAILOVER_HOME": home}) as gateway:
            requests.value, began, began_cpu = 0, time.perf_counter(), time.process_time()
            try:
                reply = await gateway.search(
                    question["question"], include_domains=[url], provider="site", read=3
                )
            except CallFailed as failure:
                reply = failure.reply
            seconds, cpu_seconds = time.perf_counter() - began, time.process_time() - began_cpu
    text = "\n".join(result.content or "" for result in reply.results)
    return Outcome(answers(text, question), requests.value, len(reply.to_text()), seconds, cpu_seconds)


def row(name, outcomes):
    answered, requests, chars, seconds, cpu_seconds = zip(*outcomes, strict=True)
    print(
        f"| {name} | {len(outcomes)} | {mean(answered):.2f} | {median(requests):.0f} | {max(requests)} "
        f"| {median(chars):,.0f} | {median(seconds):.2f} | {median(cpu_seconds):.2f} |",
        flush=True,
    )


async def measure(names, each):
    manuals = runpy.run_path(str(SHARED / "manuals.py"))
    print("| Site | Questions | Answered | Requests | Most requests | Characters | Seconds | CPU seconds |")
    print("|---|---|---|---|---|---|---|---|")
    sets = {}
    for site in all_sites():
        if names and not {site["name"], site["set"]} & set(names):
            continue
        outcomes = []
        with served(manuals, site) as (url, requests):
            for question in site["questions"]:
                outcomes.append(await ask(url, requests, question, manuals["answers"]))
                if each:
                    row(question["question"], outcomes[-1:])
        row(f"{site['name']} ({site['generator']})", outcomes)
        sets.setdefault(site["set"], []).extend(outcomes)
    for name, outcomes in sets.items():
        row(f"All {name}", outcomes)


@contextmanager
def through_library(environ):
    with asyncio.Runner() as runner:
        gateway = runner.run(Gateway(environ=environ).__aenter__())
        yield lambda arguments: runner.run(gateway.search(**arguments)).to_text()
        runner.run(gateway.__aexit__(None, None, None))


@contextmanager
def through_mcp(environ):
    with StdioClient([COMMAND], environ) as client:
        yield lambda arguments: client.call("search", arguments)[1]


@contextmanager
def through_http(environ):
    command = [COMMAND, "--http", "--port", "0"]
    with subprocess.Popen(command, env=clean_environ(environ), stderr=subprocess.PIPE) as process:
        try:
            base_url = Replica(process).url.removesuffix("/mcp")
            with httpx.Client(base_url=base_url, trust_env=False, timeout=60) as client:
                yield lambda arguments: client.post("/v1/search", json=arguments).raise_for_status().text
        finally:
            process.kill()


@contextmanager
def through_cli(environ):
    def search(arguments):
        options = ["--provider", "site", "--include", *arguments["include_domains"], "--read", "3", "--json"]
        command = [COMMAND, "search", arguments["query"], *options]
        return subprocess.check_output(command, env=clean_environ(environ), text=True)

    yield search


def compare_interfaces():
    """Two questions on a manual of small pages, then two on one with large pages and a large index."""
    manuals = runpy.run_path(str(SHARED / "manuals.py"))
    sites = {site["name"]: site for site in all_sites()}
    print("| Seconds (requests) | PostgreSQL | A second question | Python | A second question |")
    print("|---|---|---|---|---|")
    for interface in (through_library, through_mcp, through_http, through_cli):
        cells = [interface.__name__.removeprefix("through_")]
        with tempfile.TemporaryDirectory() as home:
            Path(home, "config.json").write_text(json.dumps(CONFIG))
            with interface({"SEARCH_FAILOVER_HOME": home}) as search:
                for site in (sites["postgresql"], sites["python"]):
                    with served(manuals, site) as (url, requests):
                        for question in site["questions"][2:4]:
                            arguments = {"query": question["question"], "include_domains": [url]}
                            requests.value, began = 0, time.perf_counter()
                            assert url in search(arguments | {"provider": "site", "read": 3})
                            cells.append(f"{time.perf_counter() - began:.2f} ({requests.value})")
        print(f"| {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sites", nargs="*", help="sites, or sets of them: main, tuned or unseen")
    parser.add_argument("--each", action="store_true", help="print a row for each question too")
    parser.add_argument("--interfaces", action="store_true", help="time the library, MCP, HTTP and the CLI")
    arguments = parser.parse_args()
    if arguments.interfaces:
        compare_interfaces()
    else:
        asyncio.run(measure(arguments.sites, arguments.each))


if __name__ == "__main__":
    main()
