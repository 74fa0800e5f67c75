import pytest

from search_failover import EngineTimeout, NetworkError, PageBlocked, PageNotFound
from search_failover_local.engine import Local
from tests.simulator import Reply
from tests.simulator.protocols.wayback import EXCLUDED, PAGE
from tests.support.fakes import outcome, trail

URL = "https://example.com/tides?port=7"
OFFER = 'provider: "wayback"'
OLD, NEW = "20190102030405", "20240305101500"
WALL = Reply(200, "<title>Just a moment...</title><p>Checking your browser before accessing the site.")


@pytest.fixture
def archive(simulator):
    simulator["wayback"].captures[URL] = {
        NEW: Reply(200, f'{PAGE}<h2 id="fees">Fees</h2><a href="a">All</a>')
    }
    return simulator["wayback"]


async def test_the_copy_leads_with_its_date_and_keeps_the_sites_addresses(archive, chain):
    gateway = chain("wayback")
    reply = await gateway.fetch(URL, provider="wayback")
    assert reply.content.startswith("[This is the Wayback Machine's copy of 2024-03-05, not the live page.]")
    assert (reply.url, "(https://example.com/a)" in reply.content) == (URL, True)
    part = await gateway.fetch(f"{URL}#fees", provider="wayback")
    assert part.content.startswith("## Fees") and "2024-03-05" in part.meta.note


async def test_a_copy_is_never_served_in_place_of_the_live_page(archive, chain):
    gateway = chain("wayback")
    await gateway.fetch(URL, provider="wayback")
    assert (await gateway.fetch(URL)).meta.provider_used == "local"


@pytest.mark.parametrize("trouble", [PageNotFound(), PageBlocked(), NetworkError("DNS lookup failed")])
async def test_it_is_offered_and_not_asked(archive, chain, trouble):
    reply = await outcome(chain("wayback", answer=trouble).fetch(URL, provider="local"))
    assert (OFFER in reply.meta.note, archive.requests) == (True, [])


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("https://old.reddit.com/r/a/comments/b", "include_domains"),
        ("https://youtu.be/abc", "Show transcript"),
    ],
)
def test_a_site_that_is_closed_to_programs_has_its_own_advice(url, words):
    assert words in Local().advice(url, {"local": "blocked"})
    assert Local().advice(url.replace("://", "://example.com/"), {"local": "blocked"}) is None


async def test_it_is_no_fallback(archive, chain):
    gateway = chain("wayback", answer=EngineTimeout())
    assert "wayback" not in (await gateway.status()).chains["fetch"]
    assert OFFER not in (await outcome(gateway.fetch(URL, provider="local"))).meta.note


@pytest.mark.parametrize(
    "url",
    [
        "http://10.0.0.7/wiki",
        "http://wiki/page",
        "https://wiki.internal/page",
        "https://jira.corp.example.com/browse/A-1",
        "https://example.com:8443/admin",
        "https://example.com/a?token=abc123",
        "https://ada:secret@example.com/a",
        "https://example.com/share/1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms",
    ],
)
async def test_what_looks_internal_or_secret_is_neither_offered_nor_sent(archive, chain, url):
    gateway = chain("wayback", answer=PageNotFound())
    assert OFFER not in (await outcome(gateway.fetch(url))).meta.note
    note = (await outcome(gateway.fetch(url, provider="wayback"))).meta.note
    assert "never sent" in note or "not sent" in note
    assert archive.requests == []


@pytest.mark.parametrize(
    "latest",
    [Reply(404, PAGE), Reply(429, PAGE), WALL, Reply(200, "<div id=root></div><script src=a></script>")],
)
async def test_an_archived_error_or_wall_is_passed_over(archive, chain, latest):
    gateway = chain("wayback")
    archive.captures[URL] = {NEW: latest}
    failure = await outcome(gateway.fetch(URL, provider="wayback"))
    assert trail(failure) == ["wayback:request_error"]
    assert "the copy of 2024-03-05" in failure.meta.note and OFFER not in failure.meta.note
    archive.captures[URL][OLD] = Reply(200, PAGE)
    assert "copy of 2019-01-02" in (await gateway.fetch(URL, provider="wayback")).content


async def test_an_archived_redirect_is_followed_inside_the_archive(archive, chain):
    archive.captures[URL] = {NEW: Reply(301, "", {"Location": "https://example.com/article"})}
    assert (await chain("wayback").fetch(URL, provider="wayback")).url == "https://example.com/article"


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("page_not_found", "has no copy"),
        (EXCLUDED, "excluded from the archive"),
        (Reply(302, "", {"Location": "https://example.com/live"}), "out of the archive"),
        (Reply(200, PAGE), "failed on its side"),
        ("rate_limited", "429"),
    ],
)
async def test_the_archives_own_failures_are_told_apart(archive, chain, fault, words):
    archive.fail(fault)
    assert words in (await outcome(chain("wayback").fetch(URL, provider="wayback"))).meta.note
