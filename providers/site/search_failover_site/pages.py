"""Judges the pages that were read: which of them match the query, and in what order."""

import math
import re
from collections.abc import Sequence
from itertools import takewhile

from search_failover import Hit, Page
from search_failover.text import shorten
from search_failover_local.passages import Ranking, rank, structure_of
from search_failover_site.frontier import Candidate
from search_failover_site.query import Counts, Match, Query, matches_in, merged, share

_MOST_CHARS = 2_000_000
_LINK_WORDS = re.compile(r"\[([^][\n]{0,300}+)\]\(")
_INDEX_TITLE = re.compile(r"(?:[\w-]+ ){0,2}(?:index|contents|site ?map)\s*(?:$|[-–—(|:])", re.IGNORECASE)
_MOSTLY_LINKS = 0.45  # the share of a page's text that is in links

# What a term counts for a passage when it stands elsewhere.
_IN_NEIGHBOUR, _IN_SECTION, _IN_TITLE, _ON_PAGE = 0.6, 0.5, 0.8, 0.3
# Shares of the query. Some page's best passage must have the first, and every result's the second.
_REAL_MATCH, _PARTIAL_MATCH = 0.45, 0.28
# A long question has more words that its answer does without, so it needs less for each term past these.
_USUAL_TERMS, _LESS_FOR_EACH = 6, 0.025
# BM25's constants, for a whole page.
_SATURATION, _LENGTH_EFFECT, _USUAL_CHARS = 3, 0.6, 20_000
# The parts of a page's score, beside 1 for having the best passage of all.
_COVERAGE, _FREQUENCY, _TITLE = 1.1, 0.8, 0.45
_LABEL, _ADDRESS, _SUBJECT, _FULL_TEXT, _POPULAR = 0.9, 0.35, 0.3, 0.15, 0.05
# What is left of it for a page of these kinds.
_LIST, _SECONDARY = 0.7, 0.85
_NEAR_BEST = 0.6  # the share of the best score that a result needs
_FINALISTS, _PLACES, _SNIPPET_BLOCKS = 12, 30, 3
_BLOCK_MARK = re.compile(r"^ *(?:#+ |: |```.*)", re.MULTILINE)


class ReadPage:
    """A page, and what it has of the query."""

    def __init__(self, url: str, page: Page, candidate: Candidate, query: Query) -> None:
        self.url, self.title, self.published, self.candidate = (
            url,
            page.title or "",
            page.published,
            candidate,
        )
        markdown = page.markdown[:_MOST_CHARS]
        self.structure = structure_of(markdown)
        words = self.structure.words
        self._chars = sum(map(len, words))
        in_links = sum(map(len, _LINK_WORDS.findall(markdown)))
        self.is_list = in_links > _MOSTLY_LINKS * self._chars or bool(_INDEX_TITLE.match(self.title))
        """Whether it only points to other pages, as a table of contents does."""

        counts: Counts = [self.structure.texts.counts(term) for term in query.terms]
        places = {literal: literal.places(self.structure) for literal in query.literals}
        counts += [dict.fromkeys(blocks, 1) for blocks in places.values()]
        query.learn(counts, len(words))
        self.literals = {literal for literal, blocks in places.items() if blocks}
        self.in_title = query.near_matches([self.title]).get(0, {})
        self._frequencies = [sum(holders.values()) for holders in counts]
        self._passages = self._passages_with(counts)

    def _passages_with(self, counts: Counts) -> list[Match]:
        """What each block has of the query, with what stands around it. Equal ones are listed once."""
        blocks, found = self.structure.blocks, matches_in(counts)
        in_section: dict[int, Match] = {}
        for index, match in found.items():
            in_section.setdefault(blocks.owners[index], {}).update(match)
        passages = set()
        for index, match in found.items():
            match = merged(match, in_section[blocks.owners[index]], _IN_SECTION)
            for owner in blocks.lineage(index):
                match = merged(match, found.get(owner, {}))
            for neighbour in (index - 1, index + 1):
                match = merged(match, found.get(neighbour, {}), _IN_NEIGHBOUR)
            passages.add(frozenset(match.items()))
        on_page = {number: _ON_PAGE for number, holders in enumerate(counts) if holders}
        background = merged(on_page, self.in_title, _IN_TITLE)
        return [merged(dict(passage), background) for passage in passages]

    def coverage(self, weights: Sequence[float]) -> float:
        """How much of the query its best passage has, counting the headings above and the text beside it."""
        return max((share(passage.items(), weights) for passage in self._passages), default=0)

    def frequency(self, weights: Sequence[float]) -> float:
        """How much the whole page dwells on the query's terms, from 0 to 1."""
        damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * self._chars / _USUAL_CHARS)
        return share(enumerate(count / (count + damping) for count in self._frequencies), weights)

    def relevance(self, weights: Sequence[float]) -> float:
        """Its score by its own text and by what the site says of it."""
        return (
            _COVERAGE * self.coverage(weights)
            + _FREQUENCY * self.frequency(weights)
            + _TITLE * share(self.in_title.items(), weights)
            + _LABEL * self.candidate.best_label(weights)
            + _ADDRESS * share(self.candidate.in_address.items(), weights)
            + _SUBJECT * self.candidate.names_subject
            + _FULL_TEXT * self.candidate.full_text
            + _POPULAR * math.log1p(self.candidate.referrers)
        )

    @property
    def standing(self) -> float:
        """A page that only points to answers, or repeats them, ranks below one that gives them."""
        return _LIST if self.is_list else _SECONDARY if self.candidate.is_secondary else 1


def best_hits(pages: Sequence[ReadPage], query: Query, snippet_chars: int) -> list[Hit]:
    """The pages that really match, best first, each with its best passage as the snippet."""
    weights = query.weights()
    coverage = {page: page.coverage(weights) for page in pages if page.literals >= query.required}
    needed = _REAL_MATCH - _LESS_FOR_EACH * max(0, len(query.terms) - _USUAL_TERMS)
    if max(coverage.values(), default=0) < max(needed, _PARTIAL_MATCH):
        return []
    relevance = {page: page.relevance(weights) for page in coverage if coverage[page] >= _PARTIAL_MATCH}
    finalists = sorted(relevance, key=lambda page: -relevance[page] * page.standing)[:_FINALISTS]
    structures, urls = [page.structure for page in finalists], [page.url for page in finalists]
    rankings = rank(structures, query.text, first=0, targets=False, wanted=_PLACES, urls=urls)
    top = max(ranking.top for ranking in rankings)
    scored = [
        ((ranking.top / top + relevance[page]) * page.standing, page, ranking)
        for page, ranking in zip(finalists, rankings, strict=True)
        if ranking.top
    ]
    scored.sort(key=lambda entry: -entry[0])
    return [
        Hit(page.url, page.title, shorten(_snippet(ranking), snippet_chars), page.published)
        for score, page, ranking in scored
        if score >= _NEAR_BEST * scored[0][0]
    ]


def _snippet(ranking: Ranking) -> str:
    """The best block, and the next few as far as a heading."""
    block = max(ranking.scores, key=ranking.scores.__getitem__)
    best, *following = ranking.structure.words[block : block + _SNIPPET_BLOCKS]
    text = best + "".join(takewhile(lambda words: not words.startswith("#"), following))
    return _BLOCK_MARK.sub("", text).strip()
