"""What an address says about its page, before the page is read."""

import re
from urllib.parse import unquote

_NOT_A_PAGE = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|avif|ico|css|m?js|json|xml|rss|atom|woff2?|ttf|mp[34]|webm|mov|wasm|epub"
    r"|inv|zip|t?gz|bz2|xz|zst|tar|7z|jar|whl|deb|rpm|exe|msi|dmg|pkg|iso|bin|sig|asc)(?:$|\?)",
    re.IGNORECASE,
)
# A careless site acts on these as soon as they are requested. Signing out is harmless without cookies.
_ACTION = re.compile(
    r"/(?:delete|remove|unsubscribe)(?:\.php|\.aspx?|\.action)?/?\?|/\d++/(?:delete|remove)\b"
    r"|[?&](?:(?:action|do)=(?!view|show)|(?:\w*nonce|\w*token|csrf\w*|sesskey|add-to-cart)=)",
    re.IGNORECASE,
)
_WHOLE_COPY = re.compile(r"/(?:print\.html|all\.html|_print/|llms-full\.txt)$|single-?page", re.IGNORECASE)
# Source listings, whole-book copies and lists of changes have every word, and seldom the best answer.
_SECONDARY = re.compile(
    r"/(?:_sources|_modules|src|src-html|class-use|tags?)/|[_-](?:source|members)\.html"
    r"|announcement|/(?:release|whatsnew|change-?log|changes|relnotes|news)"
    r"|\.(?:pdf|txt)$|\?",
    re.IGNORECASE,
)
_LANGUAGES = "ar|cs|da|de|el|en|es|fa|fi|fr|he|hu|id|it|ja|ko|nl|pl|pt|ro|ru|sv|th|tr|uk|vi|zh"
_EDITION = re.compile(
    rf"(?<=/)(?:(?:{_LANGUAGES})(?:[-_][a-z]{{2,4}})?|v?\d{{1,3}}(?:\.(?:\d{{1,3}}|x)){{1,2}}|v\d{{1,3}}"
    r"|latest|stable|current|next|dev|devel|nightly)/",
    re.IGNORECASE,
)
_FILE_ENDING = re.compile(r"(?:/index)?\.(?:x?html?|md|php|aspx?)$")
_OPTIONAL_ENDING = re.compile(r"(?:/index(?=\.))?(?:\.html?)?(?:\.md)?/?$")
_MOST_WORDS_CHARS = 200
_LONGEST_ENDING = len("/index.html.md")


def is_page(url: str) -> bool:
    """Whether a link is worth following, and safe to."""
    return not (_NOT_A_PAGE.search(url) or _ACTION.search(url))


def is_secondary(path: str) -> bool:
    return is_whole_copy(path) or bool(_SECONDARY.search(path))


def is_whole_copy(path: str) -> bool:
    """Whether it seems to be the whole manual on one page."""
    return bool(_WHOLE_COPY.search(path))


def editions_of(path: str) -> frozenset[str]:
    """The folders of a path that name a language or a version, such as `de` and `3.2`."""
    return frozenset(folder[:-1].lower() for folder in _EDITION.findall(path))


def without_editions(path: str) -> str:
    return _EDITION.sub("", path)


def words_of(path: str) -> str:
    return _FILE_ENDING.sub("", path[-_MOST_WORDS_CHARS:])


def page_key(url: str) -> str:
    """A key that the usual spellings of one page share, such as `guide/`, `guide/index.html`, `guide.md`."""
    path, mark, query = url.partition("#")[0].partition("?")
    stem, ending = path[:-_LONGEST_ENDING], path[-_LONGEST_ENDING:]
    return unquote(stem + _OPTIONAL_ENDING.sub("", ending, count=1)) + mark + query
