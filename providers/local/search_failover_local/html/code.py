"""Code blocks, whatever a highlighter made of them, as plain `<pre>` with a language."""

import re

from search_failover_local.html.dom import Element, new_element

BLANK_LINE_KEEPER = "\ufdd0"
"""Marks the empty lines of code until the others have been squeezed. Unicode reserves it for such uses."""

_LINE_NUMBERS = (
    ".linenos, .lineno, .linenodiv, .lnt, .ln, .gutter, .rouge-gutter, .line-numbers-rows, .pre-numbering, "
    ".linenumber, .hljs-ln-numbers, span.line-number"
)
_LINES = "div, p, li, tr, span.line, span.token-line, span.code-line, [data-line]"
_LANGUAGE_HINT = "[class*=lang], [class*=highlight-], [class*=brush], [data-lang], [data-language]"
_LANGUAGE = re.compile(r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush: ?)([\w+#-]{1,20})")
_BLANK_LINE = re.compile(r"\n(?=[> ]*+\n)")
_NOT_A_LANGUAGE = {"auto", "default", "none", "nohighlight", "plaintext", "text"}


def flatten_code(body: Element) -> None:
    """Run before any pruning: `<span class="comment">` inside code is not a comments section."""
    for code in body.select("code:not(pre *, td *, p *, code *)"):
        if code.select_one("br") or code.text.strip().count("\n") > 1:
            code.tag = "pre"
    if not body.select_one("pre"):
        return
    body.remove(f"pre button, pre :is({_LINE_NUMBERS}), td:is({_LINE_NUMBERS})")
    for line_break in body.select("pre br"):
        line_break.replace_with(new_element("span", "\n"))
    for pre in body.select("pre:has(> a[href])"):
        _free_index(pre)
    for pre in body.select(f"pre:not(pre *):has({_LINES})"):
        _end_lines(pre)
    hinted = set(body.select(_LANGUAGE_HINT))
    for pre in body.select("pre:not(pre *)"):
        if text := pre.text.replace("\xa0", " ").rstrip().lstrip("\n"):
            if hinted:
                pre.attrs["class"] = _language_class(pre, hinted)
            pre.text = _BLANK_LINE.sub(f"\n{BLANK_LINE_KEEPER}", text)
        else:
            pre.extract()


def _free_index(pre: Element) -> None:
    """Lines that each open with a link, as in a list of files, are not code: a fence has no links."""
    openings = [line.split(maxsplit=1)[0] for line in pre.text.splitlines() if line.strip()]
    links = pre.select(":scope > a[href]:not([href*='#'])")
    names = {link.text.strip().partition(" ")[0] for link in links}
    if len(openings) > 1 and sum(opening in names for opening in openings) * 2 > len(openings):
        pre.tag = "p"
        for link in links:
            link.insert_before(new_element("br"))


def _end_lines(pre: Element) -> None:
    """Add the line breaks that only a style sheet made."""
    lines = [line for line in pre.select(_LINES) if not line.select_one(_LINES)]
    if pre.text.strip().count("\n") < sum(bool(line.text.strip()) for line in lines) - 1:
        for line in lines:
            if not line.text.endswith("\n"):
                line.append(new_element("span", "\n"))


def _language_class(pre: Element, hinted: set[Element]) -> str:
    """Highlighters name the language on the `<code>`, on the `<pre>`, or on one of two wrappers."""
    for element in (next(pre.iter_elements("code"), pre), pre, pre.parent, pre.parent.parent):
        if element not in hinted:
            continue
        named = element.attr("data-language", "") or element.attr("data-lang", "")
        if found := _LANGUAGE.search(f"lang-{named}" if named else element.attr("class", "")):
            return "" if found[1].lower() in _NOT_A_LANGUAGE else f"language-{found[1].lower()}"
    return ""
