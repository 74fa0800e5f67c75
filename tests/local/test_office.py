"""Office files and books say what their authors wrote."""

import random
import tracemalloc
from pathlib import Path

import pytest

from search_failover_local.documents import Refused, Unreadable
from tests.local.pages import damaged, markdown, read
from tests.local.test_documents import OASIS, OFFICE, PACKAGES, RELATION, SHEET, SLIDE, packed

WORD = f'xmlns:w="{OFFICE}/wordprocessingml/2006/main" xmlns:r="{RELATION}"'
OPEN = " ".join(f'xmlns:{name}="{OASIS}:{name}:1.0"' for name in ("office", "style", "table", "text"))
OPEN += f' xmlns:draw="{OASIS}:drawing:1.0" xmlns:xlink="http://www.w3.org/1999/xlink"'
RAISED = '<w:vertAlign w:val="superscript"/>'


def relations(*links):
    """Each link is a kind and a target. Their ids are r0, r1 and so on."""
    entries = "".join(
        f'<Relationship Id="r{number}" Type="{RELATION}/{kind}" Target="{target}"'
        + (' TargetMode="External"/>' if "://" in target else "/>")
        for number, (kind, target) in enumerate(links)
    )
    return f'<Relationships xmlns="{OFFICE}/package/2006/relationships">{entries}</Relationships>'


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def docx(body, **parts):
    """`parts` maps a kind of part, such as `header`, to its inside."""
    return PACKAGES["docx"] | {
        "word/document.xml": f"<w:document {WORD}><w:body>{body}</w:body></w:document>",
        "word/_rels/document.xml.rels": relations(*((kind, f"{kind}.xml") for kind in parts)),
        **{f"word/{kind}.xml": f"<w:{kind} {WORD}>{xml}</w:{kind}>" for kind, xml in parts.items()},
    }


def row(number, *cells, attributes=""):
    """A cell is a text, or else its XML."""
    inside = (cell if cell[:1] == "<" else f'<c t="inlineStr"><is><t>{cell}</t></is></c>' for cell in cells)
    return f'<row r="{number}" {attributes}>{"".join(inside)}</row>'


def xlsx(*rows, before="", after="", sheets="", code="0.00"):
    """Style 1 has the number format `code`, and the link r1 leads to example.org."""
    return PACKAGES["xlsx"] | {
        "xl/workbook.xml": f'<workbook {SHEET}><sheets><sheet name="Sheet1" r:id="r"/>{sheets}</sheets>'
        "</workbook>",
        "xl/a.xml": f"<worksheet {SHEET}>{before}<sheetData>{''.join(rows)}</sheetData>{after}</worksheet>",
        "xl/_rels/a.xml.rels": relations(("image", "a.png"), ("hyperlink", "https://example.org/")),
        "xl/styles.xml": f'<styleSheet {SHEET}><numFmts><numFmt numFmtId="164" formatCode="{code}"/>'
        '</numFmts><cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs></styleSheet>',
    }


def pptx(*slides):
    entries = "".join(f'<sldId r:id="r{number}"/>' for number in range(len(slides)))
    shape = "<sp><txBody><a:p>{}</a:p></txBody></sp>"
    return PACKAGES["pptx"] | {
        "ppt/presentation.xml": f"<presentation {SLIDE}><sldIdLst>{entries}</sldIdLst></presentation>",
        "ppt/_rels/presentation.xml.rels": relations(*(("slide", f"{n}.xml") for n in range(len(slides)))),
        **{
            f"ppt/{number}.xml": f"<sld {SLIDE}><cSld><spTree>{shape.format(runs)}</spTree></cSld></sld>"
            for number, runs in enumerate(slides)
        },
    }


def opendocument(kind, body):
    styles = (
        '<style:style style:name="up" style:family="text">'
        '<style:text-properties style:text-position="33% 58%"/></style:style>'
        '<style:style style:name="off" style:family="table">'
        '<style:table-properties table:display="false"/></style:style>'
    )
    return {
        "mimetype": f"application/vnd.oasis.opendocument.{kind}",
        "content.xml": f"<office:document-content {OPEN}><office:automatic-styles>{styles}"
        f"</office:automatic-styles><office:body><office:{kind}>{body}</office:{kind}></office:body>"
        "</office:document-content>",
    }


def ods_row(text, attributes=""):
    cell = f"<table:table-cell><text:p>{text}</text:p></table:table-cell>"
    return f"<table:table-row {attributes}>{cell}</table:table-row>"


def epub(body):
    head = '<head><title/><link rel="stylesheet" href="a.css"/></head>'
    return PACKAGES["epub"] | {
        "a.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml">{head}<body>{body}</body></html>',
        "a.css": "span.up { vertical-align: super }",
    }


def opened(files):
    return read(files if isinstance(files, bytes) else packed(files), media_type="")


ODF_POWER = '10<text:span text:style-name="up">6</text:span>'
POWERS = {
    "docx": docx(f"<w:p>{run('10')}{run('6', RAISED)}</w:p>"),
    "docx by style": docx(
        "<w:p>" + run("10") + run("6", '<w:rStyle w:val="b"/>') + "</w:p>",
        styles=f'<w:style w:styleId="a"><w:rPr>{RAISED}</w:rPr></w:style>'
        '<w:style w:styleId="b"><w:basedOn w:val="a"/></w:style>',
    ),
    "docx by position": docx("<w:p>" + run("10") + run("6", '<w:position w:val="8"/>') + "</w:p>"),
    "xlsx": xlsx(
        row(
            1,
            '<c t="inlineStr"><is><r><t>10</t></r>'
            '<r><rPr><vertAlign val="superscript"/></rPr><t>6</t></r></is></c>',
        )
    ),
    "pptx": pptx('<a:r><a:t>10</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>6</a:t></a:r>'),
    "odt": opendocument("text", f"<text:p>{ODF_POWER}</text:p>"),
    "ods": opendocument("spreadsheet", f"<table:table>{ods_row(ODF_POWER)}</table:table>"),
    "odp": opendocument(
        "presentation",
        f"<draw:page><draw:frame><draw:text-box><text:p>{ODF_POWER}</text:p></draw:text-box></draw:frame>"
        "</draw:page>",
    ),
    "epub": epub("<p>10<sup>6</sup></p>"),
    "epub by class": epub('<p>10<span class="up">6</span></p>'),
    "rtf": rb"{\rtf1{\fonttbl{\f1 Symbol;}}{\header Draft\par} 10{\super 6}\par}",
}


@pytest.mark.parametrize("name", POWERS)
def test_raised_text_stays_raised(name):
    assert "10^6" in opened(POWERS[name]).markdown


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        (run("6") + "<w:r><w:noBreakHyphen/></w:r>" + run("12"), "6\u201112"),
        (run("50 ") + '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>' + run("g"), "50 µg"),
        (run("50 ") + run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g"), "50 µg"),
        (run("50 ") + "<w:fldSimple w:instr='SYMBOL 109 \\f \"Symbol\"'/>" + run("g"), "50 µg"),
        (run("x") + run("n", f"<w:i/>{RAISED}") + run("+1", RAISED), "x^(n+1)"),
        (run("2") + run("3", RAISED) + run("5"), "2^(3)5"),
        (run("H") + run("2", '<w:vertAlign w:val="subscript"/>') + run("O"), "H2O"),
    ],
)
def test_word_keeps_its_special_characters(runs, expected):
    assert opened(docx(f"<w:p>{runs}</w:p>")).markdown == expected


def test_rtf_keeps_its_special_characters_and_its_header():
    rtf = rb"{\rtf1{\fonttbl{\f1\fcharset2 Symbol;}}{\header Caf\'e9\par}6\_12, 50 {\f1 m}g{\v unseen}\par}"
    assert markdown(rtf) == "[Header] Café\n\n6\u201112, 50 µg"


def test_headers_and_footers_come_once_each_without_page_numbers():
    section = '<w:sectPr><w:headerReference r:id="r0"/><w:footerReference r:id="r1"/></w:sectPr>'
    number = f'<w:fldSimple w:instr="PAGE">{run("7")}</w:fldSimple>'
    files = docx(
        f"<w:p><w:pPr>{section}</w:pPr>{run('One')}</w:p><w:p>{run('Two')}</w:p>{section}",
        header=f"<w:p>{run('Draft')}</w:p>",
        footer=f"<w:p>{run('Members only | Page ')}{number}</w:p>",
    )
    assert opened(files).markdown == "[Header] Draft\n\nOne\n\nTwo\n\n[Footer] Members only"


def test_a_comment_is_not_glued_into_the_text():
    comment = "<office:annotation><text:p>Is it?</text:p></office:annotation>"
    page = opened(opendocument("text", f"<text:p>The fee is 3{comment}8 pounds.</text:p>"))
    assert page.markdown == "The fee is 38 pounds."
    assert page.notes == ("The file has comments, which are left out.",)


def test_each_slide_is_marked_and_is_a_fragment():
    page = opened(pptx("<a:r><a:t>Approved</a:t></a:r>", "", "<a:r><a:t>Refused</a:t></a:r>"))
    assert page.markdown == "[Slide 1]\n\nApproved\n\n[Slide 2]\n\n[Slide 3]\n\nRefused"
    assert page.markdown[page.anchors["slide=3"] :] == "[Slide 3]\n\nRefused"


def test_a_deck_of_pictures_is_not_passed_off_as_read():
    with pytest.raises(Unreadable, match="no text"):
        opened(pptx("", ""))


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        ("General", "0.30000000000000004", "0.3"),
        ("0.0%", "0.125", "12.5%"),
        ("yyyy-mm-dd", "46085", "2026-03-04"),
        ("#,##0.00;[Red]#,##0.00", "-1234.5", "-1,234.50"),
        ("00000", "42", "00042"),
    ],
)
def test_a_number_reads_as_its_cell_shows_it(code, value, shown):
    assert opened(xlsx(row(1, f'<c s="1"><v>{value}</v></c>'), code=code)).markdown.startswith(f"| {shown} |")


def test_a_formula_is_shown_only_where_it_has_no_stored_result():
    page = opened(
        xlsx(
            row(1, "<c><f>1+1</f><v>2</v></c>", '<c><f t="shared" si="0">A1*$A$1</f></c>'),
            row(2, "<c><v>3</v></c>", '<c><f t="shared" si="0"/></c>'),
        )
    )
    assert page.markdown == "| 2 | =A1*$A$1 |\n| --- | --- |\n| 3 | =A2*$A$1 |"
    assert "no stored result" in page.notes[0]


def test_a_cell_keeps_its_link():
    formula = '<c t="str"><f>HYPERLINK("https://example.org/b","B")</f><v>B</v></c>'
    files = xlsx(row(1, "A", formula), after='<hyperlinks><hyperlink ref="A1" r:id="r1"/></hyperlinks>')
    assert opened(files).markdown.startswith("| [A](https://example.org/) | [B](https://example.org/b) |")


@pytest.mark.parametrize(
    "files",
    [
        xlsx(row(1, "Shown"), row(2, "Folded", attributes='hidden="1"'), after='<autoFilter ref="A1:A2"/>'),
        xlsx(row(1, "Shown"), row(2, "Folded", attributes='hidden="1" outlineLevel="1"')),
        opendocument(
            "spreadsheet",
            '<table:table table:name="Sheet1">'
            + ods_row("Shown")
            + ods_row("Folded", 'table:visibility="filter"')
            + "</table:table>",
        ),
    ],
)
def test_filtered_rows_and_collapsed_groups_are_data(files):
    assert opened(files).markdown == "| Shown |\n| --- |\n| Folded |"


def test_what_the_author_hid_is_named_and_left_out():
    files = xlsx(
        row(1, "Shown", "Unseen"),
        row(2, "Unseen", attributes='hidden="1"'),
        before='<cols><col min="2" max="2" hidden="1"/></cols>',
        sheets='<sheet name="Wages" state="hidden" r:id="r"/>',
    )
    page = opened(files)
    assert "Unseen" not in page.markdown
    assert page.markdown.endswith("[Hidden, left out: rows 2; columns B]\n\n[Hidden sheets, left out: Wages]")
    assert "Hidden sheets are left out: Wages." in page.notes


def test_a_workbook_takes_memory_that_fits_its_text():
    rows = [row(number, *[f"<c><v>{number}000</v></c>"] * 5) for number in range(1, 6001)]
    content = packed(xlsx(*rows))
    opened(xlsx(rows[0]))  # so that the imports are not counted
    tracemalloc.start()
    try:
        text = opened(content).markdown
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert text.endswith("| 6000000 |")
    assert peak < 20 * len(text)


def test_a_row_repeated_without_end_is_refused_at_once():
    repeated = ods_row("a", 'table:number-rows-repeated="999999999"')
    with pytest.raises(Refused):
        opened(opendocument("spreadsheet", f"<table:table>{repeated}</table:table>"))


def test_a_book_keeps_links_to_the_web_and_only_the_words_of_its_own():
    body = '<p><a id="x"/>See <a href="b.xhtml#x">later</a> or <a href="https://example.org/">here</a>.</p>'
    assert opened(epub(body)).markdown == "See later or [here](https://example.org/)."


def test_an_old_format_says_what_may_be_wrong():
    page = opened((Path(__file__).with_name("parity") / "water.doc").read_bytes())
    assert "Slipway" in page.markdown
    assert "10^6 as 106" in page.notes[0]


def with_odd_values(rng, xml):
    """Well-formed XML still, so that it gets past the parser: some attributes have other values."""
    pieces = xml.split('"')
    for place in rng.sample(range(1, len(pieces), 2), min(len(pieces) // 2, 2)):
        odd = ["", "0", "-1", "9" * 30, "1e999", "²", "A1:XFD1048576", "ZZZZ0", "D800", "../..", "true"]
        pieces[place] = rng.choice([*odd, rng.choice(pieces[1::2])])
    return '"'.join(pieces)


def test_fuzzed_office_files_give_a_page_or_a_classified_error(count=400):
    cells = row(1, "a", '<c r="B1" s="1"><v>1</v></c>', '<c t="s"><f t="shared" si="0">A1</f><v>0</v></c>')
    after = '<mergeCell ref="A1:A2"/><hyperlink ref="A1" r:id="r1"/>'
    samples = [*POWERS.values(), xlsx(cells, before='<col min="1" max="2" hidden="0"/>', after=after)]
    pages = 0
    for seed in range(count):
        rng = random.Random(seed)
        if isinstance(files := rng.choice(samples), bytes):
            files = damaged(rng, files)
        else:
            name = rng.choice(list(files))
            files = files | {name: with_odd_values(rng, files[name])}
        try:
            pages += bool(opened(files).markdown.encode())
        except Unreadable:
            continue
    assert count / 2 < pages < count
