"""What core offers an engine that makes several requests, or none that count, for one page."""

import asyncio

import pytest

from search_failover import Page, Rate, RateLimited, ServerError, ThinPage, together
from tests.support.clock import virtual_time
from tests.support.fakes import FakeFetch, engine, gateway_with, outcome


def api(**facts):
    """The last segment of a URL is its cost."""
    return engine("api", kind=FakeFetch, cost=lambda _, request, options: int(request.url[-1]), **facts)


async def readers(gateway, *costs):
    replies = [await outcome(gateway.fetch(f"https://a.example/{cost}", use_cache=False)) for cost in costs]
    return [reply.meta.provider_used for reply in replies]


@virtual_time
async def test_a_rate_by_cost_admits_what_still_fits_and_anything_free():
    limited = api(rates=(Rate(5, 3600, by_cost=True),))
    async with gateway_with(limited, engine("next", kind=FakeFetch)) as gateway:
        assert await readers(gateway, 0, 0, 2, 2, 2, 1, 1, 0) == [*["api"] * 4, "next", "api", "next", "api"]
        await asyncio.sleep(3601)
        assert await readers(gateway, 5, 1) == ["api", "next"]


@pytest.mark.parametrize(("refused", "other"), [(2, 0), (0, 2)])
@virtual_time
async def test_free_and_counted_requests_are_rate_limited_apart(refused, other):
    refusal = RateLimited(retry_after=600)
    limited = api(answer=lambda seen: refusal if seen.request.url.endswith(str(refused)) else None)
    async with gateway_with(limited, engine("next", kind=FakeFetch)) as gateway:
        assert await readers(gateway, refused, other, refused) == ["next", "api", "next"]
    assert len(limited.seen) == 2


@virtual_time
async def test_a_wait_named_in_an_answer_keeps_the_answer_and_rests_the_account():
    async def fetch(self, request, context):
        context.retry_after = 100
        return Page("Text")

    async with gateway_with(api(fetch=fetch), engine("next", kind=FakeFetch)) as gateway:
        assert await readers(gateway, 1, 1) == ["api", "next"]
        await asyncio.sleep(100)
        assert await readers(gateway, 1) == ["api"]


@virtual_time
async def test_the_fullest_of_several_thin_pages_is_served():
    thin = [engine(text, kind=FakeFetch, answer=ThinPage(Page(text))) for text in ("few", "several", "one")]
    async with gateway_with(*thin) as gateway:
        assert (await gateway.fetch("https://a.example/")).content == "several"


@virtual_time
async def test_steps_taken_together_overlap_and_fail_in_their_own_order():
    async def step(seconds, result):
        await asyncio.sleep(seconds)
        if isinstance(result, Exception):
            raise result
        return result

    assert await together(step(2, "a"), step(1, "b")) == ["a", "b"]
    assert asyncio.get_running_loop().time() == pytest.approx(2)
    with pytest.raises(RateLimited):
        await together(step(2, RateLimited()), step(1, ServerError()))
