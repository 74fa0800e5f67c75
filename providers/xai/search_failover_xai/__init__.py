"""Posts on X, through the `x_search` tool of xAI's Responses API."""

import re
from typing import TYPE_CHECKING, Any

from pydantic import PositiveInt

from search_failover import (
    ANY_FRESHNESS,
    RESULTS_SCHEMA,
    AuthFailure,
    Context,
    EngineError,
    Filters,
    Hit,
    Options,
    Post,
    Quota,
    QuotaExhausted,
    RequestError,
    SearchEngine,
    SearchRequest,
    ServerError,
    day_after,
    dig,
    earliest_day,
    hookimpl,
    http_error,
    json_body,
    last_json_object,
    objects,
    post_instructions,
    present,
    prompt_for,
    supported_posts,
    written_hits,
)

if TYPE_CHECKING:
    import httpx

API = "https://api.x.ai/v1/responses"
SEARCH_CALLS = ("x_keyword_search", "x_semantic_search", "x_user_search", "x_thread_fetch")
NO_CREDIT = r"used all available credits|have any credits|out of credits|spending[ -]limit"
BAD_KEY = r"incorrect api key|invalid api key"
BARRED_KEY = r"api[ -]?key|permissions?(?![\w-])|team.{0,60}blocked"
REFUSED_CONTENT = r"content|safety|usage guidelines"
LINK = r"https?://[^\s<>()\[\]\"'，。]+"
CITATION_MARKER = r"\[\[\d+\]\]\([^()\s]*\)"


class XaiOptions(Options):
    model: str = "grok-4.3"
    max_turns: PositiveInt = 2
    """Rounds of searching. Every post that a round reads is billed."""


class Xai(SearchEngine):
    name = "xai"
    role = "social"
    position = 930
    key_variable = "XAI_API_KEY"
    key_url = "https://console.x.ai"
    opt_in = True
    # There is no free allowance, and a search costs some tens of cents.
    quota = Quota("daily", 20)
    price = 0.2  # It depends on how many posts are read: $0.10 to $0.30.
    options = XaiOptions
    filters = Filters(ANY_FRESHNESS, after=True, before=True, country=True, language=True)
    timeout_ms = 180_000

    async def search(self, request: SearchRequest, context: Context[XaiOptions]) -> list[Hit]:
        since, until = earliest_day(request, context.now), day_after(request.before)
        prompt = prompt_for(post_instructions(request, context.now), request.query)
        fields = {
            "model": context.options.model,
            "input": [{"role": "user", "content": prompt}],
            "tools": [present(type="x_search", from_date=since and f"{since}", to_date=until and f"{until}")],
            "text": {
                "format": {"type": "json_schema", "name": "posts", "schema": RESULTS_SCHEMA, "strict": True}
            },
            "max_turns": context.options.max_turns,
            "store": False,
        }
        headers = {"Authorization": f"Bearer {context.key}"}
        response = await context.http.post(context.url(API), headers=headers, json=fields)
        if not response.is_success:
            raise _failure(response)
        text, cited = _answer(json_body(response))
        if answer := last_json_object(text, "items"):
            hits = written_hits(answer)
            context.notes.append("A model wrote these texts; the links are ones that its search cited.")
        else:
            hits = _from_prose(text, cited)
            context.notes.append(
                "The model answered in prose, so these are the posts it cited, in its words."
            )
        return supported_posts(hits, request, context, cited)


def _answer(body: dict[str, Any]) -> tuple[str, list[Post]]:
    """What the model wrote last, and the posts that its searches cited."""
    if body.get("status") != "completed":
        raise ServerError(f"the response is {body.get('status')}, not completed")
    output = objects(body.get("output"))
    if not any(_is_search(item) for item in output):
        raise ServerError("the model answered without searching X")
    messages = [objects(item.get("content")) for item in output if item.get("type") == "message"]
    if not messages:
        raise ServerError("the model gave no answer")
    written = (part.get("text") for part in messages[-1] if part.get("type") == "output_text")
    text = "".join(piece for piece in written if isinstance(piece, str))
    citations = (
        note for parts in messages for part in parts for note in objects(part.get("annotations") or [])
    )
    cited = [post for citation in citations if (post := Post.at(citation.get("url")))]
    if not text.strip() and not cited:
        raise ServerError("the model gave no answer")
    return text, cited


def _is_search(item: dict[str, Any]) -> bool:
    searching = item.get("type") == "x_search_call" or item.get("name") in SEARCH_CALLS
    return searching and item.get("status") != "failed"


def _from_prose(text: str, cited: list[Post]) -> list[Hit]:
    """The posts that the prose links to, each with its line; then the others, which come in no order."""
    mentions: list[tuple[Post, str | None]] = []
    for line in text.splitlines():
        words = re.sub(CITATION_MARKER, "", line).strip("-*# ")
        mentions += [
            (post, words) for link in re.findall(LINK, line) if (post := Post.at(link.rstrip(".,;:*")))
        ]
    mentions += [(post, None) for post in cited]
    return [
        Hit(post.url, f"@{post.handle} on X" if post.handle else "A post on X", words)
        for post, words in mentions
    ]


def _failure(response: "httpx.Response") -> EngineError:
    """The text decides before the status: a wrong key is a 400, and spent credit may be a 403 or a 429."""
    error = json_body(response).get("error")
    message = dig(error, "message") or error
    status = response.status_code

    def says(words: str) -> bool:
        return status < 500 and bool(re.search(words, response.text, re.IGNORECASE))

    # The provider's own words for these two hold the team's id, or a part of the key.
    if says(NO_CREDIT):
        return http_error(response, "no credit left, or the spending limit is reached", QuotaExhausted)
    if says(BAD_KEY):
        return http_error(response, "incorrect API key", AuthFailure)
    if status == 403 and response.text.lstrip().startswith("<"):
        return http_error(response, "refused before it reached the API", ServerError)
    if status == 403 and says(BARRED_KEY) and not says(REFUSED_CONTENT):
        return http_error(response, "the key is blocked or lacks permission", AuthFailure)
    return http_error(response, message, RequestError if status in (403, 404) else None)


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [Xai()]
