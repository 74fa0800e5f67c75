"""For every engine and filter: what is sent, or the note that it was not."""

import asyncio
import json
from datetime import date

import pytest

from search_failover import Context, ProgramEngine, SearchRequest, installed_engines
from search_failover.plugin.requests import adapt
from search_failover.testing.attempts import StandIn, attempt
from tests.kit.simulated import simulated
from tests.providers.rig import NOW, SEARCHERS, VARIANTS, outcome, plugin

ASKED = (
    {"freshness": "week"},
    {"include_domains": ("a.com",)},
    {"exclude_domains": ("b.com",)},
    {"after": date(2026, 3, 1)},
    {"before": date(2026, 3, 31)},
    {"topic": "news"},
    {"country": "GB"},
    {"language": "ja"},
    {"language": "zh", "traditional": True},
)
NOTE = None
GOOGLE_DATES = (
    "tbs=cdr:1,cd_min:03/01/2026,cd_max:09/08/2026",
    "tbs=cdr:1,cd_min:01/02/1970,cd_max:03/31/2026",
)
GOOGLE_LOCALES = ("gl=gb", "hl=ja", "hl=zh-tw")
SITES = ("q=rust site:a.com", "q=rust -site:b.com")
RANGES = ("freshness=2026-03-01to2026-09-08", "freshness=1970-01-02to2026-03-31")
LISTS = ("include_domains=a.com", "exclude_domains=b.com")
CAMEL_LISTS = ("includeDomains=a.com", "excludeDomains=b.com")
EXA = (
    "startPublishedDate=2026-09-01T18:00:00.000Z",
    *CAMEL_LISTS,
    *("startPublishedDate=2026-03-01T00:00:00.000Z", "endPublishedDate=2026-03-31T23:59:59.999Z"),
    *("category=news", "userLocation=GB", NOTE, NOTE),
)
FIRECRAWL = ("tbs=qdr:w", *CAMEL_LISTS, *GOOGLE_DATES, "sources=news", "country=GB", NOTE, NOTE)
KEENABLE = (
    *("published_after=2026-09-01", "site=a.com", NOTE),
    *("published_after=2026-03-01", "published_before=2026-03-31", *[NOTE] * 4),
)
SINCE, UNTIL = "Give only what was published on or after", "Give only what was published on or before"
PREFERENCES = (
    "Prefer what is meant for the country GB",
    "Prefer what is written in the language ja",
    "Prefer what is written in the language zh-Hant",
)
PROMPTED_DATES = (f"{SINCE} 2026-03-01", f"{UNTIL} 2026-03-31")
# In the order of ASKED: what the filter adds to, or changes in, a plain request.
SENT = {
    "tinyfish": (
        *("recency_minutes=10080", *LISTS, "after_date=2026-03-01", "before_date=2026-03-31"),
        *("domain_type=news", "location=GB", "language=ja", "language=zh"),
    ),
    "bocha": (
        *("freshness=oneWeek", "include=a.com", "exclude=b.com"),
        *("freshness=2026-03-01..2026-09-09", "freshness=1970-01-02..2026-03-31", *[NOTE] * 4),
    ),
    "zhipu": ("search_recency_filter=oneWeek", "search_domain_filter=a.com", *[NOTE] * 7),
    "tavily": (
        *("filter_by_published_date=True & time_range=week", *LISTS),
        "filter_by_published_date=True & start_date=2026-03-01",
        "end_date=2026-03-31 & filter_by_published_date=True",
        *("topic=news", "country=united kingdom"),
        *("filter_by_language=True & language=ja", "filter_by_language=True & language=zh"),
    ),
    "qianfan": (
        *("search_recency_filter=week", "site=a.com", "block_websites=b.com"),
        *("gte=2026-03-01 & lte=2026-09-09", "gte=1970-01-02 & lte=2026-03-31", *[NOTE] * 4),
    ),
    "brave": (
        *("freshness=pw", *SITES, *RANGES, "/res/v1/news/search"),
        *("country=GB", "search_lang=jp", "search_lang=zh-hant"),
    ),
    "serper": ("tbs=qdr:w", *SITES, *GOOGLE_DATES, "/news", *GOOGLE_LOCALES),
    "exa": EXA,
    "exa keyless": EXA,
    "searxng": (
        *("time_range=week", SITES[0], NOTE, NOTE, NOTE),
        *("categories=news", NOTE, "language=ja", "language=zh-TW"),
    ),
    "firecrawl": FIRECRAWL,
    "firecrawl keyless": FIRECRAWL,
    "duckduckgo": ("df=w", *SITES, NOTE, NOTE, NOTE, "kl=uk-en", "kl=jp-jp", "kl=tw-tzh"),
    "keenable": KEENABLE,
    "keenable keyless": KEENABLE,
    "linkup": (
        *("fromDate=2026-09-01", *CAMEL_LISTS),
        *("fromDate=2026-03-01", "toDate=2026-03-31T23:59:59.999Z", *[NOTE] * 4),
    ),
    "parallel": (
        "after_date=2026-09-01",
        *LISTS,
        "after_date=2026-03-01",
        NOTE,
        NOTE,
        "location=gb",
        NOTE,
        NOTE,
    ),
    "parallel keyless": (NOTE,) * 9,
    "youcom": ("freshness=week", *LISTS, *RANGES, NOTE, "country=GB", "language=JA", "language=ZH-HANT"),
    "youcom keyless": ("freshness=week", *[NOTE] * 8),
    "jina": (
        *("q=rust after:2026-09-01", *SITES, "q=rust after:2026-03-01", "q=rust before:2026-04-01"),
        *("type=news", *GOOGLE_LOCALES),
    ),
    "serpapi": ("tbs=qdr:w", *SITES, *GOOGLE_DATES, "tbm=nws", *GOOGLE_LOCALES),
    "perplexity": (
        *("search_recency_filter=week", "search_domain_filter=a.com", "search_domain_filter=-b.com"),
        *("search_after_date_filter=03/01/2026", "search_before_date_filter=04/01/2026", NOTE),
        *("country=GB", "search_language_filter=ja", "search_language_filter=zh"),
    ),
    "official": (
        *("query=rust after:2026-09-01", "query=rust site:a.com", "query=rust -site:b.com"),
        *(
            "query=rust after:2026-03-01",
            "query=rust before:2026-04-01",
            NOTE,
            NOTE,
            NOTE,
            "query=rust lang:zh",
        ),
    ),
    "antigravity": (
        *(f"{SINCE} 2026-09-01", "Use only these sites: a.com", "Leave out these sites: b.com"),
        *(*PROMPTED_DATES, "Give only news articles", *PREFERENCES),
    ),
    "grok": (f"{SINCE} 2026-09-01", NOTE, NOTE, *PROMPTED_DATES, NOTE, *PREFERENCES),
    "xai": (
        *(f"{SINCE} 2026-09-01 & from_date=2026-09-01", NOTE, NOTE),
        *(f"{SINCE} 2026-03-01 & from_date=2026-03-01", f"{UNTIL} 2026-03-31 & to_date=2026-04-01"),
        *(NOTE, *PREFERENCES),
    ),
}


def leaves(value, name=""):
    """Each value in a request as `name=value`; a prompt as its sentences."""
    if isinstance(value, dict):
        return {leaf for key, inner in value.items() for leaf in leaves(inner, key)}
    if isinstance(value, list):
        return {leaf for inner in value for leaf in leaves(inner, name)}
    return set(value.split(". ")) if ". " in str(value) else {f"{name}={value}"}


async def exchange(variant, **filters):
    """What the engine sends, the notes that the call gets, and whether the provider took the request."""
    name, _, keyless = variant.partition(" ")
    engine, request = plugin(name).search_engines()[0], SearchRequest("rust", **filters)
    provider = StandIn(simulated(name))
    key = "key" if engine.key_variable and not keyless else ""
    context = Context(provider.client(engine), key, engine.options(), NOW, 10, "https://provider.example")
    if isinstance(engine, ProgramEngine):
        fitted, notes = adapt(request, engine, NOW, keyed=False)
        return leaves(engine.invocation(fitted, context).instructions), list(map(str, notes)), True
    reading = await attempt(engine, request, context)
    [sent] = provider.requests
    body = sent.content.decode()
    fields = (
        json.loads(body) if body.startswith("{") else dict(type(sent.url.params)(body or sent.url.params))
    )
    notes = [note for note in reading.notes if note.startswith(name)]
    return {sent.url.path, *leaves(fields)}, notes, reading.outcome in ("ok", "filtered")


def test_the_table_has_every_engine():
    assert set(SENT) == {
        *VARIANTS,
        *(engine.name for engine in installed_engines() if engine.role != "fetch" and not engine.crawls),
    }


@pytest.mark.parametrize("variant", SENT)
async def test_each_filter_is_sent_in_the_providers_spelling_or_gets_a_note(variant):
    plain, *_ = await exchange(variant)
    for filters, expected in zip(ASKED, SENT[variant], strict=True):
        sent, notes, taken = await exchange(variant, **filters)
        name, added = next(iter(filters)), " & ".join(sorted(sent - plain))
        assert taken, filters
        if expected is not NOTE:
            assert (added, notes) == (expected, []), filters
        else:
            assert len(notes) == 1 and name in notes[0], filters
            # The shortest period that covers `after` is sent in its place.
            assert not added or name == "after", filters


@pytest.mark.parametrize(
    ("variant", "filters", "sent", "noted"),
    [
        *(
            (name, {"include_domains": ("a.com",), "exclude_domains": ("b.a.com",)}, sent, "exclude_domains")
            for name, sent in {
                "exa": CAMEL_LISTS[0],
                "firecrawl": CAMEL_LISTS[0],
                "parallel": LISTS[0],
                "youcom": LISTS[0],
                "perplexity": "search_domain_filter=a.com",
            }.items()
        ),
        ("tavily", {"topic": "news", "country": "DE"}, "topic=news", "country"),
        ("tavily", {"country": "HK"}, "", "country"),
        ("firecrawl", {"topic": "news", "freshness": "day"}, "sources=news", "freshness"),
        ("searxng", {"language": "de", "country": "CH"}, "language=de-CH", None),
        ("duckduckgo", {"language": "fr", "country": "CH"}, "kl=ch-fr", None),
        ("duckduckgo", {"language": "ja", "country": "CH"}, "kl=ch-de", "language"),
        ("duckduckgo", {"language": "zh"}, "kl=cn-zh", None),
        ("duckduckgo", {"language": "en", "country": "NG"}, "kl=us-en", "country"),
        ("brave", {"language": "pt", "country": "PT"}, "country=PT & search_lang=pt-pt", None),
        ("brave", {"language": "sw"}, "", "language"),
        ("serpapi", {"language": "he"}, "hl=iw", None),
        ("qianfan", {"freshness": "day"}, "gte=2026-09-08 & lte=2026-09-09", None),
        ("brave", {"before": date(2026, 12, 31)}, "", None),
    ],
)
async def test_filters_that_bear_on_each_other_or_are_off_the_providers_list(variant, filters, sent, noted):
    (plain, *_), (fields, notes, taken) = await asyncio.gather(
        exchange(variant), exchange(variant, **filters)
    )
    assert (" & ".join(sorted(fields - plain)), taken) == (sent, True)
    assert [noted in note for note in notes] == ([True] if noted else [])


@pytest.mark.parametrize("name", ["brave", "youcom", "duckduckgo"])
async def test_every_value_of_a_closed_list_is_one_that_the_provider_takes(name):
    filters = plugin(name).search_engines()[0].filters
    asked = [*({"country": it} for it in filters.country), *({"language": it} for it in filters.language)]
    assert [it for it in asked if (await exchange(name, **it))[1:] != ([], True)] == []


@pytest.mark.parametrize("variant", VARIANTS)
async def test_no_dates_and_no_crowd_of_filters_are_refused(rig, variant):
    engine = rig(variant)
    engine.provider.results = [{"url": "https://a.com/undated", "title": "A page"}]
    crowd = {"include_domains": ["a.com"], "exclude_domains": ["b.a.com"], "country": "CH", "language": "fr"}
    for arguments in (
        {"after": "2026-03-01", "before": "2026-03-01"},
        {"after": "1900", "before": "9999"},
        {"before": "1950"},
        {"after": "2999"},
        {"freshness": "day", **crowd},
        {"after": "2026", "topic": "news", **crowd},
    ):
        assert outcome(await engine.search(**arguments)) == "ok", arguments


@pytest.mark.parametrize("name", [it for it in SEARCHERS if SENT[it][5]])
async def test_news_is_read_like_any_result(rig, name):
    engine = rig(name)
    first = (await engine.search("rust", topic="news")).results[0]
    assert (first.snippet, str(first.published_date)) == ("Result 1 about rust.", "2026-09-14")
    engine.provider.fail("no_results")
    assert outcome(await engine.search("rust", topic="news")) == "no_results"
