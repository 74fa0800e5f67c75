"""Replies that the real sites sent, as others saved them; and replies with one thing broken."""

import json
import random
from contextlib import suppress
from pathlib import Path

import httpx
import idna
import pytest

from search_failover import Context, EngineError, Options, PageRequest
from search_failover_gdocs import GoogleDocs
from search_failover_github import GitHub
from search_failover_stackexchange import StackExchange
from search_failover_wayback import Wayback
from search_failover_xpost import XPost
from tests.kit.simulated import simulated
from tests.providers.rig import NOW
from tests.providers.test_fuzz import ROUNDS, mutate
from tests.simulator.protocols.github import post, thread
from tests.simulator.protocols.xpost import post as x_post

SAMPLES = Path(__file__).parents[3] / "shared" / "wire" / "samples"
recorded = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the recorded samples are not here")
REPOSITORY = "https://github.com/sigmavirus24/github3.py"
QUESTION = "https://stackoverflow.com/questions/11227809"


async def read(url, answer):
    engine = GitHub() if "github" in url else StackExchange()
    async with httpx.AsyncClient(transport=httpx.MockTransport(answer)) as http:
        context = Context(http, "", Options(), NOW, 10)
        return await engine.fetch(PageRequest(url), context), context.notes


def sample(name, status=200, **headers):
    [path] = (path for site in ("github", "stackexchange") for path in SAMPLES.glob(f"{site}/{name}.json"))
    return httpx.Response(status, content=path.read_bytes(), headers=headers)


def serving(replies, otherwise=None):
    """`replies` maps the end of a path, with any later page's number after a colon, to its response."""

    def answer(request):
        page = request.url.params.get("page", "1")
        asked = request.url.path + ("" if page == "1" else f":{page}")
        found = next((reply for end, reply in replies.items() if asked.endswith(end)), None)
        return found or otherwise or httpx.Response(200, json=[])

    return answer


def posts_in(*names):
    bodies = [sample(name).json() for name in names]
    return [post for body in bodies for post in (body if isinstance(body, list) else [body])]


@recorded
@pytest.mark.parametrize(
    ("url", "names", "facts"),
    [
        (
            f"{REPOSITORY}/issues/187",
            {"187": "issue", "187/comments": "issue_comments"},
            "Issue #187 · closed on 2014-12-14 · labels: Bug, Easy",
        ),
        (
            f"{REPOSITORY}/pull/235",
            {
                "pulls/235": "pull",
                "issues/235/comments": "pull_conversation_comments",
                "pulls/235/comments": "pull_review_comments",
            },
            "Pull request #235 · merged on 2014-05-03 · bgilbert:release-assets-attr into sigmavirus24:",
        ),
    ],
)
async def test_real_threads_are_read_whole(url, names, facts):
    page, notes = await read(url, serving({end: sample(name) for end, name in names.items()}))
    assert (page.url, facts in page.markdown, notes) == (url, True, [])
    opening, *comments = posts_in(*names.values())
    assert page.title == opening["title"]
    for comment in comments:
        there = page.markdown[page.anchors[comment["html_url"].partition("#")[2]] :]
        assert comment["body"].replace("\r\n", "\n").strip() in there
        assert comment["user"]["login"] in there


@recorded
async def test_a_real_issue_that_is_a_pull_request_gets_its_reviews():
    replies = {"issues/301": "issue_that_is_a_pull", "pulls/301": "pull", "reviews": "pull_reviews"}
    page, _ = await read(
        f"{REPOSITORY}/issues/301", serving({end: sample(it) for end, it in replies.items()})
    )
    approvals = sum(review["state"] == "APPROVED" for review in posts_in("pull_reviews"))
    assert ("Pull request" in page.markdown, page.markdown.count(" approved on 2017")) == (True, approvals)
    assert " reviewed on " not in page.markdown


@recorded
async def test_a_real_gist_has_both_pages_of_comments():
    link = "<https://api.github.com/gists/3342247/comments?per_page=100&page=2>"
    replies = {
        "3342247": sample("gist"),
        "comments": sample("gist_comments_page1", link=f'{link}; rel="next", {link}; rel="last"'),
        "comments:2": sample("gist_comments_page2"),
    }
    page, _ = await read("https://gist.github.com/piscisaureus/3342247", serving(replies))
    assert page.title == "Checkout github pull requests locally"
    assert page.markdown[page.anchors["file-pr-md"] :].startswith("## pr.md\n\nLocate the section")
    assert all(
        it["body"].strip() in page.markdown for it in posts_in("gist_comments_page1", "gist_comments_page2")
    )


@recorded
async def test_a_real_redirect_is_followed():
    moved = sample("301_moved", 301, location="https://api.github.com/repositories/112116543")
    page, _ = await read(f"{REPOSITORY}/issues/1", serving({"issues/1": moved, "112116543": sample("issue")}))
    assert page.title == "Document two factor auth"


@recorded
async def test_a_real_question_is_found_from_its_answer():
    replies = {"11227902": "answer_lookup", "11227809": "question", "answers": "answers"}
    answer = serving({end: sample(name) for end, name in replies.items()}, sample("empty"))
    page, notes = await read("https://stackoverflow.com/a/11227902", answer)
    assert (page.title[:30], page.published[:10], notes) == (
        "Why is conditional processing ",
        "2012-06-27",
        [],
    )
    assert "```cpp\n#include <algorithm>" in page.markdown
    assert "[Mysticial's answer](https://stackoverflow.com/questions/11227809/" in page.markdown
    assert page.markdown[page.anchors["11227902"] :].startswith(
        "## Accepted answer, score 35297\n\nAnswered by [Mysticial](https://stackoverflow.com/users/922184) "
        "on 2012-06-27, edited 2024-03-04 · CC BY-SA 4.0\n\n**You are a victim"
    )


@recorded
@pytest.mark.parametrize(
    ("name", "status", "outcome", "wait_s"),
    [
        ("403_rate_limited", 403, "rate_limited", 60),
        ("403_no_user_agent", 403, "request_error", None),
        ("404_not_found", 404, "request_error", None),
        ("400_throttled", 400, "rate_limited", 76761),
        ("400_unknown_site", 400, "request_error", None),
        ("400_no_method", 400, "request_error", None),
        ("empty", 200, "request_error", None),
    ],
)
async def test_real_errors_have_their_class_and_end_no_fetch(name, status, outcome, wait_s):
    with pytest.raises(EngineError) as raised:
        await read(f"{REPOSITORY}/issues/1" if status > 400 else QUESTION, lambda _: sample(name, status))
    error = raised.value
    assert (error.outcome, error.retry_after, getattr(error, "final", False)) == (outcome, wait_s, False)


def github_replies(request):
    code = {"path": "a.py", "diff_hunk": "@@", "line": 1, "in_reply_to_id": 1, "pull_request_review_id": 2}
    file = {"content": "a\nb", "language": "C", "truncated": True, "raw_url": "https://other.example/"}
    listing = [post(2, state="APPROVED", reactions={"+1": 1}, **code)]
    gist = {"files": {"a.c": file}, "public": True, "owner": {"login": "ada"}, "description": "A"}
    pull = thread(1, head={"label": "a"}, base={"label": "b"}, labels=[{"name": "c"}])
    path = request.url.path
    return httpx.Response(200, json=listing if path.endswith("s") else gist if "gists" in path else pull)


HEADERS = ["link", "location", "date", "retry-after", "x-ratelimit-remaining", "x-ratelimit-reset"]
VALUES = [
    "",
    "0",
    "-1",
    "nan",
    "9" * 5000,
    '<?page=x>; rel="next", <//[>; rel="last"',
    "/a",
    "https://[",
    "a:b",
]


@pytest.mark.parametrize(
    ("url", "usual"),
    [
        (f"{REPOSITORY}/pull/1", github_replies),
        ("https://gist.github.com/1", github_replies),
        ("https://stackoverflow.com/a/21", simulated("stackexchange")),
        (QUESTION, simulated("stackexchange", "rate_limited")),
    ],
    ids=["pull", "gist", "answer", "throttled"],
)
async def test_a_mutated_reply_gives_a_page_or_a_classified_error(url, usual):
    chance = random.Random(url)

    def answer(request):
        response = usual(request)
        if chance.random() < 0.6:
            return response
        content, status, headers = response.content, response.status_code, {}
        if chance.random() < 0.3:
            status = chance.choice([200, 200, 301, 403, 429])
            headers = {name: chance.choice(VALUES) for name in chance.sample(HEADERS, 3)}
        elif content.startswith(b"["):
            content = b"[%b]" % mutate(json.dumps(response.json()[0]).encode(), chance)[0]
        else:
            content = mutate(content, chance)[0]
        return httpx.Response(status, content=content, headers=headers)

    for _ in range(ROUNDS):
        # Core classifies what the client itself raises, as it does for a malformed `Location`.
        with suppress(EngineError, httpx.HTTPError, httpx.InvalidURL):
            page, _ = await read(url, answer)
            assert all(0 <= offset < len(page.markdown) for offset in page.anchors.values())


@pytest.mark.parametrize("engine", [XPost(), GoogleDocs(), Wayback()], ids=lambda engine: engine.name)
async def test_a_mutated_reply_to_a_small_engine_gives_a_page_or_a_classified_error(engine):
    chance, usual = random.Random(engine.name), simulated(engine.name)
    media = {
        "url": "https://t.co/m",
        "video_info": {"variants": [{"bitrate": 1, "url": "https://v.example/"}]},
    }
    links = {"urls": [{"url": "https://t.co/a", "expanded_url": "https://example.org/"}]}
    rich = x_post(20, "https://t.co/a", entities=links, mediaDetails=[media], quoted_tweet=x_post(5, "Up"))
    places = ["", "/", "//", "http://[", "https://xn--a/", "//web.archive.org/web/1id_/http://[", "mailto:a"]

    def answer(request):
        response = httpx.Response(200, json=rich) if engine.name == "xpost" else usual(request)
        content, status, headers = response.content, response.status_code, dict(response.headers)
        del headers["content-length"]
        if chance.random() < 0.4:
            status = chance.choice([200, 204, 302, 304, 403, 404, 429, status])
            name = chance.choice(["location", "memento-datetime", "content-disposition", "content-type"])
            headers[name] = chance.choice([*places, *VALUES])
        else:
            content = mutate(content, chance)[0]
        # Office files would each start a process, and are fuzzed in tests/local.
        return httpx.Response(status, content=content.replace(b"PK", b""), headers=headers)

    async with httpx.AsyncClient(transport=httpx.MockTransport(answer)) as http:
        for _ in range(ROUNDS):
            # The last is the client's own, for a `Location` with an invalid host. Core classifies it.
            with suppress(EngineError, httpx.HTTPError, httpx.InvalidURL, idna.IDNAError):
                page = await engine.fetch(
                    PageRequest(engine.probe_urls[0]), Context(http, "", Options(), NOW, 10)
                )
                assert page.markdown
