"""Finds the entries that a query asks for by name."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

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
_MOST_SIMILAR, _MOST_COMPARED, _LONGEST_COMPARED = 3, 5000, 60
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


def similar_names(absent: list[str], structure: Structure) -> tuple[str, ...]:
    """The entries whose names are closest to these, as after a typo or in another version of an API."""
    if not absent:
        return ()
    titles = (_PARTICULARS.sub("", structure.words[index]) for index in structure.titles[:_MOST_COMPARED])
    names = {
        _QUALIFIER.split(name)[-1].lower(): name
        for title in titles
        for name in _NAME.findall(title)
        if _LIKE_CODE.search(name) and len(name) <= _LONGEST_COMPARED
    }
    wanted = [name.lower() for name in absent if len(name) <= _LONGEST_COMPARED]
    close = (names[key] for name in wanted for key in get_close_matches(name, names, _MOST_SIMILAR, 0.75))
    # A name that begins an absent one is often its plainer form.
    shorter = (names[key] for name in wanted for key in names if len(key) > 4 and name.startswith(key))
    return tuple(dict.fromkeys([*close, *shorter]))[:_MOST_SIMILAR]


def _fit(asked: str, own: str) -> float:
    if asked == own:
        return 1
    asked_parts, own_parts = (_QUALIFIER.split(name.lower().lstrip("-\\$@")) for name in (asked, own))
    shared = min(len(asked_parts), len(own_parts))
    if asked_parts[-shared:] != own_parts[-shared:] or len(asked_parts[-1]) == 1:
        return 0
    return 0.9 if len(own_parts) >= len(asked_parts) else 0.7
