"""Prepares an OpenDocument text or presentation for the converter, and reads the styles of any kind."""

import re
from functools import cache
from xml.etree.ElementTree import Element, SubElement

from search_failover_local.office.conversion import COMMENTS_NOTE, Prepared, needs_password, slide_mark
from search_failover_local.office.marks import PAGE_NUMBER, Format, Script, script_at
from search_failover_local.office.package import Package, local_name


def _namespace(name: str) -> str:
    return f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"


OFFICE, STYLE, TABLE, TEXT = map(_namespace, ("office", "style", "table", "text"))
DRAW, FORM = map(_namespace, ("drawing", "form"))
_SLIDES, _FO, _SVG = map(_namespace, ("presentation", "xsl-fo-compatible", "svg-compatible"))
_HREF = "{http://www.w3.org/1999/xlink}href"
_FAMILIES = {f"{TEXT}p": "paragraph", f"{TEXT}h": "paragraph", f"{TEXT}span": "text", f"{TEXT}a": "text"}
_SPACES = ("p", "h", "s", "tab", "line-break")
_PAGE_FIELDS = ("page-number", "page-count")
_HEIGHT = re.compile(r"super|sub|-?\d{1,3}")
_LONGEST_STYLE_CHAIN = 20


class Styles:
    """The styles of a document, each with the properties that it inherits."""

    def __init__(self, *sections: Element) -> None:
        self._styles: dict[tuple[str, str], Element] = {}
        self._fonts: dict[str, str] = {}
        self.properties = cache(self._properties)
        self.saw_comments = False
        for section in sections:
            self.add(section)

    def add(self, section: Element) -> None:
        for style in section.iter(f"{STYLE}style"):
            self._styles[style.get(f"{STYLE}family", ""), style.get(f"{STYLE}name", "")] = style
        for font in section.iter(f"{STYLE}font-face"):
            self._fonts[font.get(f"{STYLE}name", "")] = font.get(f"{_SVG}font-family", "")

    def rewrite(self, element: Element, inherited: Format = Format()) -> None:  # noqa: B008
        """Mark raised text and spell out symbols. Empty comments and whatever is hidden."""
        if local_name(element) == "annotation":
            self.saw_comments = True
        if local_name(element) == "annotation" or _is_hidden(element):
            element[:], element.text, element.tag = [], None, f"{TEXT}soft-page-break"
            return
        format_ = inherited
        if (name := element.get(f"{TEXT}style-name")) and element.tag in _FAMILIES:
            format_ = self.format_of(_FAMILIES[element.tag], name, inherited)
        elif element.tag in (f"{TEXT}note", f"{DRAW}frame"):
            format_ = Format(hidden=inherited.hidden)  # these do not take the format of their anchor
        element.text = element.text and format_.apply(element.text)
        for child in element:
            self.rewrite(child, format_)
            child.tail = child.tail and format_.apply(child.tail)

    def format_of(self, family: str, name: str, inherited: Format) -> Format:
        properties = self.properties(family, name)
        position, display = properties.get(f"{STYLE}text-position"), properties.get(f"{TEXT}display")
        font = properties.get(f"{STYLE}font-name") or properties.get(f"{_FO}font-family", inherited.font)
        return Format(
            _script(position) if position else inherited.script,
            self._fonts.get(font) or font,
            display == "none" if display else inherited.hidden,
        )

    def _properties(self, family: str, name: str) -> dict[str, str]:
        properties: dict[str, str] = {}
        for _ in range(_LONGEST_STYLE_CHAIN):
            if (style := self._styles.get((family, name))) is None:
                break
            for group in style:
                properties = group.attrib | properties
            name = style.get(f"{STYLE}parent-style-name", "")
        return properties


def shared_styles(package: Package) -> Element:
    """The part with the named styles, headers and footers. Refuses a file that is encrypted."""
    if package.optional_tree("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise needs_password()
    return package.optional_tree("styles.xml")


def prepare_opendocument(package: Package) -> Prepared:
    shared = shared_styles(package)
    content = package.tree("content.xml")
    styles = Styles(shared, content)
    styles.rewrite(content)
    if (slides := content.find(f"{OFFICE}body/{OFFICE}presentation")) is not None:
        headers, footers = _slide_margins(slides, "header"), _slide_margins(slides, "footer")
        _mark_slides(slides, styles)
    else:
        names = {style.get(f"{STYLE}master-page-name") for style in content.iter(f"{STYLE}style")}
        headers, footers = page_margins(shared, names)
    notes = [COMMENTS_NOTE] if styles.saw_comments else []
    return Prepared(package.repacked({"content.xml": content}), headers, footers, notes)


def plain_text(element: Element) -> str:
    """The text of an element that has been rewritten, on one line, with its links as Markdown."""
    if not len(element) and element.tag == f"{TEXT}p":
        return f"{element.text or ''} "
    name = local_name(element)
    if name in _PAGE_FIELDS:
        return PAGE_NUMBER
    if name in ("binary-data", "desc", "title") and not element.tag.startswith(TEXT):
        return ""
    text = (element.text or "") + "".join(plain_text(child) + (child.tail or "") for child in element)
    if name == "a" and (address := element.get(_HREF, "#"))[:1] != "#":
        return f"[{text}]({address})"
    return f"{text} " if name in _SPACES else text


def page_margins(shared: Element, names: set[str | None]) -> tuple[list[str], list[str]]:
    """The headers and footers of the first page style, and of any that `names` or a style asks for."""
    pages = {page.get(f"{STYLE}name"): page for page in shared.iter(f"{STYLE}master-page")}
    used = {*list(pages)[:1], *names, *(style.get(f"{STYLE}master-page-name") for style in shared.iter())}
    used |= {page.get(f"{STYLE}next-style-name") for name, page in pages.items() if name in used}
    styles = Styles(shared)
    margins: dict[str, list[str]] = {"header": [], "footer": []}
    for margin in (margin for name, page in pages.items() if name in used for margin in page):
        kind = local_name(margin).partition("-")[0]
        if kind in margins and margin.get(f"{STYLE}display") != "false":
            styles.rewrite(margin)
            margins[kind].append(plain_text(margin))
    return margins["header"], margins["footer"]


def _script(position: str) -> Script:
    height = _HEIGHT.match(position)
    if not height:
        return None
    return script_at({"super": 1, "sub": -1}.get(height[0]) or int(height[0]))


def _is_hidden(element: Element) -> bool:
    if element.tag == f"{TEXT}section":
        return element.get(f"{TEXT}display") == "none"
    field = element.find(f"{TEXT}hidden-paragraph") if element.tag == f"{TEXT}p" else element
    return field is not None and field.get(f"{TEXT}is-hidden") == "true"


def _slide_margins(slides: Element, kind: str) -> list[str]:
    used = {slide.get(f"{_SLIDES}use-{kind}-name") for slide in slides}
    declared = [
        text for text in slides.findall(f"{_SLIDES}{kind}-decl") if text.get(f"{_SLIDES}name") in used
    ]
    frames = slides.findall(f"{DRAW}page/{DRAW}frame[@{_SLIDES}class='{kind}']")
    return [plain_text(margin) for margin in (*declared, *frames)]


def _mark_slides(slides: Element, styles: Styles) -> None:
    """Put each slide's mark on a slide before it, since the converter writes a slide's title first."""
    marked = []
    for number, slide in enumerate(slides.findall(f"{DRAW}page"), 1):
        properties = styles.properties("drawing-page", slide.get(f"{DRAW}style-name", ""))
        element = page = Element(f"{DRAW}page")
        for tag in (f"{DRAW}frame", f"{DRAW}text-box", f"{TEXT}p"):
            element = SubElement(element, tag)
        element.text = slide_mark(number, hidden=properties.get(f"{_SLIDES}visibility") == "hidden")
        marked += [page, slide]
        for notes in slide.findall(f"{_SLIDES}notes"):
            notes[:] = [frame for frame in notes if frame.get(f"{_SLIDES}class") in ("notes", None)]
            for paragraph in [line for line in notes.iter(f"{TEXT}p") if plain_text(line).strip()][:1]:
                paragraph.text = f"Speaker notes: {paragraph.text or ''}"
    slides[:] = marked
