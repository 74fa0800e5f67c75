"""One fetch of several pages."""

import json

import pytest

from search_failover import CallFailed, InvalidRequest, Page, PageNotFound, hookimpl
from tests.support.clock import virtual_time
from tests.support.fakes import FakeFetch, engine, gateway_with

FILLER = "\n\n".join(f"Paragraph {number} is about the weather on the coast." for number in range(200))
PAGES = {
    "short": "A short page.",
    "long": FILLER,
    "kettle": f"{FILLER}\n\n## Descaling\n\nDescale the kettle with citric acid.\n\n## Weather\n\n{FILLER}",
}


def at(*names):
    return [f"https://example.com/{name}" for name in names]


def gateway(**options):
    def answer(seen):
        text = PAGES.get(seen.request.url.rpartition("/")[2])
        return Page(text) if text else PageNotFound()

    return gateway_with(engine("reader", kind=FakeFetch, floor=True, answer=answer), **options)


@virtual_time
async def test_pages_are_read_side_by_side_under_one_budget_each_with_its_own_outcome():
    first, *more = at("missing", "long", "short", "kettle", "long")
    async with gateway() as running:
        reply = await running.fetch(first, more_urls=more, max_length=2000)
    assert [page.failed for page in reply.each_page] == [True, False, False, False]
    assert reply.meta.elapsed_ms == 200
    assert 1850 < sum(len(page.content) for page in reply.each_page) <= 2000
    assert [page.next_start_index for page in reply.more] == [
        len(reply.more[0].content),
        None,
        len(reply.more[2].content),
    ]
    headers = [json.loads(line) for line in reply.to_text().splitlines() if line.startswith("{")]
    assert [header["url"] for header in headers] == [first, *more[:3]]
    assert "does not exist" in headers[0]["meta"]["note"]


@virtual_time
async def test_passages_are_ranked_across_the_pages():
    first, *more = at("long", "kettle")
    async with gateway() as running:
        reply = await running.fetch(first, more_urls=more, query="descale kettle", max_length=500)
    assert "citric acid" in reply.more[0].content
    assert (reply.content, reply.failed) == ("", False)
    assert "No passage" in reply.meta.note


@virtual_time
async def test_the_call_fails_only_if_every_page_does():
    async with gateway() as running:
        with pytest.raises(CallFailed) as failure:
            await running.fetch(*at("gone"), more_urls=" ".join(at("lost", "absent")))
    assert ["does not exist" in page.meta.note for page in failure.value.reply.each_page] == [True] * 3


@pytest.mark.parametrize(
    ("arguments", "mistake"),
    [
        ({"more_urls": at(*"abcde")}, "at most 4"),
        ({"more_urls": ["ftp://example.com/"]}, "more_urls"),
        ({"more_urls": at("short"), "start_index": 10}, "start_index is for one page"),
    ],
)
@virtual_time
async def test_a_mistake_is_refused_before_anything_is_read(arguments, mistake):
    async with gateway() as running:
        with pytest.raises(InvalidRequest, match=mistake):
            await running.fetch(*at("long"), **arguments)


@virtual_time
async def test_observers_are_told_who_answered_although_the_first_page_failed():
    calls = []

    class Observer:
        @hookimpl
        def call_finished(self, call):
            calls.append((call.outcome, call.provider))

    first, *more = at("missing", "short")
    async with gateway(plugins=[Observer()]) as running:
        await running.fetch(first, more_urls=more)
    assert calls == [("ok", "reader")]
