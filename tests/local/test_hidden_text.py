"""Text that a visitor cannot see goes; text that is a click or a scroll away stays."""

import pytest

from tests.local.pages import article, markdown, sentence, story

STYLES = [
    *["display:none", "DISPLAY : NONE !important", "visibility: hidden", "opacity:0", "opacity: 0.01;"],
    *["font-size:0", "color:red; font-size: 0px", "font-size:1px", "color: transparent"],
    *["position:absolute;left:-9999px", "position:fixed; top:-100vh", "text-indent:-999em"],
    *["height:0;overflow:hidden", "width:1px;height:1px;overflow:hidden", "clip: rect(0, 0, 0, 0)"],
    *["transform: scale(0)", "color:#fff;background:#fff", "color: white; background-color: #FFFFFF"],
]
PLACES = [
    "<p {}>{}</p>",
    "<div {}><p>{}</p><p>More</p></div>",
    "<p>Seen <b {}>{}</b></p>",
    "<pre>ls <span {}>{}</span></pre>",
    "<table><tr><th>A<th>B<tr><td>1<td>2<i {}>{}</i></table>",
    "<h2>Next</h2><div {}>{}</div>",
]


@pytest.mark.parametrize("style", STYLES)
def test_a_style_that_hides_text_removes_it(style):
    for place in PLACES:
        assert "Unseen" not in markdown(article(place.format(f'style="{style}"', sentence("Unseen")))), place


@pytest.mark.parametrize("mark", ["hidden", "aria-hidden=true", "class=sr-only", "class=quiet", "id=away"])
def test_an_attribute_or_a_rule_of_the_page_hides_text_too(mark):
    sheet = "<style>.quiet { display: none } #away { position: absolute; left: -10000px }</style>"
    for place in PLACES:
        assert "Unseen" not in markdown(article(place.format(mark, sentence("Unseen")), head=sheet)), place


@pytest.mark.parametrize(
    "inside",
    [
        '<div><h3>Can I?</h3><div style="display:none"><p>Wanted</p></div></div>',
        "<dl><dt>One<dd hidden>Wanted<dt>Two<dd hidden>Also</dl>",
        '<div><div class="q">Is it free?</div><div style="max-height:0;overflow:hidden">Wanted</div></div>',
        '<button aria-expanded="false" aria-controls="more">Show</button><div id="more" hidden>Wanted</div>',
        "<pre>one()</pre><pre hidden>Wanted</pre>",
        "<details><summary>More</summary><p>Wanted</p></details>",
        '<div><div class="slide"><p>One</div><div class="slide" aria-hidden="true"><p>Wanted</div></div>',
        '<table><tr><th>A<th>B<tr style="display:none"><td>Wanted<td>1<tr style="display:none"><td>b</table>',
        '<div style="opacity:0;transform:translateY(20px)"><p>Wanted</p></div>',
        '<div style="font-size:0"><span class="cell">Wanted</span></div>',
        '<p style="opacity:0.8; font-size:0.9em; min-height:0; margin-left:-10px; line-height:0">Wanted</p>',
        '<p style="color:#fff">Wanted</p>',
        '<style>@media print { .a { display: none } }</style><p class="a">Wanted</p>',
        '<style>.a { display: none } .open .a { display: block }</style><p class="a">Wanted</p>',
    ],
)
def test_what_a_reader_can_bring_into_view_stays(inside):
    assert "Wanted" in markdown(article(inside))


@pytest.mark.parametrize("style", ["visibility:hidden", "opacity:0", "position:absolute;top:-9999px"])
def test_a_page_hidden_until_its_script_runs_is_read(style):
    assert "Tide 5" in markdown(f'<h1>Tides</h1><div style="{style}">{story()}</div>')


def test_hidden_text_does_not_come_back_when_nothing_else_is_found():
    assert markdown('<nav><a href="#">Home</a></nav><p style="opacity:0">Unseen') == "Home"
