"""Code blocks, whatever a highlighter made of them, as plain `<pre>` with a language."""

import re

from search_failover_local.html.dom import Element, children, element_before, first_words, new_element, texts
from search_failover_local.html.listings import mark_listings

BLANK_LINE_KEEPER = "\ufdd0"
"""Marks the empty lines of code until the others have been squeezed. Unicode reserves it for such uses."""

_LINE_NUMBERS = (
    ".linenos, .lineno, .linenodiv, .lnt, .ln, .gutter, .rouge-gutter, .line-numbers-rows, .pre-numbering, "
    ".linenumber, .hljs-ln-numbers, span.line-number"
)
_LINES = (
    "div, p, li, tr, code:not(:only-of-type), [data-line], "
    "span:is(.line, .block, .flex, .grid, .table-row, .d-flex, .d-block, .flex-col > *, .grid > *, "
    "[class*=-line], [class*=_line], [class*=Line], [style*=block], [style*=flex])"
)
_NUMBER = re.compile(r"\s*(\d{1,6})[.:|]?\s*")
_LITERAL = re.compile(r"^(mi|m|dv)$|(hljs-|token )number|literal|numeric")
_WRAPPERS = 3
_LABEL = (
    ":is(div, span, small, header, label)"
    ":is(.lang, .language, .code-label, .code-title, .code-header, .filename, "
    "[class*=lang-label], [class*=language-label], [class*=lang-name], [class*=language-name], "
    "[class*=code-lang], [class*=codeLang], [class*=lang-badge], [class*=lang-tag])"
)
_LANGUAGE_NAME = re.compile(r"[A-Za-z][\w+#-]{0,19}")
_LABEL_WORD = re.compile(r"[A-Za-z.][\w+#./-]*")
_LONGEST_LABEL = 60
_LANGUAGE_HINT = "[class*=lang], [class*=highlight-], [class*=brush], [data-lang], [data-language]"
_LANGUAGE = re.compile(r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush: ?)([\w+#-]{1,20})")
_BLANK_LINE = re.compile(r"\n(?=[> ]*+\n)")
_NOT_A_LANGUAGE = {"auto", "default", "none", "nohighlight", "plaintext", "text"}


def flatten_code(body: Element) -> None:
    """Run before any pruning: `<span class="comment">` inside code is not a comments section."""
    mark_listings(body)
    if not body.select_one("pre"):
        return
    body.remove(f"td:is({_LINE_NUMBERS}), pre button, [class]:is({_LINE_NUMBERS}):is(pre *)")
    for line_break in body.select("pre br"):
        line_break.replace_with(new_element("span", "\n"))
    for pre in body.select("pre:has(> a[href])"):
        _free_index(pre)
    for pre in body.select("pre:not(pre *)"):
        if body not in pre.ancestors:  # it was a gutter
            continue
        if pre.select_one("span, div, p, li, tr, a, i, small, header, label, code + code"):
            _take_label(pre)
            _end_lines(pre)
            _drop_line_numbers(pre)
        _drop_gutter(pre)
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


def _take_label(pre: Element) -> None:
    """Move a label out of the block: a language's name to the fence, and a file's to the line above."""
    if not (first := next(texts(pre), None)) or first[0] == pre or len(first[1]) > _LONGEST_LABEL:
        return
    code = next(pre.iter_elements("code"), None)
    label = first[0].closest(f"pre {_LABEL}")
    if not label and code and not first[0].closest("code") and _LABEL_WORD.fullmatch(first[1]):
        # Outside the `<code>` and not followed by a space, a word is no prompt and no part of the first line.
        is_apart = (
            first[0].closest("pre div") or first[0].text.lower() in f"{_style(code)} {_style(pre)}".lower()
        )
        label = first[0] if is_apart and code not in first[0].iter_elements("code") else None
    if not label or not 0 < len(words := label.text.strip()) < min(_LONGEST_LABEL, len(pre.text.strip())):
        return
    label.extract()
    if _LANGUAGE_NAME.fullmatch(words):
        pre.attrs["data-language"] = words
    else:
        pre.insert_before(new_element("p", words))


def _end_lines(pre: Element) -> None:
    """Add the line breaks that only a style sheet made."""
    lines = [line for line in pre.select(_LINES) if not line.select_one(_LINES)]
    if lines and pre.text.strip().count("\n") < sum(bool(line.text.strip()) for line in lines) - 1:
        for line in lines:
            if not line.text.endswith("\n"):
                line.append(new_element("span", "\n"))


def _drop_line_numbers(pre: Element) -> None:
    """Each line opens with an element that holds the next number, and is not marked as a literal."""
    first = next(texts(pre), None)
    if not first or first[0] == pre or not (start := _NUMBER.fullmatch(first[0].text)):
        return
    style = _style(first[0])
    numbers = [part for part in pre.iter_elements(first[0].tag) if _style(part) == style]
    numbers = [part for part in numbers if _NUMBER.fullmatch(part.text) and not children(part)]
    counted = [int(part.text.strip().rstrip(".:|")) for part in numbers]
    if counted != list(range(int(start[1]), int(start[1]) + len(counted))) or _LITERAL.search(style):
        return
    lines = [line.lstrip() for line in pre.text.splitlines() if line.strip()]
    opening = sum(line.startswith(str(number)) for line, number in zip(lines, counted, strict=False))
    has_code = len("".join(pre.text.split())) > sum(len(part.text.strip()) for part in numbers)
    if has_code and opening == len(lines) and (opening > 1 or "select" in style):
        for part in numbers:
            part.extract()


def _style(element: Element) -> str:
    return element.attr("class", "") + element.attr("style", "")


def _drop_gutter(pre: Element) -> None:
    """A column beside the code, with a number for each of its lines."""
    column = pre
    for _ in range(_WRAPPERS):
        if beside := element_before(column):
            if first_words(beside).startswith("1"):
                lines = range(1, pre.text.strip("\n").count("\n") + 2)
                is_output = beside.tag == pre.tag and column == pre
                if (
                    len(lines) > 1
                    and not is_output
                    and "".join(beside.text.split()) == "".join(map(str, lines))
                ):
                    beside.extract()
            return
        if (column := column.parent).tag in ("body", "main"):
            return


def _language_class(pre: Element, hinted: set[Element]) -> str:
    """Highlighters name the language on the `<code>`, on the `<pre>`, or on one of two wrappers."""
    for element in (next(pre.iter_elements("code"), pre), pre, pre.parent, pre.parent.parent):
        if element not in hinted:
            continue
        named = element.attr("data-language", "") or element.attr("data-lang", "")
        if found := _LANGUAGE.search(f"lang-{named}" if named else element.attr("class", "")):
            return "" if found[1].lower() in _NOT_A_LANGUAGE else f"language-{found[1].lower()}"
    return ""
