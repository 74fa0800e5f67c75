"""The date on which a page says that it was published."""

import re

from search_failover_local.html.dom import Element

# Best first, in lower case and without punctuation. A date of last change is not one of these.
_META_NAMES = (
    *("articlepublishedtime", "ogarticlepublishedtime", "ogpublishedtime", "datepublished"),
    *("citationpublicationdate", "citationdate", "citationonlinedate", "prismpublicationdate"),
    *("dctermsissued", "dcdateissued", "dcdate", "dctermsdate", "dctermscreated"),
    *("publishedtime", "publisheddate", "publicationdate", "publishdate", "pubdate", "parselypubdate"),
    *("ogreleasedate", "sailthrudate", "date"),
)
_PUNCTUATION = re.compile(r"[-_.:]")
# Broken JSON serves as well as any.
_IN_JSON = re.compile(r'"(?:datePublished|pubDate|uploadDate)"\s*+:\s*+"([^"]{8,80})"')
_MARKED_UP = "[itemprop~=datePublished], time[pubdate], time.published, time.dt-published, abbr.published"
_COMMENT = "[itemprop~=comment], [itemprop~=review], [itemtype$=Comment], [itemtype$=Review]"
_YEAR = re.compile(r"(?:19|20)\d\d")
_JSON_CHARS = 200_000


def published_date(root: Element) -> str | None:
    """As the page spells it. Call this before scripts are removed."""
    for source in (_in_meta_tags, _in_json_ld, _in_markup):
        if date := next((date for date in source(root) if _YEAR.search(date[:80])), None):
            return date.strip()[:80]
    return None


def _in_meta_tags(root: Element) -> list[str]:
    declared: dict[str, str] = {}
    for meta in root.iter_elements("meta"):
        name = (meta.attr("property", "") or meta.attr("name", "")).lower()
        if "date" in name or "publish" in name or name.startswith("dc"):
            declared.setdefault(_PUNCTUATION.sub("", name), meta.attr("content", ""))
    return [declared[name] for name in _META_NAMES if name in declared]


def _in_json_ld(root: Element) -> list[str]:
    """The outermost date is the page's own; those of its comments, reviews and videos lie deeper."""
    dates: list[tuple[int, str]] = []
    for script in root.iter_elements("script"):
        if script.attr("type", "") != "application/ld+json":
            continue
        text = script.text[:_JSON_CHARS]
        depth = start = 0
        for found in _IN_JSON.finditer(text):
            depth += text.count("{", start, found.start()) - text.count("}", start, found.start())
            start = found.start()
            dates.append((depth, found[1].replace("\\/", "/")))
    return [date for _, date in sorted(dates, key=lambda dated: dated[0])]


def _in_markup(root: Element) -> list[str]:
    element = root.select_one(_MARKED_UP)
    if element is None or element.closest(_COMMENT):
        return []
    return [*(element.attr(name, "") for name in ("content", "datetime", "title")), element.text.strip()]
