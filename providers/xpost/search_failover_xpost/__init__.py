"""Reads a post on X from the service behind X's embeds, since the post's own page needs a login."""

import html
import math
import re
from collections.abc import Iterator
from typing import Any

from search_failover import (
    Context,
    FetchEngine,
    Options,
    Page,
    PageError,
    PageRequest,
    ServerError,
    dig,
    hookimpl,
    http_error,
    json_body,
    objects,
)

_API = "https://cdn.syndication.twimg.com/tweet-result"
_POST = re.compile(
    r"https?://(?:(?:www|m|mobile)\.)?(?:x|twitter)\.com/(?:i/web|\w+)/status(?:es)?/(\d{1,20})"
    r"(?:/(?:photo|video)/\d)?/?(?:[?#].*)?",
    re.ASCII,
)
_SHORT_LINK = re.compile(r"https?://t\.co/\w+", re.ASCII)
_OMISSIONS = {
    "note_tweet": "X cuts this long post short; the rest needs a login.",
    "article": "This post links to an article on X, which needs a login.",
    "isStaleEdit": "The author has since edited this post.",
}


class XPost(FetchEngine):
    name = "xpost"
    position = -8
    first_party = leads = True
    probe_urls = ("https://x.com/jack/status/20", "https://x.com/jack/status/1")

    def claims(self, url: str) -> bool:
        return bool(_POST.fullmatch(url))

    async def fetch(self, request: PageRequest, context: Context[Options]) -> Page:
        if not (link := _POST.fullmatch(request.url)):
            raise PageError("this is not the address of a post on X")
        params = {"id": link[1], "lang": "en", "token": embed_token(int(link[1]))}
        response = await context.http.get(context.url(_API), params=params)
        if response.status_code == 404:
            raise http_error(response, "X has no such post", PageError)
        if response.status_code != 200:
            raise http_error(response, json_body(response).get("error"))
        if not (post := json_body(response)):
            raise PageError("X has no such post")
        if post.get("__typename") == "TweetTombstone":
            reason = dig(post, "tombstone", "text", "text") or "it is deleted, protected or age-restricted"
            raise PageError(f"X withholds the post: {str(reason).removesuffix(' Learn more')}")
        if not isinstance(post.get("text"), str) or not dig(post, "user", "screen_name"):
            raise ServerError("invalid_response")
        context.notes += [note for field, note in _OMISSIONS.items() if post.get(field)]
        blocks = list(_blocks(post))
        for field, label in (("quoted_tweet", "Quoting"), ("parent", "In reply to")):
            if isinstance(dig(post, field, "text"), str):
                blocks += [f"{label}:", "> " + "\n\n".join(_blocks(post[field])).replace("\n", "\n> ")]
        return Page("\n\n".join(blocks), f"{_author(post)} on X", published=post.get("created_at"))


def embed_token(post_id: int) -> str:
    """What X's embed script sends: a number as JavaScript writes it in base 36, without its zeros."""
    value = post_id / 1e15 * math.pi
    number, fraction, precision = int(value), value % 1, math.ulp(value) / 2
    while fraction and fraction >= precision:
        digit, fraction = divmod(fraction * 36, 1)
        number, precision = number * 36 + int(digit), precision * 36
        if fraction > 0.5 and fraction + precision > 1:
            number += 1
            break
    digits = ""
    while number:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return digits.replace("0", "")


def _author(post: dict[str, Any]) -> str:
    return f"{dig(post, 'user', 'name') or ''} (@{dig(post, 'user', 'screen_name') or 'unknown'})".strip()


def _blocks(post: dict[str, Any]) -> Iterator[str]:
    address = f"https://x.com/{dig(post, 'user', 'screen_name') or 'i'}/status/{post.get('id_str')}"
    yield f"**{_author(post)}** · [{str(post.get('created_at') or 'undated')[:10]}]({address})"
    media = objects(post.get("mediaDetails") or [])
    links = {
        str(it.get("url")): it.get("expanded_url") for it in objects(dig(post, "entities", "urls") or [])
    }
    links |= {str(it.get("url")): " " for it in media}  # these are listed below
    yield _SHORT_LINK.sub(
        lambda short: str(links.get(short[0]) or short[0]), html.unescape(post["text"])
    ).strip()
    yield from (f"[{note}]" for field, note in _OMISSIONS.items() if post.get(field))
    for item in media:
        yield f"![{item.get('ext_alt_text') or item.get('type')}]({item.get('media_url_https')})"
        if files := [it for it in objects(dig(item, "video_info", "variants") or []) if "bitrate" in it]:
            yield f"[The video]({files[-1].get('url')})"


@hookimpl
def fetch_engines() -> list[FetchEngine]:
    return [XPost()]
