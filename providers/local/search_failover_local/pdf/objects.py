"""Walks over what a PDF page draws: removes the text that no reader sees, and notes where the rest lies."""

from collections.abc import Iterator
from ctypes import c_float, c_uint
from itertools import chain
from math import hypot
from typing import Any, NamedTuple

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw

Box = tuple[float, float, float, float]
"""Left, bottom, right and top, in points."""

_SMALLEST_FONT = 1.0
_NEARLY_WHITE = 250
_DEEPEST_FORM = 8
_MOST_BACKDROPS = 200
_OUTLINED = (raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_FILL_STROKE)


class Run(NamedTuple):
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
    colour, size, own = [c_uint() for _ in "rgba"], c_float(), raw.FS_MATRIX()
    previous = None
    handles = (raw.FPDFPage_GetObject(page.raw, n) for n in range(raw.FPDFPage_CountObjects(page.raw)))
    for handle, kind, box, matrix in _objects(handles, None, 0):
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            raw.FPDFTextObj_GetFontSize(handle, size)
            raw.FPDFPageObj_GetMatrix(handle, own)
            placed = pypdfium2.PdfMatrix.from_raw(own).multiply(matrix) if matrix else own
            runs.append(run := _run(handle, box, size.value, placed, previous == raw.FPDF_PAGEOBJ_PATH))
            if not _overlap(box, sheet) or run.size < _SMALLEST_FONT > min(box[2] - box[0], box[3] - box[1]):
                hidden.append(run)
            elif _is_unpainted(handle, colour):
                unpainted.append(run)
        elif kind != raw.FPDF_PAGEOBJ_PATH or not _is_blank(handle, colour):
            backdrops.append(box)
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                pictures.append(box)
        previous = kind
    if len(backdrops) <= _MOST_BACKDROPS:
        hidden += [run for run in unpainted if not any(_overlap(run.box, box) for box in backdrops)]
    for run in hidden:
        raw.FPDFPageObj_SetIsActive(run.handle, False)
    gone = set(map(id, hidden))
    reach = max(map(abs, chain(sheet, *(run.box for run in runs), (run.size for run in runs))))
    visible = [run for run in runs if id(run) not in gone]
    return Drawing(sheet, visible, pictures, len(backdrops) - len(pictures), reach)


def _objects(handles: Iterator[Any], matrix: Any, depth: int) -> Iterator[tuple[Any, int, Box, Any]]:
    """Each object, also those inside forms, with its kind, its place on the page and its form's matrix."""
    left, bottom, right, top = (c_float() for _ in range(4))
    for handle in handles:
        kind = raw.FPDFPageObj_GetType(handle)
        if kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
            own = raw.FS_MATRIX()
            raw.FPDFPageObj_GetMatrix(handle, own)
            placed = pypdfium2.PdfMatrix.from_raw(own)
            inner = (
                raw.FPDFFormObj_GetObject(handle, n) for n in range(raw.FPDFFormObj_CountObjects(handle))
            )
            yield from _objects(inner, placed.multiply(matrix) if matrix else placed, depth + 1)
        elif raw.FPDFPageObj_GetBounds(handle, left, bottom, right, top):
            box = left.value, bottom.value, right.value, top.value
            yield handle, kind, matrix.on_rect(*box) if matrix else box, matrix


def _run(handle: Any, box: Box, font_size: float, matrix: Any, follows_shape: bool) -> Run:
    left, bottom, right, top = box
    size, across, up = abs(font_size) * hypot(matrix.c, matrix.d), matrix.a, matrix.b
    if across >= abs(up):
        return Run(handle, box, size, 0, left, right, matrix.f, follows_shape)
    if up >= abs(across):
        return Run(handle, box, size, 1, bottom, top, -matrix.e, follows_shape)
    if -across >= abs(up):
        return Run(handle, box, size, 2, -right, -left, -matrix.f, follows_shape)
    return Run(handle, box, size, 3, -top, -bottom, matrix.e, follows_shape)


def _is_unpainted(handle: Any, colour: list[c_uint]) -> bool:
    mode = raw.FPDFTextObj_GetTextRenderMode(handle)
    return mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or (mode not in _OUTLINED and _is_blank(handle, colour))


def _is_blank(handle: Any, colour: list[c_uint]) -> bool:
    red, green, blue, alpha = colour
    if not raw.FPDFPageObj_GetFillColor(handle, red, green, blue, alpha):
        return False
    return alpha.value == 0 or min(red.value, green.value, blue.value) >= _NEARLY_WHITE


def _overlap(one: Box, other: Box) -> bool:
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]
