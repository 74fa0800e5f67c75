"""The pages that are known but not yet read, and which of them to read next."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from search_failover_site import addresses
from search_failover_site.indexes import Index
from search_failover_site.links import Mention
from search_failover_site.query import Match, Query, merged, share
from search_failover_site.scope import Scope

_MOST_LINKS = 50_000
# "Function Index" lists pages, while "CREATE INDEX" and "Index Scanning" are about databases.
_INDEX_LABEL = re.compile(
    r"(?:\w+ ){0,2}Index|(?i:index|(?:\w+ ){0,3}contents|toc|site ?map|a ?[-–] ?z|\w{0,3}(?:索引|目[录錄次])"
    r"|(?:\w+ )?all (?:[\w']+ ){0,2}(?:items|classes|pages|topics|articles|docs)\b.*)"
)
_SECTION_LABEL = re.compile(
    r"\b(?:reference|documentation|docs|manual|guides?|handbook|api|faq|commands|functions|directives"
    r"|modules|classes|class list|pages|config\w*|settings|options|topics|help|wiki)\b",
    re.IGNORECASE,
)
_LONGEST_LIST_LABEL = 5  # in words
_DEEPEST_LIST = 2  # in links from the start
_USUAL_EDITIONS = frozenset({"en", "en-us", "latest", "stable", "current"})

_AROUND = 0.7  # what a term counts beside a link, rather than in it
_WORDY = 0.02  # what a link loses for each word that is not the query's
# The parts of a candidate's priority, beside 1 for a link that has the whole query.
_ALL_LABELS, _ADDRESS, _SUBJECT, _FULL_TEXT = 0.4, 0.3, 0.1, 1.0
_INDEX, _SECTION = 0.55, 0.1
_FROM_PARENT, _POPULAR, _MENTIONED, _DEEPER = 0.15, 0.04, 0.015, 0.01
# What is left of it for a page of these kinds.
_SECONDARY, _READ_IN_ANOTHER_EDITION = 0.5, 0.3
_TRIED = 0.92  # for each page already read for the same terms, so that other terms get their turn


@dataclass(slots=True, eq=False)
class Candidate:
    """A page of the site, and what links and indexes say of it."""

    url: str
    depth: int
    words: str
    """Those of its address."""
    subject: str
    """What its translations and versions share."""
    is_secondary: bool
    labels: dict[tuple[tuple[int, float], ...], float] = field(default_factory=dict)
    """What each link to it has of the query, and how closely the link keeps to that."""
    all_labels: Match = field(default_factory=dict)
    """What all the links together have."""
    in_address: Match = field(default_factory=dict)
    names_subject: bool = False
    """Whether its address has the query's subject."""
    full_text: float = 0
    """Its score in the site's own search index, from 0 to 1."""
    as_list: float = 0
    """What it promises as a list of other pages."""
    parent: float = 0
    """How well the best page that links to it matches."""
    referrers: int = 0
    mentions: int = 0
    """How many links and index entries lead to it. A page with many covers much."""

    def best_label(self, weights: Sequence[float]) -> float:
        return max((share(label, weights) * focus for label, focus in self.labels.items()), default=0)

    def evidence(self, weights: Sequence[float]) -> float:
        """How well the site's descriptions of the page match the query."""
        return (
            self.best_label(weights)
            + _ALL_LABELS * share(self.all_labels.items(), weights)
            + _ADDRESS * share(self.in_address.items(), weights)
            + _SUBJECT * self.names_subject
            + _FULL_TEXT * self.full_text
        )


class Frontier:
    def __init__(self, scope: Scope, query: Query, language: str | None) -> None:
        self._scope, self._query = scope, query
        self._by_key: dict[str, Candidate] = {}
        self._by_link: dict[str, Candidate | None] = {}
        self._unread: dict[Candidate, None] = {}
        self._subjects_read: set[str] = set()
        self.has_full_text = False
        self._tried: Counter[frozenset[int]] = Counter()
        self._editions = {*query.text.lower().split(), language or ""}
        """The languages and versions that are wanted, of those that the site may have."""

    def __len__(self) -> int:
        return len(self._unread)

    def start_at(self, url: str) -> Candidate:
        """The front page, which is at `url` after any redirects. Its language and version are preferred."""
        self._editions |= addresses.editions_of(self._scope.below(url)) or _USUAL_EDITIONS
        self.discard(self.at(self._scope.start, 0))
        self.discard(front := self.at(url, 0))
        return front

    def add_links(self, mentions: Iterable[Mention], source: Candidate, coverage: float) -> None:
        """Take in the links of a page, which has the share `coverage` of the query."""
        known = [pair for pair in self._known(mentions, source.depth + 1) if pair[0] is not source]
        self._label(known)
        if source.depth < _DEEPEST_LIST:
            self._note_lists(known)
        for candidate in {candidate for candidate, _ in known}:
            candidate.parent = max(candidate.parent, coverage)
            candidate.referrers += 1

    def add_index(self, index: Index) -> None:
        known = self._known(index.mentions, 1)
        self._label(known)
        if not index.has_text:
            self._note_lists(known)
        for url, score in index.scores.items():
            if candidate := self.candidate(url, 1):
                candidate.full_text = max(candidate.full_text, score)
                self.has_full_text |= index.has_text

    def candidate(self, link: str, depth: int) -> Candidate | None:
        """The page that a link leads to, added if it is new. None if it is out of scope or not a page."""
        link = link.partition("#")[0]
        if link not in self._by_link and len(self._by_link) < _MOST_LINKS:
            url = self._scope.address(link)
            self._by_link[link] = self.at(url, depth) if url and addresses.is_page(url) else None
        return self._by_link.get(link)

    def at(self, url: str, depth: int) -> Candidate:
        """The page at an address in scope, added if it is new."""
        key = addresses.page_key(url)
        if key not in self._by_key:
            path = self._scope.below(url)
            is_secondary = addresses.is_secondary(path) or not addresses.editions_of(path) <= self._editions
            subject = addresses.page_key(addresses.without_editions(path))
            self._by_key[key] = Candidate(url, depth, addresses.words_of(path), subject, is_secondary)
            self._unread[self._by_key[key]] = None
        return self._by_key[key]

    def best(self, count: int) -> list[tuple[float, Candidate]]:
        """The unread pages that promise most, each with its priority."""
        weights = self._query.weights()
        ranked = ((self._priority(candidate, weights), candidate) for candidate in self._unread)
        return heapq.nlargest(count, ranked, key=lambda pair: pair[0])

    def whole_copy(self) -> Candidate | None:
        """An unread page that seems to hold the whole manual."""
        return next((it for it in self._unread if it.is_secondary and addresses.is_whole_copy(it.url)), None)

    def discard(self, candidate: Candidate) -> None:
        self._unread.pop(candidate, None)

    def remove(self, candidate: Candidate) -> None:
        """Take a page out because it is about to be read, which makes others like it less pressing."""
        self.discard(candidate)
        self._tried[frozenset(candidate.all_labels)] += 1
        self._subjects_read.add(candidate.subject)

    def _priority(self, candidate: Candidate, weights: Sequence[float]) -> float:
        score = _FROM_PARENT * candidate.parent + _POPULAR * math.log1p(candidate.referrers)
        score += _MENTIONED * math.log1p(candidate.mentions)
        if candidate.labels or candidate.full_text:
            score += candidate.evidence(weights) * _TRIED ** self._tried[frozenset(candidate.all_labels)]
        if not self.has_full_text:
            score += candidate.as_list
        if candidate.is_secondary:
            score *= _READ_IN_ANOTHER_EDITION if candidate.subject in self._subjects_read else _SECONDARY
        return score - _DEEPER * candidate.depth

    def _known(self, mentions: Iterable[Mention], depth: int) -> list[tuple[Candidate, Mention]]:
        return [(found, mention) for mention in mentions if (found := self.candidate(mention.url, depth))]

    def _label(self, known: Sequence[tuple[Candidate, Mention]]) -> None:
        new = list({candidate: None for candidate, _ in known if not candidate.mentions})
        for index, match in self._query.near_matches([candidate.words for candidate in new]).items():
            new[index].in_address = match
            new[index].names_subject = match.get(self._query.subject) == 1
        for candidate, _ in known:
            candidate.mentions += 1
        in_link = self._query.near_matches([f"{mention.words} {page.words}" for page, mention in known])
        surroundings = [mention.around for _, mention in known]
        around = self._query.near_matches(surroundings) if any(surroundings) else {}
        for index in in_link.keys() | around.keys():
            candidate, mention = known[index]
            match = merged(in_link.get(index, {}), around.get(index, {}), _AROUND)
            focus = 1 / (1 + _WORDY * max(0, len(mention.words.split()) - len(match)))
            label = tuple(sorted(match.items()))
            candidate.labels[label] = max(focus, candidate.labels.get(label, 0))
            candidate.all_labels = merged(candidate.all_labels, match)

    def _note_lists(self, known: Sequence[tuple[Candidate, Mention]]) -> None:
        for candidate, mention in known:
            if "#" not in mention.url:
                promise = self._promise_as_list(mention.words or candidate.words.rpartition("/")[2])
                candidate.as_list = max(candidate.as_list, promise)

    def _promise_as_list(self, words: str) -> float:
        if len(words) == 1:
            # One letter of an index that is split by initial.
            initials = (term.word[0] == words.lower() for term in self._query.terms)
            return max(
                (w for w, fits in zip(self._query.weights(), initials, strict=False) if fits), default=0
            )
        if words.count(" ") >= _LONGEST_LIST_LABEL:
            return 0
        return _INDEX if _INDEX_LABEL.fullmatch(words) else _SECTION if _SECTION_LABEL.search(words) else 0
