import asyncio

import httpx
import pytest

from tests.simulator import Reply


@pytest.fixture
def tavily(simulator):
    return simulator["tavily"]


@pytest.fixture
async def search(tavily):
    async with httpx.AsyncClient(verify=False, timeout=5) as http:

        def post(key="a", **fields):
            headers = {"Authorization": f"Bearer {tavily.key(key) if key else 'unknown'}"}
            fields = {"query": "rust"} | fields
            return http.post(f"{tavily.base_url}/search", headers=headers, json=fields)

        yield post


async def test_wrong_keys_fields_and_limits_get_the_providers_own_error(tavily, search):
    for mistake in ({"key": None}, {"max_results": 0}, {"count": 5}, {"query": "x" * 401}, {}):
        await search(**mistake)
    assert [request.status for request in tavily.searches] == [401, 400, 400, 400, 200]
    assert tavily.connections == 1


async def test_counted_faults_come_first_and_standing_ones_last_until_healed(tavily, search):
    tavily.fail("quota_exhausted", key=tavily.key("a"))
    tavily.fail(Reply(418), times=1)
    statuses = [(await search(key)).status_code for key in "aaba"]
    tavily.heal()
    assert [*statuses, (await search()).status_code] == [418, 432, 200, 432, 200]


async def test_a_rate_limit_holds_for_each_key(tavily, search):
    tavily.rate_limit = (2, 60)
    assert [(await search(key)).status_code for key in "aaab"] == [200, 200, 429, 200]


def test_a_misspelt_fault_is_refused(tavily):
    with pytest.raises(ValueError, match="quota_exhausted"):
        tavily.fail("quota")


async def test_a_hundred_slow_requests_wait_side_by_side(tavily):
    tavily.latency = 60
    port = httpx.URL(tavily.base_url).port
    writers = [(await asyncio.open_connection("127.0.0.1", port))[1] for _ in range(100)]
    for writer in writers:
        writer.write(b"POST /search HTTP/1.1\r\n\r\n")
    async with asyncio.timeout(5):
        while len(tavily.requests) < 100:
            await asyncio.sleep(0.005)
        for writer in writers:
            writer.close()
        while not all(request.abandoned for request in tavily.requests):
            await asyncio.sleep(0.005)
    assert tavily.connections == 100
