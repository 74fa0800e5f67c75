"""Recognises a query that is plainly about what is said on X."""

import re

_ABOUT_X = re.compile(
    r"\b(?:re)?tweet(?:s|ed|ing)?\b|\bon twitter\b|\bx (?:posts?|threads?)\b|推特上|推文|发推|在\s*X\s*上",
    re.IGNORECASE,
)


def is_about_x(query: str) -> bool:
    return bool(_ABOUT_X.search(query))
