"""A search means what was typed, whichever engine serves it."""

from datetime import date

import pytest

from search_failover import ANY_FRESHNESS, Filters, Hit, InvalidRequest
from tests.support.clock import run_in_virtual_time
from tests.support.fakes import engine, gateway_with, outcome

EVERYTHING = Filters(
    ANY_FRESHNESS, 20, 20, after=True, before=True, topic=("news",), country=True, language=True
)


def search(*engines, query="q", config=None, **arguments):
    async def once():
        async with gateway_with(*engines, config={"cache": {"enabled": False}, **(config or {})}) as gateway:
            return await outcome(gateway.search(query, **arguments))

    return run_in_virtual_time(once())


def sent(filters=EVERYTHING, **arguments):
    only = engine("a", filters=filters)
    search(only, **arguments)
    return only.seen[0].request


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        *(("country", word, "GB") for word in ("UK", "gb", "en-GB", "United Kingdom")),
        ("country", "any", None),
        *(("language", word, "zh") for word in ("zh-CN", "zh_Hans", "Chinese")),
        ("language", "pt-BR", "pt"),
        ("after", "2026-03", date(2026, 3, 1)),
        ("before", "2024-02", date(2024, 2, 29)),
        ("before", 2025, date(2025, 12, 31)),
        *(
            ("after", day, date(2026, 3, 5))
            for day in ("2026/3/5", "20260305", "2026-03-05T10:00:00Z", date(2026, 3, 5))
        ),
        *(("freshness", word, "week") for word in ("pw", "w", "past_week", "qdr:w")),
        ("topic", "News", "news"),
        ("topic", "general", None),
    ],
)
def test_values_are_taken_as_models_send_them(name, given, expected):
    assert getattr(sent(**{name: given}), name) == expected


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"country": "Narnia"}, "such as US"),
        ({"country": "XX"}, "such as US"),
        ({"language": "qq"}, "such as en"),
        *(
            ({"after": day}, "such as 2026-03-15")
            for day in ("soon", "2026-13", "2026-02-30", "03/05/2026", "2026-00")
        ),
        ({"after": "2026", "before": "2025"}, "swap them"),
        ({"topic": "finance"}, "news"),
        ({"query": "a site:b.example -site:b.example"}, "excludes every domain"),
        ({"query": "-site:b.example"}, "query is empty"),
    ],
)
def test_nonsense_is_refused_with_the_valid_forms(arguments, words):
    with pytest.raises(InvalidRequest, match=words):
        sent(**arguments)


def test_dates_win_over_freshness_and_are_enforced_on_dated_results():
    days = ["2026-02-28", "2026-03-01", "2026-03-31", "2026-04-01", None]
    only = engine(
        "a",
        filters=Filters(("day",)),
        answer=[Hit(f"https://a.example/{day}", published=day) for day in days],
    )
    reply = search(only, after="2026-03", before="2026-03", freshness="day")
    assert [result.url[18:] for result in reply.results] == ["2026-03-01", "2026-03-31", "None"]
    assert only.seen[0].request.freshness is None
    assert "a cannot apply after" in reply.meta.note and "freshness was ignored" in reply.meta.note


def test_a_period_and_a_date_stand_in_for_each_other():
    assert sent(Filters(after=True), freshness="week").after == date(2027, 3, 3)
    assert sent(Filters(ANY_FRESHNESS), after="2027-02-20").freshness == "month"


def test_a_filter_that_was_not_applied_is_not_sent_and_gets_a_note():
    only = engine("a", filters=Filters(country=("US",)))
    note = search(only, country="DE", language="de", topic="news").meta.note
    assert note == "a ignores topic=news. a ignores country=DE. a ignores language=de."
    assert (only.seen[0].request.country, only.seen[0].request.language) == (None, None)


@pytest.mark.parametrize(
    ("query", "words", "included", "excluded"),
    [
        ("tides site:www.NOAA.gov", "tides", ("noaa.gov",), ()),
        ("(site:a.org OR site:b.org/docs) tides -site:c.org", "tides", ("a.org", "b.org"), ("c.org",)),
        ("site:a.org | site:b.org cats OR dogs", "cats OR dogs", ("a.org", "b.org"), ()),
        ('Site:"a.org" tides', "tides", ("a.org",), ()),
        ("site:python.org", "python.org", ("python.org",), ()),
        ("tides -site:medium.com/@spam", "tides", (), ()),
        (
            '"the site:a.org operator" website:b.org site: help',
            '"the site:a.org operator" website:b.org site: help',
            (),
            (),
        ),
    ],
)
def test_site_operators_are_domain_filters_and_engines_get_bare_hosts(query, words, included, excluded):
    request = sent(query=query)
    assert (request.query, request.include_domains, request.exclude_domains) == (words, included, excluded)


def test_a_filter_keeps_its_path():
    paths = [
        "python/cpython",
        "Python/CPython/issues/1",
        "python/cpython-old",
        "python/cpython/wiki",
        "other",
    ]
    only = engine("a", answer=[Hit(f"https://github.com/{path}") for path in paths])
    reply = search(
        only, query="q site:github.com/python/cpython/", exclude_domains="github.com/python/cpython/wiki"
    )
    assert [result.url[19:] for result in reply.results] == paths[:2]


def test_standing_choices_apply_until_a_call_says_otherwise():
    config = {"defaults": {"country": "uk", "language": "zh-TW", "exclude_domains": ["www.spam.example"]}}
    usual = sent(config=config)
    assert (usual.country, usual.language, usual.traditional, usual.exclude_domains) == (
        "GB",
        "zh",
        True,
        ("spam.example",),
    )
    own = sent(config=config, country="any", language="de", include_domains="spam.example")
    assert (own.country, own.language, own.traditional, own.exclude_domains) == (None, "de", False, ())


@pytest.mark.parametrize(
    ("arguments", "first"),
    [
        *(
            ({name: value}, "able")
            for name, value in [
                ("after", "2026"),
                ("topic", "news"),
                ("freshness", "day"),
                ("exclude_domains", "x.org"),
            ]
        ),
        ({"country": "DE", "language": "de"}, "plain"),
        ({"config": {"defaults": {"exclude_domains": ["x.org"], "country": "DE"}}}, "plain"),
    ],
)
def test_only_a_calls_own_narrowing_filters_reorder(arguments, first):
    assert (
        search(engine("plain"), engine("able", filters=EVERYTHING), **arguments).meta.provider_used == first
    )


@pytest.mark.parametrize("costly", [{"opt_in": True}, {"last_resort": True}])
def test_no_filter_and_no_script_promotes_a_costly_engine(costly):
    paid = engine("paid", filters=EVERYTHING, languages=("zh",), **costly)
    config = {"providers": ["plain", "paid", "*"]}
    assert search(engine("plain"), paid, engine("other"), query="天气", after="2026", config=config).results
    assert not paid.seen


@pytest.mark.parametrize(
    ("query", "language", "traditional"),
    [
        ("what does 草 mean in English", None, False),
        ("history of the 新干线 network", None, False),
        ("東京 天気", "ja", False),
        ("東京の天気", "ja", False),
        ("台灣 電腦 推薦", "zh", True),
        ("python asyncio 超时处理", "zh", False),
        ("서울 날씨", "ko", False),
        ("日本", None, False),
    ],
)
def test_a_language_is_sent_only_when_the_query_leaves_no_doubt(query, language, traditional):
    request = sent(query=query)
    assert (request.language, request.traditional) == (language, traditional)


@pytest.mark.parametrize(
    "providers",
    [["*", "paid"], ["*", {"name": "off", "enabled": False}], [{"name": "off", "enabled": False}, "*"]],
)
@pytest.mark.parametrize(
    ("query", "first"), [("北京大学", "cn"), ("東京 天気", "a"), ("what does 草 mean", "a")]
)
def test_opting_in_or_switching_off_keeps_chinese_engines_first_for_chinese(providers, query, first):
    engines = engine("a"), engine("cn", languages=("zh",)), engine("paid", opt_in=True), engine("off")
    assert search(*engines, query=query, config={"providers": providers}).meta.provider_used == first
