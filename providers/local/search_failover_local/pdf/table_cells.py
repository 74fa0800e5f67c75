"""Divides the words of one table into columns and rows, by its rules and by the gaps in its text."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate, groupby, pairwise
from statistics import median
from typing import NamedTuple

from search_failover_local.pdf.characters import LINE_END_HYPHEN, Word
from search_failover_local.pdf.lines import BULLETS, Line, is_wrapped, line_text, lines_of, one_line
from search_failover_local.pdf.rules import Area, Rule, Rules

NUMBER = re.compile(r"[-+−–(\[<>≤≥~±$€£¥ ]*\.?\d[\d.,' ]*[%)\]*†‡kKMB ]*(?:\^\S+)?")
YEAR = re.compile(r"\(?(?:19|20)\d\d\)?")
_PREFIX = re.compile(f"[$€£¥{BULLETS}\ue000-\uf8ff]")
_LEADER = re.compile(r"\.{4,}$")
_MOST_HEADER_LINES = 6


class Phrase(NamedTuple):
    """Words of one line that are only a space apart."""

    words: Line
    left: float
    right: float

    @property
    def text(self) -> str:
        return line_text(self.words)

    @property
    def is_number(self) -> bool:
        return bool(NUMBER.fullmatch(self.text))


class Table(NamedTuple):
    words: list[Word]
    rows: list[list[str]]
    words_by_row: list[list[Word]]
    borders: list[float]
    """Where each column after the first begins."""
    run_on: float
    """The share of its lines that run from the first column into the next."""

    def markdown(self) -> str:
        lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in self.rows]
        lines.insert(1, "|" + " --- |" * len(self.rows[0]))
        return "\n".join(lines)


class _Line(NamedTuple):
    baseline: float
    height: float
    cells: dict[int, Line]
    """The words of each column. A phrase that spans columns is in the first."""
    spans: dict[int, int]
    """For the first column of each phrase that spans several, its last."""

    @property
    def middle(self) -> float:
        return self.baseline - self.height / 4


def phrases_of(line: Line, down: list[Rule]) -> list[Phrase]:
    y = line[0].baseline - line[0].height / 4
    rules = sorted(rule.at for rule in down if rule.start <= y <= rule.end)
    groups = [[line[0]]]
    for before, word in pairwise(line):
        gap = (word.left - before.right) / min(word.height, before.height)
        if gap <= 0.3 and not rules:
            groups[-1].append(word)
            continue
        are_numbers = gap > 0.35 and NUMBER.fullmatch(before.text) and NUMBER.fullmatch(word.text)
        # Neighbours that were not drawn one after the other are in different cells.
        is_out_of_turn = gap > 0.3 and abs(word.order - before.order) > 1
        is_apart = (gap > 0.62 or are_numbers or is_out_of_turn) and not _PREFIX.fullmatch(before.text)
        if is_apart or bisect(rules, before.middle) != bisect(rules, word.middle):
            groups.append([])
        groups[-1].append(word)
    return list(map(_phrase, groups))


def _phrase(words: Line) -> Phrase:
    return Phrase(words, words[0].left, words[-1].right)


def area_of(words: list[Word]) -> Area:
    return Area(
        min([word.left for word in words]),
        min([word.baseline - word.height / 2 for word in words]),
        max([word.right for word in words]),
        max([word.baseline for word in words]),
    )


def table_of(words: list[Word], rules: Rules) -> Table:
    area = area_of(words)
    rules = rules.inside(area)
    phrases = _cut_at_margins([phrases_of(_without_leaders(line), rules.down) for line in lines_of(words)])
    borders = _borders(phrases, rules.down, area)
    lines = [_in_columns(line, borders) for line in phrases]
    count = len(borders) + 1
    rows = _rows(lines, rules, area)
    cells = [[[word for line in row for word in line.cells.get(n, ())] for n in range(count)] for row in rows]
    edges = [area.left, *borders, area.right]
    middles = [(left + right) / 2 for left, right in pairwise(edges)]
    if rules.down:
        _join_tall_cells(cells, rows, rules.across, middles)
    texts = [[one_line(lines_of(cell)) for cell in row] for row in cells]
    for row, row_texts in zip(rows[:2], texts[:-1], strict=False):
        _repeat_wide_headings(row, row_texts, rules, middles)
        if all(row_texts[1:]) and len(set(row_texts)) == count:
            break  # each column has its own heading, so the next row holds values
    texts = [[re.sub(f"{LINE_END_HYPHEN}$", "-", text) for text in row] for row in texts if any(row)]
    texts = [[_LEADER.sub("", label) or label, *rest] for label, *rest in texts]
    by_row = [[word for cell in row for word in cell] for row in cells if any(row)]
    return Table(words, texts, by_row, borders, sum(0 in line.spans for line in lines) / len(lines))


def _without_leaders(line: Line) -> Line:
    """The dots that lead from a label to its value line up, and would be taken for columns."""
    if all(word.text != "." for word in line):
        return line
    kept: Line = []
    for are_dots, group in groupby(line, lambda word: not word.text.strip(".")):
        words = list(group)
        is_leader = (
            are_dots and len(words) > 3 and words[-1].left - words[0].left < len(words) * words[0].height
        )
        kept += [] if is_leader and kept else words
    return kept


def _cut_at_margins(lines: list[list[Phrase]]) -> list[list[Phrase]]:
    """A full cell may touch the next, whose text then begins exactly where that of other lines does."""
    starts = Counter(round(2 * phrase.left) for line in lines for phrase in line)
    margins = {start for start, count in starts.items() if count > max(1, len(lines) / 6)}

    def cut(words: Line) -> Iterator[Phrase]:
        cuts = [n for n, word in enumerate(words) if n and round(2 * word.left) in margins]
        return (_phrase(words[start:stop]) for start, stop in pairwise([0, *cuts, len(words)]))

    return [[part for phrase in line for part in cut(phrase.words)] for line in lines]


def _borders(lines: list[list[Phrase]], down: list[Rule], area: Area) -> list[float]:
    """A column begins at each rule, and in each gap that divides more lines than run across it."""
    ruled = sorted(
        {rule.at for rule in down if rule.end - rule.start > min(20, (area.bottom - area.top) / 2)}
    )
    edges = sorted((x, step) for line in lines for it in line for x, step in ((it.left, 1), (it.right, -1)))
    crossings: dict[float, int] = {}
    depth = 0
    for (x, step), (next_x, next_step) in pairwise(edges):
        depth += step
        if step < 0 < next_step and next_x - x > 0.2 and not any(x - 2 <= at <= next_x + 2 for at in ruled):
            crossings[(x + next_x) / 2] = depth
    borders = list(ruled)
    for x in sorted(crossings, key=crossings.__getitem__):
        place = bisect(borders, x)
        left, right = [area.left - 1, *borders][place], [*borders, area.right + 1][place]
        # A phrase belongs to this column if it lies mostly inside it.
        inside = [[it for it in line if left < (it.left + it.right) / 2 < right] for line in lines]
        before = {n for n, line in enumerate(inside) if line and line[0].right < x}
        after = {n for n, line in enumerate(inside) if line and line[-1].left > x}
        parted = len(before & after)
        if ruled:
            is_border = parted > max(2, 2 * crossings[x], 0.6 * sum(map(bool, inside)))
        else:
            is_border = parted > crossings[x] or (not crossings[x] and min(len(before), len(after)) > 1)
        if is_border:
            borders.insert(place, x)
    used = {bisect(borders, (it.left + it.right) / 2) for line in lines for it in line}
    return [x for number, x in enumerate(borders, 1) if number in used and number > min(used)]


def _in_columns(phrases: list[Phrase], borders: list[float]) -> _Line:
    cells: dict[int, Line] = defaultdict(list)
    spans = {}
    for phrase in phrases:
        slack = min(phrase.words[0].height, (phrase.right - phrase.left) / 2)
        first, last = bisect(borders, phrase.left + slack), bisect(borders, phrase.right - slack)
        columns = [bisect(borders, word.middle) for word in phrase.words]
        starts = [n for n in range(1, len(columns)) if columns[n] != columns[n - 1]]
        if starts and all(NUMBER.fullmatch(phrase.words[n].text) for n in starts) and len(phrases) > 1:
            # A long label or a wide number has come within a space of the next column's number.
            for column, word in zip(columns, phrase.words, strict=True):
                cells[column].append(word)
            continue
        cells[first] += phrase.words
        if last > first:
            spans[first] = last
    widest = max(phrases, key=lambda phrase: phrase.right - phrase.left).words[0]
    return _Line(widest.baseline, widest.height, dict(cells), spans)


def _rows(lines: list[_Line], rules: Rules, area: Area) -> list[list[_Line]]:
    width = area.right - area.left
    dividers = sorted(rule.at for rule in rules.across if rules.down or rule.end - rule.start > width / 8)
    shaded = [rule.at for rule in rules.shading if rule.end - rule.start > 0.8 * width]
    # A few shaded rows are highlights, and a word processor shades each line of a cell by itself.
    if len(dividers) < 2 and (len(shaded) == 1 or len(lines) / 5 < len(shaded) < len(lines) - 1):
        dividers = sorted(dividers + shaded)
    by_band: dict[int, list[_Line]] = defaultdict(list)
    for line in lines:
        by_band[bisect(dividers, line.middle)].append(line)
    bands = list(by_band.values())
    is_ruled = len(bands) > 3 or (len(bands) > 1 and bool(rules.down) and not any(map(_has_records, bands)))
    widths: dict[int, float] = defaultdict(float)
    for line in lines:
        for column in line.cells.keys() - line.spans.keys():
            widths[column] = max(widths[column], line.cells[column][-1].right - line.cells[column][0].left)
    rows = []
    for band in bands:
        is_header = band is bands[0] and len(bands) > 1 and len(band) <= _MOST_HEADER_LINES
        if _has_records(band) or not (is_header or (is_ruled and not _has_whole_lines(band, widths))):
            rows += _unruled_rows(band, widths)
        elif is_header:
            rows += _header_rows(band)
        else:
            rows.append(band)
    return rows


def _numbers(line: _Line) -> set[int]:
    return {column for column, words in line.cells.items() if NUMBER.fullmatch(line_text(words))}


def _has_records(band: list[_Line]) -> bool:
    """Whether lines between two rules are rows of their own: numbers stand under numbers, with labels."""
    seen: set[int] = set()
    for line in band:
        numbers = {n for n in _numbers(line) if not line.cells[n][0].text.startswith(("(", "["))}
        if numbers & seen and (min(line.cells) == 0 or len(band) > 3) and len(line.cells) > 1:
            return True
        seen |= numbers
    labelled = [line for line in band if 0 in line.cells and not line.cells[0][0].text[0].islower()]
    columns = {column for line in band for column in line.cells}
    return len(labelled) > 3 and sum(line.cells.keys() == columns for line in labelled) > 0.9 * len(labelled)


def _has_whole_lines(band: list[_Line], widths: dict[int, float]) -> bool:
    """Whether lines between two rules are drawn one after the other, and end before their cells are full."""
    separate = sum(
        len(stacked := above.cells.keys() & below.cells.keys()) > 1
        and _is_drawn_after(below, above.cells)
        and not all(is_wrapped(above.cells[n], below.cells[n], widths[n]) for n in stacked)
        for above, below in pairwise(band)
    )
    return separate >= len(band) / 2


def _is_drawn_after(line: _Line, above: dict[int, Line]) -> bool:
    return line.cells[min(line.cells)][0].order > above[max(above)][-1].order


def _header_rows(band: list[_Line]) -> list[list[_Line]]:
    """A heading that spans columns gets a row above the headings of those columns."""
    wide = [n for n, line in enumerate(band[:-1]) if line.spans]
    return [band[: wide[-1] + 1], band[wide[-1] + 1 :]] if wide else [band]


def _unruled_rows(band: list[_Line], widths: dict[int, float]) -> list[list[_Line]]:
    """Start a row at each line that does not continue the cells above it."""
    steps = [below.baseline - above.baseline for above, below in pairwise(band)]
    height = median(line.height for line in band)
    # Within a cell, lines are set closer than they are from one row to the next.
    leading = min(_leadings(band), default=0)
    is_padded = leading < 1.3 * height and any(step > leading + max(1, 0.08 * height) for step in steps)
    rows = [[band[0]]]
    breaks = _breaks_in_drawing(band)
    for number, (line, step) in enumerate(zip(band[1:], steps, strict=True), 1):
        above = {column: words for before in rows[-1] for column, words in before.cells.items()}
        stacked = [column for column in line.cells if column in above]
        are_values = any(_are_two_values(above[n], line.cells[n]) for n in stacked)
        if breaks and number not in breaks and not are_values:
            continues = True
        elif breaks and len(above) > 1 and (len(line.cells) > 1 or number + 1 not in breaks):
            continues = False
        elif step < 0.75 * height:
            continues = True
        elif (
            step > 1.6 * height
            or (is_padded and step > leading + max(1, 0.08 * height))
            or are_values
            or rows[-1][-1].spans
        ):
            continues = False
        else:
            continues = _continues(line, above, widths, is_padded)
        if continues:
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def _breaks_in_drawing(band: list[_Line]) -> set[int]:
    """The lines before which all that is above has been drawn, if the table is drawn one cell at a time.

    The lines of such a row are drawn out of turn, which is the surest sign that they belong together.
    """
    orders = [[word.order for words in line.cells.values() for word in words] for line in band]
    latest = list(accumulate(map(max, orders), max))
    earliest = list(accumulate(map(min, reversed(orders)), min))[::-1]
    breaks = {number for number in range(1, len(band)) if latest[number - 1] < earliest[number]}
    return breaks | {len(band)} if len(band) / 10 < len(breaks) < len(band) - 1 else set()


def _leadings(band: list[_Line]) -> list[float]:
    """The distance from each line of a column to the next."""
    last: dict[int, float] = {}
    steps = []
    for line in band:
        steps += [line.baseline - last[column] for column in line.cells if column in last]
        last |= dict.fromkeys(line.cells, line.baseline)
    return [step for step in steps if step > 0.7 * band[0].height]


def _are_two_values(above: Line, below: Line) -> bool:
    upper, lower = line_text(above), line_text(below)
    return bool(NUMBER.fullmatch(lower) and (NUMBER.fullmatch(upper) or not YEAR.fullmatch(lower)))


def _continues(line: _Line, above: dict[int, Line], widths: dict[int, float], is_padded: bool) -> bool:
    """Whether a line that is set close under a row is more of that row's text."""
    stacked = [column for column in line.cells if column in above]
    wraps = all(is_wrapped(above[n], line.cells[n], widths[n]) for n in stacked)
    if len(stacked) > (2 if wraps else 1) and _is_drawn_after(line, above):
        return False  # the lines of one row would have been drawn cell by cell
    if 0 not in line.cells or 0 not in above:
        return not _numbers(line) or 0 not in above or len(above) == 1
    start = line.cells[0][0].text[0]
    runs_on = (start.islower() or start in "(&") and not above[0][0].text[0].islower()
    if runs_on or above[0][-1].text.endswith((LINE_END_HYPHEN, ",", "/", "&")):
        return wraps or len(stacked) == 1
    return wraps and is_padded and len(line.cells) < len(above) and len(line.cells) > 1


def _join_tall_cells(
    cells: list[list[Line]], rows: list[list[_Line]], across: list[Rule], middles: list[float]
) -> None:
    """Where the rule between two rows skips a column, the cell spans both. Its text goes in the first."""
    for number in range(len(rows) - 1, 0, -1):
        top, bottom = rows[number - 1][-1].middle, rows[number][0].middle
        between = [rule for rule in across if top < rule.at < bottom]
        for column, x in enumerate(middles if between else ()):
            upper, lower = cells[number - 1][column], cells[number][column]
            are_values = upper and lower and NUMBER.fullmatch(lower[0].text)
            if not are_values and not any(rule.covers(x) for rule in between):
                upper += lower
                lower.clear()


def _repeat_wide_headings(row: list[_Line], texts: list[str], rules: Rules, middles: list[float]) -> None:
    """Markdown has no wide cells, so a heading over several columns is written above each of them."""
    for line in row:
        ruled = sorted(rule.at for rule in rules.down if rule.start <= line.middle <= rule.end)
        under = [rule for rule in rules.across if 0 < rule.at - row[-1].baseline < line.height]
        for column, words in line.cells.items():
            x = words[0].middle
            short = next((it for it in under if it.covers(x) and not it.covers(middles[0])), None)
            if ruled:
                span = [n for n, middle in enumerate(middles) if bisect(ruled, middle) == bisect(ruled, x)]
            elif short:
                span = [n for n, middle in enumerate(middles) if short.covers(middle)]
            else:
                span = list(range(column, line.spans.get(column, column) + 1))
            if 0 not in span and len({texts[n] for n in span} - {""}) == 1:
                texts[span[0] : span[-1] + 1] = [max(texts[n] for n in span)] * len(span)
