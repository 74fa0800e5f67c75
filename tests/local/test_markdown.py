"""How HTML's structures come out."""

import pytest

from tests.local.pages import markdown

TWO_LINES = "```\nif x:\n    y()\n```"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<h2>Use<a href="#use">¶</a></h2><p>Text', "## Use\n\nText"),
        ('<h2><a href="#use">How<br>to</a></h2>', "## How to"),
        ("<p>snake_case and 2*3", "snake_case and 2*3"),
        ("<p><b>注意：</b>潮水", "**注意：**潮水"),
        ("<p>10<sup>6</sup> for <del>$9</del> $5", "10^6 for ~~$9~~ $5"),
        ("<p><kbd>$</kbd><code>ls -l</code> <code>a`b</code>", "`$``ls -l` `` a`b ``"),
        ("<p>a<br>b<br><br><br><br>c<p>&nbsp;<p>d", "a\nb\n\nc\n\nd"),
        ("<center>one</center><center>two</center>", "one\n\ntwo"),
        ('<div><span class="a">Price</span><span class="b">9</span></div>', "Price 9"),
        ("<ol start=3><li>a<ul><li>b</ul><li></li></ol>", "3. a\n   - b"),
        ('<p>So <math alttext="x^2"><mi>x</mi><mn>2</mn></math>.', "So $x^2$."),
        ("<p>2<sup>n+1</sup>", "2^(n+1)"),
        ('<dl><dt><span class="a">os.</span><span class="b">f</span>(<em>*args</em>)</dl>', "os.f(*args)"),
        (
            "<ul><li><input type=checkbox disabled checked>a<li><input type=checkbox disabled>b</ul>",
            "- [x] a\n- [ ] b",
        ),
        ("<ul><li><section><h3>Use</h3><p>Text</section></ul>", "### Use\n\nText"),
        (
            '<table><tr><th>SSO<th>Use<tr><td><svg aria-label="Yes"></svg><td><pre>a=1</pre></table>',
            "| SSO | Use |\n| --- | --- |\n| Yes | `a=1` |",
        ),
        (
            '<pre><a href="/a">a.zip</a> 1K\n<a href="/b">b.zip</a></pre>',
            "[a.zip](https://example.com/a) 1K \n[b.zip](https://example.com/b)",
        ),
        ("<p><ruby>漢<rt>kan</rt></ruby>字<!-- note -->", "漢字"),
    ],
)
def test_text_reads_as_it_does_in_a_browser(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    "html",
    [
        "<pre>if x:\n    y()\n</pre>",
        "<pre>if x:<br>&nbsp;&nbsp;&nbsp;&nbsp;y()</pre>",
        "<pre><div>if x:</div><div>    y()</div></pre>",
        '<pre><span class="line">if x:</span><span class="line">    y()</span></pre>',
        '<pre><span class="line">if x:</span>\n<span class="line">    y()</span><button>Copy</button></pre>',
        '<pre><span class="linenos">1</span>if <span class="comment">x</span>:\n    y()</pre>',
        '<table><tr><td class="linenos"><pre>1\n2</pre><td><pre>if x:\n    y()</pre></table>',
        "<div><code>if x:<br>    y()</code></div>",
    ],
)
def test_code_keeps_its_lines_and_loses_its_decorations(html):
    assert markdown(html) == TWO_LINES


@pytest.mark.parametrize(
    "html",
    [
        '<pre><code class="hljs language-python">x</code></pre>',
        '<pre data-language="Python">x</pre>',
        '<div class="highlight-python"><div class="highlight"><pre>x</pre></div></div>',
    ],
)
def test_a_fence_names_the_language(html):
    assert markdown(html) == "```python\nx\n```"


def test_code_keeps_blank_lines_prompts_and_fences_of_its_own():
    code = "a\n\n\n\n>>>\n>>>\n>>>\n```\nb"
    assert markdown(f"<pre>{code}</pre>") == f"````\n{code}\n````"


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("<tr><td>1<td><p>x<p>y", ["1 | x y"]),
        ("<tr><td>a|b<td><b>c|d</b> <code>e|f</code>", [r"a\|b | **c\|d** `e\|f`"]),
        ("<tr><td>1", ["1 | "]),
        ("<tr><td colspan=2>both<tr><td>1<td>2", ["both | ", "1 | 2"]),
        ("<tr><td rowspan=2>x<td>1<tr><td>2", ["x | 1", "x | 2"]),
        ("<tr><td>1<td rowspan=2>x<tr><td>2", ["1 | x", "2 | x"]),
        ('<tr><td class="share">5%<td class="nav" colspan="²">9', ["5% | 9"]),
    ],
)
def test_a_data_table_becomes_a_pipe_table_with_its_columns_aligned(rows, expected):
    lines = markdown(f"<table><tr><th>A<th>B{rows}</table>").splitlines()
    assert lines == [f"| {row} |" for row in ["A | B", "--- | ---", *expected]]


def test_a_layout_table_becomes_blocks_around_the_data_table_inside_it():
    html = "<table><tr><td>Left<td><table><tr><th>A<th>B<tr><td>1<td>2</table></table>"
    assert markdown(html) == "Left\n\n| A | B |\n| --- | --- |\n| 1 | 2 |"


def test_absurd_spans_do_not_multiply_the_page():
    html = "<table><tr><th>A<th>B" + "<tr><td colspan=999 rowspan=999>x" * 200
    assert markdown(html).split() == ["A", "B", *"x" * 200]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<a href=next>go</a>", "[go](https://example.com/docs/next)"),
        ('<a href = " ../up " title="t">go</a>', "[go](https://example.com/up)"),
        ('<a href="?a=1&amp;b=2">go</a>', "[go](https://example.com/docs/page?a=1&b=2)"),
        ('<a href="//example.org/">go</a>', "[go](https://example.org/)"),
        ('<base href="/v2/"><a href="next">go</a>', "[go](https://example.com/v2/next)"),
        ('<a href="javascript:go()">go</a>', "go"),
        ('<a href="http://[broken">go</a> <a href="/">home</a>', "go [home](https://example.com/)"),
        ('<a href="/card"><h3>Title</h3><p>Blurb</p></a>', "### [Title](https://example.com/card)\n\nBlurb"),
        ('<p>A <img alt="chart" src="data:," data-src="/c.png">', "A ![chart](https://example.com/c.png)"),
        ('<p>A <img alt="chart" src="data:image/png;base64,AAAA"><img src="/pixel.gif">', "A ![chart]()"),
        ('<frameset><frame name="menu" src="m.html"></frameset>', "[menu](https://example.com/docs/m.html)"),
    ],
)
def test_links_are_absolute_or_else_plain_text(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<dl><dt>a<dd>One<dt>b<dd><p>Two<p>Three</dl><p>After", "a\n: One\n\nb\n: Two\n\n  Three\n\nAfter"),
        ("<dl><dt>\n-s\n<dd><span id=i></span><dt>\n--shared\n<dd>Text</dl>", "-s\n--shared\n: Text"),
        (
            "<dl><dt>A<dd><p>Class<dl><dt>f<dd>Method</dl><p>New</dl>",
            "A\n: Class\n\n  f\n  : Method\n\n  New",
        ),
        ("<dl><div><dt>a<dd>One<dd>Two</div></dl>", "a\n: One\n: Two"),
        ("<dl><dt>a<dd><pre>x\n\n y</pre></dl>", "a\n: ```\n  x\n  \n   y\n  ```"),
        ("<blockquote><div><dl><dt>a<dd>One</dl></div></blockquote>", "a\n: One"),
        (
            "<table><tr><td><p><code>f()</code><p>Does it.<tr><td><p><code>g()</code><p>Too.</table>",
            "`f()`\n: Does it.\n\n`g()`\n: Too.",
        ),
        ('<p><b>-a</b></p> <div class="Bd-indent">All</div>', "**-a**\n: All"),
        (
            "<details><summary><span>1.2</span><h4>fn f()</h4></summary><p>Text</details>",
            "#### fn f()\n\n1.2\n\nText",
        ),
        ('<h3>Use</h3><div class="note"><h3>Note</h3><p>Mind.</div>', "### Use\n\n**Note:**\n\nMind."),
        ("<dl><dt>Post<dd><h2>Title</h2><p>Text</dl>", "Post\n\n## Title\n\nText"),
        (
            "<table><tr><th>A<th>B<tr><td>1<td><dl><dt>a<dd>b</dl></table>",
            "| A | B |\n| --- | --- |\n| 1 | a b |",
        ),
    ],
)
def test_indentation_shows_what_a_term_owns(html, expected):
    assert markdown(html) == expected
