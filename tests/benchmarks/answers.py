"""How often one reply holds a question's answer, and what choosing its passages costs.

uv run python -m tests.benchmarks.answers [FOLDER]

FOLDER has `manuals.json`, `manuals.py` and `articles.json.gz`. The first run downloads five Debian packages.
"""

import argparse
import asyncio
import gzip
import json
import runpy
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean, median, quantiles

import httpx

from search_failover import Gateway
from tests.simulator import Reply
from tests.support.installation import REPOSITORY
from tests.support.site import Site

LARGE_CHARS = 1_000_000
ORDINARY_BYTES = 200_000


def open_gateway(home, search_url):
    config = {
        "providers": [{"name": "searxng", "base_url": search_url, "min_interval_ms": 0}, "local"],
        "network": {"allow": ["127.0.0.1/32"]},
        "usage": {"refresh_minutes": 0},
    }
    Path(home, "config.json").write_text(json.dumps(config))
    return Gateway(environ={"SEARCH_FAILOVER_HOME": home})


def shares(outcomes):
    """Of (number, answered) pairs: the even numbers, which were tuned on; the odd ones; and all."""
    halves = ([answered for number, answered in outcomes if number % 2 == half] for half in (0, 1))
    return [*map(mean, halves), mean(answered for _, answered in outcomes)]


def row(name, figures, page_start=None):
    cells = ["" if page_start is None else f"{page_start:.2f}", *(f"{figure:.2f}" for figure in figures)]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


class Bench:
    def __init__(self, gateway, web, site, questions, answers):
        self.gateway, self.web, self.site = gateway, web, site
        self.questions, self.answers = questions, answers

    async def fetched(self, url, question, limit):
        """Whether the page's start answers the question, and whether its passages do."""
        start = await self.gateway.fetch(url, max_length=limit)
        passages = await self.gateway.fetch(url, query=question["question"], max_length=limit)
        assert len(passages.content) <= limit
        return self.answers(start.content, question), self.answers(passages.content, question)

    async def manuals(self):
        for limit in (2000, 3500, 7000):
            pairs = [
                await self.fetched(self.web.page(question), question, limit) for question in self.questions
            ]
            by_start, by_query = zip(*pairs, strict=True)
            name = f"Manuals, `fetch` with `query`, {limit:,} characters"
            row(name, shares(list(enumerate(by_query))), mean(by_start))

    async def articles(self, articles):
        """Halved by page, since the questions on one page are alike."""
        by_start, by_query = defaultdict(list), defaultdict(list)
        for number, article in enumerate(articles):
            url = self.serve(f"/articles/{number}", article["page"], article["content_type"])
            for question in article["questions"]:
                start, passages = await self.fetched(url, question, 2000)
                by_start[article["set"]].append(start)
                by_query[article["set"]].append((number, passages))
        sets = {name: shares(outcomes) for name, outcomes in by_query.items()}
        for name, figures in sets.items():
            row(f"Articles, 2,000 characters, `{name}`", figures, mean(by_start[name]))
        means = map(mean, zip(*sets.values(), strict=True))
        row("Articles, mean of the three sets", means, mean(map(mean, by_start.values())))

    async def searches(self):
        outcomes = []
        for number, question in enumerate(self.questions):
            reply = await self.gateway.search(question["question"], read=3, max_length=7000)
            text = "\n".join(result.content or "" for result in reply.results)
            outcomes.append((number, self.answers(text, question)))
        row("Manuals, one `search` with `read: 3`, 7,000 characters", shares(outcomes))

    async def large_page_ms(self):
        """The first query on each of several cached pages, and a second one."""
        urls = dict.fromkeys(self.web.page(question) for question in self.questions)
        manuals = "\n\n".join([(await self.gateway.fetch(url, max_length=50_000)).content for url in urls])
        first, second = [], []
        for number, question in enumerate(self.questions[::8]):
            page = (manuals * 2)[number * 100_000 :][:LARGE_CHARS]
            url = self.serve(f"/large/{number}", page, "text/markdown")
            # A first part would bring an outline, and so leave the page's structure known.
            await self.gateway.fetch(url, start_index=1)
            for times in (first, second):
                times.append(await took_ms(self.gateway.fetch(url, query=question["question"])))
        return first, second

    async def reading_ms(self):
        """What `read` adds to a search and its slowest download, where no page is very large."""
        added = []
        async with httpx.AsyncClient(trust_env=False) as http:
            for question in self.questions:
                query = question["question"]
                urls = [result.url for result in (await self.gateway.search(query)).results[:3]]
                if max([len((await http.get(url)).content) for url in urls]) > ORDINARY_BYTES:
                    continue
                download = max([await took_ms(http.get(url)) for url in urls])
                search = await took_ms(self.gateway.search(query, use_cache=False))
                added.append(
                    await took_ms(self.gateway.search(query, read=3, use_cache=False)) - search - download
                )
        return added

    def serve(self, path, text, media_type):
        content_type = f"{media_type.partition(';')[0]}; charset=utf-8"
        self.site.pages[path] = Reply(200, text.encode(), {"content-type": content_type})
        return self.site.url + path


async def took_ms(call):
    began = time.perf_counter()
    await call
    return (time.perf_counter() - began) * 1000


def timing(name, times):
    print(
        f"| {name} | {median(times):.0f} ms | {quantiles(times, n=10)[-1]:.0f} ms | {len(times)} |",
        flush=True,
    )


async def measure(folder):
    manuals = runpy.run_path(str(folder / "manuals.py"))
    questions = json.loads((folder / "manuals.json").read_bytes())
    articles = json.loads(gzip.decompress((folder / "articles.json.gz").read_bytes()))
    with tempfile.TemporaryDirectory() as home, manuals["ManualWeb"](questions) as web, Site() as site:
        async with open_gateway(home, web.url) as gateway:
            bench = Bench(gateway, web, site, questions, manuals["answers"])
            print("| Share of questions answered | Page start | Tuned half | Other half | All |")
            print("|---|---|---|---|---|")
            await bench.manuals()
            await bench.articles(articles)
            await bench.searches()
            print("\n| Time | Median | 90th percentile | Calls |\n|---|---|---|---|")
            first, second = await bench.large_page_ms()
            timing("`fetch` with `query` from a cached page of 1,000,000 characters", first)
            timing("The same, once the page's structure is known", second)
            timing("What `read: 3` adds to a search and its slowest download", await bench.reading_ms())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=REPOSITORY.parent / "shared" / "questions")
    asyncio.run(measure(parser.parse_args().folder))


if __name__ == "__main__":
    main()
