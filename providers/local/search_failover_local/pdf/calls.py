"""The PDFium functions that are called for each object or word, without ctypes' check of their arguments.

The check takes longer than these functions do. A caller passes only handles, integers and `byref` values.
"""

from ctypes import c_void_p, cast
from typing import Any

from pypdfium2 import raw  # type: ignore[import-untyped]


def _unchecked(function: Any) -> Any:
    copy = type(function)(cast(function, c_void_p).value)
    copy.restype = function.restype
    return copy


get_object = _unchecked(raw.FPDFPage_GetObject)
get_type = _unchecked(raw.FPDFPageObj_GetType)
get_bounds = _unchecked(raw.FPDFPageObj_GetBounds)
get_matrix = _unchecked(raw.FPDFPageObj_GetMatrix)
get_fill_color = _unchecked(raw.FPDFPageObj_GetFillColor)
get_font = _unchecked(raw.FPDFTextObj_GetFont)
get_font_size = _unchecked(raw.FPDFTextObj_GetFontSize)
get_render_mode = _unchecked(raw.FPDFTextObj_GetTextRenderMode)
get_char_box = _unchecked(raw.FPDFText_GetLooseCharBox)
get_char_origin = _unchecked(raw.FPDFText_GetCharOrigin)
get_char_object = _unchecked(raw.FPDFText_GetTextObject)
