"""Counts what extraction loses of real manuals: `python -m tests.benchmarks.lost_paragraphs`.

It looks for their paragraphs, headings, list items, table cells, terms and code blocks.
The manuals are Debian's documentation packages, which `apt-get download` fetches into FOLDER.
"""

import argparse
import contextlib
import random
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import turbohtml

from search_failover_local.documents import Converted, Download, Unreadable
from search_failover_local.formats import convert

# Package, and what generated its pages. Nobody working on the rules should read the held-out ones.
TUNING = {
    "apache2-doc": "its own XSLT",
    "cargo-doc": "rustdoc",
    "git-doc": "AsciiDoc",
    "libcommons-lang3-java-doc": "Javadoc",
    "libeigen3-doc": "Doxygen",
    "libglib2.0-doc": "gtk-doc",
    "mkdocs-doc": "MkDocs",
    "nodejs-doc": "its own script",
    "postgresql-doc-15": "DocBook",
    "python3.11-doc": "Sphinx",
    "sqlite3-doc": "its own script",
    "zsh-doc": "Texinfo",
    "debian-handbook": "Publican",
    "erlang-doc": "erl_docgen",
    "exim4-doc-html": "its own XSLT",
    "ffmpeg-doc": "Texinfo, Doxygen",
    "ghc-doc": "Haddock, Sphinx",
    "libboost1.74-doc": "BoostBook",
    "libgtk-4-doc": "gi-docgen",
    "postfix-doc": "its own script",
    "python-celery-doc": "Sphinx, its own theme",
    "python-django-doc": "Sphinx",
    "python-scrapy-doc": "Sphinx, Read the Docs theme",
    "qtbase5-doc-html": "QDoc",
    "racket-doc": "Scribble",
    "bind9-doc": "Sphinx, Read the Docs theme",
    "debian-reference-en": "DocBook",
    "gnuplot-doc": "LaTeX2HTML",
    "haproxy-doc": "dconv",
    "libvirt-doc": "Docutils",
    "lilypond-doc-html": "texi2html",
    "nim-doc": "nim doc",
    "octave-doc": "Texinfo",
    "openjdk-17-doc": "Javadoc",
    "python-pandas-doc": "Sphinx, PyData theme",
    "python-sqlalchemy-doc": "Sphinx, its own theme",
    "wireshark-doc": "Asciidoctor and DocBook",
}
HELD_OUT = {
    "ant-doc": "plain HTML and Javadoc",
    "aptitude-doc-en": "DocBook",
    "cockpit-doc": "DocBook",
    "db5.3-doc": "DocBook and others",
    "diffutils-doc": "Texinfo",
    "frr-doc": "Sphinx",
    "libexiv2-doc": "Doxygen",
    "libjs-bootstrap5-doc": "Hugo",
    "libsoup-3.0-doc": "gi-docgen",
    "pacemaker-doc": "Sphinx",
    "putty-doc": "Halibut",
    "rt5-doc-html": "Pod::Simple",
    "swig4.0-doc": "plain HTML",
    "why3-doc-html": "Sphinx",
}
KINDS = ("Paragraphs", "Headings", "List items", "Cells", "Terms", "Code")
_PAGES = 400
_SHORTEST = 60  # characters outside links, in a paragraph
_FEWEST_LETTERS = 2
_TEMPLATE_SHARE = 0.25
_BLOCKS = "p, li, dd, dt, td, th, div, blockquote, aside, section, figcaption, body"
_NOT_TEXT = "head, script, style, noscript, template, nav, button, math, svg"
_HEADINGS = "h1, h2, h3, h4, h5, h6"
# What generators call their menus, bars of next and previous pages, footers and line numbers.
_NAVIGATION = (
    "[role=navigation], [role=search], .navheader, .navfooter, .navigation, .docnav, .sphinxsidebar, "
    "footer, #footer, .linenos, .lineno"
)
_COPYRIGHT_LINE = re.compile(r"Copyright\W+\d{4}")
_WORD = re.compile(r"[^\W\d]")
_LINK_TARGET = re.compile(r"\]\((?:[^()\s]|\([^()\s]*\))*\)")


def letters(text):
    return re.sub(r"[\W_]+", "", text).casefold()


def _runs_by_block(document, blocks):
    runs = defaultdict(list)
    for node in document.descendants:
        if isinstance(node, turbohtml.Text) and node.data.strip() and (block := node.parent.closest(blocks)):
            runs[block].append(" ".join(node.data.split()))
    return runs


def paragraphs(html, shortest=_SHORTEST):
    """The longest unbroken run of text in each block that has a sentence of its own."""
    document = turbohtml.parse(html, detect_encoding=True)
    document.remove(f"{_NOT_TEXT}, pre, a[href], h1, h2, h3, h4")
    worded = [
        texts for texts in _runs_by_block(document, _BLOCKS).values() if sum(map(len, texts)) >= shortest
    ]
    return [max(texts, key=len) for texts in worded if not _COPYRIGHT_LINE.match(texts[0])]


def _headings_over_text(document):
    """The headings with text under them. One that has only links under it may be a menu's."""
    open_headings, found = [], {}
    for node in document.descendants:
        if getattr(node, "tag", "") in _HEADINGS.split(", "):
            open_headings = [*(above for above in open_headings if above.tag < node.tag), node]
        elif isinstance(node, turbohtml.Text) and open_headings and _WORD.search(node.data):
            block = node.parent.closest(f"a[href], {_HEADINGS}")
            found |= dict.fromkeys([] if block else open_headings)
    # A heading that is a link to another page, such as the manual's name, may be a menu's too.
    runs = _runs_by_block(document, f"{_HEADINGS}, a[href]:not([href*='#'])")
    return [
        max(runs[heading], key=len) for heading in found if heading in runs and not heading.closest("a[href]")
    ]


def written(html):
    """Each kind of text on a page, with a sample of each piece that the Markdown must hold."""
    document = turbohtml.parse(html, detect_encoding=True)
    document.remove(f"{_NOT_TEXT}, {_NAVIGATION}")
    found = {"Code": [max(pre.text.splitlines() or [""], key=len).strip() for pre in document.select("pre")]}
    found["Code"] = [line for line in found["Code"] if not line.isdecimal()]  # a column of line numbers
    found["Headings"] = _headings_over_text(document)
    document.remove("pre")
    # An item that is only a link, or a section's number and a link, may be a menu's.
    for row in document.select("li:has(a[href]), tr:has(a[href])"):
        unlinked = (node for node in row.descendants if isinstance(node, turbohtml.Text))
        if not any(_WORD.search(node.data) and not node.parent.closest("a[href]") for node in unlinked):
            row.extract()
    document.remove(f"a[href], {_HEADINGS}")
    for block, texts in _runs_by_block(document, "li, td, th, dt").items():
        kind = {"li": "List items", "dt": "Terms"}.get(block.tag, "Cells")
        found.setdefault(kind, []).append(max(texts, key=len))
    pieces = [(kind, text) for kind, texts in found.items() for text in texts]
    pieces = [piece for piece in pieces if len(letters(piece[1])) >= _FEWEST_LETTERS]
    return [("Paragraphs", text) for text in paragraphs(html)] + [
        piece for piece in pieces if not _COPYRIGHT_LINE.match(piece[1])
    ]


def _is_page(path):
    return path.is_file() and not path.is_symlink()


def unpack(package, folder):
    if not (folder / package).is_dir():
        subprocess.run(["apt-get", "download", "-qq", package], cwd=folder, check=True)
        subprocess.run(["dpkg-deb", "-x", max(folder.glob(f"{package}_*.deb")), folder / package], check=True)
    paths = sorted(path for path in (folder / package).rglob("*.html") if _is_page(path))
    return random.Random(0).sample(paths, min(_PAGES, len(paths)))


def extracted(path):
    with contextlib.suppress(Unreadable):
        page = convert(Download(path.read_bytes(), "text/html", None, f"https://example.com/{path.name}"))
        if isinstance(page, Converted):
            return page.markdown
    return ""


def missing(pieces, markdown):
    """The pieces that are not in the Markdown. A heading counts only on a heading's line or a bold one."""
    lines = _LINK_TARGET.sub("", markdown).splitlines()
    titles = [line for line in lines if line.lstrip(" >-*:|").startswith("#") or "**" in line or "|" in line]
    anywhere, in_titles = letters("".join(lines)), letters("".join(titles))
    lost, place = [], 0
    for kind, text in pieces:
        kept, sample = in_titles if kind == "Headings" else anywhere, letters(_LINK_TARGET.sub("", text))
        # Searching on from the last find is only quicker.
        if (found := kept.find(sample, place)) >= 0 or (found := kept.find(sample)) >= 0:
            place = found
        else:
            lost.append((kind, text))
    return lost


def measure(paths):
    """How many pieces of each kind the authors wrote, and the page, kind and text of each that is lost."""
    pages = {path: written(path.read_bytes()) for path in paths}
    pages_with = Counter(piece for pieces in pages.values() for piece in set(pieces))
    counts, lost = Counter(), []
    for path, pieces in pages.items():
        own = [piece for piece in pieces if pages_with[piece] <= max(1, _TEMPLATE_SHARE * len(paths))]
        counts.update(kind for kind, _ in own)
        lost += [(path, *piece) for piece in missing(own, extracted(path))]
    return counts, lost


def report(name, packages, folder, show):
    totals, total_lost = Counter(), Counter()
    for package, generator in packages.items():
        counts, lost = measure(unpack(package, folder))
        losses = Counter(kind for _, kind, _ in lost)
        totals, total_lost = totals + counts, total_lost + losses
        print(f"| {package} ({generator}) |", *(f"{losses[kind]} of {counts[kind]:,} |" for kind in KINDS))
        for path, kind, text in lost if show else ():
            print(f"    {path.relative_to(folder)}: {kind}: {text[:100]}")
    shares = (f"{total_lost[k]} of {totals[k]:,} ({total_lost[k] / (totals[k] or 1):.3%}) |" for k in KINDS)
    print(f"| **{name}** |", *shares)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="keeps the packages between runs")
    parser.add_argument("--show", action="store_true", help="list what the tuning set loses")
    arguments = parser.parse_args()
    print("| Package |", " | ".join(KINDS), "|\n|" + "---|" * (1 + len(KINDS)))
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.folder or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        report("Tuning set", TUNING, folder, arguments.show)
        report("Held-out set", HELD_OUT, folder, False)


if __name__ == "__main__":
    main()
