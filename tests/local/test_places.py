"""What a conversion knows besides the text: anchors and dates."""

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
