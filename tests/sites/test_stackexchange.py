import pytest

from search_failover_stackexchange.links import Link, link_in
from tests.simulator import Reply
from tests.simulator.protocols.stackexchange import QUESTION, answer, post
from tests.support.fakes import trail

URL = f"https://stackoverflow.com/questions/{QUESTION}"
RENEE = "[Renée](https://stackoverflow.com/users/7) on 2012-06-27"


@pytest.fixture
def api(simulator):
    return simulator["stackexchange"]


@pytest.mark.parametrize(
    ("address", "link"),
    [
        ("www.stackoverflow.com/questions/1/slug?page=2", Link("stackoverflow.com", 1, None)),
        ("ru.stackoverflow.com/questions/1/%D0%B0/2", Link("ru.stackoverflow.com", 1, 2)),
        ("unix.meta.stackexchange.com/q/1/99", Link("unix.meta.stackexchange.com", 1, None)),
        ("datascience.stackexchange.com/q/1", Link("datascience.stackexchange.com", 1, None)),
        ("mathoverflow.net/a/2/99", Link("mathoverflow.net", None, 2)),
        *((f"{host}stackexchange.com/q/1", None) for host in ("", "www.", "api.", "chat.", "not")),
        *((f"askubuntu.com/{path}", None) for path in ("questions/tagged/x", "users/1", "c/t/questions/1")),
        ("stackoverflow.com.example/q/1", None),
    ],
)
def test_it_claims_only_questions_and_answers(address, link):
    assert link_in(f"https://{address}") == link


async def test_a_question_has_its_answers_comments_scores_and_attribution(api, chain):
    reply = await chain("stackexchange").fetch(URL)
    assert (reply.title, reply.url, str(reply.published)) == (
        "Sorting & speed",
        api.question["link"],
        "2012-06-27",
    )
    assert reply.content.split("\n\n") == [
        "# Sorting & speed",
        f"[Question on stackoverflow.com]({URL}/sorting-speed) · score 12 · tags: java, c++",
        *(f"Asked by {RENEE} · CC BY-SA 4.0", "Why is it *slow*?"),
        *("## Answer, score 9", f"Answered by {RENEE} · CC BY-SA 4.0", "Answer 22."),
        f"> Comment by {RENEE}, score 2: Not since `3.0`.",
        *("## Accepted answer, score 5", f"Answered by {RENEE} · CC BY-SA 4.0", "Answer 21."),
    ]
    assert (reply.meta.note, len(api.requests), api.connections) == (None, 3, 2)


async def test_links_to_an_answer_or_a_comment_lead_there(api, chain):
    gateway = chain("stackexchange")
    for fragment, start in {
        "21": "## Accepted",
        "answer-22": "## Answer",
        "comment31_22": "> Comment",
    }.items():
        assert (await gateway.fetch(f"{URL}#{fragment}")).content.startswith(start)
    content = (await gateway.fetch("https://stackoverflow.com/a/21/99")).content
    assert content.index("Why is it") < content.index("Answer 21.") < content.index("Answer 22.")
    assert "is not among these" in (await gateway.fetch(f"{URL}/slug/404")).meta.note


async def test_a_posts_markup_stays_within_it(api, chain):
    api.answers = [answer(1, "<h1>Intro</h1><pre><code>if a &lt; b:\n    c()", score=1), answer(2, owner={})]
    content = (await chain("stackexchange").fetch(URL)).content
    assert (
        "### Intro\n\n```\nif a < b:\n    c()\n```\n\n## Answer, score 0\n\nAnswered by a deleted user"
        in content
    )


@pytest.mark.parametrize(
    ("answers", "wrapper", "kept"), [(150, {}, 150), (501, {}, 500), (150, {"backoff": 10}, 100)]
)
async def test_answers_are_followed_over_pages_and_a_cut_is_told(api, chain, answers, wrapper, kept):
    api.answers, api.wrapper = list(map(answer, range(1, answers + 1))), wrapper
    reply = await chain("stackexchange").fetch(f"{URL}#{kept}")
    assert f"Answer {kept}." in reply.content
    assert (f"Only the {kept} best answers" in reply.meta.note) is (kept < answers)


async def test_comments_that_are_missing_are_told_of(api, chain):
    api.comments = [post("Yes.", comment_id=number, post_id=21) for number in range(101)]
    gateway = chain("stackexchange")
    assert (await gateway.fetch(URL)).meta.note == "Only 100 of the best comments are here."
    api._take_fault = lambda request: Reply(503) if request.path.endswith("comments") else None
    reply = await gateway.fetch(URL, use_cache=False)
    assert ("Answer 21." in reply.content, reply.meta.note) == (True, "The comments could not be read.")


@pytest.mark.parametrize(
    ("fault", "first", "wait_s"), [(None, "stackexchange", 30), ("rate_limited", "local", 7200)]
)
async def test_a_backoff_or_a_throttle_is_obeyed(api, chain, clock, fault, first, wait_s):
    api.wrapper, gateway = {"backoff": 30}, chain("stackexchange")
    if fault:
        api.fail(fault, times=2)
    readers = []
    for step_s in (0, wait_s - 20, 21):
        clock.advance(step_s)
        readers.append((await gateway.fetch(URL, use_cache=False, budget_ms=5000)).meta.provider_used)
    assert readers == [first, "local", "stackexchange"]


async def test_the_keyless_day_is_kept_without_a_word_about_keys(api, chain, clock):
    gateway = chain("stackexchange")
    for _ in range(101):
        clock.advance(1)
        reply = await gateway.fetch(URL, use_cache=False)
    assert (len(api.requests), trail(reply), reply.meta.note) == (
        300,
        ["stackexchange:skipped:quota_local"],
        None,
    )


@pytest.mark.parametrize(
    "fault", ["page_not_found", "server_error", "request_error", "html", "cut_json", "drop"]
)
async def test_any_failure_falls_back_to_local(api, chain, fault):
    api.fail(fault)
    assert (await chain("stackexchange").fetch(URL)).meta.provider_used == "local"


async def test_only_a_stored_key_is_sent(api, chain):
    await chain("stackexchange", key=api.key("stored"), environ={"STACKEXCHANGE_API_KEY": api.key()}).fetch(
        URL
    )
    assert {request.key for request in api.requests} == {api.key("stored")}
