"""Counts the paragraphs of real manuals that extraction loses: `python -m tests.benchmarks.lost_paragraphs`.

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
    "python-django-doc": "Sphinx",
    "python-scrapy-doc": "Sphinx, Read the Docs theme",
    "qtbase5-doc-html": "QDoc",
    "racket-doc": "Scribble",
}
HELD_OUT = {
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
_PAGES = 400
_SHORTEST = 60  # characters outside links
_TEMPLATE_SHARE = 0.25
_BLOCKS = "p, li, dd, dt, td, th, div, blockquote, aside, section, figcaption, body"
_NO_PARAGRAPH = (
    "head, script, style, noscript, template, nav, button, pre, math, svg, a[href], h1, h2, h3, h4"
)
_COPYRIGHT_LINE = re.compile(r"Copyright\W+\d{4}")


def letters(text):
    return re.sub(r"[\W_]+", "", text).casefold()


def paragraphs(html, shortest=_SHORTEST):
    """The longest unbroken run of text in each block that has a sentence of its own."""
    document = turbohtml.parse(html, detect_encoding=True)
    document.remove(_NO_PARAGRAPH)
    runs = defaultdict(list)
    for node in document.descendants:
        if isinstance(node, turbohtml.Text) and node.data.strip():
            runs[node.parent.closest(_BLOCKS)].append(" ".join(node.data.split()))
    worded = [texts for texts in runs.values() if sum(map(len, texts)) >= shortest]
    return [max(texts, key=len) for texts in worded if not _COPYRIGHT_LINE.match(texts[0])]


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
            return letters(page.markdown)
    return ""


def measure(paths, shortest=_SHORTEST):
    """How many paragraphs the authors wrote, and the page and text of each that is lost."""
    written = {path: paragraphs(path.read_bytes(), shortest) for path in paths}
    pages_with = Counter(text for texts in written.values() for text in set(texts))
    count, lost = 0, []
    for path, texts in written.items():
        kept = extracted(path)
        own = [text for text in texts if pages_with[text] <= _TEMPLATE_SHARE * len(paths)]
        count += len(own)
        lost += [(path, text) for text in own if letters(text) not in kept]
    return count, lost


def report(name, packages, folder, show):
    total = total_lost = 0
    for package, generator in packages.items():
        paths = unpack(package, folder)
        count, lost = measure(paths)
        total, total_lost = total + count, total_lost + len(lost)
        print(f"| {package} ({generator}) | {len(paths)} | {count:,} | {len(lost)} |")
        for path, text in lost if show else ():
            print(f"    {path.relative_to(folder)}: {text[:100]}")
    print(f"| **{name}** | | {total:,} | {total_lost} ({total_lost / total:.3%}) |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="keeps the packages between runs")
    parser.add_argument("--show", action="store_true", help="list what the tuning set loses")
    arguments = parser.parse_args()
    print("| Package | Pages | Paragraphs | Lost |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.folder or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        report("Tuning set", TUNING, folder, arguments.show)
        report("Held-out set", HELD_OUT, folder, False)


if __name__ == "__main__":
    main()
