"""One text gives the same numbers, signs, cells and links in every format that LibreOffice saves it in.

The expected values come from each `.fodt` source in `parity/`. The other files there were made from those
by LibreOffice 7.4, with `soffice --headless --convert-to FORMAT *.fodt`.
"""

import re
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.local.pages import markdown

FOLDER = Path(__file__).with_name("parity")
TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
LINK = re.compile(r"\[([^\]]*)\]\(([^)]*)\)")

pytestmark = [
    pytest.mark.parametrize("suffix", ["html", "docx", "odt", "epub", "rtf", "pdf"]),
    pytest.mark.parametrize("name", ["accounts", "rules", "water"]),
]


def source(name):
    return ElementTree.parse(FOLDER / f"{name}.fodt").find("{*}body")


def written(element):
    """An element's text in the source, with raised text spelled as the manual says."""
    text = (element.text or "") + "".join(written(child) + (child.tail or "") for child in element)
    if element.get(f"{TEXT}style-name") in ("up", "Exponent"):
        return f"^({text})" if "+" in text else f"^{text}"
    return text


@cache
def read(name, suffix):
    media_type = "text/html" if suffix == "html" else ""
    return plain(markdown((FOLDER / f"{name}.{suffix}").read_bytes(), media_type=media_type))


def plain(text):
    """Without emphasis, and with the two characters that a PDF's fonts do not tell from their twins."""
    return text.replace("*", "").replace("\u2011", "-").replace("\u03bc", "µ")


def figures(text):
    """Each word that has a digit or a sign, in order."""
    return [word for word in text.split() if re.search(r"[^a-zA-Z.,]", word)]


def test_numbers_and_signs(name, suffix):
    lines = [line for line in read(name, suffix).splitlines() if not line.startswith(("#", "|", "[Page"))]
    paragraphs = source(name).iterfind("{*}text/{*}p")
    assert figures(LINK.sub(r"\1", " ".join(lines))) == figures(plain(" ".join(map(written, paragraphs))))


def test_cells(name, suffix):
    lines = [line for line in read(name, suffix).splitlines() if line.startswith("|") and "---" not in line]
    rows = source(name).iterfind(".//{*}table-row")
    assert [[cell.strip() for cell in line[1:-1].split("|")] for line in lines] == [
        [plain(written(cell)) for cell in row] for row in rows
    ]


def test_links(name, suffix):
    links = source(name).iter(f"{TEXT}a")
    assert [(" ".join(label.split()), url) for label, url in LINK.findall(read(name, suffix))] == [
        (link.text, link.get("{http://www.w3.org/1999/xlink}href")) for link in links
    ]
