"""How often one reply holds a question's answer, and what choosing its passages costs.

uv run python -m tests.benchmarks.answers [FOLDER]

FOLDER has `manuals.json`, `manuals.py` and `articles.json.gz`. `answer_questions.json`, beside this file, has
model-labelled questions on six more manuals. The first run downloads all the manuals as Debian packages.
"""

import argparse
import asyncio
import gzip
import json
import random
import re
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
TUNED_ON = ("bash-doc", "sqlite3-doc", "python-django-doc")
CODE_NAME = re.compile(r"`(--[a-z][\w-]+|[A-Za-z]\w+[._]\w+|[a-z]+[A-Z]\w+)(?:\(\))?`")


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
        self.replies = defaultdict(list)

    async def fetched(self, url, question, limit):
        """Whether the page's start answers the question, and whether its passages do."""
        start = await self.gateway.fetch(url, max_length=limit)
        passages = await self.gateway.fetch(url, query=question["question"], max_length=limit)
        assert len(passages.content) <= limit
        self.replies[limit].append(passages)
        return self.answers(start.content, question), self.answers(passages.content, question)

    async def manuals(self):
        for limit in (2000, 3500, 7000):
            pairs = [
                await self.fetched(self.web.page(question), question, limit) for question in self.questions
            ]
            by_start, by_query = zip(*pairs, strict=True)
            name = f"Manuals, `fetch` with `query`, {limit:,} characters"
            row(name, shares(list(enumerate(by_query))), mean(by_start))

    async def more_manuals(self, unpack):
        pages = json.loads(Path(__file__).with_name("answer_questions.json").read_bytes())
        for limit in (2000, 7000):
            by_start, by_query = [], []
            for path, questions in pages.items():
                package = unpack(path.partition("/")[0]).name
                for question, expect in questions.items():
                    asked = {"question": question, "expect": expect}
                    start, passages = await self.fetched(f"{self.web.url}/{path}", asked, limit)
                    by_start.append(start)
                    by_query.append((package not in TUNED_ON, passages))
            row(f"Six more manuals, {limit:,} characters", shares(by_query), mean(by_start))

    def notes(self):
        print('\n| `max_length` | Replies | Mean characters | Say "More matches remain" |\n|---|---|---|---|')
        for limit, replies in self.replies.items():
            more = mean("More matches remain" in (reply.meta.note or "") for reply in replies)
            chars = mean(len(reply.content) for reply in replies)
            print(f"| {limit:,} | {len(replies)} | {chars:,.0f} | {more:.2f} |", flush=True)

    async def names(self):
        """Asks each page for five of its own names and five of other pages'. A substring search judges."""
        urls = dict.fromkeys(self.web.page(question) for question in self.questions)
        pages = {url: (await self.gateway.fetch(url, whole=True)).content for url in urls}
        names = {url: sorted(set(CODE_NAME.findall(page))) for url, page in pages.items()}
        dice, everywhere, replies = random.Random(2), sorted(set().union(*names.values())), defaultdict(list)
        for url, page in pages.items():
            others = [
                it for it in dice.sample(everywhere, 5) if it.split(".")[-1].lower() not in page.lower()
            ]
            for kind, asked in (
                ("In the page", dice.sample(names[url], min(5, len(names[url])))),
                ("Not", others),
            ):
                replies[kind] += [await self.gateway.fetch(url, query=name) for name in asked]
        print('\n| Name | Replies | Mean characters | Say "does not occur" |\n|---|---|---|---|')
        for kind, each in replies.items():
            said = mean("does not occur" in (reply.meta.note or "") for reply in each)
            print(f"| {kind} | {len(each)} | {mean(len(it.content) for it in each):,.0f} | {said:.2f} |")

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
            await bench.more_manuals(manuals["unpack"])
            await bench.articles(articles)
            await bench.searches()
            bench.notes()
            await bench.names()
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
