"""Helps with a word that is almost right."""

from collections.abc import Iterable
from difflib import get_close_matches


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice or, failing that, all of them."""
    choices = list(choices)
    if nearest := get_close_matches(word[:64].lower(), choices, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from: {', '.join(choices)}." if choices else "There are none to choose from."
