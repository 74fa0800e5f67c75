"""Chooses the passages of some pages that best answer a query, within one budget."""

import re
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest
from typing import NamedTuple

from search_failover import Excerpt, PageText
from search_failover_local.passages.asides import is_page_mark, is_version_note
from search_failover_local.passages.blocks import Kind
from search_failover_local.passages.languages import other_language
from search_failover_local.passages.literals import Literal, absent_from, is_only_literals, literals_in
from search_failover_local.passages.names import similar_names
from search_failover_local.passages.ranking import Ranking, rank
from search_failover_local.passages.selection import Selection, Targets, squeezed
from search_failover_local.passages.structure import Structure, structure_of
from search_failover_local.passages.terms import terms_of

_ADDRESS = re.compile(r"://|\w\.(?:com|org|net|io)\b", re.IGNORECASE)
# A semicolon in quotes or brackets belongs to a phrase or to code.
_QUESTION = re.compile(r"""(?:"[^"]*+"|`[^`]*+`|\([^()]*+\)|\{[^{}]*+\}|;(?=\S)|[^;；])++""")
_MOST_QUESTIONS = 5
# Shares of the best score.
_ONE_QUESTION = 0.95  # what the best passage for one of several questions gets
_RELEVANT = 0.3  # a block under this only happens to share a word with the query
_RELEVANT_IN_OPENING = 0.2
_STRONG = 0.7
_WORTH_ANOTHER_CALL = 0.75
# Shares of a passage's score, at which other parts of its entry compete with other passages.
_OPENING_OF_ENTRY = 0.5
_REST_OF_SHORT_ENTRY, _REST_OF_NAMED_ENTRY = 0.6, 0.85
_SHORT_ENTRY_CHARS = 1200
_LONGEST_FINISHED_CHARS = 4000
_SHORTEST_PASSAGE = 120
_FIRST_LINES_CHARS = 300
_FEWEST_USEFUL_CHARS = 20
_MOST_NAMED = 4
_FEWEST_PLACES, _CHARS_A_PLACE = 100, 100


class _Match(NamedTuple):
    score: float
    page: int
    block: int


class _Candidate(NamedTuple):
    """Blocks to be taken together or not at all."""

    worth: float
    page: int
    blocks: range


def excerpts(pages: Sequence[PageText], query: str, limit: int, *, start: int = 0) -> list[Excerpt]:
    """One excerpt for each page, together at most `limit` characters. `start` skips a lone page's opening."""
    structures, first = [structure_of(page.markdown) for page in pages], 0
    if start:
        [structure] = structures
        structures[0], first = structure.from_offset(start)
    targets = bool(_ADDRESS.search(query))
    places = max(_FEWEST_PLACES, limit // _CHARS_A_PLACE)
    urls = [page.url for page in pages]

    def ranked(question: str) -> tuple[list[Ranking], list[list[Literal]]]:
        rankings = rank(structures, question, first=first, targets=targets, wanted=places, urls=urls)
        absent = [_absent(page, ranking) for page, ranking in zip(pages, rankings, strict=True)]
        for ranking, lacking in zip(rankings, absent, strict=True):
            if len(lacking) == len(ranking.places) and is_only_literals(question):
                ranking.scores = {}  # whatever matches is about something else
        return rankings, absent

    rankings, absent = ranked(query)
    answers = [best for part in _questions_in(query) for best in _raise_scores(rankings, ranked(part)[0])]

    chooser = _Chooser(rankings, query, first, limit, targets=targets)
    return [
        Excerpt(
            text,
            more=not absent[page] and chooser.left_out_a_strong_match(page),
            absent=tuple(literal.text for literal in absent[page]),
            similar=similar_names(
                [it.last_part for it in absent[page] if not it.is_phrase], structures[page]
            ),
            language=other_language(structures[page], query),
        )
        for page, text in enumerate(chooser.choose(answers))
    ]


def _questions_in(query: str) -> list[str]:
    """The parts of a query that asks several things, with semicolons between them; otherwise none."""
    parts = [part for part in _QUESTION.findall(query) if terms_of(part)]
    return parts if 1 < len(parts) <= _MOST_QUESTIONS else []


def _raise_scores(whole: list[Ranking], part: list[Ranking]) -> list[_Match]:
    """Let one question's matches compete with the whole query's. Returns its best match, if it has any."""
    best, best_of_part = (max((ranking.top for ranking in each), default=0) for each in (whole, part))
    # Squared, so that a poor wording's weaker matches do not crowd out a good one's.
    matches = [
        _Match(_ONE_QUESTION * best * (score / best_of_part) ** 2, page, block)
        for page, ranking in enumerate(part)
        for block, score in ranking.scores.items()
    ]
    for score, page, block in matches:
        whole[page].scores[block] = max(whole[page].scores.get(block, 0), score)
    return nlargest(1, matches, key=lambda match: match.score)


def _absent(page: PageText, ranking: Ranking) -> list[Literal]:
    unplaced = [literal for literal, places in ranking.places.items() if not places and page.is_whole]
    return absent_from(ranking.structure, page.title, unplaced) if unplaced else []


class _Chooser:
    """Spends one budget: on what the query names or quotes, on the best passages, then on their entries."""

    def __init__(self, rankings: list[Ranking], query: str, first: int, limit: int, *, targets: bool) -> None:
        self._rankings, self._query, self._first = rankings, query, first
        self._left, self._targets = limit, targets
        self._selections = [Selection(ranking.structure, first) for ranking in rankings]
        matches = [
            _Match(score, page, block)
            for page, ranking in enumerate(rankings)
            for block, score in ranking.scores.items()
        ]
        matches.sort(key=lambda match: -match.score)
        self._best_score = matches[0].score if matches else 0
        self._matches = list(filter(self._is_relevant, matches))
        self._exact = self._exact_matches(matches)

    def choose(self, answers: list[_Match]) -> list[str]:
        """The text chosen from each page. `answers` has the best match for each of several questions."""
        if not self._matches:
            return [""] * len(self._rankings)
        self._take_passages(answers)
        for entry in _best_first(self._named_entries(surely=True))[:_MOST_NAMED]:
            self._take(entry)
        score, page, index = (self._exact or self._matches)[0]
        structure = self._rankings[page].structure
        least = _passage(structure, index) if _is_aside(structure, index) else range(index, index + 1)
        self._take(_Candidate(score, page, least))
        if not any(selection.shown for selection in self._selections):
            text = squeezed(structure, least[-1], self._query, self._left)
            return [text if other == page else "" for other in range(len(self._rankings))]
        self._take_passages(self._exact)
        for candidate in _best_first([*self._passages(), *self._named_entries(surely=False)]):
            if self._left < _FEWEST_USEFUL_CHARS:
                break
            self._take(candidate)
        self._finish_entries()
        self._add_first_lines()
        return [selection.text() for selection in self._selections]

    def left_out_a_strong_match(self, page: int) -> bool:
        shown, terms_in = self._selections[page].shown, self._rankings[page].terms_in
        bar = _WORTH_ANOTHER_CALL * self._best_score
        strong = [*self._exact, *(it for it in self._matches if it.score >= bar and terms_in(it.block))]
        return any(match.page == page and match.block not in shown for match in strong)

    def _is_relevant(self, match: _Match) -> bool:
        ranking = self._rankings[match.page]
        is_opening = match.block in ranking.lead and ranking.terms_in(match.block)
        return match.score >= (_RELEVANT_IN_OPENING if is_opening else _RELEVANT) * self._best_score

    def _exact_matches(self, matches: list[_Match]) -> list[_Match]:
        """Every place of a quoted phrase or a lone name, and the best place of a name among other words."""
        exact: set[_Match] = set()
        for literal in literals_in(self._query):
            places = [set(ranking.places[literal]) for ranking in self._rankings]
            found = [match for match in matches if match.block in places[match.page]]
            exact.update(found if literal.is_phrase or is_only_literals(self._query) else found[:1])
        return [match for match in matches if match in exact]

    def _take(self, candidate: _Candidate) -> bool:
        selection = self._selections[candidate.page]
        is_strong = candidate.worth >= _STRONG * self._best_score
        targets = Targets.ALL if self._targets and is_strong else Targets.OF_CROSS_REFERENCES
        cost = selection.take(candidate.blocks, self._left, targets)
        if cost is None and is_strong:
            cost = selection.take(candidate.blocks, self._left, Targets.NONE)
        self._left -= cost or 0
        return cost is not None

    def _take_passages(self, matches: list[_Match]) -> None:
        for score, page, index in matches:
            self._take(_Candidate(score, page, _passage(self._rankings[page].structure, index)))

    def _named_entries(self, *, surely: bool) -> Iterator[_Candidate]:
        """The entries that the query names and that hold a strong match, since it may only mention a name."""
        for page, ranking in enumerate(self._rankings):
            tops: dict[int, float] = {}
            for match in self._matches:
                if match.page == page and match.score >= _STRONG * self._best_score:
                    for index in (match.block, *ranking.structure.blocks.lineage(match.block)):
                        tops.setdefault(index, match.score)
            for index, score in tops.items():
                if ranking.named.get(index) is surely and index >= self._first:
                    worth = score if surely else score * _REST_OF_NAMED_ENTRY
                    yield _Candidate(worth, page, ranking.structure.blocks.entry(index))

    def _passages(self) -> Iterator[_Candidate]:
        seen = set()
        for score, page, index in self._matches:
            structure = self._rankings[page].structure
            yield _Candidate(score, page, _passage(structure, index))
            if not _is_aside(structure, index):
                yield _Candidate(score, page, structure.blocks.entry(index)[:2])
            entry = _entry_around(structure, index)
            if (page, entry) not in seen and len(entry) > 1:
                seen.add((page, entry))
                yield _Candidate(score * _OPENING_OF_ENTRY, page, _passage(structure, entry.start))
                if structure.blocks.size(entry) <= _SHORT_ENTRY_CHARS:
                    yield _Candidate(score * _REST_OF_SHORT_ENTRY, page, entry)

    def _finish_entries(self) -> None:
        seen = set()
        for _, page, index in self._matches:
            structure = self._rankings[page].structure
            entry = _entry_around(structure, index)
            if (page, entry) not in seen and index in self._selections[page].wanted:
                seen.add((page, entry))
                if structure.blocks.size(entry) <= _LONGEST_FINISHED_CHARS:
                    self._take(_Candidate(0, page, entry))

    def _add_first_lines(self) -> None:
        """Spend what is left on those of a page's first lines that have a word of the query.

        They often give the answer in short, and score low because its words are all over the page.
        """
        for page, ranking in enumerate(self._rankings):
            structure, chars = ranking.structure, 0
            for index, words in enumerate(structure.words if self._selections[page].shown else ()):
                if chars > _FIRST_LINES_CHARS:
                    break
                chars += len(words)
                is_title = index in structure.blocks.reaches
                if not is_title and any(count >= 1 for count in ranking.terms_in(index).values()):
                    self._take(_Candidate(0, page, _passage(structure, index)))


def _best_first(candidates: Iterable[_Candidate]) -> list[_Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.worth)


def _is_aside(structure: Structure, index: int) -> bool:
    return is_page_mark(structure, index) or is_version_note(structure, index)


def _passage(structure: Structure, index: int) -> range:
    """A block, with the neighbours that it needs to make sense.

    A very short block, an owner, or a line that ends in a colon needs what follows it. A version note stays
    with the text before it, unless it opens an entry.
    """
    blocks, words = structure.blocks, structure.words
    owner = blocks.owners[index]
    if is_version_note(structure, index) and owner < index - 1 and not words[index].rstrip().endswith(":"):
        return range(index - 1, index + 1)
    stop, chars = index + 1, len(words[index])
    while stop < len(blocks) and chars <= _SHORT_ENTRY_CHARS:
        is_related = (
            blocks.owners[stop] in (owner, index, stop - 1) and blocks.kinds[stop] is not Kind.HEADING
        )
        leads_on = blocks.owners[stop] == stop - 1 or words[stop - 1].rstrip().endswith((":", "："))
        is_short = chars < _SHORTEST_PASSAGE and blocks.kinds[stop] in (Kind.TEXT, Kind.ITEM, Kind.CODE)
        follows_a_mark = is_page_mark(structure, stop - 1)
        if not (follows_a_mark or (is_related and (leads_on or is_short))):
            break
        chars += len(words[stop])
        stop += 1
    return range(index, stop)


def _entry_around(structure: Structure, index: int) -> range:
    """The innermost heading or term that a block is or belongs to, with all that it owns."""
    blocks = structure.blocks
    for owner in (index, *blocks.lineage(index)):
        if owner in blocks.reaches and blocks.kinds[owner] in (Kind.HEADING, Kind.TERM):
            return blocks.entry(owner)
    return range(index, index + 1)
