"""Cuts a search request to what one engine can take, with a note for each thing given up."""

from dataclasses import replace
from datetime import datetime

from search_failover.models import SearchRequest
from search_failover.plugin.engine import QueryLimit, SearchEngine

# Operators may not squeeze the user's own words below this.
_LEAST_ROOM = 32


def tailor(request: SearchRequest, engine: SearchEngine, now: datetime, notes: list[str]) -> SearchRequest:
    filters, limit = engine.filters, engine.query_limit
    fitted = replace(
        request,
        freshness=request.freshness if request.freshness in filters.freshness else None,
        # Part of an include list would hide the other domains; part of an exclude list still helps.
        include_domains=request.include_domains
        if len(request.include_domains) <= filters.include_domains
        else (),
        exclude_domains=request.exclude_domains[: filters.exclude_domains],
    )
    operators = engine.operators(fitted, now)
    least = min(_LEAST_ROOM, len(_cut(request.query, "", limit)))
    while (fitted.include_domains or fitted.exclude_domains) and len(
        _cut(request.query, operators, limit)
    ) < least:
        fitted = (
            replace(fitted, exclude_domains=())
            if fitted.exclude_domains
            else replace(fitted, include_domains=())
        )
        operators = engine.operators(fitted, now)
    words = _cut(request.query, operators, limit)

    if words != request.query:
        notes.append(f"The query was cut to {len(words)} characters for {engine.name}.")
    if fitted.freshness != request.freshness:
        notes.append(f"{engine.name} ignores freshness={request.freshness}, so results may be older.")
    notes += [
        f"{engine.name} cannot apply {name}, so its results were filtered afterwards."
        for name in ("include_domains", "exclude_domains")
        if getattr(fitted, name) != getattr(request, name)
    ]
    return replace(fitted, query=f"{words} {operators}".rstrip())


def _cut(query: str, operators: str, limit: QueryLimit) -> str:
    if limit.words:
        query = " ".join(query.split()[: max(0, limit.words - len(operators.split()))])
    room = limit.chars - (len(operators) + 1 if operators else 0)
    if len(query) * limit.non_ascii_weight <= room:
        return query
    for index, character in enumerate(query):
        room -= 1 if character.isascii() else limit.non_ascii_weight
        if room < 0:
            space = query.rfind(" ", index * 3 // 4, index + 1)
            return query[: space if space > 0 else index].rstrip()
    return query
