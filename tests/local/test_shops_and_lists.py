"""A product's page is about that product, and a list keeps all of its items, once each."""

import json

import pytest

from tests.local.pages import article, links, markdown, sentence, story

THREAD = "https://example.com/forum/7"
SPECS = "<h1>Tide gauge</h1><ul>" + "".join(f"<li>Reads a range of {n} metres of water" for n in range(12))
SPECS += "</ul>"


def product(body, **declared):
    data = json.dumps({"@type": "Product", **declared})
    return f'<title>Tide gauge</title><script type="application/ld+json">{data}</script><body>{body}'


def cards(template, count=4):
    return "".join(template.format(n) for n in range(count))


@pytest.mark.parametrize(
    "around",
    [
        f'<section id="reviews"><h2>Reviews</h2><p>{sentence("Surplus")}</section>',
        "<div><div><h2>Explore similar items</h2><span>Sponsored by the sellers whose goods are shown here"
        "</span></div><ul>"
        + cards('<li><a href="/{0}"><img src="x"></a><h3>Surplus {0}</h3>')
        + "</ul></div>",
        f'<div role="tooltip"><p>{sentence("Surplus")}</div>',
    ],
)
def test_a_product_is_told_from_its_reviews_and_from_other_products(around):
    text = markdown(product(f"<main><div>{SPECS}</div>{around}</main>"))
    assert ("range of 11" in text, "Surplus" in text) == (True, False)


@pytest.mark.parametrize(("shown", "added"), [("", True), ("<p>1.299,50 €", False), ("<p>€ 99", True)])
def test_a_price_that_is_only_declared_is_added(shown, added):
    html = product(SPECS + shown, offers={"price": 1299.5, "priceCurrency": "EUR"})
    assert markdown(html).endswith("Price: 1299.5 EUR") == added


def test_a_short_page_gets_its_products_declared_description_but_not_one_of_several_prices():
    offers = [{"price": price, "priceCurrency": "EUR"} for price in (5, 7)]
    html = product("<h1>Tide gauge</h1><p>In stock.", description=sentence("Radar"), offers=offers)
    assert markdown(html) == f"# Tide gauge\n\nIn stock.\n\n{sentence('Radar')}"


def test_cards_named_like_adverts_stay_where_they_are_what_the_page_lists():
    items = cards('<div class="promo"><h3><a href="/{0}">Trail {0}</a></h3><button>Save</button></div>')
    text = markdown(f"<h1>Trails</h1><div>{story(3)}{items}</div>")
    assert (text.count("Trail "), "Save" in text) == (4, False)


def test_a_card_says_its_title_once_and_keeps_two_dates_that_are_alike():
    card = (
        '<li><a href="/{0}">Radar tide gauge {0} $9</a><div><h3>Radar tide gauge {0}</h3></div>'
        '<div><div class="day">14 September 2026</div><div class="day">14 September 2026</div></div>'
    )
    text = markdown(f"<h1>Gauges</h1><ul>{cards(card)}</ul>")
    assert (text.count("Radar tide gauge"), text.count("14 September")) == (4, 8)


def test_a_large_hidden_block_is_not_the_page_beside_a_whole_visible_one():
    text = markdown(f"<h1>Gauges</h1>{story(12)}<div hidden>{story(90).replace('Tide', 'Surplus')}</div>")
    assert ("Tide 11" in text, "Surplus" in text) == (True, False)


def test_labelled_teasers_go_even_when_they_outweigh_the_story():
    teasers = cards('<li><a href="/{0}">The title of another story {0}</a><div>' + sentence("Surplus"), 12)
    assert "Surplus" not in markdown(article(after=f"<div><div>Related news</div><ul>{teasers}</ul></div>"))


def test_a_post_keeps_its_author_once_without_the_forums_counts_or_the_subject_again():
    post = (
        '<div class="post"><h3>Re: Tides and gauges</h3><div class="s"><a href="/a">Ash {0}</a></div>'
        '<div class="wide"><a href="/a">Ash {0}</a><div>Posts: 1{0}</div></div><div><p>'
        + sentence("Tide {0}")
        + "</div></div>"
    )
    text = markdown(f"<h1>Tides and gauges</h1>{cards(post)}", url=THREAD)
    assert (text.count("[Ash"), text.count("Tide "), "Posts" in text, "Re:" in text) == (4, 4, False, False)


@pytest.mark.parametrize(
    "contents",
    [
        '<div class="TOC"><dl>'
        + cards('<dt><a href="{0}.html">Chapter {0} of the book</a>', 40)
        + "</dl></div>",
        "<ul>" + cards('<li><a id="toc-{0}" href="{0}.html#a">Chapter {0} of the book</a>', 40) + "</ul>",
    ],
)
def test_a_books_front_page_keeps_its_contents(contents):
    assert markdown(f"<div><div><h1>Tides</h1>{story(5)}</div>{contents}</div>").count("[Chapter ") == 40


@pytest.mark.parametrize(
    "part",
    [
        f'<div class="part"><h2>Kept</h2>{links("Module")}</div>',
        '<div id="skipExt"><dt><pre>skipExt = Kept</pre></dt></div>',
        f'<div class="part">{story(3)}</div><div class="part"><h2>Bugs</h2>'
        '<ol><li>Kept on the mailing list <a href="/list">https://example.com/mailing-list/</a>'
        '<li>the bug tracker <a href="/bugs">https://example.com/tracker/</a></ol></div>',
        '<table class="related"><tr><th>Kept<th>Directive<tr><td>a<td>b</table>',
        '<section><h2>Other</h2><ul><li>Kept the old names of <a href="/7">issue 7</a></ul></section>',
        f'<div class="modal"><h3 class="modal__title">Kept</h3><p>{sentence("Care")}</div>',
    ],
)
def test_a_manuals_section_stays_whatever_it_is_called(part):
    assert "Kept" in markdown(f'<h1>Tides</h1><div><div class="part">{story()}</div>{part}{story(1)}</div>')
