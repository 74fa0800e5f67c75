"""Vague words and synonyms in English, since a question often uses other words than the page."""

from functools import cache

from search_failover_local.passages.terms import Term, term_for

# Rare in a manual, which would make them weigh much, yet they say little.
_VAGUE = """
after all already also always another any anything before being but could each even every everything get
gets give gives got had happen happens has have if instead into its just let like make makes many may
mean means more much must need needs never no not nothing once one only other out own really same so some
something still such than their them then there these they too two up use used using very want way
without would
"""
_ALIKE = """
delete remove erase discard drop purge, show display print output list view,
create make generate build, change modify alter edit update, stop abort cancel terminate kill halt,
start begin launch, run execute invoke call, ignore skip omit exclude, hide suppress silence quiet,
prevent avoid disable disallow forbid, allow permit enable, keep retain preserve,
find search locate lookup, check verify validate test, limit maximum max restrict,
minimum min least smallest, error exception fail failure, folder directory, option flag switch,
argument parameter, setting configuration config, fast quick speed performance efficient,
big large huge, several multiple many, simultaneous concurrent parallel,
join concatenate combine merge, split separate divide, copy duplicate clone, save store write,
fetch retrieve obtain download, wait block sleep, empty blank, machine host computer,
mail email message, add append insert, replace substitute overwrite, previous earlier last prior,
size length, repeat again rerun retry, automatic auto, disconnect close terminate,
undo revert restore recover, user account, whole entire full complete, same identical equal,
directory dir, argument arg, parameter param, variable var, environment env, temporary temp tmp,
database db, repository repo, character char, string str, integer int, boolean bool, regex regexp pattern,
authentication auth login, memory ram, timeout expire deadline, number count, sort order, compare diff,
default fallback, upgrade update, unpack extract decompress, send transmit, convert transform cast,
duration lifetime age, iterate loop, missing absent, additional extra, increase raise, reduce decrease lower,
unused idle inactive, hide mask, cut truncate trim strip, import load include, log record, corrupt damage
"""
_VAGUE_WORDS = frozenset(_VAGUE.split())


def is_vague(term: Term) -> bool:
    return term.word in _VAGUE_WORDS


def synonyms(term: Term) -> list[Term]:
    return _synonyms_by_stem().get(term.stem, [])


@cache
def _synonyms_by_stem() -> dict[str, list[Term]]:
    by_stem: dict[str, list[Term]] = {}
    for group in _ALIKE.split(","):
        terms = [term_for(word) for word in group.split()]
        for term in terms:
            by_stem.setdefault(term.stem, []).extend(other for other in terms if other.stem != term.stem)
    return by_stem
