"""A PDF reads as its author wrote it, and what cannot be read is named."""

import os
import threading

import pytest

from search_failover_local import pdf
from search_failover_local.documents import Download
from search_failover_local.formats import convert
from search_failover_local.workers import convert_aside
from tests.local.pages import markdown, read
from tests.local.pdfs import PICTURE, PROSE, drawn, lines, shifted, table

ACCOUNT = [
    ["Item", "Paid in", "Paid out", "Balance"],
    ["Raffle", "140.00", "", "640.00"],
    ["Rope", "", "85.00", "555.00"],
    ["Grant", "300.00", "", "855.00"],
]


def text(*streams, **parts):
    return markdown(drawn(*streams, **parts)).removeprefix("[Page 1]\n\n")


def cells(written):
    rows = [line for line in written.splitlines() if line.startswith("|") and "---" not in line]
    return [[cell.strip() for cell in row.split("|")[1:-1]] for row in rows]


def test_pages_are_marked_and_bookmarks_become_headings():
    streams = (
        lines("Tides matter.", "1 Tides", "# reboot"),
        "",
        lines("More.", "1.1 Spring and", "neap", "Text."),
    )
    page = read(drawn(*streams, bookmarks=[("Tides", 1), ("Spring and neap", 3), ("Unprinted", 3)]))
    assert page.markdown.split("\n\n") == [
        *["[Page 1]", "Tides matter.", "# 1 Tides", "\\# reboot", "[Page 2]"],
        *["[Page 3]", "More.", "## 1.1 Spring and neap", "### Unprinted", "Text."],
    ]
    assert page.pages == 3
    assert page.anchors == {f"page={number}": page.markdown.index(f"[Page {number}]") for number in (1, 2, 3)}


def test_a_large_line_is_a_heading():
    written = text(lines("Harbour news", at="40 740", style="/B 20 Tf") + lines(*[PROSE] * 5, at="40 700"))
    assert written.startswith("# Harbour news\n\nThe harbour board")


@pytest.mark.parametrize(
    ("stream", "seen"),
    [
        (lines("Extra", at="40 -400"), False),
        (lines("Extra", at="700 400"), False),
        (lines("Extra", at="40 400", style="3 Tr"), False),
        (lines("Extra", at="40 400", style="1 g"), False),
        (lines("Extra", at="40 400", style="/F 0.2 Tf"), False),
        ("1 g 0 0 612 792 re f " + lines("Extra", at="40 400"), False),
        ("0 g 0 350 612 100 re f " + lines("Extra", at="40 400", style="1 g"), True),
        (PICTURE + lines("Extra", at="40 400", style="3 Tr"), True),
        (lines("Extra", style="/F 0.5 Tf 20 0 0 20 40 400 Tm 0 TL", at="0 0"), True),
    ],
    ids=["below", "beside", "unpainted", "white", "tiny", "white on white", "banner", "scan", "scaled up"],
)
def test_only_the_text_that_a_reader_sees_is_given(stream, seen):
    assert text(lines(*[PROSE] * 8) + stream).split() == PROSE.split() * 8 + ["Extra"] * seen


@pytest.mark.parametrize("ruled", [True, False])
@pytest.mark.parametrize("turned", ["", "/Rotate 90"])
def test_each_value_stands_under_its_heading(ruled, turned):
    assert cells(text(lines(PROSE) + table(ACCOUNT, ruled=ruled), page=turned)) == ACCOUNT


@pytest.mark.parametrize("without_layout", [False, True])
def test_numbers_that_only_letter_spacing_keeps_apart_are_not_joined(without_layout):
    stream = "BT /F 10 Tf 40 700 Td (Rope ) Tj 40 Tc (87) Tj ET " + lines("2024", style="2 Tc")
    written = convert(Download(drawn(stream), "application/pdf", None, "", without_layout=without_layout))
    assert sorted(written.markdown.split()[2:]) == ["2024", "7", "8", "Rope"]


def test_dots_that_lead_to_a_value_make_no_columns():
    dotted = [[row[0] + " ." * 10 * bool(number), *row[1:]] for number, row in enumerate(ACCOUNT)]
    assert cells(text(table(dotted))) == ACCOUNT


def test_a_header_that_is_set_apart_stays_with_its_rows():
    header = table([["", "Actual", "Actual", "Planned"]] + [["", "April", "May", "June"]] * 2, top=660)
    written = text(header + "140 658 m 440 658 l 140 600 m 440 600 l S " + table(ACCOUNT[1:], top=598))
    assert written.count("| --- | --- | --- | --- |") == 1
    assert cells(written)[-3:] == ACCOUNT[1:]


def test_a_watermark_s_words_stay_out_of_the_sentences():
    watermark = "BT /F 14 Tf .8 .6 -.6 .8 100 660 Tm (Draft for the members of the board only) Tj ET "
    written = " ".join(text(lines(*[PROSE] * 12) + watermark).split())
    assert written == " ".join([*[PROSE] * 12, "Draft for the members of the board only"])


def test_the_space_after_a_sentence_is_no_gap_between_columns():
    def entry(name, y):
        return lines(name, at=f"40 {y}") + lines("[Constant]", at=f"400 {y}")

    sentences = (
        "[(The block size of this hash is 128.) -900 (It is of use in some special constructions, in)] TJ"
    )
    prose = f"BT /F 10 Tf 60 652 Td {sentences} 0 -12 Td (particular HMAC.) Tj ET "
    written = text(
        entry("A_SIZE", 700) + entry("B_SIZE", 688) + entry("C_SIZE", 676) + prose + entry("D", 638)
    )
    assert "is 128. It is of use in some special constructions, in particular" in " ".join(written.split())


def test_a_page_number_is_no_row():
    rows = [["GLP_OPT", "The solution is optimal"], ["GLP_FEAS", "It is feasible"], ["GLP_NO", "It is not"]]
    assert cells(text(lines(*[PROSE] * 3) + table(rows) + lines("23", at="200 532"))) == rows


def test_a_wide_gap_in_a_listing_does_not_tear_its_lines():
    code = [f"{f'load {name} now':<45}# puts the {name} on board" for name in ["rope", "sail", "mast"] * 4]
    assert "\n".join(code) in text(lines(*[PROSE] * 2) + lines(*code, at="40 700", style="/C 10 Tf"))


def test_a_table_of_words_with_no_rules_keeps_its_rows():
    rows = [["Task", "Tool"], ["Mend a net", "Needle"], ["Tar a hull", "Brush"], ["Lift a mast", "Crane"]]
    assert cells(text(lines(PROSE) + table(rows))) == rows


def test_code_keeps_its_lines_and_indents():
    code = ["for boat in fleet:  # every boat that wintered in the inner basin", "    launch(boat)", "rest()"]
    stream = lines(*[PROSE] * 3) + lines(*code, at="40 724", style="/C 10 Tf")
    assert text(stream).endswith("\n".join(["```", *code, "```"]))


@pytest.mark.parametrize(
    ("glyphs", "written"),
    [(["de", "\x1c", "ned"], "defined"), (["0", "\x15", "1"], "0–1"), ("2\x075", "2\ufffd5")],
)
def test_codes_that_a_font_does_not_explain_never_join_their_neighbours(glyphs, written):
    assert text(lines("ABC", style="/U 10 Tf"), glyphs=glyphs) == written


def test_the_symbol_font_s_private_characters_become_their_signs():
    content = drawn(lines("ABC", style="/U 10 Tf"), glyphs=["50", "\uf06d", "g"])
    assert markdown(content.replace(b"Helvetica /ToUnicode", b"ABCDEF+SymbolMT /ToUnicode")).endswith("50µg")


def test_a_large_picture_among_text_is_marked_with_the_way_to_see_it():
    figure = PICTURE.replace("612 0 0 792", "400 0 0 300")
    assert text(lines(*[PROSE] * 8) + figure).endswith('format: "image" shows](#page=1)')


def test_a_list_and_a_table_of_contents_are_not_tables():
    listed = table([[f"{n}.", f"Check valve {n}"] for n in range(1, 6)], top=700)
    contents = table([[f"Part {name}", "", str(3 * n + 1)] for n, name in enumerate("ABCDEF")], top=400)
    assert "|" not in text(listed + contents)


def test_columns_are_read_one_after_the_other_though_drawn_across():
    columns = [
        [f"{side} line {n} of the report goes on to the margin" for n in range(12)]
        for side in ("west", "east")
    ]
    stream = "".join(
        lines(column[n], at=f"{x} {700 - 12 * n}")
        for n in range(12)
        for x, column in zip((60, 320), columns, strict=True)
    )
    assert text(stream).split() == " ".join(columns[0] + columns[1]).split()


@pytest.mark.parametrize(
    ("stream", "written"),
    [
        (shifted("It holds 10", "6", " litres."), "It holds 10^6 litres."),
        (shifted("About 10", "-3", " mm"), "About 10^-3 mm"),
        (shifted("Then 2", "n+1", " steps"), "Then 2^(n+1) steps"),
        (shifted("Pure H", "2", "O only", rise=-2), "Pure H2O only"),
        (shifted("So 1011", "2", " is odd", rise=-2), "So 1011_2 is odd"),
    ],
)
def test_raised_and_lowered_text_is_written_as_in_html(stream, written):
    assert text(stream) == written


@pytest.mark.parametrize(
    ("end", "start", "word"),
    [
        ("--force-", "biarch", "--force-biarch"),
        ("exer-", "cise", "exercise"),
        ("self-", "righting", "self-righting"),
        ("COVID-", "19", "COVID-19"),
        ("tide-", "gauge or a tide-gauge", "tide-gauge or"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line_stays_if_it_is_the_word_s_own(end, start, word):
    assert f" {word} " in text(lines(f"{PROSE} Use {end}", f"{start} twice."))


@pytest.mark.parametrize(
    ("glyphs", "written"),
    [(["⽔", "⼝", "⻘"], "水口青"), (["o", "\ufb03", "ce"], "office"), (["ل", "لا", "خ"], "خلال")],
    ids=["Han radicals", "Latin ligature", "Arabic ligature"],
)
def test_look_alike_characters_become_the_ordinary_ones(glyphs, written):
    assert text(lines("ABC", style="/U 10 Tf"), glyphs=glyphs) == written


@pytest.mark.parametrize(
    ("words", "address", "written"),
    [
        ("the drawings", "https://a.example/b (1)", "[the drawings](https://a.example/b%20%281%29)"),
        ("a.example/b", "https://a.example/b", "a.example/b"),
        ("the drawings", "javascript:alert(1)", "the drawings"),
    ],
)
def test_a_link_keeps_its_address(words, address, written):
    link = f"/Subtype /Link /Rect [38 744 140 758] /A << /S /URI /URI ({address}) >>"
    assert text(lines(words), annotations=[link]) == written


def test_a_form_s_values_stand_beside_their_labels():
    fields = [
        "/Subtype /Widget /FT /Tx /T (a) /V (Grey Petrel) /Rect [100 684 300 698]",
        "/Subtype /Widget /FT /Tx /T (b) /V (hunter2) /Ff 8192 /Rect [100 654 300 668]",
        "/Subtype /Widget /FT /Btn /T (c) /V /Yes /AS /Yes /AP << /N << /Yes 3 0 R >> >> "
        "/Rect [26 626 36 636]",
        "/Subtype /Widget /FT /Tx /T (Berth) /V (14) /Rect [400 100 500 114]",
    ]
    labels = lines("Vessel:", at="40 700") + lines("Password:", at="40 670") + lines("Insured", at="40 640")
    written = [line for line in text(labels, annotations=fields).splitlines() if line]
    assert written == ["Vessel: Grey Petrel", "Password:", "[x] Insured", "Berth: 14"]


@pytest.mark.parametrize(
    ("streams", "named", "thin"),
    [
        ([PICTURE], "page 1", True),
        ([PICTURE + lines("Scanned with PocketScan", at="400 30")], "page 1", True),
        ([lines(PROSE), PICTURE, PICTURE, PICTURE], "pages 2-4", True),
        ([lines(PROSE), PICTURE, lines(PROSE)], "page 2", False),
        ([lines(PROSE), lines("ABC ABC ABC ABC ABC ABC", style="/U 10 Tf"), lines(PROSE)], "page 2", False),
    ],
    ids=["scan", "stamp", "typed cover", "one of three", "gibberish"],
)
def test_pages_that_cannot_be_read_are_named_with_the_way_to_see_them(streams, named, thin):
    page = read(drawn(*streams, glyphs="\ue061\ue062\ue063"))
    [note] = page.notes
    assert (named in note, 'format: "image"' in note, page.thin) == (True, True, thin)
    assert f'fetch #page={named.split()[1][0]} with format: "image"' in page.markdown
    assert "\ue061" not in page.markdown


def test_a_scan_with_a_text_layer_is_read():
    page = read(drawn(PICTURE + lines(*[PROSE] * 8, at="80 600", style="3 Tr")))
    assert (PROSE in page.markdown, page.notes, page.thin) == (True, (), False)


def test_a_very_long_document_is_mended_plain_text_and_says_so(monkeypatch):
    monkeypatch.setattr(pdf, "MOST_PAGES_LAID_OUT", 1)
    page = read(drawn(shifted("It holds 10", "6", " litres."), table(ACCOUNT)))
    assert "10^6" in page.markdown
    assert "Raffle 140.00 640.00" in page.markdown
    assert "may not be under its heading" in page.notes[0]


def test_a_page_with_text_absurdly_far_away_is_plain_text_and_says_so():
    page = read(drawn(lines(PROSE) + lines("Extra", at="2000000000 400")))
    assert page.markdown.endswith(PROSE)
    assert "layout of page 1 was not read" in page.notes[0]


async def test_a_pdf_is_still_read_if_the_layout_library_crashes(tmp_path, monkeypatch):
    (tmp_path / "liteparse.py").write_text("import os; os._exit(134)")
    monkeypatch.syspath_prepend(tmp_path)
    page = await convert_aside(Download(drawn(lines(PROSE)), "", None, ""), os.environ)
    assert page.markdown.endswith(PROSE)
    assert "layout of page 1 was not read" in page.notes[0]


@pytest.mark.parametrize("turn", ["0 1 -1 0 700 0", "-1 0 0 -1 612 792", "0 -1 1 0 -100 700"])
def test_a_table_that_is_drawn_on_its_side_or_upside_down_is_read(turn):
    assert cells(text(f"{turn} cm {table(ACCOUNT, ruled=True)}")) == ACCOUNT


def test_layout_that_takes_too_long_gives_way_to_plain_text(monkeypatch):
    released = threading.Event()
    monkeypatch.setattr("liteparse.LiteParse.parse", lambda *_: released.wait(30))
    monkeypatch.setattr(pdf, "LAYOUT_WITHIN_S", 0.1)
    page = read(drawn(lines("One"), lines("Two")))
    released.set()
    assert page.markdown.endswith("[Page 2]\n\nTwo")
    assert "was not read" in page.notes[0]
