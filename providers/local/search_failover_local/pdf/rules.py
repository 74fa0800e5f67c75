"""The straight lines drawn on a PDF page, and the grids that they form."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from liteparse import VectorGraphics

TOUCHING = 3.0
"""Lines this many points apart count as one, or as meeting."""
_MOST_RULES = 400
_WHITE = "ffffffff"


class Rule(NamedTuple):
    """A line at `at` on one axis, which runs from `start` to `end` on the other."""

    at: float
    start: float
    end: float

    def covers(self, place: float) -> bool:
        return self.start - TOUCHING <= place <= self.end + TOUCHING


class Area(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Rules(NamedTuple):
    across: list[Rule]
    down: list[Rule]
    shading: list[Rule]
    """The upper and lower edges of shaded areas, which part rows less surely than a line does."""

    def area(self) -> Area:
        xs = [rule.at for rule in self.down] + [x for rule in self.across for x in rule[1:]]
        ys = [rule.at for rule in self.across] + [y for rule in self.down for y in rule[1:]]
        return Area(min(xs), min(ys), max(xs), max(ys))

    def inside(self, area: Area) -> "Rules":
        left, top, right, bottom = area
        across, shading = (
            [rule for rule in rules if top < rule.at < bottom and rule.start < right and rule.end > left]
            for rules in (self.across, self.shading)
        )
        down = [
            rule for rule in self.down if left < rule.at < right and rule.start < bottom and rule.end > top
        ]
        return Rules(across, down, shading)

    def grids(self) -> list["Rules"]:
        """The groups of lines that meet one another."""
        groups: list[Rules] = []
        for upright in self.down:
            met = {rule for rule in self.across if rule.covers(upright.at) and upright.covers(rule.at)}
            joined = [group for group in groups if not met.isdisjoint(group.across)]
            groups = [group for group in groups if met.isdisjoint(group.across)]
            across = sorted(met.union(*(group.across for group in joined)))
            if across:
                groups.append(
                    Rules(across, [*(rule for group in joined for rule in group.down), upright], [])
                )
        return groups


def rules_of(graphics: "VectorGraphics | None") -> Rules:
    """The page's strokes, thin filled shapes and edges of shading. A page with very many is a drawing."""
    across: list[Rule] = []
    down: list[Rule] = []
    shading: list[Rule] = []
    if not graphics:
        return Rules(across, down, shading)
    boxes, edges_across, edges_down = [], set(), set()
    for shape in graphics.shapes:
        x, y, width, height = shape.bbox
        if shape.fill and min(width, height) <= TOUCHING:
            boxes.append((x, y, x + width, y + height))
        elif shape.fill:
            edges_across |= {round(y), round(y + height)}
            edges_down |= {round(x), round(x + width)}
            if not shape.has_curve and (shape.fill_color or "").lower() != _WHITE:
                shading += [Rule(y, x, x + width), Rule(y + height, x, x + width)]
    for line in graphics.lines:
        is_across = abs(line.x2 - line.x1) > abs(line.y2 - line.y1)
        if line.stroke or (
            round(line.y1) not in edges_across if is_across else round(line.x1) not in edges_down
        ):
            boxes.append((line.x1, line.y1, line.x2, line.y2))
    for x1, y1, x2, y2 in boxes:
        if abs(x2 - x1) > abs(y2 - y1):
            across.append(Rule((y1 + y2) / 2, min(x1, x2), max(x1, x2)))
        else:
            down.append(Rule((x1 + x2) / 2, min(y1, y2), max(y1, y2)))
    rules = Rules(_joined(across), _joined(down), _joined(shading))
    return rules if sum(map(len, rules)) <= _MOST_RULES else Rules([], [], [])


def _joined(pieces: Iterable[Rule]) -> list[Rule]:
    """Tables are often drawn one cell's edge at a time."""
    snapped, at = [], float("-inf")
    for piece in sorted(pieces):
        at = at if piece.at - at <= TOUCHING else piece.at
        snapped.append(piece._replace(at=at))
    rules: list[Rule] = []
    for piece in sorted(snapped):
        if rules and rules[-1].at == piece.at and piece.start <= rules[-1].end + TOUCHING:
            rules[-1] = rules[-1]._replace(end=max(piece.end, rules[-1].end))
        else:
            rules.append(piece)
    return [rule for rule in rules if rule.end - rule.start > 2 * TOUCHING]
