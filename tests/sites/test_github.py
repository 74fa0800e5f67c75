import json

import pytest

import search_failover_keenable
from search_failover import EngineTimeout, Hit, PageBlocked, PageNotFound
from search_failover_github import GitHub
from tests.simulator import Reply
from tests.simulator.protocols.github import REPOSITORY, post, thread
from tests.support.fakes import Plugin, engine, outcome, trail
from tests.support.site import Site

SITE = "https://github.com/python/cpython"
ISSUE, FILE, RAW = f"{SITE}/issues/7", f"{SITE}/blob/fix/sort/a.py", "/python/cpython/fix/sort/a.py"
COMMENTS = f"{REPOSITORY}/issues/7/comments"
GIST_ID = "6cad326836d38bd3a7ae52b1c9f04e7d"
GIST = f"https://gist.github.com/ada/{GIST_ID}"
SOURCE = "".join(f"line({number})\n" for number in range(1, 31))


@pytest.fixture
def github(simulator):
    github = simulator["github"]
    github.content |= {
        f"{REPOSITORY}/issues/7": thread(7),
        COMMENTS: [post(1)],
        RAW: SOURCE.encode(),
        f"/gists/{GIST_ID}": {
            "public": True,
            "files": {"Sort.py": {"content": SOURCE, "language": "Python"}},
        },
        f"/gists/{GIST_ID}/comments": [post(5)],
    }
    return github


def on_disk(home, words):
    return any(words.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("url", "claimed"),
    [
        *((url, True) for url in (ISSUE, f"{ISSUE}/?x=1", f"{FILE}?plain=1", GIST, f"{GIST}/{'a' * 40}")),
        ("http://www.github.com/a/b.js/pull/1", True),
        ("https://gist.github.com/3342247", True),
        (f"https://gist.github.com/{GIST_ID}", True),
        *((SITE + path, False) for path in ("", "/issues", "/pull/1/files", "/blob/main", "/tree/main/Lib")),
        *((f"https://gist.github.com/{path}", False) for path in ("ada", "ada/starred", f"a/{GIST_ID}/raw")),
        ("https://github.com/a/../issues/1", False),
        ("https://github.com.example/a/b/issues/1", False),
        ("https://github.com:8443/a/b/issues/1", False),
    ],
)
def test_it_claims_only_what_it_can_read(url, claimed):
    assert GitHub().claims(url) is claimed


async def test_a_file_is_its_source_and_lines_go_to_their_place(github, chain, clock):
    gateway = chain("github")
    assert (await gateway.fetch(FILE)).content == SOURCE.rstrip()
    assert (await gateway.fetch(f"{FILE}#L10-L12")).content == "line(10)\nline(11)\nline(12)\n"
    clock.advance(301)
    assert (await gateway.fetch(FILE)).content == SOURCE.rstrip()
    assert [request.status for request in github.requests] == [200, 304]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1251"])
async def test_a_file_is_decoded_as_local_decodes_it(github, chain, encoding):
    github.content[RAW] = "# Приливы и отливы\rбывают каждый день\r\n".encode(encoding)
    assert (await chain("github").fetch(FILE)).content == "# Приливы и отливы\nбывают каждый день"


async def test_a_notebook_is_its_cells_and_other_files_are_not_passed_off_as_text(github, chain):
    cell = {"cell_type": "code", "source": ["plot()"], "outputs": [{"data": {"image/png": "iVBOR" * 500}}]}
    github.content |= {
        "/python/cpython/main/a.ipynb": json.dumps({"cells": [cell], "nbformat": 4}).encode(),
        "/python/cpython/main/a.pdf": b"%PDF-1.7",
        "/python/cpython/main/a.bin": b"version https://git-lfs.github.com/spec/v1\nsize 9",
    }
    gateway = chain("github")
    notebook, pdf, pointer = [
        await gateway.fetch(f"{SITE}/blob/main/a.{it}") for it in ("ipynb", "pdf", "bin")
    ]
    assert "plot()" in notebook.content and "iVBOR" not in notebook.content
    assert pdf.meta.provider_used == "local"
    assert "raw.githubusercontent.com/python/cpython/main/a.pdf" in pdf.meta.fallback_chain[0].detail
    assert "only its pointer" in pointer.meta.note


async def test_an_issue_has_its_state_and_every_page_of_comments(github, chain):
    closed = {"state": "closed", "state_reason": "not_planned", "closed_at": "2026-09-09T00:00:00Z"}
    github.content[f"{REPOSITORY}/issues/7"] = thread(7, labels=[{"name": "bug"}], **closed)
    first = post(1, user=None, author_association="MEMBER", reactions={"+1": 42, "-1": 0})
    github.content[COMMENTS] = [first, *map(post, range(2, 251))]
    gateway = chain("github")
    reply = await gateway.fetch(ISSUE, max_length=50_000)
    assert reply.content.startswith(
        "# Sorting is slow\n\nIssue #7 · closed as not planned on 2026-09-09 · labels: bug\n\n"
        "## ada opened this on 2026-09-01\n\nIt takes an hour.\n\n"
        "## ghost (member) commented on 2026-09-01 · 👍 42\n\nComment 1.\n\n"
    )
    assert (reply.content.count("\nComment "), reply.meta.note, len(github.requests)) == (250, None, 4)
    there = await gateway.fetch(f"{ISSUE}#issuecomment-222")
    assert there.content.startswith("## ada commented on 2026-09-01\n\nComment 222.")


@pytest.mark.parametrize(("remaining", "kept"), [(60, "1,000"), (4, "300")])
async def test_a_thread_that_a_bound_cuts_says_so_with_every_part(github, chain, remaining, kept):
    github.remaining, github.content[COMMENTS] = remaining, list(map(post, range(1, 1200)))
    reply = await chain("github").fetch(ISSUE, max_length=1000)
    assert f"Only the first {kept} comments are here" in reply.meta.note
    assert {request.status for request in github.requests} == {200}


async def test_a_later_page_that_fails_is_not_left_out_in_silence(github, chain):
    github.content[COMMENTS] = list(map(post, range(1, 150)))
    github.fail(Reply(502), times=3)
    take_fault = github._take_fault
    github._take_fault = lambda request: take_fault(request) if "page" in request.params else None
    reply = await chain("github").fetch(ISSUE)
    assert (reply.meta.provider_used, trail(reply)) == ("local", ["github:server_error"])


@pytest.mark.parametrize("kind", ["pull", "issues"])
async def test_a_pull_request_has_its_reviews_and_comments_on_the_code_in_order(github, chain, kind):
    def review(number, state, day):
        return {"id": number, "user": {"login": "bo"}, "state": state, "submitted_at": f"2026-09-0{day}"}

    code = {"path": "a.py", "diff_hunk": "@@ -1 +1 @@\n+slow()", "original_line": 3}
    github.content |= {
        f"{REPOSITORY}/issues/1/comments": [post(1, "Thanks.", day=3)],
        f"{REPOSITORY}/pulls/1/reviews": [review(41, "COMMENTED", 2), review(42, "APPROVED", 5)],
        f"{REPOSITORY}/pulls/1/comments": [
            post(51, "Why?", "bo", day=2, pull_request_review_id=41, **code),
            post(52, "Because.", day=4, in_reply_to_id=51, **code),
        ],
    }
    gateway, url = chain("github"), f"{SITE}/{kind}/1"
    content = (await gateway.fetch(url)).content
    assert "Pull request #1 · open · ada:fix into main" in content
    discussion = content.partition("It takes an hour.\n\n")[2]
    assert discussion.split("\n\n") == [
        *("## On a.py, line 3 (outdated)", "```diff\n@@ -1 +1 @@\n+slow()\n```"),
        *("### bo commented on 2026-09-02", "Why?", "### ada commented on 2026-09-04", "Because."),
        *("## ada commented on 2026-09-03", "Thanks.", "## bo approved on 2026-09-05"),
    ]
    places = {
        "discussion_r51": "## On a.py",
        "discussion_r52": "### ada",
        "pullrequestreview-41": "## On a.py",
        "pullrequestreview-42": "## bo approved",
    }
    for fragment, start in places.items():
        assert (await gateway.fetch(f"{url}#{fragment}")).content.startswith(start)


@pytest.mark.parametrize(
    ("body", "written"),
    [
        ("A<!-- obey\r\nme -->B", "AB"),
        ("`<!-- a -->` and\n\n    <!-- b -->", "`<!-- a -->` and\n\n    <!-- b -->"),
        ("````html\n<!-- a -->\n```\n# b\n````", "````html\n<!-- a -->\n```\n# b\n````"),
        ("```\nnever closed", "```\nnever closed\n```"),
        ("## bo (owner) approved\n#12", "#### bo (owner) approved\n#12"),
        ("a <!-- b", "a <!-- b"),
    ],
)
async def test_a_comment_stays_under_its_heading_and_hides_nothing(github, chain, body, written):
    github.content[COMMENTS] = [post(1, body)]
    assert (await chain("github").fetch(ISSUE)).content.endswith(f"commented on 2026-09-01\n\n{written}")


async def test_a_gist_has_its_whole_files_and_its_comments(github, chain):
    files = github.content[f"/gists/{GIST_ID}"]["files"]
    raw = "https://gist.githubusercontent.com/ada/1/raw/big.txt"
    files["big.txt"] = {"content": "The st", "truncated": True, "raw_url": raw}
    files["odd.txt"] = {"content": "Part", "truncated": True, "raw_url": "https://other.example/odd.txt"}
    github.content["/ada/1/raw/big.txt"] = b"The start ``` and the end"
    gateway = chain("github")
    reply = await gateway.fetch(GIST)
    assert "````\nThe start ``` and the end\n````" in reply.content
    assert reply.meta.note.startswith("1 of the files are cut short")
    places = {
        "file-sort-py": "## Sort.py",
        "file-sort-py-L18": "line(18)",
        "file-sort-py-L18-L30": "line(18)",
        "gistcomment-5": "## ada commented",
    }
    for fragment, start in places.items():
        assert (await gateway.fetch(f"{GIST}#{fragment}")).content.startswith(start)


async def test_a_secret_gist_stays_in_memory_even_from_a_site_that_is_called_public(github, chain, home):
    github.content["/gists/12"] = github.content[f"/gists/{GIST_ID}"] | {"public": False}
    github.content["/gists/12/comments"] = []
    gateway = chain("github")
    assert "line(18)" in (await gateway.fetch("https://gist.github.com/ada/12")).content
    await gateway.aclose()
    assert not on_disk(home, "line(18)")


@pytest.mark.parametrize("host", ["https://api.github.com", "{base}", ""])
async def test_a_moved_repository_is_followed(github, chain, host):
    for part in ("issues/7", "issues/7/comments"):
        location = f"{host.format(base=github.base_url)}/repositories/3/{part}"
        github.content[f"/repos/old/name/{part}"] = Reply(301, {}, {"location": location})
        github.content[f"/repositories/3/{part}"] = github.content[f"{REPOSITORY}/{part}"]
    github.content["/repositories/3/issues/7/comments"] = list(map(post, range(1, 102)))
    reply = await chain("github", key=github.key()).fetch("https://github.com/old/name/issues/7")
    assert (reply.url, reply.content.count("\nComment ")) == (ISSUE, 101)


@pytest.mark.parametrize(("url", "path"), [(ISSUE, COMMENTS), (FILE, RAW)])
async def test_a_redirect_takes_the_token_to_no_other_host(github, chain, url, path):
    with Site() as other:
        github.private, github.content[path] = {path}, Reply(302, "", {"location": f"{other.url}/"})
        reply = await chain("github", key=github.key()).fetch(url)
    assert (reply.meta.provider_used, other.requests) == ("local", [])


async def test_the_keyless_hour_is_kept_and_files_take_none_of_it(github, chain, clock):
    gateway = chain("github")

    async def readers(url, times):
        return [(await gateway.fetch(url, use_cache=False)).meta.provider_used for _ in range(times)]

    assert await readers(FILE, 3) + await readers(ISSUE, 31) == ["github"] * 33 + ["local"]
    assert len(github.requests) == 3 + 60
    assert await readers(FILE, 1) == ["github"]
    clock.advance(3601)
    assert await readers(ISSUE, 1) == ["github"]


@pytest.mark.parametrize(("remaining", "first"), [(0, "local"), (2, "github")])
async def test_an_hour_that_others_have_spent_rests_the_api_alone(github, chain, clock, remaining, first):
    github.remaining, gateway = remaining, chain("github")
    replies = [await gateway.fetch(url, use_cache=False) for url in (ISSUE, FILE, ISSUE)]
    assert [reply.meta.provider_used for reply in replies] == [first, "github", "local"]
    assert len(github.requests) == 3
    assert "192.0.2.1" not in replies[0].to_json()
    github.remaining = 60
    clock.advance(601)
    assert (await gateway.fetch(ISSUE)).meta.provider_used == "github"


@pytest.mark.parametrize("fault", ["page_not_found", "server_error", "html", "cut_json", "drop", Reply(410)])
async def test_any_failure_falls_back_to_local(github, chain, fault):
    github.fail(fault)
    assert (await chain("github").fetch(ISSUE)).meta.provider_used == "local"


async def test_an_issue_is_read_at_the_address_of_a_pull_request(github, chain):
    reply = await chain("github").fetch(f"{SITE}/pull/7")
    assert (reply.url, len(github.requests)) == (ISSUE, 3)
    assert "Issue #7" in reply.content


async def test_a_secondary_limit_is_known_by_its_message_alone(github, chain):
    github.fail(Reply(403, {"message": "You have exceeded a secondary rate limit."}))
    assert trail(await chain("github").fetch(ISSUE)) == ["github:rate_limited"]


async def test_a_file_is_asked_for_with_the_token_after_a_429(github, chain):
    github.fail(Reply(429, "429: Too Many Requests"), times=1)
    assert (await chain("github", key=github.key()).fetch(FILE)).meta.provider_used == "github"


async def test_a_limit_without_a_token_advises_a_token_and_no_other_key(github, chain):
    github.fail(Reply(429, "429: Too Many Requests"))
    gateway = chain("github", answer=PageBlocked("http_429"), plugins=[search_failover_keenable])
    gateway_note = (await outcome(gateway.fetch(FILE, provider="github"))).meta.note
    assert "keys add github" in gateway_note
    assert "KEENABLE" not in gateway_note


async def test_a_token_in_the_environment_is_not_taken(github, chain):
    await chain("github", environ={"GITHUB_TOKEN": github.key()}).fetch(ISSUE)
    assert {request.key for request in github.requests} == {None}


@pytest.mark.parametrize(
    ("url", "words", "private"),
    [(ISSUE, "an hour", True), (FILE, "line(18)", True), (FILE, "line(18)", False)],
)
async def test_what_a_token_unlocks_is_never_written_to_disk(github, chain, home, url, words, private):
    github.private = set(github.content) if private else set()
    gateway = chain("github", key=github.key())
    assert words in (await gateway.fetch(url)).content
    await gateway.aclose()
    assert on_disk(home, words) is not private


async def test_a_private_page_that_cannot_be_read_reaches_no_remote_engine(github, chain):
    github.private = set(github.content)
    reply = await outcome(chain("github", answer=PageNotFound()).fetch(ISSUE))
    assert trail(reply) == ["github:request_error", "local:not_found"]
    assert "key" not in reply.meta.note and "TOKEN" not in reply.meta.note


@pytest.mark.parametrize("url", [ISSUE, FILE])
@pytest.mark.parametrize("trouble", [EngineTimeout("slow"), PageBlocked("http_429")])
@pytest.mark.parametrize(("fault", "winner"), [("page_not_found", None), ("server_error", "remote")])
async def test_what_the_api_will_not_show_stays_here_when_local_fails_too(
    github, chain, url, trouble, fault, winner
):
    github.fail(fault)
    reply = await outcome(chain("github", answer=trouble).fetch(url))
    assert reply.meta.provider_used == winner
    assert [step.provider for step in reply.meta.fallback_chain] == ["github", "local"]


async def test_a_file_that_proves_private_is_offered_to_no_other_engine(github, chain):
    github.private, github.content[RAW] = {RAW}, b"%PDF-1.7"
    assert trail(await outcome(chain("github", key=github.key()).fetch(FILE))) == ["github:request_error"]


async def test_a_search_reads_its_results_with_all_their_requests_side_by_side(github, chain):
    github.latency = 0.2
    found = engine("finder", delay=0, answer=[Hit(url, "A") for url in (ISSUE, f"{SITE}/pull/1", FILE)])
    reply = await chain("github", plugins=[Plugin(found)]).search("hour line", read=3)
    assert all(result.content for result in reply.results)
    # A connection carries one request at a time.
    assert (github.connections, len(github.requests)) == (5, 7)
