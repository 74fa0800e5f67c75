"""Finds the entries that a query asks for by name."""

import re
from dataclasses import dataclass

from search_failover.text import is_filler, spaced
from search_failover_local.passages.blocks import Kind
from search_failover_local.passages.structure import Structure

_NAME = re.compile(r"(?:--?|[\\%$@])?[A-Za-z_][A-Za-z0-9_]*+(?:(?:[-.]|::)[A-Za-z0-9_]++)*+")
_QUALIFIER = re.compile(r"\.|::")
_LIKE_CODE = re.compile(r"[-_.:\\%$@]|.[A-Z]")
# What follows a name in a signature: its parameters, its value or its type.
_PARTICULARS = re.compile(r"(?<=[\w`>\]])[ *]*+(?:\([^-]|=|: ).*")
_MOST_NAMES = 8
_MOST_TITLES = 1000
_LONGEST_HEADING = 4  # in words, for one of them to be its name


@dataclass(frozen=True, slots=True)
class Name:
    """A word of the query that may name an entry."""

    word: str
    sure: bool
    """It is spelled like code or is the whole query, so it is hardly there as a mere word."""


def names_in(query: str) -> list[Name]:
    words = [word for word in dict.fromkeys(_NAME.findall(query)) if word.strip("_") and not is_filler(word)]
    alone = len(words) == 1 and len(query.split()) <= 3
    names = [Name(word, alone or bool(_LIKE_CODE.search(word)) or f"{word}(" in query) for word in words]
    return sorted(names, key=lambda name: not name.sure)[:_MOST_NAMES]


def entries_named(name: Name, structure: Structure) -> dict[int, float]:
    """How well each title with this name spells it: 1 for exactly, less for a part or another case."""
    last = _QUALIFIER.split(name.word)[-1]
    fits = {}
    for index in structure.titles_with(f" {spaced(last).strip()} ")[:_MOST_TITLES]:
        own_names = _NAME.findall(_PARTICULARS.sub("", structure.words[index]))
        if structure.blocks.kinds[index] is Kind.HEADING and len(own_names) > _LONGEST_HEADING:
            continue
        if fit := max((_fit(name.word, own) for own in own_names), default=0):
            fits[index] = fit
    return fits


def _fit(asked: str, own: str) -> float:
    if asked == own:
        return 1
    asked_parts, own_parts = (_QUALIFIER.split(name.lower().lstrip("-\\$@")) for name in (asked, own))
    shared = min(len(asked_parts), len(own_parts))
    if asked_parts[-shared:] != own_parts[-shared:] or len(asked_parts[-1]) == 1:
        return 0
    return 0.9 if len(own_parts) >= len(asked_parts) else 0.7
