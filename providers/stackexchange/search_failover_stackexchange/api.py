"""Requests to the Stack Exchange API, and its errors."""

import re
from typing import Any

import httpx
from pydantic import ValidationError

from search_failover import (
    AuthFailure,
    Context,
    EngineError,
    Options,
    PageError,
    RateLimited,
    ServerError,
    http_error,
    json_body,
    present,
    seconds,
    together,
)
from search_failover_stackexchange.links import Link
from search_failover_stackexchange.replies import (
    Answer,
    AnswerStub,
    Comment,
    ItemT,
    Listing,
    Question,
    Thread,
)

_API = "https://api.stackexchange.com/2.3"
_MOST_AT_ONCE = 100  # of items in a reply, and of ids in a request
_BEST_FIRST = {"filter": "withbody", "sort": "votes", "order": "desc", "pagesize": _MOST_AT_ONCE}
_MOST_PAGES = 5
_ERRORS: dict[str, type[EngineError]] = {
    "throttle_violation": RateLimited,
    "key_required": AuthFailure,
    "internal_error": ServerError,
    "temporarily_unavailable": ServerError,
}


async def read_thread(link: Link, context: Context[Options]) -> Thread:
    api = _Api(link.site, context)
    number = link.question
    if number is None:
        number = (await api.one(f"/answers/{link.answer}", AnswerStub)).question_id
    question, answers = await together(
        api.one(f"/questions/{number}", Question, filter="withbody"), api.answers(number)
    )
    # A link to an answer has no fragment to lead there.
    in_order = sorted(answers.items, key=lambda answer: answer.answer_id != link.answer)
    thread = Thread(link.site, question, in_order)
    if answers.has_more:
        thread.omissions.append(f"Only the {len(in_order)} best answers are here.")
        thread.interrupted = bool(answers.backoff)
    if link.answer and not any(answer.answer_id == link.answer for answer in in_order):
        thread.omissions.append("The answer that the link names is not among these.")
    await _add_comments(thread, api)
    return thread


async def _add_comments(thread: Thread, api: "_Api") -> None:
    """In one request, whose failure is no reason to give up the answers."""
    posts = [thread.question.question_id, *(answer.answer_id for answer in thread.answers)]
    ids = ";".join(map(str, posts[:_MOST_AT_ONCE]))
    try:
        comments = await api.listing(f"/posts/{ids}/comments", Comment, **_BEST_FIRST)
    except (EngineError, httpx.HTTPError):
        thread.omissions.append("The comments could not be read.")
        thread.interrupted = True
        return
    thread.comments = comments.items
    if comments.has_more or len(posts) > _MOST_AT_ONCE:
        thread.omissions.append(f"Only {len(comments.items)} of the best comments are here.")


class _Api:
    """The requests of one fetch."""

    def __init__(self, site: str, context: Context[Options]) -> None:
        self._site = site
        self._context = context

    async def one(self, path: str, shape: type[ItemT], **fields: Any) -> ItemT:
        if items := (await self.listing(path, shape, **fields)).items:
            return items[0]
        # The site may still redirect it: a merged or migrated question is missing here.
        raise PageError("the API has no such post")

    async def answers(self, question: int) -> Listing[Answer]:
        found: dict[int, Answer] = {}
        for page in range(1, _MOST_PAGES + 1):
            listing = await self.listing(f"/questions/{question}/answers", Answer, page=page, **_BEST_FIRST)
            # A vote between two requests can put an answer on both pages.
            found |= {answer.answer_id: answer for answer in listing.items}
            if listing.backoff or not listing.has_more:
                break
        return listing.model_copy(update={"items": list(found.values())})

    async def listing(self, path: str, shape: type[ItemT], **fields: Any) -> Listing[ItemT]:
        context = self._context
        params = present(site=self._site, key=context.key, **fields)
        response = await context.http.get(context.url(_API + path), params=params)
        if response.status_code != 200:
            error = _failure(response)
            self._wait(error.retry_after if isinstance(error, RateLimited) else None)
            raise error
        try:
            listing = Listing[shape].model_validate_json(response.content)  # type: ignore[valid-type]
        except ValidationError:
            raise ServerError("invalid_response") from None
        self._wait(seconds(listing.backoff))
        return listing

    def _wait(self, wait: float | None) -> None:
        if wait:
            self._context.retry_after = max(wait, self._context.retry_after or 0)


def _failure(response: httpx.Response) -> EngineError:
    """The API answers 400 whatever the error, and gives a wait or blames the key only in its message."""
    body = json_body(response)
    name, message = body.get("error_name"), str(body.get("error_message") or "")
    if name == "bad_parameter" and message.startswith("`key`"):
        return http_error(response, message, AuthFailure)
    kind = _ERRORS.get(str(name))
    wait = re.search(r"\b(\d{1,9}) seconds", message) if kind is RateLimited else None
    return http_error(response, message, kind, retry_after=int(wait[1]) if wait else None)
