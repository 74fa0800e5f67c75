"""The list of all of a page's links."""

from search_failover_local.documents import Download
from search_failover_local.formats import convert
from tests.local.pages import URL, article, read


def links_of(html):
    return [tuple(link) for link in convert(Download(html.encode(), "text/html", None, URL, True)).links]


def test_menus_and_footers_are_listed_in_order_with_absolute_addresses():
    html = article(
        '<p>See <a href="../tables?y=1#may">the <b>May</b> table</a>.',
        before='<nav><a href="/">Home</a><ul hidden><li><a href="start">Start</a></ul></nav>',
        after='<footer><a href="mailto:a@example.com">Write</a></footer>',
    )
    assert links_of(html) == [
        ("https://example.com/", "Home"),
        ("https://example.com/docs/start", "Start"),
        ("https://example.com/tables?y=1#may", "the May table"),
        ("mailto:a@example.com", "Write"),
    ]
    assert read(html).links is None


def test_an_address_is_listed_once_with_its_longest_words():
    html = '<base href="/v2/"><a href=b>Next</a><a href=c>C</a><a href="/v2/b">Berths and fees</a>'
    assert links_of(html) == [
        ("https://example.com/v2/b", "Berths and fees"),
        ("https://example.com/v2/c", "C"),
    ]


def test_a_link_without_text_is_named_as_for_a_screen_reader():
    html = (
        "<a href=/1 aria-label=Search><svg><style>a{}</style></svg></a><a href=/2><img alt=Logo></a>"
        "<map><area href=/3 alt=North></map><iframe src=/4 title=Chart></iframe><a href=/5></a>"
        "<a href=/6><h3>Card</h3><p>Blurb</p></a>"
    )
    assert [words for _, words in links_of(html)] == ["Search", "Logo", "North", "Chart", "", "Card Blurb"]


def test_what_leads_nowhere_is_left_out():
    html = (
        '<a href="javascript:go()">A</a><a href="#">B</a><a name=c>C</a><a href="http://[x">D</a>'
        '<h2>Fees<a href="#fees">¶</a></h2><a href="#top">Top</a>'
    )
    assert links_of(html) == [(f"{URL}#top", "Top")]
