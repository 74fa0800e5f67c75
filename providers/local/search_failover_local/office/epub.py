"""Reads an EPUB book: its chapters in order, each through the HTML reader."""

import re

from search_failover_local.documents import Converted, Refused
from search_failover_local.html import dom, fragment_as_markdown
from search_failover_local.office.conversion import refuse_if_long
from search_failover_local.office.package import BrokenPart, Package, resolve

# A chapter is XML, where any element may close itself. An HTML parser would leave it open.
_SELF_CLOSED = re.compile(r"<(?!br\b|hr\b|img\b)([\w:]++)([^<>]*)/>")
_XML_CHARSET = re.compile(rb"""<\?xml[^>]{0,80}encoding=["']([\w-]+)""")
_STYLE_SHEET = re.compile(r"""<link\s[^<>]*?href=["']([^"'<>]+\.css)["']""")
# A reference to another file in the book leads nowhere that a reader could follow.
_INNER_ADDRESS = re.compile(r"""\s(?:href|src)\s*+=\s*+["'](?!https?:|mailto:)[^"'<>]*+["'](?=[^<>]*+>)""")
_NO_TITLE = ("", "Unknown", "Unknown Title", "Untitled")  # what editors write when none is given


def read_epub(package: Package) -> Converted:
    root_file = package.tree("META-INF/container.xml").find(".//{*}rootfile")
    if root_file is None:
        raise BrokenPart
    name = root_file.get("full-path", "")
    book = package.tree(name)
    files = {item.get("id"): resolve(item.get("href", ""), name) for item in book.iterfind(".//{*}item")}
    chapters = dict.fromkeys(files.get(entry.get("idref"), "") for entry in book.iterfind(".//{*}itemref"))
    encrypted = package.optional_tree("META-INF/encryption.xml").iterfind(".//{*}CipherReference")
    if any(resolve(part.get("URI", ""), "") in chapters for part in encrypted):
        raise Refused("the book is encrypted")

    def text_of(part: str) -> str:
        content = package.read(part) if part in package else b""
        declared = _XML_CHARSET.match(content)
        return dom.decode(content, declared[1].decode() if declared else "utf-8")

    texts: list[str] = []
    characters = 0
    for chapter in chapters:
        html = text_of(chapter)
        # Books raise exponents by a class, so the reader needs their style sheets.
        sheets = dict.fromkeys(resolve(link, chapter) for link in _STYLE_SHEET.findall(html))
        styles = "".join(f"<style>{text_of(sheet).replace('<', ' ')}</style>" for sheet in sheets)
        html = _INNER_ADDRESS.sub("", _SELF_CLOSED.sub(r"<\1\2></\1>", html))
        texts.append(fragment_as_markdown(styles + html, "about:blank"))
        refuse_if_long(characters := characters + len(texts[-1]))
    missing = sum(chapter not in package for chapter in chapters)
    title = book.findtext(".//{*}title", "").strip()
    return Converted(
        "\n\n".join(filter(None, texts)),
        None if title in _NO_TITLE else title,
        notes=(f"The book is damaged: it lacks {missing} of its chapters.",) if missing else (),
    )
