"""An issue or a pull request, with all that was said on it in order of time."""

import asyncio
from collections.abc import Iterator

from search_failover import Context, Options, Page, PageError, together
from search_failover_github.api import Api
from search_failover_github.links import ThreadLink
from search_failover_github.replies import LineComment, Post, Review, Thread
from search_failover_github.writing import Writer, fenced, on_day, one_line

_VERDICTS = {"APPROVED": "approved", "CHANGES_REQUESTED": "requested changes"}
# A hunk ends at the line that is commented on, and may begin at the top of a new file.
_HUNK_LINES = 8


async def read_thread(link: ThreadLink, context: Context[Options]) -> Page:
    api = Api(context)
    issue, pull = (f"/repos/{link.repository}/{kind}/{link.number}" for kind in ("issues", "pulls"))

    async def opening_post() -> Thread:
        """GitHub's site takes either kind of address for either kind of thread, but its API does not."""
        if link.is_pull:
            try:
                return await api.one(pull, Thread)
            except PageError as error:
                if error.status != 404:
                    raise
        thread = await api.one(issue, Thread)
        return await api.one(pull, Thread) if thread.pull_request and not link.is_pull else thread

    thread, comments = await together(opening_post(), api.every(f"{issue}/comments", Post, "comments"))
    reviews, line_comments = [], []
    if is_pull := thread.base is not None:
        reviews, line_comments = await together(
            api.every(f"{pull}/reviews", Review, "reviews"),
            api.every(f"{pull}/comments", LineComment, "comments on the code"),
        )

    writer = Writer()
    writer.add(f"# {one_line(thread.title)}")
    writer.add(" · ".join(_facts(thread, is_pull=is_pull)))
    writer.add_post(thread, "issue-", "opened this")
    # A thousand long comments would hold up every other call.
    await asyncio.to_thread(_add_discussion, writer, comments, reviews, line_comments)
    facts = Page(None, thread.title, thread.html_url, thread.created_at, caching=api.caching)
    return writer.page(facts, api.omissions, context)


def _facts(thread: Thread, *, is_pull: bool) -> Iterator[str]:
    yield f"{'Pull request' if is_pull else 'Issue'} #{thread.number}"
    if thread.merged_at:
        yield f"merged{on_day(thread.merged_at)}"
    elif thread.state == "closed":
        reason = f" as {thread.state_reason.replace('_', ' ')}" if thread.state_reason else ""
        yield f"closed{' without merging' if is_pull else reason}{on_day(thread.closed_at)}"
    else:
        yield "draft" if thread.draft else thread.state
    if thread.head and thread.base:
        yield f"{thread.head.label or 'a deleted branch'} into {thread.base.label}"
        yield f"files changed: {thread.changed_files} (+{thread.additions} -{thread.deletions})"
    if thread.labels:
        yield f"labels: {', '.join(label.name for label in thread.labels)}"


def _add_discussion(
    writer: Writer, comments: list[Post], reviews: list[Review], line_comments: list[LineComment]
) -> None:
    exchanges: dict[int, list[LineComment]] = {}
    for comment in line_comments:
        exchanges.setdefault(comment.in_reply_to_id or comment.id, []).append(comment)
    # Each reply on the code comes with a review of its own, which says nothing.
    telling = [review for review in reviews if review.body or review.state in _VERDICTS]
    silent = {review.id for review in reviews} - {review.id for review in telling}
    posts = [*comments, *telling, *(exchange[0] for exchange in exchanges.values())]
    # A review that is still pending has no date, and belongs at the end.
    for post in sorted(posts, key=lambda post: (not post.created_at, post.created_at)):
        if isinstance(post, LineComment):
            _add_exchange(writer, exchanges[post.in_reply_to_id or post.id], silent)
        elif isinstance(post, Review):
            writer.add_post(post, "pullrequestreview-", _VERDICTS.get(post.state, "reviewed"))
        else:
            writer.add_post(post, "issuecomment-", "commented")


def _add_exchange(writer: Writer, exchange: list[LineComment], silent_reviews: set[int]) -> None:
    """A comment on the code and its replies."""
    first = exchange[0]
    for comment in exchange:
        if comment.pull_request_review_id in silent_reviews:
            writer.mark(f"pullrequestreview-{comment.pull_request_review_id}")
    writer.mark(f"discussion_r{first.id}")
    line = first.line or first.original_line
    place = f", line {line}{'' if first.line else ' (outdated)'}" if line else ""
    writer.add(f"## On {one_line(first.path)}{place}")
    if first.diff_hunk:
        writer.add(fenced("\n".join(first.diff_hunk.split("\n")[-_HUNK_LINES:]), "diff"))
    for comment in exchange:
        writer.add_post(comment, "discussion_r", "commented", level=3)
