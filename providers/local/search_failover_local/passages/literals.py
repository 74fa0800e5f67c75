"""Finds the parts of a query that are meant literally: names spelled like code, and quoted phrases."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from search_failover.text import is_filler
from search_failover_local.passages.structure import Structure
from search_failover_local.passages.terms import terms_of
from search_failover_local.passages.vocabulary import is_vague

_CANDIDATE = re.compile(
    r"""(?<![0-9A-Za-z]) ["“„「『«`] (?P<phrase>[^"“”„「」『』«»`]++) ["“”」』»`]
      | (?<![\w.@/\\%$-])
        (?P<name> (?:--?|[\\%$@])? [A-Za-z_]\w*+ (?:(?:[-.\#]|::|->)\w++)*+ (?:\(\))? ) (?![/@]|:/)""",
    re.VERBOSE | re.ASCII,
)
_LIKE_CODE = re.compile(r"^[-\\%$@]|_|::|->|\(\)$|[a-z][A-Z]|\w\w[.#][A-Za-z]|[A-Za-z][.#][A-Za-z]\w")
_QUALIFIERS = re.compile(r".*(?:[.#]|::|->)(?=[A-Za-z_])")
_RUN = re.compile(r"[^\W_]+")
# Markup, an escape, an accent or a line break may stand between any two letters of the page.
_GAP = r"[\W_]{0,12}?"
_SIGNS = {"-": r"[-–—−](?:\W{0,3}no\W{1,3})?", "%": "%", "\\": r"\\"}
_SHORTEST_UNBOUNDED = 6
_MOST_LITERALS = 8


@dataclass(frozen=True, slots=True)
class Literal:
    text: str
    is_phrase: bool

    @property
    def last_part(self) -> str:
        """`mkdir` for `fs.mkdir`, since a page may leave out the module or the class."""
        is_name = not self.is_phrase or " " not in self.text
        return _QUALIFIERS.sub("", self.text) if is_name else self.text

    def places(self, structure: Structure) -> list[int]:
        """The blocks in which it begins; or, if there are none, those that have its last part."""
        found = structure.blocks_matching(_pattern(self.text.lower()))
        if not found and self.last_part != self.text:
            return structure.blocks_matching(_pattern(self.last_part.lower()))
        return found


@lru_cache(maxsize=64)
def literals_in(query: str) -> tuple[Literal, ...]:
    found = (
        Literal(match[0] if match["name"] else match["phrase"].strip(), not match["name"])
        for match in _CANDIDATE.finditer(query)
        if _RUN.search(match[0]) and (match["phrase"] or _LIKE_CODE.search(match[0]))
    )
    return tuple(dict.fromkeys(found))[:_MOST_LITERALS]


def is_only_literals(query: str) -> bool:
    """Whether the query has no other words, but for those like "how to use"."""
    literals = literals_in(query)
    for literal in sorted(literals, key=lambda literal: -len(literal.text)):
        query = query.replace(literal.text, " ")
    return bool(literals) and all(is_filler(term.word) or is_vague(term) for term in terms_of(query))


def absent_from(structure: Structure, title: str, literals: list[Literal]) -> list[Literal]:
    """Those that occur in no spelling. A false "not here" is the worse mistake, so the test is generous."""
    spellings = {_folded(text) for text in (title, structure.blocks.text, "".join(structure.words))}

    def occurs(literal: Literal) -> bool:
        whole, last = _folded(literal.text).removesuffix("()"), _folded(literal.last_part)
        pattern = _pattern(last, bounded=len(last) < _SHORTEST_UNBOUNDED)
        return any(whole in spelling or pattern.search(spelling) for spelling in spellings)

    return [literal for literal in literals if not occurs(literal)]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKD", text).casefold()


def _pattern(text: str, *, bounded: bool = True) -> re.Pattern[str]:
    """Matches the text's letters, after its sign if it has one. If `bounded`, not inside a longer word."""
    first, *rest = list("".join(_RUN.findall(text)) or "_")
    if sign := _SIGNS.get(text[0]):
        opening = rf"{sign}\W{{0,3}}{first}"
    else:
        # Looking behind only after the first letter lets the search skip ahead to that letter.
        opening = rf"{first}(?<![a-z0-9].)" if bounded and first.isascii() else first
    ending = "(?![a-z0-9])" if bounded and text[-1].isascii() else ""
    return re.compile(_GAP.join([opening, *rest]) + ending)
