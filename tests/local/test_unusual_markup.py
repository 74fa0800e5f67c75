"""Code, formulas and text that are not written the plain way."""

import json

import pytest

from tests.local.pages import article, markdown, read, sentence, story

LINES = ["if x:", "    y(1)", "z = 2"]
CODE = "\n".join(LINES)
SCRIPT = '<script src="/app.js"></script>'


def each(template, start=1):
    return "".join(template.format(line, number) for number, line in enumerate(LINES, start))


@pytest.mark.parametrize(
    "html",
    [
        "<pre>" + each('<span style="user-select:none">{1}</span><span>{0}\n</span>') + "</pre>",
        "<pre>" + each('<span class="n">{1} </span>{0}\n', start=9) + "</pre>",
        "<pre>" + each("<div><span>{1}</span><span>{0}</span></div>") + "</pre>",
        "<pre>" + each("<code><span>{0}</span></code>") + "</pre>",
        "<pre>" + each('<span style="display:block">{0}</span>') + "</pre>",
        "<pre>" + each('<span class="ec-line">{0}</span>') + "</pre>",
        f"<table><tr><td><pre>1\n2\n3</pre><td><pre>{CODE}</pre></table>",
        f"<div><div>{each('<span>{1}</span>')}</div><div><pre>{CODE}</pre></div></div>",
        f'<div class="code-block">\n{CODE}\n</div>',
        f'<div data-lang="text">{CODE}</div>',
        f'<div style="white-space: pre; font-family: monospace">{CODE}</div>',
        f'<div class="codeSample">{"<br>".join(LINES).replace("    ", "&nbsp;" * 4)}</div>',
        f'<div style="font-family: Consolas; white-space: pre">{each("<div>{0}</div>")}</div>',
        f'<div class="code">{each("<div>{0}</div>")}</div>',
        f'<p><code style="white-space: pre">{CODE}</code></p>',
        "<table>" + each('<tr><td class="blob-num">{1}</td> <td class="blob-code">{0}</td>') + "</table>",
        "<table>" + each('<tr><td class="n">{1}</td><td class="code">{0}</td>') + "</table>",
        "<table>" + each("<tr><td>{1}</td><td><code>{0}</code></td>") + "</table>",
        "<div>" + each('<div class="cm-line">{0}</div>') + "</div>",
        "<div>" + each('<div><pre class="CodeMirror-line">{0}</pre></div>') + "</div>",
        '<div class="fragment">' + each('<div class="line"><span class="lineno">{1}</span>{0}</div>'),
        f"<div>{each('<div data-line-number={1}>{1}</div>')}</div>"
        f"<div>{each('<div data-line-number={1}>{0}</div>')}</div>",
    ],
)
def test_code_comes_out_as_its_lines(html):
    assert markdown(html) == f"```\n{CODE}\n```"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<pre><span class="mi">1</span> a\n<span class="mi">2</span> b</pre>', "```\n1 a\n2 b\n```"),
        ("<pre><span>1</span>\n<span>2</span></pre>", "```\n1\n2\n```"),
        ("<pre>1\n2</pre><pre>a\nb</pre>", "```\n1\n2\n```\n\n```\na\nb\n```"),
        ('<div class="promo-code-note">Use\nthis</div>', "Use this"),
        ('<div data-lang="fr">Chers\namis</div>', "Chers amis"),
    ],
)
def test_what_only_resembles_a_gutter_or_code_is_left_alone(html, expected):
    assert markdown(html) == expected


def test_a_masked_at_sign_is_unmasked():
    masked = "2a" + bytes(byte ^ 0x2A for byte in b"kit@4.2").hex()
    link = f'<a href="/cdn-cgi/l/email-protection"><span data-cfemail="{masked}">[masked]</span></a>'
    assert markdown(f"<p>Get {link}<pre>npm i {link}</pre>") == "Get kit@4.2\n\n```\nnpm i kit@4.2\n```"


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("<math><mfrac><mn>3</mn><mn>4</mn></mfrac></math>", r"$\frac{3}{4}$"),
        ("<math><msubsup><mi>x</mi><mn>1</mn><mn>2</mn></msubsup></math>", "$x_{1}^{2}$"),
        ("<math><msqrt><mi>a</mi><mo>+</mo><mi>b</mi></msqrt></math>", r"$\sqrt{a+b}$"),
        ("<math><mroot><mi>x</mi><mn>3</mn></mroot></math>", r"$\sqrt[3]{x}$"),
        ("<math><msup><mrow><mi>a</mi><mi>b</mi></mrow><mn>2</mn></msup></math>", "${ab}^{2}$"),
        ("<math><mi>sin</mi><mo>&#x2061;</mo><mi>x</mi></math>", "$sin x$"),
        (
            "<math><mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr></mtable></math>",
            r"$\begin{matrix}1 & 2\end{matrix}$",
        ),
        ('<span data-formula="a^2"><svg></svg></span>', "$a^2$"),
        ('<span data-math="a^2"></span>', "$a^2$"),
        ('<img src="/eq?tex=a%5E2" alt="[formula]">', "$a^2$"),
        ('<img class="latex" src="/1.png" alt="$a^2$">', "$a^2$"),
        ('<span class="MathJax_Preview">a2</span><script type="math/tex">a^2</script>', "$a^2$"),
        (
            '<span><span hidden><math alttext="a^2"></math></span><img aria-hidden=true></span>',
            "$a^2$",
        ),
        (
            '<span><span><math><semantics><mi>a</mi><annotation encoding="application/x-tex">a^2</annotation>'
            '</semantics></math></span><span aria-hidden="true">a2</span></span>',
            "$a^2$",
        ),
        ('<span class="katex"><span class="katex-html" aria-hidden="true">a=b</span></span>', "a=b"),
        ('<span class="frac"><span>3</span><span>4</span></span>', "3/4"),
        (
            '<span class="sfrac"><b class="num">3</b><b class="sr-only">/</b><b class="den">4</b></span>',
            "3/4",
        ),
    ],
)
def test_a_formula_keeps_its_meaning(formula, expected):
    assert markdown(f"<p>So {formula} holds").replace("**", "") == f"So {expected} holds"


def test_a_shadow_root_is_read_with_its_slots_filled():
    inner = '<x-b><template shadowrootmode="closed"><pre>read()</pre></template></x-b>'
    shadow = f'<h2><slot name="t">Untitled</slot></h2>{inner}<p><slot></slot></p>'
    html = f'<x-a><template shadowrootmode="open">{shadow}</template>Body<span slot="t">Title</span></x-a>'
    assert markdown(f"{html}<template><p>Unused</template>") == "## Title\n\n```\nread()\n```\n\nBody"


def test_a_frame_is_a_link_and_a_page_that_is_only_a_frame_is_thin():
    frame = '<iframe title="Chart" src="/chart"></iframe><iframe src="/pixel" width="0"></iframe>'
    among_text, alone = read(article(frame)), read(f"<nav><a href=/>Home</a></nav>{frame}")
    assert (among_text.thin, alone.thin) == (False, True)
    for page in (among_text, alone):
        assert "[Chart](https://example.com/chart)" in page.markdown
        assert "pixel" not in page.markdown


def test_a_frame_that_carries_its_document_is_read():
    assert "Wanted" in markdown(article('<iframe srcdoc="<p>Wanted</p>"></iframe>'))


PLAIN = "\n\n".join(sentence(f"Tide {number}") for number in range(8))


@pytest.mark.parametrize(
    "script",
    [
        '<script type="application/json">{}</script>',
        "<script>window.__INITIAL_STATE__ = {};</script>",
        "<script>window.__DATA__ = JSON.parse({quoted})</script>",
    ],
)
@pytest.mark.parametrize(
    "post",
    [
        {"html": story(8)},
        {"articleBody": PLAIN},
        {"body": PLAIN, "bodyHTML": story(8)},
    ],
)
def test_an_article_that_is_only_in_a_scripts_data_is_read(script, post):
    data = json.dumps({"i18n": {"text": sentence("Clutter") * 3}, "post": post}).replace("<", "\\u003c")
    page = read(f"<h1>Tides</h1><div id=app></div>{script.format(data, quoted=json.dumps(data))}{SCRIPT}")
    assert page.markdown == f"# Tides\n\n{PLAIN}"


def test_text_that_is_declared_to_be_for_subscribers_is_not_dug_out():
    data = json.dumps({"isAccessibleForFree": False, "articleBody": PLAIN})
    assert markdown(
        f'<h1>Tides</h1><p>Subscribe.<script type="application/ld+json">{data}</script>'
    ).endswith("Subscribe.")


def test_replies_in_a_scripts_data_follow_the_post_that_is_shown():
    replies = [
        {"author": {"login": "ben"}, "body": "I see the same on a fresh install."},
        {"user": "cho", "body": "That fixed it."},
    ]
    data = json.dumps({"issue": {"bodyHTML": story(14), "comments": replies}}).replace("<", "\\u003c")
    text = markdown(
        f'<h1>Why?</h1>{story(14)}<script type="application/json">{data}</script>',
        url="https://example.com/issues/4",
    )
    assert text.count("Tide 13") == 1
    assert text.endswith("**ben**\n\nI see the same on a fresh install.\n\n**cho**\n\nThat fixed it.")
