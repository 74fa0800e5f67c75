"""What a conversion says besides its text reaches the reply."""

import pytest

from search_failover import Page
from search_failover_local.documents import Converted
from search_failover_local.outcomes import page_from
from tests.support.fakes import FakeFetch, engine, gateway_with

URL = "https://example.com/thread"


@pytest.mark.parametrize("thin", [False, True])
async def test_notes_and_the_next_page_reach_the_reply_and_its_cached_copy(thin):
    async def fetch(self, request, context):
        converted = Converted("Text.", thin=thin, notes=("Page 2 is a scan.",), next_page=f"{URL}?page=2")
        return page_from(converted, URL, context)

    async with gateway_with(engine("reader", kind=FakeFetch, fetch=fetch)) as gateway:
        for _ in range(2):
            reply = await gateway.fetch(URL)
            assert reply.meta.note.count("Page 2 is a scan.") == 1
            assert f'"next_page":"{URL}?page=2"' in reply.to_text().splitlines()[0]


@pytest.mark.parametrize(
    ("given", "shown"),
    [("https://me:secret@example.com/2", "https://example.com/2"), ("javascript:go(2)", None), (2, None)],
)
async def test_a_next_page_is_a_web_address_without_a_password(given, shown):
    async def fetch(self, request, context):
        return Page("Text.", next_page=given)

    async with gateway_with(engine("reader", kind=FakeFetch, fetch=fetch)) as gateway:
        assert (await gateway.fetch(URL)).next_page == shown
