"""Prepares a Word file (.docx) for the converter."""

from collections.abc import Iterator, Mapping
from functools import cache
from xml.etree.ElementTree import Element, SubElement

from search_failover_local.office.conversion import COMMENTS_NOTE, Prepared
from search_failover_local.office.marks import (
    PAGE_NUMBER,
    Format,
    Script,
    field_symbol,
    is_page_field,
    script_at,
    symbol,
)
from search_failover_local.office.package import (
    Package,
    Relationship,
    local_name,
    namespace,
    related,
    targets,
    whole_number,
)

_OFF = ("0", "false", "off")
_SCRIPTS: dict[str, Script] = {"superscript": "raised", "subscript": "lowered"}
_KEEP_SPACES = {"{http://www.w3.org/XML/1998/namespace}space": "preserve"}
_ALIGNING_HALF_POINTS = 2
_LONGEST_STYLE_CHAIN = 20
_EMBEDDED_NOTE = "Part of the document is another file embedded in it, which is left out."


def prepare_docx(package: Package) -> Prepared:
    name = package.main_part()
    links = package.relationships(name)
    document = package.tree(name)
    word = _Word(namespace(document), _part_of_kind(package, links, "styles"))
    parts = {name: document}
    parts |= {part: package.tree(part) for part in targets(links, "footnotes", "endnotes") if part in package}
    for root in parts.values():
        word.rewrite(root)

    margins: dict[str, list[str]] = {"header": [], "footer": []}
    settings = _part_of_kind(package, links, "settings")
    for kind, part in dict.fromkeys(word.margins_shown(document, settings, links)):
        if part in package:
            root = package.tree(part)
            word.rewrite(root, in_margin=True)
            margins[kind].append(word.plain_text(root, package.relationships(part)))
    omissions = {"commentReference": COMMENTS_NOTE, "altChunk": _EMBEDDED_NOTE}
    notes = [note for tag, note in omissions.items() if document.find(f".//{word.w}{tag}") is not None]
    return Prepared(package.repacked(parts), margins["header"], margins["footer"], notes)


def _part_of_kind(package: Package, links: Mapping[str, Relationship], kind: str) -> Element:
    return package.optional_tree(next(iter(targets(links, kind)), f"word/{kind}.xml"))


class _Word:
    """Rewrites the parts of one document, whose namespace is `w`."""

    def __init__(self, w: str, styles: Element) -> None:
        self.w = w
        self._styles = {style.get(f"{w}styleId"): style for style in styles.iter(f"{w}style")}
        self._style_format = cache(self._format_of_styles)
        self._style_level = cache(self._level_of_style)

    def rewrite(self, root: Element, *, in_margin: bool = False) -> None:
        """Put into each run's text what the converter would drop, and take out what Word hides."""
        for paragraph in list(root.iter(f"{self.w}p")):
            style = self._value(self._child(paragraph, "pPr"), "pStyle")
            runs = list(self._runs(paragraph))
            self._number(paragraph, style)
            self._write_fields(paragraph, runs, in_margin)
            baseline = None
            for run in runs:
                properties = self._child(run, "rPr")
                format_ = self._format(
                    properties, self._style_format(style, self._value(properties, "rStyle"))
                )
                # Some writers shift a whole paragraph, so a height counts from that of its first text.
                height = whole_number(self._value(properties, "position"))
                if baseline is None and run.findtext(f"{self.w}t"):
                    baseline = height
                if height and not format_.script:
                    format_ = format_._replace(
                        script=script_at(height - (baseline or 0), _ALIGNING_HALF_POINTS)
                    )
                self._write_run(run, format_)

    def margins_shown(
        self, document: Element, settings: Element, links: Mapping[str, Relationship]
    ) -> Iterator[tuple[str, str]]:
        """The kind and part of each header and footer. A file also keeps those that are switched off."""
        sections = list(document.iter(f"{self.w}sectPr"))
        shown = {
            "first": any(self._is_on(section, "titlePg") for section in sections),
            "even": self._is_on(settings, "evenAndOddHeaders"),
        }
        for section in sections:
            for kind in ("header", "footer"):
                for reference in section.findall(f"{self.w}{kind}Reference"):
                    if shown.get(reference.get(f"{self.w}type", ""), True):
                        yield kind, related(reference, links)

    def plain_text(self, element: Element, links: Mapping[str, Relationship]) -> str:
        match local_name(element):
            case "t":
                return element.text or ""
            case "textpath":  # a watermark
                return f" {element.get('string', '')} "
            case "del" | "moveFrom" | "pPr" | "Fallback":  # the last repeats a text box in an older form
                return ""
        text = "".join(self.plain_text(child, links) for child in element)
        if local_name(element) == "hyperlink" and (address := related(element, links)):
            return f"[{text}]({address})"
        return f" {text} " if local_name(element) in ("p", "tab", "ptab", "br", "cr") else text

    def _runs(self, parent: Element) -> Iterator[Element]:
        """A paragraph's own runs, without those of the text boxes in it."""
        for child in parent:
            if child.tag == f"{self.w}r":
                yield child
            elif child.tag != f"{self.w}p":
                yield from self._runs(child)

    def _write_run(self, run: Element, format_: Format) -> None:
        for child in run:
            match child.tag.removeprefix(self.w):
                case "t":
                    text = format_.apply(child.text or "")
                case "noBreakHyphen":
                    text = format_.apply("\u2011")
                case "sym":
                    text = format_._replace(font="").apply(self._symbol(child))
                case "ptab":
                    text = " "
                case _:
                    continue
            if text != child.text:
                child.tag, child.text, child.attrib = f"{self.w}t", text, dict(_KEEP_SPACES)

    def _symbol(self, element: Element) -> str:
        try:
            return symbol(int(element.get(f"{self.w}char", ""), 16), element.get(f"{self.w}font", ""))
        except ValueError:
            return ""

    def _write_fields(self, paragraph: Element, runs: list[Element], in_margin: bool) -> None:
        """Give a SYMBOL field its character, and mark the page numbers of a header or footer."""
        instruction = ""
        results: list[Element] = []
        for run in runs:
            for child in list(run):
                stage = child.get(f"{self.w}fldCharType")
                if child.tag == f"{self.w}instrText":
                    instruction += child.text or ""
                elif child.tag == f"{self.w}t" and instruction:
                    results.append(child)
                elif stage in ("begin", "end"):
                    if stage == "end":
                        self._show_field(instruction, results, run, in_margin)
                    instruction, results = "", []
        for field in paragraph.findall(f"{self.w}fldSimple"):
            runs.append(run := SubElement(field, f"{self.w}r"))
            self._show_field(field.get(f"{self.w}instr", ""), list(field.iter(f"{self.w}t")), run, in_margin)

    def _show_field(self, instruction: str, results: list[Element], run: Element, in_margin: bool) -> None:
        if shown := PAGE_NUMBER if in_margin and is_page_field(instruction) else field_symbol(instruction):
            for result in results:
                result.text = ""
            SubElement(run, f"{self.w}sym", {f"{self.w}char": f"{ord(shown):X}"})

    def _number(self, paragraph: Element, style: str | None) -> None:
        """Give a paragraph its style's numbering level, which Word honours and the converter ignores."""
        level = self._style_level(style)
        if level is None or (properties := self._child(paragraph, "pPr")) is None:
            return
        numbering = self._child(properties, "numPr")
        if numbering is None:
            numbering = SubElement(properties, f"{self.w}numPr")
        if self._child(numbering, "ilvl") is None:
            SubElement(numbering, f"{self.w}ilvl", {f"{self.w}val": level})

    def _level_of_style(self, name: str | None) -> str | None:
        for style in self._chain(name):
            if (numbering := self._child(self._child(style, "pPr"), "numPr")) is not None:
                return self._value(numbering, "ilvl")
        return None

    def _format_of_styles(self, paragraph_style: str | None, run_style: str | None) -> Format:
        format_ = Format()
        for style in reversed([*self._chain(run_style), *self._chain(paragraph_style)]):
            properties = self._child(style, "rPr")
            format_ = self._format(properties, format_)
        height = whole_number(self._value(self._child(self._styles.get(run_style), "rPr"), "position"))
        return format_._replace(script=format_.script or script_at(height, _ALIGNING_HALF_POINTS))

    def _format(self, properties: Element | None, inherited: Format) -> Format:
        script, font, hidden = inherited
        for setting in () if properties is None else properties:
            match setting.tag.removeprefix(self.w):
                case "vertAlign":
                    script = _SCRIPTS.get(setting.get(f"{self.w}val", ""))
                case "rFonts":
                    font = setting.get(f"{self.w}asciiTheme") or setting.get(f"{self.w}ascii", font)
                case "vanish":
                    hidden = setting.get(f"{self.w}val") not in _OFF
        return Format(script, font, hidden)

    def _chain(self, name: str | None) -> list[Element]:
        """A style, and then those that it is based on."""
        chain: list[Element] = []
        while name and name in self._styles and len(chain) < _LONGEST_STYLE_CHAIN:
            chain.append(self._styles[name])
            name = self._value(chain[-1], "basedOn")
        return chain

    def _child(self, parent: Element | None, tag: str) -> Element | None:
        return None if parent is None else parent.find(self.w + tag)

    def _value(self, parent: Element | None, tag: str) -> str | None:
        child = self._child(parent, tag)
        return None if child is None else child.get(f"{self.w}val")

    def _is_on(self, parent: Element, tag: str) -> bool:
        return self._child(parent, tag) is not None and self._value(parent, tag) not in _OFF
