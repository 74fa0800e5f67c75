"""The blocks chosen from one page, the characters that they take, and their text."""

from collections.abc import Iterator
from enum import Enum, auto
from functools import cache, partial

from search_failover.text import shorten
from search_failover_local.passages.asides import is_cross_reference, is_page_mark, version_note_of
from search_failover_local.passages.structure import Structure
from search_failover_local.passages.terms import terms_of

GAP = "[…]"
_GAP_CHARS = len(f"\n\n{GAP}\n\n")
_PAGE_MARK = "[Page "


class Targets(Enum):
    """Which links keep their addresses."""

    NONE = auto()
    OF_CROSS_REFERENCES = auto()
    ALL = auto()


class Selection:
    """The blocks that were asked for, `wanted`, and those `shown` with them: owners and version notes."""

    def __init__(self, structure: Structure, first: int) -> None:
        self.structure = structure
        self.blocks = structure.blocks
        self.first = first
        """Blocks before this one are shown only as owners."""
        self.shown: dict[int, str] = {}
        self.wanted: set[int] = set()
        self._version_note_of = cache(partial(version_note_of, structure))
        self._is_paged = self.blocks.text.startswith(_PAGE_MARK)
        longest = len(self.blocks.text)
        self._label_chars = len(_label(longest, str(longest // 100) if self._is_paged else ""))

    def take(self, indexes: range, budget: int, targets: Targets) -> int | None:
        """Take all of these blocks and return their cost; or take none, if they cost more than `budget`."""
        while indexes and is_page_mark(self.structure, indexes[-1]):
            indexes = indexes[:-1]
        shown: list[int] = []
        wanted: list[int] = []
        cost = 0 if self.shown else _GAP_CHARS
        for index in indexes:
            if index < self.first or index in self.wanted:
                continue
            cost += self._label_chars * (1 - (index - 1 in self.wanted) - (index + 1 in self.wanted))
            self.wanted.add(index)
            wanted.append(index)
            for needed in self._with_context(index):
                if needed not in self.shown:
                    keeps_targets = targets is Targets.ALL or (
                        targets is Targets.OF_CROSS_REFERENCES
                        and needed == index
                        and is_cross_reference(self.structure, index)
                    )
                    cost += self._show(needed, keeps_targets)
                    shown.append(needed)
            if cost > budget + self._label_chars + _GAP_CHARS:
                break
        if cost <= budget:
            return cost if wanted else 0
        self.wanted.difference_update(wanted)
        for index in shown:
            del self.shown[index]
        return None

    def _with_context(self, index: int) -> Iterator[int]:
        """A block, its owners up to one that is shown already, and the notes that date their entries."""
        while index >= 0 and index not in self.shown:
            yield index
            if (note := self._version_note_of(index)) is not None and note >= self.first:
                yield note
            index = self.blocks.owners[index]

    def _show(self, index: int, targets: bool) -> int:
        text = self.shown[index] = self.blocks.source(index) if targets else self.structure.words[index]
        cost = len(text) + _GAP_CHARS * (1 - (index - 1 in self.shown) - (index + 1 in self.shown))
        # Code that is cut is closed before the gap, and opened again after it.
        for cut, beyond in ((index, index - 1), (index + 1, index + 1)):
            if fence := self.blocks.fences.get(cut):
                cost += (len(fence) + 1) * (-1 if beyond in self.shown else 1)
        return cost

    def text(self) -> str:
        paragraphs = []
        for run in self._runs():
            start = self.blocks.starts[run[0]]
            gap = GAP if run[0] else ""
            label = "" if self.wanted.isdisjoint(run) else _label(start, self._page_at(start))
            paragraphs += [(gap + label).strip(), self._run_text(run)]
        if self.shown and len(self.blocks) - 1 not in self.shown:
            paragraphs.append(GAP)
        return "\n\n".join(filter(None, paragraphs))

    def _runs(self) -> Iterator[range]:
        for index in sorted(self.shown):
            if index - 1 not in self.shown:
                start = index
            if index + 1 not in self.shown:
                yield range(start, index + 1)

    def _run_text(self, run: range) -> str:
        text = "".join(self.shown[index] for index in run).rstrip().lstrip("\n")
        if opening := self.blocks.fences.get(run.start):
            text = f"{opening}\n{text}"
        if opening := self.blocks.fences.get(run.stop):
            text += "\n" + opening[: len(opening) - len(opening.lstrip(" `~"))].rstrip()
        return text

    def _page_at(self, start: int) -> str:
        if not self._is_paged:
            return ""
        text = self.blocks.text
        mark = text.rfind(f"\n{_PAGE_MARK}", 0, start + len(_PAGE_MARK)) + 1 + len(_PAGE_MARK)
        number = text[mark : mark + len(str(len(text) // 100)) + 1].partition("]")
        return number[0] if number[1] and number[0].isdecimal() else ""


def squeezed(structure: Structure, index: int, query: str, limit: int) -> str:
    """A block's nearest owner and the words around a match, for a budget too small for all of it."""
    blocks = structure.blocks
    head = GAP + _label(blocks.starts[index]) + "\n\n"
    if (owner := blocks.owners[index]) >= 0:
        head += shorten(structure.words[owner].strip(), limit // 3) + f"\n\n{GAP} "
    head = head if 3 * len(head) < 2 * limit else ""
    words, room = structure.words[index].strip(), limit - len(head)
    found = [term.opening for term in terms_of(query) if term.opening in f"{head}{words}".lower()]
    if (place := words.lower().find(max(found, key=len, default=""))) > room // 2:
        words = "…" + words[words.rfind(" ", place - room // 4, place) + 1 or place :]
    return head + (shorten(words, room) or words[:room])


def _label(start: int, page: str = "") -> str:
    return f" (start_index={start}, page {page})" if page else f" (start_index={start})"
