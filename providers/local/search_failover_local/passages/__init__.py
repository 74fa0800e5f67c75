"""Finds passages, fragments and outlines in Markdown. This package is the `PassageFinder` that core uses.

Other engines may import the names in `__all__`, to tokenize, stem and score text in the same way.
"""

from search_failover_local.passages.choosing import excerpts
from search_failover_local.passages.formats import list_links, without_links
from search_failover_local.passages.fragments import locate
from search_failover_local.passages.links import without_targets
from search_failover_local.passages.literals import Literal, literals_in
from search_failover_local.passages.outlines import outline
from search_failover_local.passages.ranking import Ranking, rank
from search_failover_local.passages.records import columns
from search_failover_local.passages.structure import Structure, structure_of
from search_failover_local.passages.terms import Term, Texts, stem_of, terms_of
from search_failover_local.passages.vocabulary import is_vague, synonyms

__all__ = [
    "Literal",
    "Ranking",
    "Structure",
    "Term",
    "Texts",
    "columns",
    "excerpts",
    "is_vague",
    "list_links",
    "literals_in",
    "locate",
    "outline",
    "rank",
    "stem_of",
    "structure_of",
    "synonyms",
    "terms_of",
    "without_links",
    "without_targets",
]
