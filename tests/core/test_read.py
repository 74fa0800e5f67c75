"""A search that also reads its top pages."""

import pytest

from search_failover import Hit, Page, PageBlocked, ThinPage
from tests.support.clock import virtual_time
from tests.support.fakes import HANG, FakeFetch, FakeSearch, engine, gateway_with

FILLER = "\n\n".join(
    f"Paragraph {number} tells the story of the harbour at some length." for number in range(300)
)
PAGES = {
    "tides": Page(
        f"# Tides\n\n{FILLER}\n\n## Neap\n\nA neap tide has the least range.\n\n## More\n\n{FILLER}",
        published="2026-05-04",
    ),
    "moon": Page(f"# Moon\n\n{FILLER}\n\n## Quarters\n\nA neap tide follows a quarter moon."),
    "wall": PageBlocked("bot wall"),
    "shell": ThinPage(Page("Loading")),
    "slow": None,
}


def web(*names):
    return engine("web", answer=[Hit(f"https://{name}.example/", name, f"About {name}.") for name in names])


def reader():
    def name(seen):
        return seen.request.url[8:].partition(".")[0]

    return engine(
        "reader",
        kind=FakeFetch,
        floor=True,
        answer=lambda seen: PAGES[name(seen)],
        delay=lambda seen: HANG if name(seen) == "slow" else 1,
    )


@virtual_time
async def test_the_top_pages_are_read_side_by_side_within_one_budget_and_a_fetch_reuses_them():
    pages = reader()
    async with gateway_with(web("tides", "moon", "wall"), pages) as gateway:
        reply = await gateway.search("neap tide", read=2, max_length=600)
        assert (await gateway.fetch("https://moon.example/")).meta.cache_hit
    tides, moon, unread = reply.results
    assert "least range" in tides.content and "quarter moon" in moon.content
    assert len(tides.content + moon.content) <= 600
    assert (tides.snippet, str(tides.published_date)) == (None, "2026-05-04")
    assert (unread.snippet, unread.content) == ("About wall.", None)
    assert (reply.meta.elapsed_ms, len(pages.seen)) == (1200, 2)


@virtual_time
async def test_reading_spends_no_quota_starts_no_browser_and_ends_in_time():
    others = (
        engine("renderer", kind=FakeFetch, on_machine=True, renders=True),
        engine("remote", kind=FakeFetch),
    )
    config = {"prefer": {"fetch": "remote"}}
    async with gateway_with(
        web("wall", "shell", "slow", "moon"), reader(), *others, config=config
    ) as gateway:
        reply = await gateway.search("neap tide", read=5)
    assert [bool(result.snippet) for result in reply.results] == [True, True, True, False]
    assert reply.meta.note.startswith(
        "Result 1 was not read: bot wall. Result 2 was not read: the page needs JavaScript. "
        "Result 3 was not read: it took too long."
    )
    assert (reply.meta.elapsed_ms, others[0].seen, others[1].seen) == (4200, [], [])


@pytest.mark.parametrize("arguments", [{}, {"more_queries": ["moon"]}])
@virtual_time
async def test_a_cached_search_can_be_read_and_reading_leaves_the_cached_one_as_it_was(arguments):
    search = web("moon")
    async with gateway_with(search, reader()) as gateway:
        before = await gateway.search("neap tide", **arguments)
        assert (await gateway.search("neap tide", read=1, **arguments)).results[0].content
        assert (await gateway.search("neap tide", **arguments)).results == before.results
    assert len(search.seen) == 1 + len(arguments)


@virtual_time
async def test_a_fragment_goes_to_its_place_and_fragments_share_one_download():
    raw = "\n\n\x07Intro.\n\n" + FILLER + "\n\nThe entry.\n\n" + FILLER
    pages = engine(
        "reader", kind=FakeFetch, floor=True, answer=Page(raw, anchors={"entry": raw.index("The entry")})
    )
    async with gateway_with(pages) as gateway:
        found = await gateway.fetch("https://a.example/#entry", max_length=100)
        onward = await gateway.fetch("https://a.example/#entry", start_index=found.next_start_index)
        unknown = await gateway.fetch("https://a.example/#nowhere")
        assert len(pages.seen) == 1
        await gateway.fetch("https://a.example/#/route")
        assert len(pages.seen) == 2
    assert found.content.startswith("The entry.") and onward.content.startswith("Paragraph 1 ")
    assert unknown.content.startswith("\n\nIntro.") and "no #nowhere" in unknown.meta.note


@virtual_time
async def test_only_the_first_part_of_a_long_page_brings_an_outline():
    async with gateway_with(reader()) as gateway:
        first = await gateway.fetch("https://tides.example/")
        [offset] = [offset for offset, heading in first.outline if "Neap" in heading]
        there = await gateway.fetch("https://tides.example/", start_index=offset)
        whole = await gateway.fetch("https://tides.example/", max_length=10**6)
    assert there.content.startswith("## Neap")
    assert (there.outline, whole.outline, str(first.published)) == (None, None, "2026-05-04")


@virtual_time
async def test_a_range_of_lines_counts_the_blank_ones_at_the_start():
    source = engine("reader", kind=FakeFetch, floor=True, answer=Page("\n\nthree\nfour\nfive\nsix"))
    async with gateway_with(source) as gateway:
        assert (await gateway.fetch("https://a.example/f.py#L4-L5")).content == "four\nfive\n"


@virtual_time
async def test_a_page_that_answers_one_query_is_not_crowded_out_by_another_querys_page():
    cranes = "\n\n".join(f"Crane {n} lifts heavy steel containers onto the northern quay." for n in range(30))
    pages = [f"{FILLER}\n\n{cranes}", f"{FILLER}\n\nThe toll is nine coins."]
    either = engine(
        "reader", kind=FakeFetch, floor=True, answer=lambda it: Page(pages["toll" in it.request.url])
    )
    async with gateway_with(web("cranes", "toll"), either) as gateway:
        more = ["crane lifts heavy steel containers onto the northern quay"]
        reply = await gateway.search("toll", more_queries=more, read=2, max_length=600)
    assert "lifts heavy" in reply.results[0].content
    assert "nine coins" in reply.results[1].content


@virtual_time
async def test_a_crawlers_account_of_finding_nothing_is_not_cut_short():
    said = "Looked at a few pages of the manual. " * 7 + "Start at a section."

    class Crawler(FakeSearch):
        async def search(self, request, context):
            context.notes.append(said)
            return []

    async with gateway_with(engine("crawler", kind=Crawler, crawls=True)) as gateway:
        assert said in (await gateway.search("toll", include_domains=["docs.example"])).meta.note
