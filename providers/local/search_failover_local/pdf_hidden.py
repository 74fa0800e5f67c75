"""Text that a PDF holds and no reader sees: off the page, too small, unpainted or white."""

from collections.abc import Iterator
from ctypes import c_float, c_uint
from typing import Any

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw

_Box = tuple[float, float, float, float]
"""Left, bottom, right and top, in points."""

_SMALLEST = 1.0
_NEARLY_WHITE = 250
_DEEPEST_FORM = 8
_MOST_BACKDROPS = 200
_OUTLINED = (raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_FILL_STROKE)


def remove_hidden_text(page: pypdfium2.PdfPage) -> None:
    """Unpainted and white text stays over a picture or a shape: it is a scan's text, or a banner's."""
    sheet: _Box = page.get_bbox()
    backdrops: list[_Box] = []
    unseen: list[tuple[Any, _Box]] = []
    colour = [c_uint() for _ in "rgba"]
    handles = (raw.FPDFPage_GetObject(page.raw, n) for n in range(raw.FPDFPage_CountObjects(page.raw)))
    for handle, kind, box in _objects(handles, None, 0):
        if kind != raw.FPDF_PAGEOBJ_TEXT:
            if kind != raw.FPDF_PAGEOBJ_PATH or not _is_blank(handle, colour):
                backdrops.append(box)
        elif not _overlap(box, sheet) or _is_tiny(handle, box):
            raw.FPDFPageObj_SetIsActive(handle, False)
        elif (mode := raw.FPDFTextObj_GetTextRenderMode(handle)) == raw.FPDF_TEXTRENDERMODE_INVISIBLE or (
            mode not in _OUTLINED and _is_blank(handle, colour)
        ):
            unseen.append((handle, box))
    for handle, box in unseen if len(backdrops) <= _MOST_BACKDROPS else ():
        if not any(_overlap(box, backdrop) for backdrop in backdrops):
            raw.FPDFPageObj_SetIsActive(handle, False)


def _objects(handles: Iterator[Any], matrix: Any, depth: int) -> Iterator[tuple[Any, int, _Box]]:
    """Each object with its kind and its place on the page, also those inside forms."""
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
            yield handle, kind, matrix.on_rect(*box) if matrix else box


def _is_tiny(handle: Any, box: _Box) -> bool:
    """A full stop or a dash has a small box too, so the font's size decides."""
    if min(box[2] - box[0], box[3] - box[1]) >= _SMALLEST:
        return False
    size, scale = c_float(), raw.FS_MATRIX()
    raw.FPDFTextObj_GetFontSize(handle, size)
    raw.FPDFPageObj_GetMatrix(handle, scale)
    return bool(abs(size.value) * max(abs(scale.c), abs(scale.d)) < _SMALLEST)


def _is_blank(handle: Any, colour: list[c_uint]) -> bool:
    red, green, blue, alpha = colour
    if not raw.FPDFPageObj_GetFillColor(handle, red, green, blue, alpha):
        return False
    return alpha.value == 0 or min(red.value, green.value, blue.value) >= _NEARLY_WHITE


def _overlap(one: _Box, other: _Box) -> bool:
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]
