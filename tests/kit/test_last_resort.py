"""With only TinyFish, Tavily and official."""

import pytest

from search_failover import CallFailed


@pytest.fixture(autouse=True)
def three_engines(installation):
    installation.configure("tinyfish", "tavily", "official")


async def search(installation):
    async with installation.gateway() as gateway:
        return await gateway.search("anything", budget_ms=3000)


@pytest.mark.parametrize(
    ("failing", "winner"), [(None, "tinyfish"), ("tavily", "tinyfish"), ("tinyfish", "tavily")]
)
async def test_official_is_not_called_while_either_works(installation, simulator, failing, winner):
    if failing:
        simulator[failing].fail("server_error")
    assert (await search(installation)).meta.provider_used == winner
    assert simulator["official"].requests == []


async def test_official_answers_when_both_fail(installation, simulator):
    simulator["tinyfish"].fail("server_error")
    simulator["tavily"].fail("quota_exhausted")
    reply = await search(installation)

    assert reply.meta.provider_used == "official" and reply.results
    assert [step.outcome for step in reply.meta.fallback_chain] == ["server_error", "quota_exhausted"]


async def test_with_no_deepseek_key_the_failure_names_the_variable(installation, simulator):
    del installation.environ["DEEPSEEK_API_KEY"]
    simulator["tinyfish"].fail("server_error")
    simulator["tavily"].fail("quota_exhausted")

    with pytest.raises(CallFailed, match="DEEPSEEK_API_KEY"):
        await search(installation)
    assert simulator["official"].requests == []
