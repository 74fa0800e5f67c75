"""Finds the tables on a PDF page. A wrong table looks surer than plain text does, so each one is checked."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from itertools import chain, groupby, pairwise, takewhile
from math import inf
from statistics import median

from search_failover_local.pdf.characters import Word
from search_failover_local.pdf.lines import Line, line_text, lines_of
from search_failover_local.pdf.rules import TOUCHING, Area, Rule, Rules
from search_failover_local.pdf.table_cells import NUMBER, YEAR, Table, area_of, phrases_of, table_of

_MARKER = re.compile(r"[^\w\s]|\(?\w{1,2}[.)]|\[\w+\]|\^\d+")
_CAPTION = re.compile(r"(?:Table|Figure|Fig\.|Source|Notes?|Exhibit)\b", re.IGNORECASE)
_SECTION = re.compile(r"\d+(?:\.\d+)+\.?")
_DIGIT = re.compile(r"\d")
_LEADER = re.compile(r"(?:\. ?){5}")
_MOST_CANDIDATES = 40


def find_tables(words: list[Word], suspected: list[list[Word]], code: set[Word], rules: Rules) -> list[Table]:
    """Try the surest signs first. `suspected` has the words of each table that the layout library saw."""
    tables: list[Table] = []
    free = words

    def keep(table: Table) -> None:
        nonlocal free
        tables.append(table)
        taken = set(table.words)
        free = [word for word in free if word not in taken]

    grids = sorted(rules.grids(), key=lambda grid: len(grid.down), reverse=True)
    for grid in grids[:_MOST_CANDIDATES]:
        inside = _inside(free, grid.area())
        if inside and _is_grid(grid, inside) and _is_table(table := table_of(inside, grid), is_ruled=True):
            keep(table)
    prose = [word for word in free if word not in code]
    areas = list(_between_rules(prose, rules.across, rules))
    if rules.shading:
        areas += _between_rules(prose, rules.across + rules.shading, rules)
    areas += [*_drawn_in_rows(prose), *map(area_of, suspected)]
    areas += _lines_of_numbers(prose, rules)
    tried: set[tuple[Word, ...]] = set()
    for area in areas[:_MOST_CANDIDATES]:
        if (inside := _inside(free, area)) and tuple(inside) not in tried:
            tried.add(tuple(inside))
            table = _grown(table_of(_with_labels(inside, free), rules), free, rules)
            if len(labelled := _with_labels(table.words, free)) > len(table.words):
                table = table_of(labelled, rules)
            table = _trimmed(table, rules)
            is_listing = len(code.intersection(table.words)) > 0.75 * len(table.words)
            if not is_listing and _is_table(table, is_ruled=False):
                keep(table)
    return _with_headers_joined(tables, rules)


def _with_headers_joined(tables: list[Table], rules: Rules) -> list[Table]:
    """A header that is set apart from its rows is found as a table of its own, and would leave them none."""
    joined: list[Table] = []
    for table in sorted(tables, key=lambda table: area_of(table.words).top):
        if joined and _is_header_of(joined[-1], table):
            whole = table_of(joined[-1].words + table.words, rules)
            if len(whole.borders) == len(table.borders):
                joined[-1] = whole
                continue
        joined.append(table)
    return joined


def _is_header_of(upper: Table, lower: Table) -> bool:
    above, below, height = area_of(upper.words), area_of(lower.words), lower.words[0].height
    is_over = above.left > below.left - height and above.right < below.right + 3 * height
    upper_values, first_values = (
        [cell for cell in cells if NUMBER.fullmatch(cell) and not YEAR.fullmatch(cell)]
        for cells in (chain(*upper.rows), lower.rows[0])
    )
    return is_over and 0 < below.top - above.bottom < 2 * height and bool(first_values) and not upper_values


def _inside(words: list[Word], area: Area) -> list[Word]:
    left, top, right, bottom = area
    return [it for it in words if top <= it.baseline - it.height / 4 <= bottom and left <= it.middle <= right]


def _is_grid(grid: Rules, words: list[Word]) -> bool:
    """Whether rules divide the words both ways. A chart's lines run through its labels, or miss them."""
    inner = grid.inside(area_of(words))
    if not inner.down or not inner.across:
        return False
    struck = sum(
        any(
            word.left + 2 < rule.at < word.right - 2 and rule.start < word.baseline < rule.end
            for rule in inner.down
        )
        for word in words
    )
    return struck <= len(words) / 15


def _between_rules(words: list[Word], edges: list[Rule], rules: Rules) -> Iterator[Area]:
    """Areas between horizontal rules of one width, in which the lines are divided into columns."""
    remaining = sorted(rule for rule in edges if rule.end - rule.start > 60)
    while remaining:
        first = remaining[0]
        same = [
            it for it in remaining if max(abs(it.start - first.start), abs(it.end - first.end)) < 2 * TOUCHING
        ]
        remaining = [rule for rule in remaining if rule not in same]
        bands = [Area(first.start, upper.at, first.end, lower.at) for upper, lower in pairwise(same)]
        bands = [band for band in bands if band.bottom - band.top > 2 * TOUCHING]
        for is_divided, group in groupby(bands, lambda band: _is_divided(words, band, rules)):
            run = list(group)
            area = run[0]._replace(bottom=run[-1].bottom)
            if is_divided and (len(run) > 1 or any(_lines_of_numbers(_inside(words, area), rules))):
                yield area


def _is_divided(words: list[Word], band: Area, rules: Rules) -> bool:
    if any(it.start < band.left - 8 or it.end > band.right + 8 for it in rules.inside(band).across):
        return False  # another table's rule
    words = _inside(words, band._replace(left=band.left - 40, right=band.right + 40))
    if any(word.left < band.left - 8 or word.right > band.right + 8 for word in words):
        across = (it for line in lines_of(words) for it in phrases_of(line, []))
        if any(it.left + 8 < edge < it.right - 8 for it in across for edge in (band.left, band.right)):
            return False  # the text between two tables
    words = _inside(words, band)
    lines = lines_of(words)
    if not lines or any(
        _CAPTION.match(line[0].text) and len(phrases_of(line, [])) < 3
        for line in lines[:: max(len(lines) - 1, 1)]
    ):
        return False
    area = area_of(words)
    is_divided = len(lines) == 1
    for line in lines:
        first, *rest = phrases_of(line, rules.down)
        if not rest and len(line) > 7 and first.right - first.left > 0.85 * (area.right - area.left):
            return False  # prose
        is_divided |= bool(rest)
    return is_divided


def _drawn_in_rows(words: list[Word]) -> Iterator[Area]:
    """Areas that are drawn cell by cell, in three or more rows with the same gap after their first cell.

    Prose in columns is drawn a whole column at a time.
    """
    run: list[Word] = []
    count, gap = 0, (-inf, inf)
    rows = _rows_as_drawn(words)
    rows.append([[]])  # ends the last run
    for first, *rest in rows:
        others = [word for cell in rest for word in cell]
        if not (others or run):
            continue
        edge = min((word.left for word in others), default=-inf)
        # The text before the table seems to be the start of its first cell.
        label = _left_of(edge, first) if others else []
        own = max((word.right for word in label), default=inf), edge
        is_near = (
            bool(run and label)
            and 0 < area_of(label + others).top - area_of(run[-200:]).bottom < 3 * run[0].height
        )
        if is_near and max(gap[0], own[0]) + 1 < min(gap[1], own[1]):
            count, gap = count + 1, (max(gap[0], own[0]), min(gap[1], own[1]))
        elif not (is_near and label[0].left > gap[0]):  # a row may have no first cell
            if count > 2:
                yield area_of(run)
            top = min((word.baseline - word.height for word in others), default=inf)
            run, count, gap, label = [], 1, own, [word for word in label if word.baseline > top]
        run += label + others if label else []


def _left_of(edge: float, words: list[Word]) -> list[Word]:
    """The last lines, as far back as they all end before the edge."""
    lines = takewhile(lambda line: line[-1].right < edge, reversed(lines_of(words)))
    return [word for line in lines for word in line]


def _rows_as_drawn(words: list[Word]) -> list[list[list[Word]]]:
    """A cell ends where the drawing jumps to the right, and a row where it returns to the left."""
    rows = [[words[:1]]]
    right = 0.0
    for before, word in pairwise(words):
        step = (word.baseline - before.baseline) / word.height
        if abs(step) < 0.4:
            is_next_cell = word.left - before.right > 0.62 * word.height
        else:
            is_next_cell = word.left > (before.right if step < 0 else right)
        if is_next_cell:
            rows[-1].append([])
        elif step < -0.4 or (step > 0.4 and len(rows[-1]) > 1 and word.left < rows[-1][-2][-1].right):
            rows.append([[]])
        right = max(right, word.right) if rows[-1][-1] else word.right
        rows[-1][-1].append(word)
    return rows


def _lines_of_numbers(words: list[Word], rules: Rules) -> Iterator[Area]:
    """Areas of three or more lines in a row that each have a label and numbers that stand apart."""
    run: list[Line] = []
    for line in [*lines_of(words), []]:
        phrases = phrases_of(line, rules.down) if _DIGIT.search("".join([it.text for it in line[1:]])) else []
        is_record = len(phrases) > 2 and any(it.is_number for it in phrases[1:])
        is_record = is_record and all(len(it.words) < 8 for it in phrases)
        if run and not (line and line[0].baseline - run[-1][0].baseline < 3.5 * line[0].height):
            if len(run) > 2:
                yield area_of([word for record in run for word in record])
            run = []
        if is_record:
            run.append(line)


def _with_labels(inside: list[Word], words: list[Word]) -> list[Word]:
    """Add a column of labels on the left, which the layout library may have taken for a column of prose."""
    area = area_of(inside)
    if not (beside := lines_of(_inside(words, Area(0, area.top - 1, area.left, area.bottom)))):
        return inside
    rows = lines_of(inside)
    labels = [phrases_of(line, [])[-1] for line in beside]
    level = [
        label
        for label in labels
        if any(abs(row[0].baseline - label.words[0].baseline) < 1 for row in rows) and label.right < area.left
    ]
    is_numbers = sum(bool(NUMBER.fullmatch(row[0].text)) for row in rows) > len(rows) / 2
    starts = {row[0].order for row in rows if NUMBER.fullmatch(row[0].text)}
    drawn_before = sum(label.words[-1].order + 1 in starts and len(label.words) < 8 for label in level)
    belonging = len(level) if is_numbers and len(level) >= 0.7 * len(rows) else drawn_before
    if belonging >= max(2, 0.7 * len(labels)):
        return inside + [word for label in labels for word in label.words if label.right < area.left]
    return inside


def _grown(table: Table, words: list[Word], rules: Rules) -> Table:
    """Add the lines above and below that keep to the table's columns, such as a header that was missed."""
    area, taken = area_of(table.words), set(table.words)
    own = lines_of(table.words)
    height = median(word.height for word in table.words)
    reach = max([1.6 * height, *(b[0].baseline - a[0].baseline for a, b in pairwise(own))]) + height / 3
    lines = lines_of([word for word in words if word not in taken])
    above = [line for line in reversed(lines) if line[0].baseline < area.top]
    below = [line for line in lines if line[0].baseline > area.bottom + height / 3]
    added: list[Word] = []
    for outward, baseline in ((above, own[0][0].baseline), (below, own[-1][0].baseline)):
        for line in outward:
            phrases = [
                it
                for it in phrases_of(line, rules.down)
                if it.right > area.left - height and it.left < area.right + height
            ]
            if not phrases:
                continue
            step = abs(phrases[0].words[0].baseline - baseline)
            spans = [
                (bisect(table.borders, it.left + height), bisect(table.borders, it.right - height))
                for it in phrases
            ]
            crossing = [first for first, last in spans if last > first]
            if len(phrases) > 1:
                fits = step < min(reach, 3.5 * height) and not (
                    crossing and (outward is below or 0 in crossing)
                )
            else:
                is_heading = outward is above and spans[0][0] > 0 and step < min(reach, 3.5 * height)
                fits = (step < 1.25 * height or is_heading) and not crossing
            is_sparse = 2 * len(phrases) <= len(table.borders) + 1
            if (
                not fits
                or (is_sparse and outward is below and _is_closed(area, line[0].baseline, rules))
                or (is_sparse and phrases[0].left < area.left - 2 * height)
                or (_CAPTION.match(phrases[0].text) and len(phrases) < 3)
                or len({first for first, _ in spans}) < min(2, len(spans))
            ):
                break
            added += (word for phrase in phrases for word in phrase.words)
            baseline = phrases[0].words[0].baseline
    return table_of(table.words + added, rules) if added else table


def _trimmed(table: Table, rules: Rules) -> Table:
    """Leave out the heading or the end of a paragraph above a table, and the page's number below it."""
    rows, by_row = table.rows, table.words_by_row
    height = median(word.height for word in table.words)
    outside: set[Word] = set()
    for row, words in zip(rows[:-1], by_row, strict=False):
        first, *others = filter(None, row)
        ends_sentence = not others and first[-1] in ".:" and (first[0].islower() or len(words) > 7)
        is_heading = _SECTION.fullmatch(first) and len(others) == 1 and words[0].height > 1.1 * height
        if not (ends_sentence or is_heading):
            break
        outside.update(words)
    last, *beside = by_row[-1]
    is_lone_number = len(rows) > 2 and not beside and last.text.isdecimal()
    if is_lone_number and last.baseline - area_of(by_row[-2]).bottom > 1.8 * height:
        outside.add(last)
    rest = [word for word in table.words if word not in outside]
    return table_of(rest, rules) if outside and rest else table


def _is_closed(area: Area, baseline: float, rules: Rules) -> bool:
    """Whether a rule as wide as the table lies between it and a line below."""
    return any(
        area.bottom < it.at < baseline and it.covers(area.left) and it.covers(area.right)
        for it in rules.across
    )


def _is_table(table: Table, *, is_ruled: bool) -> bool:
    rows = table.rows
    if len(rows) < 2 or not table.borders:
        return False
    counts = [sum(map(bool, row)) for row in rows]
    share = sum(counts) / (len(rows) * len(rows[0]))
    whole_rows = sum(count > 1 for count in counts)
    if is_ruled:
        # A form's grid may be empty but for its headings.
        return (share > 0.45 and whole_rows > 0) or (all(rows[0][1:]) and all(row[0] for row in rows[1:]))
    records = sum(sum(bool(NUMBER.fullmatch(cell)) for cell in row) > max(2, 0.7 * len(row)) for row in rows)
    if records < 3 and (share < 0.55 or whole_rows < max(2, len(rows) * (0.5 if rows[0][2:] else 0.75))):
        return False
    is_chart = share < 1 and not any(map(str.isalpha, "".join([*rows[0], *(row[0] for row in rows)])))
    is_formula = 2 * sum("=" in row[:2] or row[0].startswith("= ") for row in rows) >= len(rows)
    return not (is_chart or is_formula or _is_list(rows) or _is_table_of_contents(table) or _is_prose(table))


def _is_list(rows: list[list[str]]) -> bool:
    """Bullets, footnotes and the numbered lines of a listing."""
    labels = [row[0] for row in rows if row[0]]
    if len(rows[0]) > 2 or not labels:
        return False
    if all(label.isdecimal() and len(label) < 4 for label in labels):
        return all(int(following) == int(label) + 1 for label, following in pairwise(labels))
    return 2 * sum(bool(_MARKER.fullmatch(label)) for label in labels) > len(labels)


def _is_table_of_contents(table: Table) -> bool:
    rows = table.rows
    if len(rows[0]) > 3:
        return False
    pages = [int(row[-1]) for row in rows if row[-1].isdecimal() and len(row[-1]) < 4]
    rises = sum(page > following for page, following in pairwise(pages)) <= len(pages) // 15
    has_pages = len(pages) > max(3, 0.8 * len(rows)) and not any(NUMBER.fullmatch(row[-2]) for row in rows)
    leaders = sum(bool(_LEADER.search(line_text(line))) for line in lines_of(table.words))
    return (has_pages and rises) or leaders > len(rows) / 2


def _is_prose(table: Table) -> bool:
    """Prose in columns has no short cells, and justified prose has lines that run across its wide spaces."""
    lengths = ([len(cell.split()) for cell in column if cell] for column in zip(*table.rows, strict=True))
    is_wordy = all(median(column) > 5 for column in lengths if column)
    return table.run_on > 1 / 3 or is_wordy or _cuts_a_line_of_prose(table)


def _cuts_a_line_of_prose(table: Table) -> bool:
    """Whether a column begins at the wider space after a sentence, where no other line's cell begins."""
    lines = [phrases_of(line, []) for line in lines_of(table.words)]
    starts = Counter(round(phrase.left) for line in lines for phrase in line)
    for line in lines:
        for before, after in pairwise(line):
            if (
                len(before.words) > 2
                and len(after.words) > 2
                and before.text[-1] in ".:;?!"
                and after.left - before.right < 1.2 * after.words[0].height
                and starts[round(after.left)] == 1
                and bisect(table.borders, before.left) != bisect(table.borders, after.words[0].middle)
            ):
                return True
    return False
