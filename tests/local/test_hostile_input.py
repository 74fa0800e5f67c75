"""Whatever the bytes, the result is a page or a classified error."""

import random

import pytest

from search_failover_local.documents import Converted, Moved, Unreadable
from tests.local.pages import ARTICLE, damaged, links, markdown, pdf, read, sentence

TAGS = "a aside b blockquote body br button code div footer form frameset h1 h2 header html img li main math"
TAGS += " nav noscript p pre script section select span svg table td template th title tr ul"
TAGS += " dd dt frame iframe mfrac msup slot sup tbody figure label link samp sub"
ATTRIBUTES = [
    *[
        "",
        "",
        "",
        "",
        "hidden",
        "role=main",
        "colspan=3",
        "rowspan=2",
        "rowspan",
        "colspan=-1",
        "alt=x src=y",
    ],
    *["href=/x", "href", "href=http://[", "href=#", "class", "id=B:1", "hidden id=S:1", "alttext=x"],
    *["id=a", "href=#a", "shadowrootmode=open", "slot=x", "name=x", "src=/f", "srcdoc=<p>x", "data-tex=x"],
    *["data-cfemail=2a4b", "data-line-number=1", "style=opacity:0", "type=math/tex", "aria-hidden=true"],
    *["role=tab", "role=tabpanel", "role=tablist", "aria-controls=a", "data-depth=²", "width=² src=a.png"],
    *["rel=next href=?page=2", "href=/forum?p=²", "style=vertical-align:super", "src=/tex.cgi?%5Cfrac{a}"],
    *(f"class={name}" for name in ("tabs", "reply", "paywall", "classifier", "code-lang", "modal__title")),
    *(f"class={name}" for name in ("code", "cm-line", "blob-code", "frac", "MathJax", "footnote")),
    *(f"class={name}" for name in ("comment", "sidebar", "title", "menu", "line", "linenos", "line-clamp")),
]
TEXTS = [
    *[
        "Tides",
        "1",
        "2",
        "Related posts",
        "潮汐",
        "|",
        "```",
        "\n",
        "\0",
        "&#xD800;",
        "<",
        "<!--x-->",
        "<?x?>",
        ARTICLE,
    ],
    *[sentence("Tide"), sentence("Tide") * 4, links("A long enough link"), "<base href=//[>"],
    *["<meta charset=utf-16>", "<meta http-equiv=refresh content='0;url=http://['>", "<title>Tides</title>"],
]


def soup(rng):
    tags = rng.sample(TAGS.split(), 10)
    parts = []
    for _ in range(rng.randrange(80)):
        tag = rng.choice(tags)
        parts.append(rng.choice([f"<{tag} {rng.choice(ATTRIBUTES)}>"] * 2 + [f"</{tag}>", rng.choice(TEXTS)]))
    return "".join(parts).encode()


def test_fuzzed_documents_give_a_page_or_a_classified_error(count=600):
    pages = 0
    for seed in range(count):
        rng = random.Random(seed)
        content = damaged(rng, pdf(["Tides"]) if seed % 20 == 0 else soup(rng))
        options = {
            "url": rng.choice(["https://example.com/", "https://example.com/forum"]),
            "media_type": rng.choice(["text/html"] * 6 + ["", "text/markdown"]),
            "charset": rng.choice([None] * 8 + ["gbk", "utf-16", "iso-2022-kr", "rot13", "\0", "é"]),
        }
        try:
            page = read(content, **options)
        except Unreadable:
            continue
        assert isinstance(page, Converted | Moved), seed
        pages += isinstance(page, Converted) and bool(page.markdown.encode())
    assert pages > count / 2


@pytest.mark.parametrize("opening", ["<div>", "<b>", "<span class=x>", "<table><tr><td>", "<section><font>"])
def test_text_under_ten_thousand_open_elements_is_found(opening):
    assert markdown(opening * 10_000 + sentence("Depth")).strip("*") == sentence("Depth")


@pytest.mark.parametrize("junk", ["<", "<a ", "<!-", "&#", "</", "<p <"])
def test_200_kb_of_broken_markup_leaves_the_text_before_it(junk):
    assert markdown(f"<p>{sentence('Start')}</p>" + junk * (200_000 // len(junk))).startswith("Start")


def test_streamed_parts_cannot_nest_without_end_or_inside_each_other():
    chain = "".join(f'<div hidden id="S:{n}"><template id="B:{n + 1}"></template></div>' for n in range(1500))
    loop = '<div hidden id="S:a"><template id="B:b"></template></div><div hidden id="S:b"><template id="B:a">'
    assert markdown(f'<p>Text</p><template id="B:0"></template>{chain}{loop}') == "Text"


def test_code_inside_code_in_a_cell_keeps_its_words():
    assert markdown("<table><td><tt>a<br><samp>b\nc</samp></tt></table>") == "`a` `b` `c`"


def test_a_long_address_does_not_multiply_the_page_without_limit():
    text = markdown("<p><a href=x>go</a>" * 2000, url=f"https://example.com/{'a' * 60_000}/")
    assert (text.count("go"), len(text) < 50_000_000) == (2000, True)
