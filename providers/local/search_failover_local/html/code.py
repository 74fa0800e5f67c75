"""Code blocks, whatever a highlighter made of them, as plain `<pre>` with a language."""

import re

from search_failover_local.html.dom import Element, new_element

BLANK_LINE_KEEPER = "\ufdd0"
"""Marks the empty lines of code until the others have been squeezed. Unicode reserves it for such uses."""

_LINE_NUMBERS = (
    ".linenos, .lineno, .linenodiv, .lnt, .ln, .gutter, .rouge-gutter, .line-numbers-rows, .pre-numbering, "
    ".linenumber, .hljs-ln-numbers, span.line-number"
)
_LANGUAGE = re.compile(r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush: ?)([\w+#-]{1,20})")
_BLANK_LINE = re.compile(r"^(?=[> ]*+$)", re.MULTILINE)
_NOT_A_LANGUAGE = {"auto", "default", "none", "nohighlight", "plaintext", "text"}


def flatten_code(body: Element) -> None:
    """Run before any pruning: `<span class="comment">` inside code is not a comments section."""
    for code in body.select("code:has(> br), code[style*='white-space']"):
        if _is_block(code):
            code.tag = "pre"
    body.remove(f"td:is({_LINE_NUMBERS}), .linenodiv")
    for pre in body.select("pre:not(pre pre)"):
        language = _language(pre)
        pre.remove(f"button, {_LINE_NUMBERS}")
        if not (text := _text(pre)):
            pre.extract()
            continue
        pre.attrs.clear()
        pre.attrs["class"] = f"language-{language}" if language else ""
        pre.text = _BLANK_LINE.sub(BLANK_LINE_KEEPER, text)


def _is_block(code: Element) -> bool:
    return code.closest("pre, td, p") is None and (
        code.select_one("br") is not None or "\n" in code.text.strip()
    )


def _language(pre: Element) -> str:
    """Highlighters name it on the `<code>`, on the `<pre>`, or on one of two wrappers."""
    for element in (pre.select_one("code") or pre, pre, pre.parent, pre.parent.parent):
        named = element.attr("data-language", "") or element.attr("data-lang", "")
        if found := _LANGUAGE.search(f"lang-{named} {element.attr('class', '')}"):
            return "" if found[1].lower() in _NOT_A_LANGUAGE else found[1].lower()
    return ""


def _text(pre: Element) -> str:
    for line_break in pre.select("br"):
        line_break.text = "\n"
    # Lines that only a style sheet keeps apart.
    lines = pre.select(
        "div:not(:has(div)), p, li, tr, span.line, span.token-line, span.code-line, [data-line]"
    )
    if pre.text.strip().count("\n") < len(lines) - 1:
        for line in lines:
            if not line.text.endswith("\n"):
                line.append(new_element("span", "\n"))
    return pre.text.replace("\xa0", " ").rstrip().lstrip("\n")
