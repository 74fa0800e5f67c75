"""Walks over what a PDF page draws: removes the text that no reader sees, and notes where the rest lies."""

from collections.abc import Iterator
from ctypes import Array, byref, c_float, c_uint, sizeof
from dataclasses import dataclass
from itertools import chain, repeat
from math import hypot
from struct import Struct
from typing import Any, NamedTuple

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw

from search_failover_local.pdf import calls

Box = tuple[float, float, float, float]
"""Left, bottom, right and top, in points."""
BOX = Struct("4f")

_MATRIX = Struct("6f")
_COLOUR = Struct("4I")
_SMALLEST_FONT = 1.0
_NEARLY_WHITE = 250
_DEEPEST_FORM = 8
_MOST_BACKDROPS = 200
_OUTLINED = (raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_FILL_STROKE)


@dataclass(slots=True, eq=False)
class Run:
    """Text that is drawn in one go, so in one font and on one baseline."""

    handle: Any
    box: Box
    size: float
    turn: int
    """How many quarter turns anticlockwise the text is from upright."""
    start: float
    end: float
    baseline: float
    """Like `start` and `end`, this is measured with the page turned so that the text is upright."""
    follows_shape: bool
    is_slanted: bool
    """It runs at an angle to the edges of the page, as a watermark does."""


class Drawing(NamedTuple):
    """What a reader sees on a page."""

    sheet: Box
    runs: list[Run]
    pictures: list[Box]
    shapes: int
    reach: float
    """How far from the origin the sheet or any text extends, hidden text included."""


def visible_drawing(page: pypdfium2.PdfPage) -> Drawing:
    """Switch off text that is off the page, too small, unpainted or white, and return what is left.

    Unpainted and white text stays over a picture or a shape: it is a scan's text, or a banner's.
    """
    sheet: Box = page.get_bbox()
    runs: list[Run] = []
    pictures: list[Box] = []
    backdrops: list[Box] = []
    unpainted: list[Run] = []
    hidden: list[Run] = []
    colour, size, own = (c_uint * 4)(), c_float(), raw.FS_MATRIX()
    to_colour, to_size, to_own = _pointers(colour), byref(size), byref(own)

    def is_blank(handle: Any) -> bool:
        if not calls.get_fill_color(handle, *to_colour):
            return False
        red, green, blue, alpha = _COLOUR.unpack(colour)
        return bool(alpha == 0 or (red >= _NEARLY_WHITE and min(green, blue) >= _NEARLY_WHITE))

    previous = None
    handles = map(calls.get_object, repeat(page.raw), range(raw.FPDFPage_CountObjects(page.raw)))
    for handle, kind, box, matrix in _objects(handles, None, 0):
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            calls.get_font_size(handle, to_size)
            calls.get_matrix(handle, to_own)
            placed = (
                pypdfium2.PdfMatrix.from_raw(own).multiply(matrix).get() if matrix else _MATRIX.unpack(own)
            )
            runs.append(run := _run(handle, box, size.value, placed, previous == raw.FPDF_PAGEOBJ_PATH))
            mode = calls.get_render_mode(handle)
            if not _overlap(box, sheet) or run.size < _SMALLEST_FONT > min(box[2] - box[0], box[3] - box[1]):
                hidden.append(run)
            elif mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or (mode not in _OUTLINED and is_blank(handle)):
                unpainted.append(run)
        elif kind != raw.FPDF_PAGEOBJ_PATH or not is_blank(handle):
            backdrops.append(box)
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                pictures.append(box)
        previous = kind
    if len(backdrops) <= _MOST_BACKDROPS:
        hidden += [run for run in unpainted if not any(_overlap(run.box, box) for box in backdrops)]
    for run in hidden:
        raw.FPDFPageObj_SetIsActive(run.handle, False)
    gone = set(hidden)
    reach = max(map(abs, chain(sheet, *[run.box for run in runs], [run.size for run in runs])))
    visible = [run for run in runs if run not in gone]
    return Drawing(sheet, visible, pictures, len(backdrops) - len(pictures), reach)


def _pointers(array: "Array[Any]") -> list[Any]:
    return [byref(array, offset) for offset in range(0, sizeof(array), sizeof(array._type_))]


def _objects(handles: Iterator[Any], matrix: Any, depth: int) -> Iterator[tuple[Any, int, Box, Any]]:
    """Each object, also those inside forms, with its kind, its place on the page and its form's matrix."""
    bounds = (c_float * 4)()
    to_bounds = _pointers(bounds)
    for handle in handles:
        kind = calls.get_type(handle)
        if kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
            own = raw.FS_MATRIX()
            calls.get_matrix(handle, byref(own))
            placed = pypdfium2.PdfMatrix.from_raw(own)
            inner = (
                raw.FPDFFormObj_GetObject(handle, n) for n in range(raw.FPDFFormObj_CountObjects(handle))
            )
            yield from _objects(inner, placed.multiply(matrix) if matrix else placed, depth + 1)
        elif calls.get_bounds(handle, *to_bounds):
            box = BOX.unpack(bounds)
            yield handle, kind, matrix.on_rect(*box) if matrix else box, matrix


def _run(handle: Any, box: Box, font_size: float, matrix: tuple[float, ...], follows_shape: bool) -> Run:
    left, bottom, right, top = box
    across, up, slant, rise, x, y = matrix
    size = abs(font_size) * hypot(slant, rise)
    is_slanted = abs(across * up) > 0.15 * (across * across + up * up)
    if across >= abs(up):
        return Run(handle, box, size, 0, left, right, y, follows_shape, is_slanted)
    if up >= abs(across):
        return Run(handle, box, size, 1, bottom, top, -x, follows_shape, is_slanted)
    if -across >= abs(up):
        return Run(handle, box, size, 2, -right, -left, -y, follows_shape, is_slanted)
    return Run(handle, box, size, 3, -top, -bottom, x, follows_shape, is_slanted)


def _overlap(one: Box, other: Box) -> bool:
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]
