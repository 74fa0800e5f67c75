import pytest

from search_failover_xpost import XPost, embed_token
from tests.simulator.protocols.xpost import post
from tests.support.fakes import trail

POST = "https://x.com/ada/status/7"


@pytest.fixture
def x(simulator):
    return simulator["xpost"]


@pytest.mark.parametrize(
    ("url", "claimed"),
    [
        *((POST + tail, True) for tail in ("", "/", "?s=20", "/photo/1")),
        ("https://mobile.twitter.com/i/web/status/7", True),
        *((f"https://x.com/{path}", False) for path in ("ada", "ada/status/7/likes", "search?q=status/7")),
        ("https://x.com.example/ada/status/7", False),
    ],
)
def test_it_claims_only_posts(url, claimed):
    assert XPost().claims(url) is claimed


@pytest.mark.parametrize(
    ("post_id", "from_node"),
    [(20, "6dq1a2xwd93"), (551910908747749001, "1c5vnil1owd"), (787796006276248948, "1wqxmnib2at")],
)
def test_the_token_is_the_one_that_javascript_makes(post_id, from_node):
    assert embed_token(post_id) == from_node


async def test_a_post_has_its_author_date_links_media_and_quote(x, chain):
    files = [{"url": "https://v.example/a.m3u8"}, {"bitrate": 9, "url": "https://v.example/a.mp4"}]
    video = {"type": "video", "url": "https://t.co/m", "media_url_https": "https://p.example/a.jpg"}
    x.posts["7"] = post(
        7,
        "Tides &amp; fees https://t.co/a https://t.co/m",
        entities={"urls": [{"url": "https://t.co/a", "expanded_url": "https://example.org/fees"}]},
        mediaDetails=[video | {"video_info": {"variants": files}}],
        quoted_tweet=post(5, "Up\nagain", "bo"),
    )
    reply = await chain("xpost").fetch(POST)
    assert (reply.title, str(reply.published), reply.meta.note) == ("Ada (@ada) on X", "2026-09-14", None)
    assert reply.content.split("\n\n") == [
        f"**Ada (@ada)** · [2026-09-14]({POST})",
        "Tides & fees https://example.org/fees",
        "![video](https://p.example/a.jpg)",
        "[The video](https://v.example/a.mp4)",
        "Quoting:",
        "> **Bo (@bo)** · [2026-09-14](https://x.com/bo/status/5)\n> \n> Up\n> again",
    ]


async def test_a_long_post_says_that_it_is_cut(x, chain):
    x.posts["7"] = post(7, "It begins", note_tweet={"id": "Tm90ZQ=="})
    reply = await chain("xpost").fetch(POST)
    assert "cuts this long post short" in reply.meta.note
    assert reply.content.endswith("It begins\n\n[X cuts this long post short; the rest needs a login.]")


@pytest.mark.parametrize(
    ("answer", "detail"),
    [
        (None, "http_404 X has no such post"),
        ({}, "X has no such post"),
        (
            {"__typename": "TweetTombstone", "tombstone": {"text": {"text": "It was deleted. Learn more"}}},
            "X withholds the post: It was deleted.",
        ),
    ],
)
async def test_a_post_that_cannot_be_had_says_why(x, chain, answer, detail):
    x.posts["7"] = answer
    reply = await chain("xpost").fetch(POST)
    assert (reply.meta.fallback_chain[0].detail, reply.meta.provider_used) == (detail, "local")


@pytest.mark.parametrize("fault", ["rate_limited", "server_error", "html", "cut_json", "drop"])
async def test_any_failure_falls_back_to_local(x, chain, fault):
    x.fail(fault)
    reply = await chain("xpost").fetch(POST)
    assert (trail(reply)[0].partition(":")[0], reply.meta.provider_used) == ("xpost", "local")
