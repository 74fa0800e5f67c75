"""Prepares a PowerPoint file (.pptx) for the converter."""

import re
from xml.etree.ElementTree import Element, SubElement

from search_failover_local.office.conversion import COMMENTS_NOTE, Prepared, slide_mark
from search_failover_local.office.marks import Format, script_at
from search_failover_local.office.package import (
    Package,
    local_name,
    namespace,
    related,
    targets,
    whole_number,
)
from search_failover_local.typography import in_font, is_symbol_font

_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_PRIVATE_CHARACTERS = re.compile("[\uf000-\uf0ff]+")


def prepare_pptx(package: Package) -> Prepared:
    name = package.main_part()
    links = package.relationships(name)
    parts: dict[str, Element] = {}
    footers: list[str] = []
    has_comments = False
    for number, entry in enumerate(package.tree(name).findall("{*}sldIdLst/{*}sldId"), 1):
        part = related(entry, links)
        if part not in package or part in parts:
            continue
        slide = parts[part] = package.tree(part)
        rewrite_runs(slide)
        if (shapes := slide.find("{*}cSld/{*}spTree")) is not None:
            footers += [text_of(shape) for shape in shapes if _placeholder(shape) == "ftr"]
            mark = slide_mark(number, hidden=slide.get("show") in ("0", "false"))
            shapes.insert(0, _text_box(namespace(slide), mark))
        attached = package.relationships(part)
        has_comments |= bool(targets(attached, "comments"))
        for other in targets(attached, "notesSlide", "diagramData"):
            if other in package and other not in parts:
                parts[other] = package.tree(other)
                rewrite_runs(parts[other])
                _label_speaker_notes(parts[other])
    return Prepared(package.repacked(parts), footers=footers, notes=[COMMENTS_NOTE] if has_comments else [])


def rewrite_runs(root: Element) -> None:
    """Mark the raised text of slides or drawings, and spell out their symbols."""
    for run in root.iterfind(".//{*}r"):
        text, properties = run.find("{*}t"), run.find("{*}rPr")
        if text is not None and text.text and properties is not None:
            text.text = _shown(text.text, properties)


def text_of(shape: Element) -> str:
    paragraphs = shape.iterfind(".//{*}p")
    return " ".join("".join(text.text or "" for text in line.iterfind(".//{*}t")) for line in paragraphs)


def _shown(text: str, properties: Element) -> str:
    fonts = {local_name(font): font.get("typeface", "") for font in properties}
    if not is_symbol_font(fonts.get("latin", "")):
        # The `sym` font draws only the private-use characters of a run.
        text = _PRIVATE_CHARACTERS.sub(lambda found: in_font(found[0], fonts.get("sym", "")), text)
    height = whole_number(properties.get("baseline", "").rstrip("%"))
    return Format(script_at(height), fonts.get("latin", "")).apply(text)


def _placeholder(shape: Element) -> str | None:
    placeholder = shape.find("{*}nvSpPr/{*}nvPr/{*}ph")
    return None if placeholder is None else placeholder.get("type")


def _label_speaker_notes(notes: Element) -> None:
    for shape in notes.iterfind("{*}cSld/{*}spTree/{*}sp"):
        if _placeholder(shape) in ("body", None):
            for text in shape.iterfind(".//{*}t"):
                if (text.text or "").strip():
                    text.text = f"Speaker notes: {text.text}"
                    return


def _text_box(presentation: str, text: str) -> Element:
    shape = Element(f"{presentation}sp")
    element = SubElement(shape, f"{presentation}txBody")
    for tag in ("p", "r", "t"):
        element = SubElement(element, _DRAWING + tag)
    element.text = text
    return shape
