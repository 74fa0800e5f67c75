"""What a page declares about itself to search engines and link previews."""

import re
from dataclasses import dataclass

from search_failover_local.html.dom import Element
from search_failover_local.html.products import Offer, declared_offer

_TYPED = "[itemtype], script[type='application/ld+json']"
_ARTICLE_TYPE = re.compile(r'(?:Article|BlogPosting|Recipe)"')
_SUBJECT_URL = re.compile(
    r"/20\d\d[-/]?[01]\d|/(blog|news|articles?|story|posts?|products?)/.*\w+-\w+-\w+-\w"
)
_VIDEO_URL = re.compile(r"/(watch|videos?|talks?|shorts)\b.")
_HOME_URL = re.compile(r"\w+://[^/?]+/?")
NOT_FREE = re.compile(r'isAccessibleForFree"\s*:\s*"?[Ff]alse')
# One that plays by itself or in a loop is a backdrop.
_PLAYER = (
    "video:not([autoplay][muted], [loop]), lite-youtube, iframe:is([src*='youtube.com/embed'], "
    "[src*='youtube-nocookie.com'], [src*='player.'], [src*='/video'], [allow*=picture-in-picture])"
)
_DISCUSSION_TYPE = re.compile("DiscussionForumPosting|QAPage|SocialMediaPosting")
_DISCUSSION_URL = re.compile(
    r"forum|\bbbs\b|discuss|(view|show)t(opic|hread)|/(threads?|topic|questions?|comments|issues|pull)\b"
    r"|/t/([^/]+/)?\d+($|[/?#])|[?&]tid=\d"
)


@dataclass(frozen=True, slots=True)
class Facts:
    title: str
    description: str
    discussion: bool
    """A thread, whose replies are its content."""
    article: bool
    product: bool
    for_subscribers: bool
    is_video: bool
    """The page declares that it is one video."""
    has_player: bool
    offer: Offer | None

    @property
    def single_subject(self) -> bool:
        """One article or product, so comments and teasers for other pages are not its content."""
        return self.article or self.product

    @property
    def has_subject(self) -> bool:
        """A thread, an article or a product, as opposed to a page that may be an index of others."""
        return self.discussion or self.single_subject


def read_facts(root: Element, url: str, *, dated: bool) -> Facts:
    meta = {
        element.attr("property", "")
        or element.attr("name", "")
        or element.attr("itemprop", ""): element.attr("content", "")
        for element in root.iter_elements("meta")
    }
    title = root.select_one("title:not(svg *)")
    # Only the names of the schema.org types matter, so broken JSON serves as well as any.
    typed = [
        item.text if item.tag == "script" else item.attr("itemtype", "") + '"' for item in root.select(_TYPED)
    ]
    types = "".join(typed)
    discussion = bool(_DISCUSSION_TYPE.search(types) or _DISCUSSION_URL.search(url))
    product = meta.get("og:type") in ("product", "og:product", "product.item") or (
        0 < types.count('"Product"') < 3 or types.count('"ProductGroup"') == 1
    )
    article = meta.get("og:type") == "article" or bool(
        _ARTICLE_TYPE.search(types) or _SUBJECT_URL.search(url)
    )
    players = root.iter_elements(("video", "iframe", "lite-youtube"))
    has_player = any(player.matches(_PLAYER) for player in players)
    # A film's page in a database is a "video" too, and an article may declare the video that it embeds.
    is_video = meta.get("og:type") in ("video", "video.other") or (
        'VideoObject"' in types and bool(_VIDEO_URL.search(url))
    )
    may_be_single = not (discussion or _HOME_URL.fullmatch(url))
    return Facts(
        title=" ".join((title.text.split() if title else []) or meta.get("og:title", "").split())[:1000],
        description=" ".join((meta.get("description") or meta.get("og:description", "")).split()),
        discussion=discussion,
        article=(article or dated) and may_be_single,
        product=product and may_be_single,
        for_subscribers=bool(NOT_FREE.search(types))
        or meta.get("isAccessibleForFree", "").lower() == "false"
        or meta.get("article:content_tier") == "locked",
        offer=declared_offer(typed) if product and may_be_single else None,
        is_video=is_video,
        has_player=has_player or "og:video" in meta or 'VideoObject"' in types,
    )
