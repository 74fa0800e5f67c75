"""Posts on X as a model reports them: what a link proves, and which links to believe."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from search_failover.models.errors import ServerError
from search_failover.models.values import Hit, SearchRequest
from search_failover.plugin.engine import Context
from search_failover.plugin.parameters import earliest_day
from search_failover.plugin.written import results_instructions

_LINK = (
    r"(?:https?://)?(?:(?:www|mobile)\.)?(?:x|twitter)\.com/(?:i/web|(?P<handle>\w{1,15}))"
    r"/status(?:es)?/(?P<id>[1-9]\d{0,18})(?:[/?#]\S*)?"
)
_ID_EPOCH_MS = 1_288_834_974_657
# Until November 2010, ids were plain serial numbers.
_LAST_SERIAL_ID = 29_700_859_247
_CLOCK_SKEW = timedelta(days=1)
_PLACEHOLDERS = ("123456789", "987654321")


class Post(NamedTuple):
    id: int
    handle: str | None

    @classmethod
    def at(cls, url: Any) -> "Post | None":
        """The post that `url` links to, if it is such a link."""
        link = re.fullmatch(_LINK, url.strip(), re.IGNORECASE | re.ASCII) if isinstance(url, str) else None
        return cls(int(link["id"]), None if link["handle"] == "i" else link["handle"]) if link else None

    @property
    def url(self) -> str:
        return f"https://x.com/{self.handle or 'i'}/status/{self.id}"

    @property
    def time(self) -> datetime | None:
        """When it was written, which its id records."""
        if self.id <= _LAST_SERIAL_ID:
            return None
        return datetime.fromtimestamp(((self.id >> 22) + _ID_EPOCH_MS) / 1000, UTC)

    def could_exist(self, now: datetime) -> bool:
        return not str(self.id).startswith(_PLACEHOLDERS) and (self.time or now) <= now + _CLOCK_SKEW


def post_instructions(request: SearchRequest, now: datetime) -> str:
    task = (
        "Search X for posts that match the input, with your X search tool. Each item is one post: "
        "title is the author's handle and the gist, url is https://x.com/HANDLE/status/ID, "
        "and snippet is the post's own text."
    )
    return results_instructions(task, request, now)


def supported_posts(
    hits: Sequence[Hit], request: SearchRequest, context: Context[Any], cited: Iterable[Post] | None = None
) -> list[Hit]:
    """The hits that link to a post fresh enough for the request, each once, and dated by its id.

    A post must be among those `cited` by the search itself; where there is no such record, its id must at
    least be possible. If there were hits and none is left, that is a failure.
    """
    evidence = None if cited is None else {post.id: post for post in cited}
    since = earliest_day(request, context.now)
    kept: dict[int, Hit] = {}
    unsupported = too_old = 0
    for hit in hits:
        post = Post.at(hit.url)
        if not post or not (post.could_exist(context.now) if evidence is None else post.id in evidence):
            unsupported += 1
        elif since and not (post.time and post.time.date() >= since):
            too_old += 1
        else:
            url = (evidence[post.id] if evidence and evidence[post.id].handle else post).url
            kept.setdefault(post.id, Hit(url, hit.title, hit.snippet, post.time, "x.com"))

    counts = {
        "not shown to be a real post": unsupported,
        f"older than freshness={request.freshness}" if request.freshness else f"older than {since}": too_old,
    }
    dropped = ", ".join(f"{count} {why}" for why, count in counts.items() if count)
    if hits and not kept:
        raise ServerError(f"none of the model's links could be kept: {dropped}")
    if dropped:
        context.notes.append(f"Some of the model's links were dropped: {dropped}.")
    return list(kept.values())
