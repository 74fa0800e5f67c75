"""Office files, books, gzip, notebooks and feeds."""

import gzip
import io
import json
import random
import re
import zipfile

import pytest

from search_failover_local.documents import Converted, Download, Refused, Unreadable
from search_failover_local.formats import convert, kind_of, needs_own_process
from tests.local.pages import URL, damaged, markdown, pdf, read, story

OFFICE = "http://schemas.openxmlformats.org"
RELATION = f"{OFFICE}/officeDocument/2006/relationships"
OASIS = "urn:oasis:names:tc:opendocument:xmlns"


def packed(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
    return buffer.getvalue()


def relation(kind, target):
    one = f'<Relationship Id="r" Type="{RELATION}/{kind}" Target="{target}"/>'
    return f'<Relationships xmlns="{OFFICE}/package/2006/relationships">{one}</Relationships>'


def word(text="High water"):
    body = f"<body><p><r><t>{text}</t></r></p></body>"
    return {
        "_rels/.rels": relation("officeDocument", "word/document.xml"),
        "word/document.xml": f'<document xmlns="{OFFICE}/wordprocessingml/2006/main">{body}</document>',
    }


SHEET = f'xmlns="{OFFICE}/spreadsheetml/2006/main" xmlns:r="{RELATION}"'
SLIDE = (
    f'xmlns="{OFFICE}/presentationml/2006/main" xmlns:r="{RELATION}" xmlns:a="{OFFICE}/drawingml/2006/main"'
)
PACKAGES = {
    "docx": word(),
    "xlsx": {
        "_rels/.rels": relation("officeDocument", "xl/workbook.xml"),
        "xl/workbook.xml": f'<workbook {SHEET}><sheets><sheet name="A" r:id="r"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": relation("worksheet", "a.xml"),
        "xl/a.xml": f'<worksheet {SHEET}><sheetData><row r="1"><c r="A1" t="inlineStr">'
        "<is><t>High water</t></is></c></row></sheetData></worksheet>",
    },
    "pptx": {
        "_rels/.rels": relation("officeDocument", "ppt/presentation.xml"),
        "ppt/presentation.xml": f'<presentation {SLIDE}><sldIdLst><sldId r:id="r"/></sldIdLst>'
        "</presentation>",
        "ppt/_rels/presentation.xml.rels": relation("slide", "a.xml"),
        "ppt/a.xml": f"<sld {SLIDE}><cSld><spTree><sp><txBody><a:p><a:r><a:t>High water</a:t></a:r></a:p>"
        "</txBody></sp></spTree></cSld></sld>",
    },
    "odt": {
        "mimetype": "application/vnd.oasis.opendocument.text",
        "content.xml": f'<document-content xmlns="{OASIS}:office:1.0"><body><text>'
        f'<p xmlns="{OASIS}:text:1.0">High water</p></text></body></document-content>',
    },
    "epub": {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": f'<container xmlns="{OASIS}:container"><rootfiles>'
        '<rootfile full-path="a.opf"/></rootfiles></container>',
        "a.opf": '<package xmlns="http://www.idpf.org/2007/opf"><manifest><item id="a" href="a.xhtml" '
        'media-type="application/xhtml+xml"/></manifest><spine><itemref idref="a"/></spine></package>',
        "a.xhtml": '<html xmlns="http://www.w3.org/1999/xhtml"><body><p>High water</p></body></html>',
    },
}
NOTEBOOK = {
    "cells": [
        {"cell_type": "markdown", "source": ["# Tides\n", "![map](data:image/png;base64,AAAA)"]},
        {
            "cell_type": "code",
            "source": "plot('```')",
            "outputs": [
                {"output_type": "stream", "text": ["4.2\n"]},
                {"output_type": "display_data", "data": {"image/png": "A" * 9000, "text/plain": "<Figure>"}},
                {"output_type": "error", "traceback": ["\x1b[31mValueError\x1b[0m"]},
            ],
        },
    ],
    "metadata": {"language_info": {"name": "python"}},
    "nbformat": 4,
}
RSS = """<?xml version="1.0" encoding="ISO-8859-15"?><?xml-stylesheet href="a.xsl"?>
<rss><channel><title>News</title><item><title>Dues: 5 €</title><link>/dues</link>
<pubDate>2 May 2026</pubDate><enclosure url="/a.mp3"/>
<description><![CDATA[<p>One<p><b>Two</b>]]></description>
</item></channel></rss>""".encode("iso-8859-15")
ATOM = b"""<feed xmlns="http://www.w3.org/2005/Atom"><title>News</title>
<entry><title>On Vec&lt;T&gt;</title><link rel="edit" href="/e"/><link href="/v"/>
<author><name>Ana</name></author>
<summary>Short</summary><content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><pre>a
 b</pre></div></content></entry></feed>"""


@pytest.mark.parametrize("media_type", ["application/octet-stream", "application/zip", "text/html"])
@pytest.mark.parametrize("name", PACKAGES)
def test_a_document_is_read_whatever_it_is_labelled(name, media_type):
    assert kind_of(media_type, None, b"")  # not refused before its first bytes are seen
    assert "High water" in markdown(packed(PACKAGES[name]), media_type=media_type)


@pytest.mark.parametrize("prefix", ["", "w:"])
@pytest.mark.parametrize(
    ("properties", "shown"),
    [
        ("<vanish/>", False),
        ('<b/><vanish w:val="true"></vanish>', False),
        ('<vanish w:val="0"/>', True),
        ("<webHidden/>", True),
        ("<rPrChange><rPr><vanish/></rPr></rPrChange>", True),
    ],
)
def test_text_that_word_hides_is_left_out(prefix, properties, shown):
    runs = f"<r><t>High</t></r><r><rPr>{properties}</rPr><t>Unseen</t></r><r><t>water</t></r>"
    space = f'"{OFFICE}/wordprocessingml/2006/main"'
    xml = f"<document xmlns={space} xmlns:w={space}><body><p>{runs}</p></body></document>"
    text = markdown(packed(word() | {"word/document.xml": re.sub("</?", rf"\g<0>{prefix}", xml)}))
    assert text == ("HighUnseenwater" if shown else "Highwater")


@pytest.mark.parametrize(
    ("content", "media_type", "expected"),
    [
        (b"<urlset><loc>/a</loc></urlset>", "application/gzip", "<urlset><loc>/a</loc></urlset>"),
        (b"<!doctype html><p><b>High</b>", "application/x-gzip", "**High**"),
        (pdf(["High water"]), "application/octet-stream", "High water"),
    ],
)
def test_a_gzip_file_is_read_as_what_it_holds(content, media_type, expected):
    assert markdown(gzip.compress(content), media_type=media_type).endswith(expected)


@pytest.mark.parametrize(
    ("content", "media_type", "error"),
    [
        (lambda: packed(word("")), "", Unreadable),
        (lambda: packed(word())[:200], "application/msword", Unreadable),
        (lambda: packed({"Index/a.iwa": "x"}), "application/vnd.apple.pages", Unreadable),
        (lambda: b"AT&TFORM" + bytes(99), "image/vnd.djvu", Unreadable),
        (lambda: gzip.compress(b"High water" * 9)[:-9], "", Unreadable),
        (lambda: packed({"a.py": "x = 1"}), "application/zip", Refused),
        (lambda: bytes(99), "video/mp4", Refused),
        (lambda: gzip.compress(gzip.compress(b"High water")), "", Refused),
        (lambda: gzip.compress(b"a" * 1_000_000) * 2000, "", Refused),
        (lambda: packed(word("a" * 21_000_000)), "", Refused),
    ],
    ids=["scan", "cut", "pages", "djvu", "cut gzip", "archive", "video", "twice", "gzip bomb", "zip bomb"],
)
def test_only_a_document_that_another_engine_might_read_goes_on(content, media_type, error):
    with pytest.raises(Unreadable) as raised:
        read(content(), media_type=media_type)
    assert type(raised.value) is error


def test_a_packed_archive_is_refused_by_its_first_bytes():
    with pytest.raises(Refused):
        kind_of("application/gzip", None, gzip.compress(b"a.py" + bytes(508) + story(99).encode())[:300])


def test_what_may_unpack_to_anything_gets_a_process_of_its_own():
    contents = [packed(word()), gzip.compress(b"a"), pdf(["a"]), RSS, b"<p>a"]
    assert [needs_own_process(Download(one, "", None, URL)) for one in contents] == [True] * 3 + [False] * 2


@pytest.mark.parametrize("notebook", [NOTEBOOK, dict(reversed(NOTEBOOK.items()))])
def test_a_notebook_comes_as_its_cells(notebook):
    page = read(json.dumps(notebook), media_type="text/plain")
    assert page.title == "Tides"
    assert page.markdown.split("\n\n") == [
        "# Tides\n![map](data:)",
        "````python\nplot('```')\n````",
        "```output\n4.2\n```",
        "[image]",
        "```output\nValueError\n```",
    ]


@pytest.mark.parametrize("plain", ["   fee\n0  38", "<pandas.io.formats.style.Styler at 0x7f>"])
def test_a_notebook_keeps_a_table_that_is_html(plain):
    table = "<style>td {}</style><table><tr><th>boat<th>fee<tr><td>Tern<td>38</table>"
    cell = {
        "cell_type": "code",
        "source": "",
        "outputs": [{"data": {"text/html": [table], "text/plain": plain}}],
    }
    text = markdown(json.dumps(NOTEBOOK | {"cells": [cell]}), media_type="text/plain")
    assert text == "| boat | fee |\n| --- | --- |\n| Tern | 38 |"


def test_an_extension_does_not_replace_a_feeds_own_fields():
    feed = """<rss xmlns:m="http://search.yahoo.com/mrss/"><channel><m:title>Logo</m:title><title>News</title>
    <item><m:title>A photo</m:title><m:description>Taken from the quay</m:description>
    <m:content url="/a.jpg"><m:credit>A long credit for it</m:credit></m:content>
    <title>Dues rise</title><description>By 5%</description></item>
    <item><m:title>Only this</m:title></item></channel></rss>"""
    assert markdown(feed).split("\n\n") == ["# News", "## Dues rise", "By 5%", "## Only this"]


@pytest.mark.parametrize("line", ["Die Größe der Gebühr ändert sich. ", "今天天气很好，我们一起去公园散步。"])
def test_one_bad_byte_does_not_garble_a_text_that_declares_no_charset(line):
    half = (line * 40).encode()
    assert markdown(half + b"\xff" + half, media_type="text/plain") == f"{line * 40}\ufffd{line * 40}"


def test_bytes_that_cannot_be_decoded_are_named():
    def notes(content):
        return convert(Download(content, "text/plain", "utf-8", "https://example.com/")).notes

    assert "not valid in the file's encoding" in notes(b"50 \xb5g")[0]
    assert notes("The replacement character is \ufffd.".encode()) == ()


def test_a_feed_comes_as_its_items():
    assert markdown(RSS, media_type="text/xml").split("\n\n") == [
        "# News",
        "## [Dues: 5 €](https://example.com/dues)",
        "2 May 2026 · [attachment](https://example.com/a.mp3)",
        "One",
        "**Two**",
    ]
    assert markdown(ATOM).endswith("## [On Vec<T>](https://example.com/v)\n\nAna\n\n```\na\n b\n```")


@pytest.mark.parametrize(
    "text",
    [
        '{"cells": [1, 2], "nbformat": 4}',
        '{"metadata": {"name": "pod"}}',
        "<rss><channel><item><title>Fish & chips</title></item></channel></rss>",
        '<!DOCTYPE rss [<!ENTITY a "aaaa">]><rss><channel><item><title>&a;</title></item></channel></rss>',
    ],
)
def test_what_is_not_quite_a_notebook_or_a_feed_comes_as_written(text):
    assert markdown(text, media_type="text/plain") == text


def broken_document(rng):
    files = dict(rng.choice(list(PACKAGES.values())))
    name = rng.choice(list(files))
    whole = [packed(files), gzip.compress(RSS, mtime=0), json.dumps(NOTEBOOK).encode(), RSS, ATOM]
    files[name] = damaged(rng, files[name].encode())
    content = rng.choice([packed(files), damaged(rng, rng.choice([*whole, rb"{\rtf1 {\b High} \'e9\par}"]))])
    return content[: rng.choice([None, None, None, rng.randrange(len(content))])]


def test_fuzzed_files_give_a_page_or_a_classified_error(count=600):
    pages = 0
    for seed in range(count):
        try:
            page = read(broken_document(random.Random(seed)), media_type="")
        except Unreadable:
            continue
        pages += isinstance(page, Converted) and bool(page.markdown.encode())
    assert count / 5 < pages < count
