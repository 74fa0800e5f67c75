"""Scores an extractor's Markdown against a page's labelled text."""

import html
import re
from collections import Counter

import turbohtml

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U000323af"
_WORDS = re.compile(f"[^\\W_{_IDEOGRAPHS}]+|[{_IDEOGRAPHS}]")
_ADDRESS = r"\((?:[^\\()\n]|\\.|\([^\n()]*\))*+\)"
_MARKUP = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"^[> \t]*+(?:`{3,}|~{3,})[\w#+.-]* *$",
        r"^[>#* \t]*+\d{1,3}\\?[).](?=\s)",
        r"!\[(?:[^][\\]|\\.)*+\]" + _ADDRESS,
        r"\]" + _ADDRESS,
        r"<br ?/?>",
    )
]
_FENCED = re.compile(r"^([> \t]*)(?:[-*+] +|\d+\. +)*(`{3,}|~{3,})[^`\n]*\n(.*?)^[> \t]*\2 *$", re.M | re.S)
_PIPE_TABLE = re.compile(r"(?:^[> \t]*\|.*\n)+", re.MULTILINE)
_HEADER_RULE = re.compile(r"\| *:?-{3,}")
_MASK = re.escape("[email protected]")
_NEARLY_ALL = 0.9


def words(markdown):
    """The case-folded words that a reader sees. Each Chinese, Japanese or Korean character is one."""
    for markup in _MARKUP:
        markdown = markup.sub(" ", markdown)
    return Counter(_WORDS.findall(html.unescape(markdown).casefold()))


def f1(markdown, label):
    found, wanted = words(markdown), words(label)
    return 2 * (found & wanted).total() / (found.total() + wanted.total() or 1)


def structures(page, label):
    """The code blocks, as text, and the data tables, as words, that lie in the labelled content."""
    document = turbohtml.parse(page)
    document.remove("script, style")
    for line_break in document.select("br"):
        line_break.replace_with(turbohtml.Text("\n"))
    labelled = "".join(label.split())
    code = [pre.text for pre in document.select("pre")]
    code = [text for text in code if len(_lines(text)) > 1 and "".join(text.split()) in labelled]
    tables = [
        words(" ".join(cell.text for cell in table.select("td, th")))
        for table in document.select("table:not(:has(table, pre))")
        if len(table.select("tr > :nth-child(2)")) > 1
        and (table.select_one("th") or len(table.select("tr")) > 2)
    ]
    label_words = words(label)
    return code, [table for table in tables if _covers(label_words, table)]


def intact_code(markdown, blocks):
    """How many blocks are inside a fence, with their lines and their indentation."""
    fenced = [
        "\n".join(["", *_lines(re.sub(rf"(?m)^[> \t]{{0,{len(prefix)}}}", "", body)), ""])
        for prefix, _, body in _FENCED.findall(markdown)
    ]
    return sum(any(map(_either_form(block).search, fenced)) for block in blocks)


def intact_tables(markdown, tables):
    """How many tables have nearly all their words in one pipe table."""
    piped = [words(rows) for rows in _PIPE_TABLE.findall(markdown + "\n") if _HEADER_RULE.search(rows)]
    return sum(any(_covers(found, table) for found in piped) for table in tables)


def _either_form(block):
    """As the markup has it, or as a reader sees it: without line numbers, and with no address masked."""
    lines = list(enumerate(block.strip("\n").splitlines(), 1))
    forms = [block]
    if all(line.startswith(str(number)) for number, line in lines):
        forms.append("\n".join(line.removeprefix(str(number)) for number, line in lines))
    pattern = "|".join(re.escape("\n".join(["", *_lines(form), ""])) for form in forms)
    return re.compile(pattern.replace(_MASK, rf"(?:{_MASK}|\S+@\S+)"))


def _covers(found, wanted):
    return wanted.total() > 0 and (found & wanted).total() >= _NEARLY_ALL * wanted.total()


def _lines(code):
    """Without blank lines or the indentation that all lines share."""
    lines = [line.rstrip() for line in code.replace("\xa0", " ").expandtabs(4).splitlines() if line.strip()]
    shared = min((len(line) - len(line.lstrip()) for line in lines), default=0)
    return [line[shared:] for line in lines]
