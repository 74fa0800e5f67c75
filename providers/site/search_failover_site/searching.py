"""Crawls each site of a request, and reports what was found and how much was seen."""

import asyncio
from collections import Counter, defaultdict
from itertools import chain, zip_longest

from search_failover import Context, EngineError, Hit, Options, RequestError, SearchRequest
from search_failover_site.crawl import Crawl
from search_failover_site.pages import best_hits
from search_failover_site.query import Query
from search_failover_site.reader import Budget, Reader
from search_failover_site.scope import Scope

_MOST_SITES = 3
_TIME_FOR_READING = 0.85  # of the attempt's; the rest is for ranking


class _Call:
    """What the crawls of one call share. A call has one for each of its queries and sites."""

    def __init__(self) -> None:
        self.budget = Budget()
        self.running: Counter[str] = Counter()
        self.pages_seen: dict[str, set[str]] = defaultdict(set)
        """Both are by start address."""


async def search_sites(request: SearchRequest, context: Context[Options]) -> list[Hit]:
    if not 0 < len(request.start_urls) <= _MOST_SITES:
        raise RequestError(f"it searches one to {_MOST_SITES} sites, given in include_domains")
    if not Query(request.query).terms:
        raise RequestError("the query has no words to look for")
    outcomes = await asyncio.gather(*(_search(url, request, context) for url in request.start_urls))
    lists = [outcome for outcome in outcomes if isinstance(outcome, list)]
    for url, outcome in zip(request.start_urls, outcomes, strict=True):
        if isinstance(outcome, EngineError):
            if not any(lists):
                raise outcome
            context.notes.append(f"{url.partition('?')[0]} could not be searched: {outcome.detail}.")
    return [hit for hit in chain.from_iterable(zip_longest(*lists)) if hit]


async def _search(url: str, request: SearchRequest, context: Context[Options]) -> list[Hit] | EngineError:
    call: _Call = context.call_state.setdefault(__name__, _Call())
    deadline = asyncio.get_running_loop().time() + _TIME_FOR_READING * context.timeout
    query = Query(request.query)
    call.running[url] += 1
    try:
        reader = Reader(Scope(url, request.exclude_domains), call.budget, context)
        crawl = Crawl(reader, query, request.language)
        await crawl.run(deadline)
        hits = await asyncio.to_thread(best_hits, crawl.pages, query, context.snippet_chars(request))
    except EngineError as error:
        return error
    finally:
        call.running[url] -= 1
    call.pages_seen[url].update(page.url for page in crawl.pages)
    if not hits and (failure := crawl.failure()):
        return failure
    if not call.running[url]:  # the last query to finish speaks for all
        context.notes.append(_summary(crawl, len(call.pages_seen[url])))
    context.notes += _caveats(crawl, query, found=bool(hits))
    return hits


def _summary(crawl: Crawl, count: int) -> str:
    summary = f"Looked at {count} {'page' if count == 1 else 'pages'} under {crawl.scope}"
    if crawl.interruption:
        summary += f", and stopped because {crawl.interruption.detail}"
    elif crawl.is_complete:
        summary += ", which is all that could be found there"
    elif crawl.has_search_index:
        summary += ", chosen with the site's own search index"
    return f"{summary}."


def _caveats(crawl: Crawl, query: Query, *, found: bool) -> list[str]:
    notes = []
    if crawl.errors:
        notes.append(
            f"{len(crawl.errors)} of the pages tried could not be read ({crawl.errors[0].detail[:100]})."
        )
    seen = {literal for page in crawl.pages for literal in page.literals}
    if absent := [f'"{literal.text}"' for literal in query.literals if literal not in seen]:
        notes.append(f"None of the pages read has {' or '.join(absent)}.")
    if not found and crawl.met_forbidden:
        notes.append("Some pages may not be read, by the site's robots.txt or the user's policy.")
    if not found and not crawl.is_complete:
        notes.append("The rest of the site was not read; a section's address would narrow the search.")
    elif not found and crawl.scope.path:
        notes.append("A shorter address would cover more of the site.")
    return notes
