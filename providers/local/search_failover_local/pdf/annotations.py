"""Writes a PDF page's links and filled form fields into its text."""

import re
from collections.abc import Callable, Iterator
from ctypes import c_int, c_ushort, create_string_buffer
from typing import Any, NamedTuple
from urllib.parse import quote

from pypdfium2 import raw  # type: ignore[import-untyped]

from search_failover_local.pdf.characters import Characters
from search_failover_local.pdf.objects import Box

_MOST_ON_A_PAGE = 500
_LONGEST_VALUE_BYTES = 100_000
_LONGEST_ADDRESS = 2000
_ADDRESS = re.compile(r"(?:(?:https?|ftp)://(?:www\.)?|mailto:|tel:)(.+?)/?", re.IGNORECASE)
_NOT_SHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_PASSWORD = 1 << 13
_FARTHEST_LABEL = 250


class _Field(NamedTuple):
    box: Box
    value: str
    name: str
    is_tick: bool


def write_links(characters: Characters) -> None:
    """Write each link as Markdown, unless its words already spell its address."""
    links: list[tuple[range, str]] = []
    found = ((characters.within(box), address) for box, address in _links(characters.page))
    for span, address in sorted((link for link in found if link[0]), key=lambda link: link[0].start):
        before = links[-1][0] if links else range(0)
        # A link that wraps has a box on each line.
        if links and links[-1][1] == address and not characters.original[before.stop : span.start].strip():
            links[-1] = range(before.start, max(before.stop, span.stop)), address
        elif span.start >= before.stop:
            links.append((span, address))
    for span, address in links:
        words = "".join("".join(characters.texts[span.start : span.stop]).split())
        if (spelled := _ADDRESS.fullmatch(address)) and spelled[1] not in words:
            characters.texts[span.start] = "[" + characters.texts[span.start]
            characters.texts[span[-1]] += f"]({address})"


def _links(page: Any) -> Iterator[tuple[Box, str]]:
    position, link, rect, quad = c_int(), raw.FPDF_LINK(), raw.FS_RECTF(), raw.FS_QUADPOINTSF()
    while position.value < _MOST_ON_A_PAGE and raw.FPDFLink_Enumerate(page.raw, position, link):
        action = raw.FPDFLink_GetAction(link)
        if not action or raw.FPDFAction_GetType(action) != raw.PDFACTION_URI:
            continue
        buffer = create_string_buffer(_LONGEST_ADDRESS)
        raw.FPDFAction_GetURIPath(page.pdf.raw, action, buffer, len(buffer))
        address = quote(buffer.value.strip(), safe="%/:?#@!$&'*+,;=~")
        quads = min(raw.FPDFLink_CountQuadPoints(link), 8)
        for index in range(quads):
            raw.FPDFLink_GetQuadPoints(link, index, quad)
            xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
            yield (min(xs), min(ys), max(xs), max(ys)), address
        if not quads and raw.FPDFLink_GetAnnotRect(link, rect):
            yield _box(rect), address


def write_fields(characters: Characters) -> list[str]:
    """Write each field's value beside its label. Returns a line for each value that has no label."""
    texts, unlabelled = characters.texts, []
    taken: set[int] = set()
    for field in sorted(_fields(characters.page), key=lambda field: field.box[0]):
        named = f"{field.name}: {field.value}" if field.name else field.value
        if field.is_tick and (start := _label_after(characters, field.box)) is not None:
            texts[start] = f"{field.value} {texts[start]}"
        elif (end := _label_before(characters, field.box)) is not None:
            # In a grid several fields share a row's label, and only their names tell the columns apart.
            if field.value:
                texts[end] += f" ({named})" if end in taken and field.name else f" {field.value}"
            taken.add(end)
        elif field.value:
            unlabelled.append(named)
    return unlabelled


def _label_after(characters: Characters, box: Box) -> int | None:
    _, bottom, right, top = box
    span = characters.within((right - 1, bottom - 2, right + 25, top + 2))
    return span.start if span else None


def _label_before(characters: Characters, box: Box) -> int | None:
    """The last character of the label, which is close on the left, or just above, or far on the left."""
    left, bottom, right, top = box
    first_line = max(bottom, top - 24)
    places = (
        (left - 40, first_line, left + 2, top),
        (left - 4, top - 8, right, top + 14),
        (left - _FARTHEST_LABEL, first_line, left + 2, top),
    )
    for place in places:
        if span := characters.within(place):
            word = re.compile(r"\S*").match(characters.original, span[-1])
            assert word
            # The value goes before the dots or the underscores that it is written on.
            label = characters.original[max(0, span.start - 200) : word.end()]
            return word.end() - 1 - min(len(label) - len(label.rstrip("_.… ")), len(label) - 1)
    return None


def _fields(page: Any) -> Iterator[_Field]:
    """The form's fields, and the text boxes that people use to fill in a form that has none."""
    form, rect = page.formenv, raw.FS_RECTF()
    for index in range(min(raw.FPDFPage_GetAnnotCount(page.raw), _MOST_ON_A_PAGE)):
        annotation = raw.FPDFPage_GetAnnot(page.raw, index)
        subtype = raw.FPDFAnnot_GetSubtype(annotation)
        wanted = subtype == raw.FPDF_ANNOT_FREETEXT or (form and subtype == raw.FPDF_ANNOT_WIDGET)
        if wanted and not raw.FPDFAnnot_GetFlags(annotation) & _NOT_SHOWN:
            raw.FPDFAnnot_GetRect(annotation, rect)
            if subtype == raw.FPDF_ANNOT_FREETEXT:
                text = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
                yield _Field(_box(rect), text, "", is_tick=False)
            else:
                yield from _widget(form.raw, annotation, _box(rect))
        raw.FPDFPage_CloseAnnot(annotation)


def _widget(form: Any, annotation: Any, box: Box) -> Iterator[_Field]:
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, annotation)
    name = name or _string(raw.FPDFAnnot_GetFormFieldName, form, annotation).rpartition(".")[2]
    if kind in _TICKED:
        yield _Field(box, "[x]" if raw.FPDFAnnot_IsChecked(form, annotation) else "[ ]", name, is_tick=True)
    elif kind in _TYPED and not raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD:
        options = range(min(raw.FPDFAnnot_GetOptionCount(form, annotation), _MOST_ON_A_PAGE))
        chosen = (index for index in options if raw.FPDFAnnot_IsOptionSelected(form, annotation, index))
        value = ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, annotation, index) for index in chosen)
        yield _Field(box, value or _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation), name, False)


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    """Call one of PDFium's functions that fill a buffer with UTF-16, and return the text on one line."""
    size = min(getter(*arguments, None, 0), _LONGEST_VALUE_BYTES)
    buffer = (c_ushort * (size // 2))()
    getter(*arguments, buffer, size)
    return " ".join(bytes(buffer).decode("utf-16-le", "replace").replace("\0", "").split())


def _box(rect: Any) -> Box:
    (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
    return left, bottom, right, top
