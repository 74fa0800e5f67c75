"""Decides whether a hyphen at the end of a line belongs to the word, or only splits it."""

import re

from search_failover_local.pdf.characters import LINE_END_HYPHEN

_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
# The parts are looked for outward from the hyphen, which is far quicker than trying each position.
_LAST_PART = re.compile(r"[\w-]*")
_BREAK = re.compile(rf"{LINE_END_HYPHEN}[ \n]?(?=([\w-]{{0,60}}))")
_PREFIXES = frozenset(("self", "well", "non", "cross", "half", "quasi"))
_SUFFIXES = frozenset(("based", "free", "related", "specific", "driven", "term", "level", "scale", "known"))
_CONJUNCTIONS = frozenset(("and", "or", "und", "oder"))


class Hyphens:
    """Judges by how the rest of the document spells its words, so it works in any language."""

    def __init__(self, pages: list[str]) -> None:
        self._words: set[str] = set()
        breaks = [_parts(found) for text in pages for found in _BREAK.finditer(text)]
        tokens: set[str] = set()
        for text in pages if breaks else ():
            tokens.update(text.lower().split())
        for token in tokens:
            if LINE_END_HYPHEN not in token:
                self._words.update(_WORD.findall(token))
        self._pairs = {
            pair
            for word in self._words
            if "-" in word
            for pair in zip(word.split("-"), word.split("-")[1:], strict=False)
        }
        self._splits_words = any((head + tail).lower() in self._words for head, tail in breaks)

    def mend(self, text: str) -> str:
        return _BREAK.sub(lambda found: self._joint(*_parts(found)), text)

    def _joint(self, before: str, after: str) -> str:
        """What goes between the two parts: a hyphen or nothing."""
        head, tail = before.rpartition("-")[2].lower(), after.partition("-")[0].lower()
        if (head, tail) in self._pairs or not head or not tail:
            return "-"
        if (before + after).lower() in self._words or head + tail in self._words:
            return ""
        if after in _CONJUNCTIONS:
            return "- "  # "pre- and post-war"
        # Typesetters do not split a word that has a hyphen already, or at a digit or a change of case.
        if "-" in before + after or not (head[-1] + tail[0]).isalpha() or len(head) == 1:
            return "-"
        if before[-1].isupper() != after[0].isupper() or head in _PREFIXES or tail in _SUFFIXES:
            return "-"
        known = [part in self._words and len(part) > 3 for part in (head, tail)]
        return "-" if all(known) or (known[1] and not self._splits_words) else ""


def _parts(found: re.Match[str]) -> tuple[str, str]:
    backwards = _LAST_PART.match(found.string[max(0, found.start() - 60) : found.start()][::-1])
    assert backwards
    return backwards[0][::-1], found[1]
