"""Recognises a bot wall by its words, whichever engine fetched it."""

import re

_LONGEST_WALL = 1500
_TITLE = re.compile(
    r"(just a moment|attention required|access denied|security check|安全验证)\W*(\|.*)?", re.I
)
_DEMAND = re.compile(
    r"verify(ing)? (that )?you are (a )?human|checking your browser before"
    r"|enable javascript and cookies to continue",
    re.IGNORECASE,
)


def looks_like_wall(title: str | None, markdown: str) -> bool:
    """A long page is never a wall, even if it is about them."""
    return len(markdown) < _LONGEST_WALL and bool(_TITLE.fullmatch(title or "") or _DEMAND.search(markdown))
