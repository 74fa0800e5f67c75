"""What a conversion knows besides the text: anchors, dates, and a PDF's pages."""

import pytest

from tests.local.pages import read, story


@pytest.mark.parametrize(
    ("html", "line"),
    [
        ("<h2 id=x>Use</h2>", "## Use"),
        ('<h2>Use<a id=x href="#x">¶</a></h2>', "## Use"),
        ("<section id=x><span id=y></span><!-- note --><h2>Use</h2></section>", "## Use"),
        ("<p>Before<a name=x></a></p><p>After</p>", "After"),
        ("<p>Mid <b id=x>line</b></p>", "Mid **line**"),
        ("<dl><dt>a<dd>b<dl><dt id=x><code>f()</code><dd>c</dl></dl>", "  `f()`"),
        ("<table><tr><th>A<th>B<tr id=x><td>1<td>2</table>", "| 1 | 2 |"),
        ('<pre>\none\n\n  <span id="x">two</span>\nthree</pre>', "  two"),
        ('<a href="/card"><h3 id=x>Card</h3></a>', "### [Card](https://example.com/card)"),
        ("<p id=x>First</p><p id=x>Second</p>", "First"),
    ],
)
def test_an_anchor_leads_to_its_line_and_changes_nothing(html, line):
    page = read(f"<main id=all>{story(2)}{html}{story(2)}</main>")
    assert page.markdown[page.anchors["x"] :].partition("\n")[0] == line
    assert page.anchors["all"] == 0
    without = html.replace(" id=", " lang=").replace(" name=", " lang=")
    assert page.markdown == read(f"<main>{story(2)}{without}{story(2)}</main>").markdown


def test_an_anchor_in_what_was_dropped_is_unknown():
    assert read(f"<nav id=menu><a href=/>Home</a></nav>{story()}<a name=end></a>").anchors == {}


def json_ld(text):
    return f'<script type="application/ld+json">{text}</script>'


@pytest.mark.parametrize(
    ("html", "date"),
    [
        ('<meta property="article:published_time" content="2024-05-06T10:00Z">', "2024-05-06T10:00Z"),
        (
            '<meta name="date" content="2025-01-01"><meta name="DC.date.issued" content="2024-05-06">',
            "2024-05-06",
        ),
        ('<meta name="citation_date" content="2024/05/06">', "2024/05/06"),
        (
            json_ld('{"comment": {"datePublished": "2025-01-01"}, "datePublished": "2024-05-06",'),
            "2024-05-06",
        ),
        ('<time itemprop="datePublished" datetime="2024-05-06">Monday</time>', "2024-05-06"),
        ('<meta property="article:modified_time" content="2025-01-01"><time>2025-01-01</time>', None),
        ('<div itemprop="comment"><time itemprop="datePublished">2025-01-01</time></div>', None),
        ('<meta name="date" content="{{ date }}">', None),
    ],
)
def test_the_date_is_the_one_that_the_page_declares_for_itself(html, date):
    assert read(html + story()).published == date


def drawn(*streams, bookmarks=()):
    """A PDF with these streams for pages. Each bookmark, (title, page), lies inside the one before."""
    first_bookmark = 5 + 2 * len(streams)
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(streams)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R /Outlines 4 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(streams)} /MediaBox [0 0 612 792] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        f"<< /First {first_bookmark} 0 R >>",
    ]
    for stream in streams:
        resources = "/Resources << /Font << /F 3 0 R >> >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R {resources} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
    for title, page in bookmarks:
        objects.append(
            f"<< /Title ({title}) /Dest [{3 + 2 * page} 0 R /Fit] /First {len(objects) + 2} 0 R >>"
        )
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return read(f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF")


def lines(*texts, at="40 760", style=""):
    return f"q BT /F 10 Tf 12 TL {style} {at} Td " + " ".join(f"({text}) '" for text in texts) + " ET Q "


def test_a_pdf_has_page_markers_and_its_bookmarks_as_headings():
    page = drawn(
        lines("Tides matter.", "1 Tides", "# reboot"),
        "",
        lines("More.", "1.1 Spring and", "neap", "Text."),
        bookmarks=[("Tides", 1), ("Spring and neap", 3), ("Unprinted", 3)],
    )
    assert page.markdown.split("\n\n") == [
        *["[Page 1]", "Tides matter.", "# 1 Tides", "\\# reboot", "[Page 2]"],
        *["[Page 3]", "More.", "## 1.1 Spring and neap", "### Unprinted", "Text."],
    ]
    assert page.pages == 3
    assert page.anchors == {f"page={number}": page.markdown.index(f"[Page {number}]") for number in (1, 2, 3)}


@pytest.mark.parametrize(
    ("stream", "seen"),
    [
        (lines("Extra", at="40 -400"), False),
        (lines("Extra", at="700 400"), False),
        (lines("Extra", at="40 400", style="3 Tr"), False),
        (lines("Extra", at="40 400", style="1 g"), False),
        (lines("Extra", at="40 400", style="/F 0.2 Tf"), False),
        ("1 g 0 0 612 792 re f " + lines("Extra", at="40 400"), False),
        ("0 g 0 350 612 100 re f " + lines("Extra", at="40 400", style="1 g"), True),
        (
            "q 612 0 0 600 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q "
            + lines("Extra", at="40 400", style="3 Tr"),
            True,
        ),
        (lines("Extra", style="/F 0.5 Tf 20 0 0 20 40 400 Tm 0 TL", at="0 0"), True),
    ],
    ids=["below", "beside", "unpainted", "white", "tiny", "white on white", "banner", "scan", "scaled up"],
)
def test_a_pdf_gives_the_text_that_its_reader_sees(stream, seen):
    assert drawn(lines("Dues rise.") + stream).markdown == "[Page 1]\n\nDues rise." + "\nExtra" * seen
