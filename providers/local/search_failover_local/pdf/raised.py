"""Finds raised and lowered text in a PDF, so that ten to the sixth does not read as 106."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from pypdfium2 import raw  # type: ignore[import-untyped]

from search_failover_local.pdf.characters import Characters
from search_failover_local.pdf.objects import Run
from search_failover_local.typography import lowered, raised

_MOST_ON_A_PAGE = 500
_LONGEST = 30
# These sit high by their nature, or mean the same on the line.
_NEEDS_NO_MARK = re.compile("[®™©°◦′″'’*∗†‡¹²³⁰-⁹ ]+")


class _Script(NamedTuple):
    """Consecutive runs that are all raised, or all lowered."""

    runs: list[Run]
    raised: bool
    after_base: bool
    before_base: bool
    under: bool = False
    """It lies below the script before it, as an index does under an exponent."""


def mark_raised_text(characters: Characters, runs: list[Run]) -> None:
    """Write raised text as HTML's `<sup>` is written, `10^6`, and keep lowered text on its line."""
    texts, previous = characters.texts, range(0)
    for script in islice(_scripts(runs), _MOST_ON_A_PAGE):
        first, last = characters.of_run(script.runs[0]), characters.of_run(script.runs[-1])
        span = range(first.start, last.stop) if first and last else range(0)
        if 0 < len(span) <= _LONGEST:
            _rejoin_line(characters, span, script)
            text = "".join(texts[span.start : span.stop])
            before = "".join(texts[max(0, span.start - 3) : span.start])
            after = "".join(texts[span.stop : span.stop + 3])
            if not text.strip() or _NEEDS_NO_MARK.fullmatch(text):
                pass
            elif script.raised:
                _replace(texts, span, raised(text, after))
            elif script.under and previous:
                # A rule between the two makes them a fraction.
                is_fraction = script.runs[0].follows_shape
                texts[span.start] = ("/" if is_fraction else "_") + texts[span.start]
                texts[previous.stop : span.start] = [""] * (span.start - previous.stop)
                if is_fraction:
                    texts[previous.start] = texts[previous.start].replace("^", " " * bool(previous.start), 1)
            else:
                _replace(texts, span, lowered(text, before, after))
        previous = span


def _replace(texts: list[str], span: range, written: str) -> None:
    """Put the signs that `written` has around the span's text, and leave each character in its place."""
    before, _, after = written.rpartition("".join(texts[span.start : span.stop]))
    texts[span.start] = before + texts[span.start]
    texts[span[-1]] += after


def _rejoin_line(characters: Characters, span: range, script: _Script) -> None:
    """PDFium takes the change of baseline for a new line. Put a space there only if the page has a gap."""
    text, texts = characters.original, characters.texts
    for index in span:
        if text[index].isspace() and raw.FPDFText_IsGenerated(characters.handle, index) == 1:
            texts[index] = ""
    for at, applies in ((span.start - 2, script.after_base), (span.stop, script.before_base)):
        if applies and at > 0 and text[at : at + 2] == "\r\n" and at + 2 < len(text):
            one, other = characters.box(at - 1), characters.box(at + 2)
            gap = max(other[0] - one[2], one[0] - other[2], other[1] - one[3], one[1] - other[3])
            spaced = text[at - 1].isspace() or text[at + 2].isspace()
            texts[at : at + 2] = [" " * (gap > script.runs[0].size / 4 and not spaced), ""]


def _scripts(runs: list[Run]) -> Iterator[_Script]:
    runs = [run for run in runs if run.end > run.start]
    index = 0
    while index < len(runs) - 1:
        base, following = runs[index], runs[index + 1]
        index += 1
        if _is_shifted(following, base) and -0.15 < (following.start - base.end) / base.size < 0.6:
            stop = index + 1
            while stop < len(runs) and _continues(runs[stop], runs[stop - 1], base):
                stop += 1
            goes_on = stop < len(runs) and abs(runs[stop].baseline - base.baseline) < base.size / 5
            yield from _split(runs[index:stop], base, goes_on)
            index = stop
        elif _is_shifted(base, following) and -0.15 < (following.start - base.end) / following.size < 0.6:
            # A footnote's number, or an isotope's, comes before the text that it belongs to.
            first = index - 1
            while first > max(0, index - 4) and _continues(runs[first], runs[first - 1], following):
                if not _is_shifted(runs[first - 1], following):
                    break
                first -= 1
            if base.baseline > following.baseline:
                yield _Script(runs[first:index], raised=True, after_base=False, before_base=True)


def _split(runs: list[Run], base: Run, goes_on: bool) -> Iterator[_Script]:
    start = 0
    for stop in range(1, len(runs) + 1):
        is_raised = runs[start].baseline > base.baseline
        if stop == len(runs) or (runs[stop].baseline > base.baseline) != is_raised:
            under = start > 0 and not is_raised
            yield _Script(runs[start:stop], is_raised, True, goes_on or stop < len(runs), under)
            start = stop


def _is_shifted(run: Run, base: Run) -> bool:
    """Whether the run is smaller than `base` and a little off its baseline. A drop cap is far larger."""
    if not 0.45 * base.size < run.size <= 1.01 * base.size or run.turn != base.turn:
        return False
    rise = (run.baseline - base.baseline) / base.size
    if run.size > 0.92 * base.size:
        return 0.28 < rise < 0.55 and run.end - run.start < 2 * run.size and run.start > base.start
    return 0.18 < rise < 0.7 or -0.45 < rise < -0.07


def _continues(run: Run, previous: Run, base: Run) -> bool:
    return _is_shifted(run, base) and -4 * base.size < run.start - previous.end < base.size / 2
