"""What a page declares about itself to search engines and link previews."""

import re
from dataclasses import dataclass

from search_failover_local.html.dom import Element

_ARTICLE_TYPE = re.compile(r'(?:Article|BlogPosting|Recipe)"')
_DATED_URL = re.compile(r"/20\d\d[-/]?[01]\d")
_DISCUSSION_TYPE = re.compile("DiscussionForumPosting|QAPage|SocialMediaPosting")
_DISCUSSION_URL = re.compile(
    r"forum|\bbbs\b|discuss|(view|show)t(opic|hread)|/(threads?|topic|questions?|comments|issues|pull)\b"
)


@dataclass(frozen=True, slots=True)
class Facts:
    title: str
    description: str
    discussion: bool
    """A thread, whose replies are its content."""
    single_subject: bool
    """One article or product, so comments and teasers for other pages are not its content."""

    @property
    def has_subject(self) -> bool:
        """A thread, an article or a product, as opposed to a page that may be an index of others."""
        return self.discussion or self.single_subject


def read_facts(root: Element, url: str) -> Facts:
    meta = {
        element.attr("property", "") or element.attr("name", ""): element.attr("content", "")
        for element in root.iter_elements("meta")
    }
    title = root.select_one("title:not(svg *)")
    # Only the names of the schema.org types matter, so broken JSON serves as well as any.
    types = "".join(script.text for script in root.select('script[type="application/ld+json"]'))
    types += "".join({item.attr("itemtype", "") + '"' for item in root.select("[itemtype]")})
    discussion = bool(_DISCUSSION_TYPE.search(types) or _DISCUSSION_URL.search(url))
    single_subject = (
        meta.get("og:type") in ("article", "product")
        or "article:published_time" in meta
        or bool(_ARTICLE_TYPE.search(types) or _DATED_URL.search(url))
        or 0 < types.count('"Product"') < 3
    )
    return Facts(
        title=" ".join((title.text.split() if title else []) or meta.get("og:title", "").split())[:1000],
        description=" ".join((meta.get("description") or meta.get("og:description", "")).split()),
        discussion=discussion,
        single_subject=single_subject and not discussion,
    )
