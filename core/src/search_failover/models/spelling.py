"""Helps with a word that is almost right."""

from collections.abc import Iterable
from difflib import get_close_matches

from search_failover.models.notes import Note, Phrase


def did_you_mean(word: str, choices: Iterable[str]) -> Note:
    """A sentence that offers the nearest choice or, failing that, all of them."""
    choices = list(choices)
    if nearest := get_close_matches(word[:64].lower(), choices, n=1):
        return Phrase.DID_YOU_MEAN(word=nearest[0])
    return Phrase.CHOOSE_FROM(words=choices) if choices else Phrase.NO_CHOICES()


def misspelt(word: str, names: Iterable[str]) -> str | None:
    """The name that `word` is too close to for it to be meant as another."""
    return next(iter(get_close_matches(word[:64], list(names), n=1, cutoff=0.75)), None)
