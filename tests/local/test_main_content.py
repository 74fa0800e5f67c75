"""What is kept of a page, and what goes."""

import pytest

from tests.local.pages import ARTICLE, article, links, markdown, sentence, story

THREAD = "https://example.com/threads/7"


def cards(word, count, kind="card"):
    return "".join(
        f'<div class="{kind}"><h3><a href="/{n}">{word} with a long title, {n}</a></h3>'
        f"<p>{sentence(word)}</p></div>"
        for n in range(count)
    )


@pytest.mark.parametrize(
    "place",
    [
        {"before": f"<nav>{links('Clutter')}</nav>"},
        {"before": '<header><h1><a href="/">Clutter</a></h1></header>'},
        {"before": f"<div>{links('Clutter')}</div>"},
        {"before": '<div><img alt="Clutter" src="/logo.png"></div>'},
        {"before": '<h2><a href="/">Tides - Example</a></h2>'},
        {"inside": "<div><h2>Keep reading</h2></div>"},
        {"before": f'<div id="cookieBanner">{sentence("Clutter")}</div>'},
        {"inside": f'<div class="ad-slot">{sentence("Clutter")}</div>'},
        {"inside": f'<p style="display: none">{sentence("Clutter")}</p>'},
        {"inside": "<button>Clutter</button><select><option>Clutter</select><svg><text>Clutter</text></svg>"},
        {"inside": f'<div id="comments"><p class="comment">{sentence("Clutter")}</p></div>'},
        {"inside": f"<div><h2>You may also like</h2>{cards('Clutter', 2)}</div>"},
        {"inside": f"<div><h2>相关阅读</h2>{links('Clutter')}</div>"},
        {"after": f"<section>{cards('Clutter', 3)}</section>"},
        {"after": f"<footer>{sentence('Clutter')}</footer>"},
        {"after": f"<div>{sentence('Clutter')}</div>"},
    ],
)
def test_the_site_around_an_article_goes(place):
    assert markdown(article(**place)) == markdown(article())


@pytest.mark.parametrize(
    "inside",
    [
        '<div id="cookies"><h2>Cookies</h2><p>Wanted</p></div>',
        '<div id="the-file-menu"><h2>6.1. The File menu</h2><p>Wanted</p></div>',
        '<dl><dt class="sig signature" id="share">Wanted(x)<dd>Does it.</dl>',
        '<div id="operations-user-loginUser"><button>POST</button> Wanted</div>',
        '<div id="operations-pet-find_by_tags">Wanted</div>',
        '<div class="signature">Wanted(x)</div>',
        f'<dl><dt>Wanted() → <a href="/f">floating</a> | <a href="/n">nothing</a><dd>{story(1)}</dl>',
        '<aside class="tip">Wanted</aside>',
        '<div role="tabpanel" hidden>Wanted</div>',
        '<div class="hidden md:block">Wanted</div>',
        "<div hidden><pre>Wanted</pre></div>",
        '<div class="tag-cookies has-sidebar">Wanted</div>',
        '<p>To go on to the next step of the procedure, press <span class="menu">Wanted</span> twice.</p>',
        "<h3><button>Wanted?</button></h3>",
        "<blockquote>Words<footer>Wanted</footer></blockquote>",
        '<section><h2>Recommended settings</h2><p>Use <a href="/w">Wanted mode always</a>.</section>',
        f"<h2>See also</h2>{links('Wanted')}",
    ],
)
def test_content_that_resembles_furniture_stays(inside):
    assert "Wanted" in markdown(article(inside))


@pytest.mark.parametrize(
    "wrapper", ['<div class="sidebar-layout">', "<form>", "<nav>", "<noscript>", "<div hidden>"]
)
def test_a_misleading_wrapper_around_the_whole_story_is_ignored(wrapper):
    assert markdown(f"<body>{wrapper}{story()}") == markdown(story())


def test_a_headline_outside_main_is_brought_in():
    assert markdown(f"<h1>Tides</h1><div>Clutter</div><main>{story()}</main>").startswith("# Tides\n\nTide 0")


def test_a_short_introduction_stays_on_a_page_with_no_headline():
    assert markdown(f"<p>First, a word.</p><section>And another.</section><div>{story()}</div>").startswith(
        "First, a word.\n\nAnd another."
    )


def test_the_longest_post_of_an_unmarked_thread_is_not_taken_for_the_page():
    text = markdown(post("ana", story(1)) + post("ben", story(20)) + post("cho", story(2)))
    assert text.count("Tide 0") == 3


def test_short_sections_after_a_long_one_stay():
    html = f"<h1>Tides</h1><div>{story(20)}</div><div><h2>Usage</h2><pre>tide --now</pre></div>"
    assert "tide --now" in markdown(html)


@pytest.mark.parametrize("kind", ["card", "promo", "search-result"])
def test_every_item_of_a_listing_stays_whatever_it_is_called(kind):
    html = (
        f"{ARTICLE}<nav>{links('Clutter')}</nav><h1>News</h1>{story(1)}<div>{cards('Item', 12, kind)}</div>"
    )
    assert (markdown(html).count("### [Item"), "Clutter" in markdown(html)) == (12, False)


@pytest.mark.parametrize("wrapper", ["<div>", "<nav>", "<h1>Index</h1><nav>"])
def test_a_page_of_nothing_but_links_keeps_them(wrapper):
    assert markdown(wrapper + links("File")).count("[File number") == 6


def post(author, body):
    return (
        f'<div class="comment"><div><a href="/u/{author}">{author}</a> <a href="/p/1">2 May 2024</a></div>'
        f'<div>{body}</div><div class="signature">Clutter</div></div>'
    )


def test_a_thread_keeps_its_question_and_every_reply_with_its_author():
    replies = post("ben", story(12)) + post("cho", "Thanks!")
    text = markdown(
        f"{ARTICLE}<h1>Why?</h1>{post('ana', sentence('Question'))}<div>{replies}</div>", url=THREAD
    )
    assert all(part in text for part in ("[ana]", "Question", "[ben]", "Tide 11", "[cho]", "Thanks!"))
    assert "Clutter" not in text


def test_a_reply_that_quotes_a_whole_post_keeps_only_its_opening():
    quotes = f"<blockquote>{story()}</blockquote><blockquote>{sentence('Elsewhere') * 4}</blockquote>"
    text = markdown(post("ana", story()) + post("ben", quotes), url=THREAD)
    assert (text.count("Tide 0"), text.count("Tide 5"), text.count("Elsewhere")) == (2, 1, 4)


def test_parts_that_react_streams_last_are_put_in_their_place():
    html = f'<main>{story()}<template id="B:0"></template><p>End</main><div hidden id="S:0"><p>Late</p></div>'
    assert markdown(html).endswith("Late\n\nEnd")


def test_a_page_too_large_to_examine_closely_loses_its_footer_and_nothing_else():
    html = f"{'<div><p>early</p></div>' * 8000}<div>{story(3000)}</div><footer>Clutter</footer>"
    text = markdown(html)
    assert (text.count("early"), text.count("Tide"), "Clutter" in text) == (8000, 3000, False)


@pytest.mark.parametrize(
    "part",
    [
        '<div><h4>fn <a href="/f">Wanted</a>() -> <a href="/r">Result</a></h4></div>',
        '<div class="member-signature"><a href="/t">Type</a> <a href="/f">Wanted</a>()</div>',
        '<div><h2>See also</h2><a href="/a">Wanted page</a>, <a href="/b">Another page</a></div>',
        f'<dl><dd>{story(1)}</dd><dd><a href="/a">Wanted</a> <a href="/b">Other</a></dd></dl>',
        '<section><h2><a href="#q">Is this Wanted?</a></h2><p>See <a href="/a">this</a></p></section>',
        f'<div>{story(1)}<a id="_the_pager"/><p>Wanted</p></a></div>',
        f'<div>{story(1)}<div class="login"><pre>Wanted</pre></div></div>',
        f'<div>{story(1)}<div class="banner warning" role="status">Wanted</div></div>',
        '<div><aside class="aside--caution">Wanted</aside></div>',
        f'<div>{story(1)}<div class="toc">{links("Wanted")}</div></div>',
        '<form><span class="price">Wanted</span><button>Buy</button></form>',
    ],
)
def test_what_only_looks_like_furniture_stays(part):
    sections = f"<section>{story(3)}</section>{part}<section>{story(4)}</section>"
    assert "Wanted" in markdown(f"<main><h1>Tides</h1>{sections}</main>")


@pytest.mark.parametrize("headline", ['Struct <a href="/sea">sea</a>::Tide', "Class Tide of T"])
def test_a_reference_page_keeps_its_headline_and_its_last_section(headline):
    text = markdown(
        f"<title>Tide (sea)</title><main><h1>{headline}</h1><div><h3>Tide</h3>{story()}</div>"
        "<h2>Traits</h2><div>Clone</div></main>"
    )
    assert text.startswith(f"# {headline.split()[0]}")
    assert text.endswith("## Traits\n\nClone")


@pytest.mark.parametrize("head", [ARTICLE, ""])
@pytest.mark.parametrize(
    "part",
    [
        '<div class="refsect" id="SQL-FOR-SHARE"><h3>The locking clause</h3><p>{}</p></div>',
        '<div id="s-related-objects"><span></span><h2>Following links</h2><p>{}</p></div>',
        '<div class="sidebar"><div class="title">Culture</div><div>{} <a href="/m">Read more</a></div></div>',
        '<aside class="sidebar"><p>{}</p></aside>',
        '<div class="cookie-table"><h2>What we set</h2><p>{}</p></div>',
        '<p id="gdpr-intro">{}</p>',
        '<div class="cookie-notice">{}</div>',
        '<div class="newsletter-archive"><p>{}</p></div>',
        '<div class="jXK9ad" id="node-b534-ad45"><ul><li>{}</ul></div>',
    ],
)
def test_a_name_alone_removes_no_prose(part, head):
    assert "Wanted" in markdown(article(part.format(sentence("Wanted")), head=head))


@pytest.mark.parametrize(
    "place",
    [
        {"inside": f'<div class="newsletter"><p>{sentence("Clutter")}</p><button>Join</button></div>'},
        {"inside": f'<div class="related">{links("Clutter")}</div>'},
        {"before": f'<div class="sidebar"><p>{sentence("Clutter")}</p></div>'},
    ],
)
def test_a_name_with_a_second_sign_does(place):
    assert markdown(article(**place)) == markdown(article())


def test_a_long_dialog_is_not_taken_for_a_short_page():
    dialog = f'<div id="cookie-consent">{story(12).replace("Tide", "Clutter")}</div>'
    assert "Clutter" not in markdown(f"<h1>Tides</h1><form>{story(2)}</form>{dialog}")


@pytest.mark.parametrize(
    "notes",
    [
        '<div class="reflist"><ol>{}</ol></div>',
        '<footer class="footnotes"><ol>{}</ol></footer>',
        '<aside role="doc-endnotes"><ul>{}</ul></aside>',
    ],
)
@pytest.mark.parametrize("mark", ['<sup><a href="#n{0}">{0}</a></sup>', '<a href="#n{0}"><sup>{0}</sup></a>'])
def test_footnotes_stay_though_they_are_links_after_the_story(notes, mark):
    items = "".join(f'<li id="n{n}"><a href="/survey/{n}">Survey number {n}</a>' for n in range(4))
    html = article(f"<p>Surveyed{''.join(map(mark.format, range(4)))}", after=notes.format(items))
    assert markdown(html).count("[Survey number") == 4


@pytest.mark.parametrize("heading", ["Recent Posts", "Latest articles", "Popular"])
def test_an_index_keeps_the_list_that_it_is_for(heading):
    items = "".join(f'<a href="/{n}"><h3>Entry {n}</h3><p>{sentence("Blurb")}</p></a>' for n in range(3))
    html = f"<main><h1>Blog</h1>{story(2)}<section><h2>{heading}</h2>{items}</section></main>"
    assert markdown(html).count("[Entry") == 3


def test_a_table_of_facts_after_the_story_stays():
    assert "| Weight | 2 kg |" in markdown(article(after="<div><table><tr><th>Weight<td>2 kg</table></div>"))


def test_the_copy_for_another_size_of_screen_goes():
    html = f'<h1>Tides</h1><div class="wide">{story()}</div><div class="narrow">{story()}</div>'
    assert markdown(html).count("Tide 5") == 1


def test_what_every_post_says_is_said_once_and_authors_stay():
    posts = "".join(
        f'<div class="post"><h3 class="re">Re: Why?</h3><div class="by">{author}</div>'
        f'<div class="text"><p>{sentence(f"Reply {n}")}</p><p>Thanks</p></div></div>'
        for n, author in enumerate(["ana", "ben", "ana", "ben", "ana"])
    )
    text = markdown(f"<h1>Why?</h1>{posts}", url=THREAD)
    assert [text.count(words) for words in ("Re: Why?", "ana", "ben", "Thanks")] == [0, 3, 2, 5]


@pytest.mark.parametrize(
    "place",
    [
        "<aside><ul><li><span class='title'>Tides - Example</span></li>{}</ul></aside>",
        "<div class='sidebar'><div hidden><h1>Tides - Example</h1></div><ul>{}</ul></div>",
    ],
)
def test_a_copy_of_the_title_in_a_sidebar_is_not_the_headline(place):
    assert "Clutter" not in markdown(article(after=place.format(links("Clutter"))))


def test_a_list_in_main_stays_whatever_its_wrapper_is_called():
    html = f'{ARTICLE}<div><h1>Pies</h1>{story(4)}</div><div class="sidebar-wrap"><main>{links("Pie")}</main>'
    assert markdown(html).count("[Pie") == 6


def test_a_listing_that_calls_itself_an_article_keeps_its_list():
    intro = "".join(f"<div><p>{sentence(f'Intro {n}')}</p></div>" for n in range(2))
    html = f"{ARTICLE}<h1>Games</h1>{intro}<section><h2>Latest news</h2>{cards('Item', 5)}</section>"
    assert markdown(html).count("[Item") == 5


@pytest.mark.parametrize("heading", ["You may also like", "其他人也在看"])
def test_suggestions_go_however_short_and_undeclared_the_story(heading):
    html = f"<h1>Tides</h1>{story(2)}<section><h2>{heading}</h2>{cards('Clutter', 9)}</section>"
    assert "Clutter" not in markdown(html)


def test_a_long_story_among_longer_menus_is_no_listing():
    assert "Clutter" not in markdown(
        article(after=f"<div>{links('Clutter', 300)}</div>", inside=story(6), head="")
    )


@pytest.mark.parametrize(
    ("url", "kept"),
    [("/blog/why-the-tide-turns", False), ("/t/why-the-tide-turns/12", True), ("/blog/", True)],
)
def test_an_address_tells_whether_comments_are_content(url, kept):
    html = article(f'<div id="comments"><p>{sentence("Reply")}</p></div>', head="")
    assert ("Reply" in markdown(html, url=f"https://example.com{url}")) == kept


@pytest.mark.parametrize(
    "part",
    [
        '<div role="button">Is this Wanted by the reader?</div>',
        '<div class="buttons"><a class="btn" href="/tides.pdf">Wanted</a></div>',
        '<form id="form-7"><p>Wanted</p></form>',
        '<div class="search-result-card"><a href="/a">Wanted</a></div>',
        '<article><h3><a href="/a">A story</a></h3><footer>By Wanted</footer></article>',
        '<p><a href="/a" aria-hidden="true" tabindex="-1">Wanted</a></p>',
        '<div class="md:hidden">Wanted</div><div class="hidden md:block"></div>',
    ],
)
def test_what_only_looks_like_a_control_stays(part):
    assert "Wanted" in markdown(f"<main><h1>Tides</h1><div>{story()}{part}</div></main>")


@pytest.mark.parametrize(
    "part",
    [
        '<div class="wide"><div>{0}</div>Wide</div><section><div>{0}</div>Narrow</section>',
        '<div class="md:hidden">{0} Tap.</div><div class="hidden md:block">{0} Click.</div>',
        '<div><a href="/kettle">Echo kettle of 1.7 litres</a><h3>Echo kettle of 1.7 litres</h3>$20</div>',
    ],
)
def test_a_copy_in_another_form_goes(part):
    assert markdown(f"<h1>Shop</h1><div>{part.format(sentence('Echo')[:70])}</div>").count("Echo") == 1


@pytest.mark.parametrize(
    "part",
    [
        '<div class="plan"><h3>Plan {0}</h3><div>{1}</div></div>',
        '<div class="entry{0}"><code>f{0}()</code><div>{1}</div></div>',
        "<p>{1} Again {0}.</p><div class='note'>{1}</div>",
    ],
)
def test_what_is_said_of_each_item_stays_with_each(part):
    html = "<h1>Shop</h1>" + "".join(part.format(n, sentence("Echo")) for n in range(2))
    assert markdown(html).count("Echo") == html.count("Echo")


def test_ticks_that_a_style_sheet_draws_are_written():
    cells = (
        '<td><div class="checkmark"></div><td><i class="fa fa-xmark"></i><td><i class="check check--off"></i>'
    )
    assert "| Backups | ✓ | ✗ |  |" in markdown(
        article(f"<table><tr><th>A<th>B<th>C<th>D<tr><td>Backups{cells}</table>")
    )


def test_a_tracking_frame_left_open_does_not_swallow_the_page():
    frame = '<body><noscript><iframe src="/t" height="0"/></noscript>'
    assert markdown(frame + story()) == markdown(story())
    assert markdown(f"{story()}<template><iframe></iframe></template>") == markdown(story())


def test_a_listing_with_notes_among_its_lines_is_fenced():
    lines = '<div class="line">int a;</div><div class="line">  int b;</div><div class="ttc">Note</div>'
    assert "```\nint a;\n  int b;\n```\n\nNote" in markdown(article(f'<div class="fragment">{lines}</div>'))
