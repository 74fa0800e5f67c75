"""Formulas as TeX, whether the page has the source, MathML or only a picture."""

import re
from urllib.parse import parse_qsl, unquote

from search_failover_local.html.dom import Element, children, element_before, new_element, siblings

_SOURCE_ATTRIBUTES = (
    "data-formula",
    "data-tex",
    "data-latex",
    "data-math",
    "data-equation-content",
    "alttext",
)
_NAMED_PICTURE = (
    "img:is(.math, .tex, .latex, .equation, .equation_image, .formulaInl, .formulaDsp, "
    ".math > *, .math > p > *)"
)
_FORMULA = (
    "math, script[type^='math/tex'], [data-formula], [data-tex], [data-latex], [data-equation-content], "
    "[data-math]:not([data-math=true], [data-math=inline], [data-math=block], [data-math=display]), "
    f"{_NAMED_PICTURE}, "
    r"img[src*='?']:is([src*=tex], [src*=math], [src*=equation], [src*='cht=tx'], [src*='%5C'], [src*='\\'])"
)
_ANNOTATION = "annotation[encoding*=tex i]"
# What a typesetter draws beside the source.
_DRAWING = "[aria-hidden=true], .MathJax_Preview, .MathJax, .MathJax_Display, .MathJax_SVG, .MathJax_CHTML"
_LAYOUTS = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    **dict.fromkeys(("msup", "mover"), "{0}^{{{1}}}"),
    **dict.fromkeys(("msub", "munder"), "{0}_{{{1}}}"),
    **dict.fromkeys(("msubsup", "munderover"), "{0}_{{{1}}}^{{{2}}}"),
}
_DEEPEST = 50
_TEX_PARAMETERS = ("tex", "latex", "math", "formula", "equation", "eq", "chl")
_TYPESETTER = re.compile(r"(?i)(?<![a-z])((la|mime|math)?tex|math|equation)(?![a-z])")
_TEX_COMMAND = re.compile(r"\\[a-zA-Z]{2,}\s*[{^_]")
_ORDINARY_QUERY = re.compile(r"[a-z_]+=[\w.,:/-]*(&.*)?|[\w.-]{4,}|\d+")
_DRAWING_OPTIONS = re.compile(
    r"\\(dpi\{\d+\}|bg(_\w+|\{\w+\})|fn(_\w+|\{\w+\})|inline\b|(?i:large|huge|small|tiny)\b)"
)


def write_formulas_as_tex(body: Element) -> None:
    for formula in body.select(_FORMULA):
        # Outer ones come first, and take those inside them out of the page.
        if formula.closest("body") and (tex := " ".join(_source(formula).split()).strip("$ ")):
            whole = _with_its_drawing(formula)
            is_block = whole.tag in ("div", "p", "section")
            written = new_element("p" if is_block else "span", f"${tex}$")
            if anchor := whole.attr("id", ""):
                written.attrs["id"] = anchor
            if whole.tag in ("td", "th", "li"):
                whole.text = written.text
            else:
                whole.replace_with(written)
    for part in body.select("span:is(.katex-html, .frac, .sfrac, .fraction)"):
        if part.matches(".katex-html"):  # with no source beside it, so it is all there is
            part.attrs.clear()
        else:
            _write_fraction(part)


def _write_fraction(fraction: Element) -> None:
    parts = fraction.select(".num, .den") or children(fraction)
    if len(parts) == 2 and not any(mark in fraction.text for mark in "/\u2044"):
        parts[0].insert_after(new_element("span", "/"))
    for unspoken in fraction.select(".sr-only"):
        unspoken.attrs.clear()


def _source(formula: Element) -> str:
    if declared := next(filter(None, (formula.attr(name, "") for name in _SOURCE_ATTRIBUTES)), ""):
        return declared
    match formula.tag:
        case "script":
            return formula.text
        case "img":
            alt = formula.attr("alt", "") if formula.matches(_NAMED_PICTURE) else ""
            return _tex_in_address(formula.attr("src", "")) or alt
        case "math":
            annotation = formula.select_one(_ANNOTATION)
            return annotation.text if annotation else _from_mathml(formula)
    return ""


def _tex_in_address(address: str) -> str:
    """A service that draws formulas takes the TeX as a parameter, or as the whole query."""
    service, _, query = address.partition("?")
    is_typesetter = bool(_TYPESETTER.search(service)) or "cht=tx" in query
    parameters = dict(parse_qsl(query))
    for name in _TEX_PARAMETERS if is_typesetter else _TEX_PARAMETERS[:2]:
        if name in parameters:
            return parameters[name]
    whole = unquote(query).replace("&space;", " ").replace("&plus;", "+").replace("&hash;", "#")
    if _ORDINARY_QUERY.fullmatch(query) or not (is_typesetter or _TEX_COMMAND.search(whole)):
        return ""
    return _DRAWING_OPTIONS.sub("", whole)


def _with_its_drawing(formula: Element) -> Element:
    """The outermost wrapper that holds only this formula and a drawing of it."""
    whole = formula
    while whole.parent.tag.startswith(("span", "mjx-")):
        if not all(map(_is_drawing_or_blank, siblings(whole))):
            break
        whole = whole.parent
    while formula.tag == "script" and (drawing := element_before(whole)) and drawing.matches(_DRAWING):
        drawing.extract()
    return whole


def _is_drawing_or_blank(node: Element) -> bool:
    return node.matches(_DRAWING) if hasattr(node, "tag") else not node.text.strip()


def _from_mathml(element: Element, depth: int = 0) -> str:
    inner = children(element)
    if element.tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if not inner or depth > _DEEPEST:
        text = element.text.strip().strip("\u2061\u2062\u2063")  # invisible operators
        return f" {text} " if len(text) > 1 and element.tag != "mn" else text
    parts = [_from_mathml(child, depth + 1) for child in inner]
    if layout := _LAYOUTS.get(element.tag):
        base = parts[0].strip()
        is_compound = layout.startswith("{0}") and bool(children(inner[0])) and not base.endswith(")")
        return layout.format(f"{{{base}}}" if is_compound else base, *parts[1:], "", "")
    match element.tag:
        case "msqrt":
            return rf"\sqrt{{{''.join(parts)}}}"
        case "mfenced":
            return element.attr("open", "(") + ", ".join(parts) + element.attr("close", ")")
        case "mtable":
            return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
        case "mtr":
            return " & ".join(parts)
    return "".join(parts)
