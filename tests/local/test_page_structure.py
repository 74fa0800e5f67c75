"""Headings, tabs, replies, figures, raised text and code keep the meaning that their layout gave them."""

import pytest

from tests.local.pages import article, markdown, sentence

THREAD = "https://example.com/forum/7"
A, B, C = map(sentence, ("Alder", "Beech", "Cedar"))


@pytest.mark.parametrize(
    "heading",
    [
        '<a class="toc-backref" href="#id1">Fees</a><a class="headerlink" href="#fees">¶</a>',
        '<a class="nav-anchor" href="#fees">Fees</a><a href="#fees">#</a>',
        '<button aria-controls="x">Fees</button>',
    ],
)
def test_a_short_heading_in_a_link_or_button_stays(heading):
    assert "\n## Fees\n" in markdown(article(f'<h2>{heading}</h2><div id="x"><p>{A}</p></div>'))


@pytest.mark.parametrize(
    "tabs",
    [
        '<ul role="tablist"><li role="tab">Linux<li role="tab">macOS</ul>'
        '<div role="tabpanel"><p>Use apt.</div><div role="tabpanel" hidden><p>Use brew.</div>',
        '<button aria-controls="a">Linux</button><button aria-controls="b">macOS</button>'
        '<div id="a"><p>Use apt.</div><div id="b" style="display:none"><p>Use brew.</div>',
        '<ul class="nav"><li><a data-toggle="tab" href="#a">Linux</a><li><a data-toggle="tab" href="#b">macOS'
        '</a></ul><div><div id="a"><p>Use apt.</div><div id="b"><p>Use brew.</div></div>',
        '<div class="tabbed-labels"><label>Linux</label><label>macOS</label></div>'
        '<div class="tabbed-content">'
        '<div class="tabbed-block"><p>Use apt.</div><div class="tabbed-block"><p>Use brew.</div></div>',
        '<div class="sd-tab-set"><label>Linux</label><div><p>Use apt.</div>'
        "<label>macOS</label><div><p>Use brew.</div></div>",
    ],
)
def test_each_tab_has_its_label_above_it(tabs):
    text = markdown(article(tabs))
    assert "**Linux**\n\nUse apt.\n\n**macOS**\n\nUse brew." in text
    assert text.count("Linux") == 1


@pytest.mark.parametrize(
    "posts",
    [
        f'<div class="comment"><p>{A}</p><div class="comment"><p>{B}</p></div></div>'
        f'<div class="comment"><p>{C}</p></div>',
        "".join(
            f'<div class="post" data-depth="{n}"><p>{text}</p></div>' for n, text in ((0, A), (1, B), (0, C))
        ),
        f'<div class="reply"><p>{A}</div><div class="reply" style="margin-left:20px"><p>{B}</div>'
        f'<div class="reply"><p>{C}</div>',
    ],
)
def test_a_reply_is_quoted_under_the_post_that_it_answers(posts):
    assert markdown(posts, url=THREAD) == f"{A}\n\n> {B}\n\n{C}"


def test_a_reply_that_is_only_a_link_stays():
    link = '<a href="https://other.example/bracket">this bracket</a>'
    posts = "".join(
        f'<div class="entry"><a href="/u">user</a><div class="md"><p>{text}</div></div>'
        for text in (A, link, B)
    )
    assert "(https://other.example/bracket)" in markdown(posts, url=THREAD)


@pytest.mark.parametrize(
    ("picture", "stays"),
    [
        ('<figure><img src="/a.png"></figure>', True),
        ('<p><img src="data:," data-src="/a.png"></p>', True),
        ('<div><a href="/big.png"><img src="/a.png" width="600" height="400"></a></div>', True),
        ('<p><img src="/a.png" width="16" height="16"></p>', False),
        ('<p><img src="/a.png" class="avatar"></p>', False),
        ('<p><a href="/offer"><img src="/a.png"></a></p>', False),
    ],
)
def test_a_figure_with_no_alternative_text_leaves_its_address(picture, stays):
    assert ("![](https://example.com/a.png)" in markdown(article(picture))) == stays


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<p>10<span style="vertical-align:super">4</span> litres', "10^4 litres"),
        ('<style>.c3{vertical-align:super}</style><p>10<span class="c3">4</span>', "10^4"),
        ('<p>10<span style="position:relative;top:-4px;font-size:70%">4</span>', "10^4"),
        (
            "<style>.a{font-size:.58em;position:relative;top:-0.33em;vertical-align:baseline}"
            ".b{font-size:0.58em;position:relative;top:0.33em;vertical-align:baseline}</style>"
            '<p>10<span class="a">4</span> 11<span class="b">2</span>',
            "10^4 11_2",
        ),
        ('<p>10<span style="vertical-align:top">4</span>', "104"),
        (
            "<p>H<sub>2</sub>O, 1011<sub>2</sub>, x<sub>i+1</sub>, 2<sup>3</sup>5",
            "H2O, 1011_2, x_(i+1), 2^(3)5",
        ),
        ('<dl><dt><b>spring</b><span class="classifier">bool</span><dd>On.</dl>', "**spring** : bool\n: On."),
        ('<pre><div class="code-lang">python</div><code>x = 1</code></pre>', "```python\nx = 1\n```"),
        ('<pre><span>bash</span><code class="language-bash">ls</code></pre>', "```bash\nls\n```"),
        (
            '<pre><span class="flex">a = 1</span><span class="flex">b = 2</span></pre>',
            "```\na = 1\nb = 2\n```",
        ),
        ("<div><code>if a:\n    b()</code></div>", "```\nif a:\n    b()\n```"),
        ("<p>Run <code>git\n  status</code> first.", "Run `git status` first."),
        (r'<p>So <img src="https://example.com/gif.latex?\frac{a}{b}">.', r"So $\frac{a}{b}$."),
        ('<p>So <img src="/cgi-bin/mimetex.cgi?x%5E2">.', "So $x^2$."),
    ],
)
def test_what_only_a_style_or_a_picture_says_is_written_out(html, expected):
    assert markdown(html) == expected
