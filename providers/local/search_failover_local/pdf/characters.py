"""The characters of a PDF page as PDFium reads them, in a list that the other modules mend in place."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from ctypes import byref, c_double, create_string_buffer
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise
from operator import itemgetter
from statistics import fmean, median

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw

from search_failover_local.pdf import calls
from search_failover_local.pdf.objects import BOX, Box, Run
from search_failover_local.typography import in_font

LINE_END_HYPHEN = "\ufffe"
"""PDFium's stand-in for a hyphen that ends a line. It puts no line break after it."""
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

_WORD = re.compile(rf"[^\s{LINE_END_HYPHEN}]+{LINE_END_HYPHEN}?")
_FIGURES = re.compile(rf"[^\sa-z{LINE_END_HYPHEN}](?:[^\sa-z{LINE_END_HYPHEN}]+|(?<=[a-z]\d))")
_ARABIC_WORD = re.compile("[\u0621-\u06d3]{2,}")
# The gateway would delete control characters, and so move every later page from its offset.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff\uffff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
# Han radicals and compatibility ideographs, and Latin and Arabic presentation forms.
_LOOK_ALIKE = re.compile("[\u2e80-\u2fdf\uf900-\ufdef\ufe70-\ufefc]")
_UNCLEAN = re.compile("[" + "".join(it.pattern[1:-1] for it in (_CONTROL, _SURROGATE, _LOOK_ALIKE)) + "]")
# Unicode gives these radicals no decomposition, though fonts draw them with the ordinary character's glyph.
_RADICALS = dict(
    zip(
        "⺠⻁⻄⻅⻆⻉⻋⻑⻒⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲",
        "民虎西见角贝车長镸长门青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀",
        strict=True,
    )
)
_FONT_SAMPLE = 30
_OF_UNEVEN_WIDTHS = re.compile(r"[A-Za-z]{2}|\d[.,:]\d")
_SYMBOL_BYTE = re.compile("[\uf020-\uf0ff]")
_FONT_FAMILY = re.compile(r"(?:[A-Z]{6}\+)?([^-]*)")
# TeX's bitmap fonts name no characters, so PDFium gives their codes: those of the T1 or the OT1 encoding.
_TEX = {"\x10": "“", "\x11": "”", "\x15": "–", "\x16": "—"}
_TEX |= {"\x1b": "ff", "\x1c": "fi", "\x1d": "fl", "\x1e": "ffi", "\x1f": "ffl"}
_TEX |= {"\x0b": "ff", "\x0c": "fi", "\x0e": "ffi", "\x0f": "ffl"}
_CODE_IN_A_WORD = re.compile(r"[\x01\x03-\x08\x0b\x0c\x0e-\x1f](?:(?=[^\W_])|(?<=[^\W_].))")
_NEIGHBOURS = sorted(range(-8, 9), key=abs)


@dataclass(slots=True, eq=False)
class Word:
    """A word and its place, in points from the top left corner of the upright page."""

    text: str
    left: float
    middle: float
    right: float
    baseline: float
    height: float
    order: int
    """Its number in PDFium's order, which is the order of drawing but for right-to-left text."""
    is_askew: bool
    """It runs in another direction than the page's text."""
    is_monospaced: bool = False


class Characters:
    """`texts` has an entry for each of PDFium's characters. Mending changes entries but never moves them."""

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self.page = page
        self.textpage = page.get_textpage()
        self.handle = self.textpage.raw
        count = self.textpage.count_chars()
        text: str = self.textpage.get_text_range(errors="replace")
        if len(text) != count:  # PDFium left some out, or a character took two places
            codes = (raw.FPDFText_GetUnicode(self.handle, index) for index in range(count))
            text = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
            text = re.sub("\x02", self._hyphen_or, text)
        self.original = text
        self.texts = list(text)
        self._gaps: set[int] = set()
        self._box = raw.FS_RECTF()

    def _hyphen_or(self, found: re.Match[str]) -> str:
        return LINE_END_HYPHEN if raw.FPDFText_IsHyphen(self.handle, found.start()) == 1 else found[0]

    def text(self) -> str:
        return cleaned("\n".join("".join(self.texts).splitlines())).strip()

    def box(self, index: int) -> Box:
        if not calls.get_char_box(self.handle, index, byref(self._box)):
            return 0, 0, 0, 0
        left, top, right, bottom = BOX.unpack(self._box)
        return left, bottom, right, top

    def origin(self, index: int) -> tuple[float, float]:
        x, y = c_double(), c_double()
        calls.get_char_origin(self.handle, index, byref(x), byref(y))
        return x.value, y.value

    def nearest(self, x: float, y: float, across: float, down: float) -> int | None:
        """The character nearest to a point, within a rectangle of that size around it."""
        index: int = raw.FPDFText_GetCharIndexAtPos(self.handle, x, y, across, down)
        return index if 0 <= index < len(self.texts) else None

    def within(self, box: Box) -> range:
        """The consecutive characters that lie in the box."""

        def inside(index: int) -> bool:
            left, bottom, right, top = self.box(index)
            return box[0] <= (left + right) / 2 <= box[2] and box[1] <= (bottom + top) / 2 <= box[3]

        return self._span(box, inside)

    def of_run(self, run: Run) -> range:
        address = bytes(run.handle)
        return self._span(run.box, lambda index: bytes(calls.get_char_object(self.handle, index)) == address)

    def _span(self, box: Box, belongs: Callable[[int], bool]) -> range:
        """Grow a range of characters from the middle of the box. It neither starts nor ends with a space."""
        left, bottom, right, top = box
        near = self.nearest((left + right) / 2, (bottom + top) / 2, right - left + 2, top - bottom + 2)
        text = self.original
        around = () if near is None else (near + step for step in _NEIGHBOURS if 0 <= near + step < len(text))
        seed = next((index for index in around if not text[index].isspace() and belongs(index)), None)
        if seed is None:
            return range(0)
        ends = []
        for indexes in (range(seed - 1, -1, -1), range(seed + 1, len(text))):
            end = seed
            for index in indexes:
                if not text[index].isspace():
                    if not belongs(index):
                        break
                    end = index
            ends.append(end)
        return range(ends[0], ends[1] + 1)

    def mend_arabic(self) -> None:
        """PDFium reverses right-to-left text letter by letter, so also the letters within one ligature."""
        for word in _ARABIC_WORD.finditer(self.original):
            for _, same_glyph in groupby(range(*word.span()), self.origin):
                first, *rest = same_glyph
                letters = self.original[first : first + 1 + len(rest)]
                if rest and (letters not in _arabic_ligatures() or letters[::-1] in _arabic_ligatures()):
                    self.texts[first : first + len(letters)] = reversed(letters)

    def mend_symbols(self) -> None:
        """Office writes a symbol font's signs, such as the µ of "50 µg", as private characters."""
        name = create_string_buffer(128)
        for found in _SYMBOL_BYTE.finditer(self.original):
            raw.FPDFText_GetFontInfo(self.handle, found.start(), name, len(name), None)
            family = _FONT_FAMILY.match(name.value.decode("latin-1"))
            if family and (sign := in_font(found[0], family[1])) != "\ufffd":
                self.texts[found.start()] = sign

    def mend_codes(self) -> None:
        """Decode the control codes within words. An unknown one between digits must not join them."""
        text = self.original
        for found in _CODE_IN_A_WORD.finditer(text):
            index = found.start()
            # A formula's signs have the same codes, but in a font of their own.
            beside = [n for n in (index - 1, index + 1) if 0 <= n < len(text) and text[n].isalnum()]
            if found[0] in _TEX and any(self._font(n) == self._font(index) for n in beside):
                self.texts[index] = _TEX[found[0]]
            elif len(beside) == 2:
                self.texts[index] = "\ufffd"

    def mend_gaps(self) -> None:
        """Acrobat may leap to the next column by letter spacing, so that PDFium reads 8 and 10 as "810"."""
        for found in _FIGURES.finditer(self.original):
            start, stop = found.span()
            start -= self.original[start - 1 : start].isalpha()  # the end of a label
            first, last = self.box(start), self.box(stop - 1)
            is_across = abs(last[0] - first[0]) > abs(last[1] - first[1])
            low, high = (0, 2) if is_across else (1, 3)
            height = first[3 - low] - first[1 - low]
            widest = max(first[high] - first[low], last[high] - last[low], height / 3)
            # Few words are long enough to hold a gap, so few have all their characters measured.
            if abs(last[low] - first[low]) > (stop - start - 1) * widest + height / 3:
                boxes = list(map(self.box, range(start, stop)))
                least = max(box[3 - low] - box[1 - low] for box in boxes) / 2
                for index, (one, other) in enumerate(pairwise(boxes), start):
                    if max(other[low] - one[high], one[low] - other[high]) > least:
                        self.texts[index] += " "
                        self._gaps.add(index + 1)

    def _font(self, index: int) -> bytes:
        return bytes(calls.get_font(calls.get_char_object(self.handle, index)))

    def words(self, turn: int, runs: list[Run]) -> list[Word]:
        """The words, placed as on the page when it is turned `turn` quarter turns clockwise."""
        left, bottom, right, top = self.page.get_bbox()
        # Where the turned page begins, and which way its axes run in the page's own coordinates.
        margin, across = [(left, 1), (bottom, 1), (right, -1), (top, -1)][turn]
        head, down = [(top, -1), (left, 1), (bottom, 1), (right, -1)][turn]
        by_handle = {
            bytes(run.handle): (
                run.size,
                bytes(calls.get_font(run.handle)),
                run.is_slanted or run.turn != turn,
            )
            for run in runs
        }
        words: list[Word] = []
        by_font: dict[bytes, list[Word]] = defaultdict(list)
        evenness: dict[bytes, list[bool]] = defaultdict(list)
        box, x, y, handle = raw.FS_RECTF(), c_double(), c_double(), self.handle
        to_box, to_x, to_y = byref(box), byref(x), byref(y)
        origin, height = x if turn % 2 else y, 1.0
        # A box is its left, top, right and bottom. This gives its sides in the order in which they are read.
        sides = itemgetter(*[(0, 2, 1, 3), (3, 1, 2, 0), (2, 0, 1, 3), (1, 3, 2, 0)][turn])
        for order, (text, start, stop) in enumerate(self._spans_of_words()):
            calls.get_char_box(handle, start, to_box)
            first, first_end, high, low = sides(BOX.unpack(box))
            calls.get_char_box(handle, stop - 1, to_box)
            last_start, last, _, _ = sides(BOX.unpack(box))
            begin, end = across * (first - margin), across * (last - margin)
            if across * (last_start - first) < 0:  # it runs from right to left
                begin, end = across * (last_start - margin), across * (first_end - margin)
            calls.get_char_origin(handle, start, to_x, to_y)
            size, font, is_askew = by_handle.get(bytes(calls.get_char_object(handle, start)), (0, b"", False))
            # Some fonts declare a box several lines tall, and some bitmap fonts a size of almost nothing.
            if (high - low) / 7 < size < 3 * (high - low):
                height = 1.15 * size
            elif high - low > 1:  # or else it is as tall as the word before
                height = high - low
            words.append(
                Word(
                    text, begin, (begin + end) / 2, end, down * (origin.value - head), height, order, is_askew
                )
            )
            by_font[font].append(words[-1])
            if (
                stop - start > 2
                and len(tests := evenness[font]) < _FONT_SAMPLE
                and _OF_UNEVEN_WIDTHS.search(self.original, start, stop)
            ):
                pitch = (end - begin) / (stop - start)
                tests.append(abs(abs(first_end - first) - pitch) < pitch / 30)
        # Few fonts declare a fixed pitch. In those that have one, a word's first letter is of average width.
        even = [font for font, tests in evenness.items() if sum(tests) >= max(2, 0.75 * len(tests))]
        pitches = [_pitch(by_font[font]) for font in even]
        for font, some in by_font.items():
            # A listing's other fonts, such as its italic, may be too rare or too slanted for that test.
            if font in even or any(_has_pitch(some[:_FONT_SAMPLE], pitch) for pitch in pitches):
                for word in some:
                    word.is_monospaced = True
        _lower_raised_words(words)
        return words

    def _spans_of_words(self) -> list[tuple[str, int, int]]:
        """Each word as mended, with the range of its characters."""
        texts, original = self.texts, self.original
        is_mended = "".join(texts) != original or "" in texts
        outline = "".join([text[:1] or "_" for text in texts]) if is_mended else original
        spans = [found.span() for found in _WORD.finditer(outline)]
        if self._gaps:
            cuts = (
                [start, *sorted(self._gaps.intersection(range(start, stop))), stop] for start, stop in spans
            )
            spans = [span for places in cuts for span in pairwise(places)]
        words = ["".join(texts[start:stop]) if is_mended else original[start:stop] for start, stop in spans]
        if is_mended or _UNCLEAN.search("".join(words)):
            words = [cleaned(word).strip() for word in words]
        return [(word, *span) for word, span in zip(words, spans, strict=True) if word]


def _lower_raised_words(words: list[Word]) -> None:
    """Put a raised word, such as a footnote's number, on the line of the word beside it."""
    for word in [word for word in words if word.text[0] == "^"]:
        for other in words[max(0, word.order - 1) : word.order + 2]:
            gap = max(word.left - other.right, other.left - word.right)
            if 0 < other.baseline - word.baseline < 0.7 * other.height and gap < other.height:
                word.baseline = other.baseline
                break


def _pitch(words: list[Word]) -> float:
    """The usual width of a character, as a share of its height."""
    return median((word.right - word.left) / word.height / len(word.text) for word in words[:_FONT_SAMPLE])


def _has_pitch(words: list[Word], pitch: float) -> bool:
    errors = (abs((word.right - word.left) / word.height - len(word.text) * pitch) for word in words)
    return abs(_pitch(words) - pitch) < pitch / 30 and fmean(error < pitch / 4 for error in errors) > 0.85


def cleaned(text: str) -> str:
    if not _UNCLEAN.search(text):
        return text
    if _SURROGATE.search(text):
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _CONTROL.sub("", text)
    return _LOOK_ALIKE.sub(
        lambda found: _RADICALS.get(found[0]) or unicodedata.normalize("NFKC", found[0]), text
    )


@cache
def _arabic_ligatures() -> frozenset[str]:
    """The sequences that Unicode has a ligature for. PDFium splits such a character in the right order."""
    codes = (*range(0xFC00, 0xFDFC), *range(0xFEF5, 0xFEFD))
    return frozenset(unicodedata.normalize("NFKC", chr(code)) for code in codes)
