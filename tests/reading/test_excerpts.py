"""Which passages a query gets, and how they are shown."""

import json
import random
import re

import pytest

from search_failover import PageText
from search_failover_local import passages

LABEL = re.compile(r"^(?:\[…\] )?\(start_index=(\d+)(?:, page \d+)?\)\n\n", re.MULTILINE)


def filler(count, subject="The harbour"):
    return "\n\n".join(
        f"{subject} saw ship {n} arrive, unload, and leave again on the same tide." for n in range(count)
    )


def excerpts(pages, *arguments, **options):
    return passages.excerpts([PageText(page) for page in pages], *arguments, **options)


def text_for(page, query, limit=700, **options):
    [excerpt] = excerpts([page], query, limit, **options)
    assert len(excerpt.text) <= limit
    return excerpt.text


SHARED = f"-s\n--shared\n: Borrows objects.\n\n  {filler(8).replace(chr(10) * 2, chr(10) * 2 + '  ')}"
DISSOCIATE = "--dissociate\n: Stops borrowing.\n\n  It copies what it needs.\n\n  New in version 2.3."
MANUAL = f"""# Clone

{filler(40)}

## Options

{SHARED}

  Pruning the source corrupts the clone.

{DISSOCIATE}

Quiet runs print nothing.

## History

{filler(40)}"""


def test_a_passage_comes_under_its_owners_with_each_gap_marked():
    start = MANUAL.index("  Pruning")
    assert text_for(MANUAL, "corrupts", 150) == (
        "# Clone\n\n[…]\n\n## Options\n\n-s\n--shared\n\n"
        f"[…] (start_index={start})\n\n  Pruning the source corrupts the clone.\n\n[…]"
    )


def test_text_after_a_definition_is_not_the_terms():
    assert "--dissociate" not in text_for(MANUAL, "quiet", 130)


def test_an_entry_asked_for_by_name_comes_whole():
    assert DISSOCIATE in text_for(MANUAL, "git clone --dissociate", 250)


@pytest.mark.parametrize(
    ("title", "query"),
    [
        ("Path.touch(*mode=438*)\n: ", "pathlib.Path.touch mode"),
        ("### `fs.mkdir(path[, options])`\n\n", "node fs.mkdir"),
        ("#### pub fn swap_remove(&mut self)\n\n", "Vec::swap_remove"),
        ("**-C** *path*\n\n", "what does -C do"),
        ("`max_wal_size` (`integer`)\n\n", "max_wal_size"),
    ],
)
def test_names_are_known_in_every_style_of_title(title, query):
    entry = title + filler(20, "A tug").replace("\n\n", "\n\n  " if title.endswith(": ") else "\n\n")
    page = f"{filler(40)}\n\n## Entries\n\n{entry}\n\n## End\n\n{filler(40)}"
    assert entry in text_for(page, query, len(entry) + 120)


def test_a_default_stays_with_its_heading():
    entry = "### `UPLOAD_LIMIT`\n\nDefault: `2621440`\n\nThe most bytes that a request's body may have."
    assert entry in text_for(
        f"{filler(40)}\n\n{entry}\n\n### Other\n\n{filler(40)}", "largest request body", 300
    )


@pytest.mark.parametrize(("query", "found"), [("file", False), ("filtering", True), ("FILTER", True)])
def test_a_word_finds_its_other_forms_and_no_longer_word(query, found):
    assert bool(text_for("## Filters\n\nThey drop records.", query)) == found


@pytest.mark.parametrize("answer", ["### Purge\n\nRemoves a buoy.", "### `deleteall`\n\nActs on a buoy."])
def test_near_words_add_to_a_match_and_never_make_one(answer):
    page = "\n\n".join([filler(40), *["### Paint\n\nColours a buoy."] * 9, answer])
    assert answer in text_for(page, "delete buoy", 120)
    assert text_for(page, "delete") == ""


def test_a_spare_budget_is_not_filled_with_an_unrelated_opening():
    text = text_for(MANUAL, "--dissociate", 20_000)
    assert DISSOCIATE in text and "harbour" not in text


def test_a_spare_budget_gets_the_first_line_that_has_a_word_of_the_query():
    page = f"# Log\n\nShip ten was last.\n\n{filler(40)}\n\n## Damage\n\nOne ship had a broken rudder."
    assert "Ship ten was last." in text_for(page, "ship broken rudder")
    assert "Ship ten was last." not in text_for(page, "broken rudder")


CRANES = "\n\n".join(f"Crane {n} lifts heavy steel containers onto the northern quay." for n in range(12))
PORT = f"{filler(60)}\n\n## Cranes\n\n{CRANES}\n\n## Other\n\n{filler(9)}\n\nThe toll is nine coins.\n\n"
ABOUT_CRANES = "which crane lifts heavy steel containers onto the northern quay"


def test_each_of_several_questions_gets_its_best_passage():
    text = text_for(PORT, f"{ABOUT_CRANES}; toll", 600)
    assert "nine coins" in text and "lifts heavy" in text


def test_a_long_entry_that_one_question_names_leaves_room_for_the_other_question():
    page = f"{PORT}## Ships\n\nShipLog\n: {filler(9).replace(chr(10) * 2, ' ')}\n"
    alone = text_for(page, "ShipLog", 2000)
    assert "nine coins" in text_for(page, "ShipLog; toll", len(alone) + 20)


@pytest.mark.parametrize("ending", [" toll", ";toll", " (quay; toll)"])
def test_a_semicolon_inside_code_or_brackets_starts_no_question(ending):
    assert "nine coins" not in text_for(PORT, ABOUT_CRANES + ending, 600)


PROSE = "Every release of the harbour's software is in"
LINKED = (
    f"{filler(40)}\n\n## Releases\n\n{PROSE} [the changelog](https://example.com/log_(old)) and `a[i](x/y)`."
)


def test_link_targets_are_shown_only_when_the_query_has_an_address():
    assert "is in the changelog and `a[i](x/y)`." in text_for(LINKED, "changelog")
    assert "example.com" not in text_for(LINKED, "link to the changelog")
    assert "(https://example.com/log_(old))" in text_for(LINKED, "example.com")
    assert text_for(LINKED, "example") == ""


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("| Port | Depth |\n| --- | --- |", "| port{} | 9 |"),
        ("port,depth", "port{},9"),
        ("port\tdepth", "port{}\t9"),
        ("port;note", 'port{};"two\nlines"'),
    ],
)
def test_a_row_keeps_its_header(header, row):
    page = "\n".join([header, *map(row.format, range(3000))])
    shown_header, _, rows = LABEL.split(text_for(page, "port2345"))
    assert shown_header.strip() == header
    assert rows.startswith(row.partition("{")[0])
    assert row.format(2345) in rows


@pytest.mark.parametrize("indent", [None, 2])
def test_json_comes_as_whole_records_under_their_keys(indent):
    ports = [{"name": f"port{n}", "note": 'a "}," b', "depth": n} for n in range(500)]
    text = text_for(json.dumps({"ships": ["tug"] * 400, "ports": ports}, indent=indent), "port321")
    assert '"ports": [' in text
    assert '"ships"' not in text
    assert "".join(json.dumps(ports[321]).split()) in "".join(text.split())


def test_indentation_and_underlines_show_the_owners_in_plain_text():
    body = "\n\n".join(f"        {line}" for line in [*filler(30).split("\n\n"), "Follows symlinks."])
    page = f"{filler(30)}\n\nOptions\n=======\n\n    -L, --logical\n{body}\n\n    -P\n        Does not."
    assert "Options\n=======\n\n    -L, --logical\n\n[…]" in text_for(page, "symlinks", 220)


def test_cut_code_is_fenced_again_and_its_comments_are_no_headings():
    lines = [f"# step {n}\nrun({n})" for n in range(400)]
    text = text_for("## Script\n\n```sh\n" + "\n".join(lines) + "\n```\n\nDone.", "234", 560)
    assert re.fullmatch(r"## Script\n\n\[…\] \S+\n\n```sh\n[^`]*run\(234\)[^`]*\n```\n\n\[…\]", text)


def test_a_passage_of_a_pdf_names_its_page():
    page = "\n\n".join(f"[Page {n}]\n\n{filler(10)}\n\nBuoy{n} is red." for n in range(1, 30))
    assert ", page 17)" in text_for(page, "buoy17", 200)


@pytest.mark.parametrize("query", ["buoy17", "page 17", "17", "Lights", "harbour ship 9"])
@pytest.mark.parametrize("limit", [60, 120, 300, 2000])
def test_a_passage_is_never_only_a_page_mark(query, limit):
    page = "\n\n".join(
        f"[Page {n}]\n\n## Lights\n\n[Page {n}0]\n\n  {filler(1)}\n\n{filler(10)}\n\nBuoy{n} is red."
        for n in range(1, 30)
    )
    text = text_for(page, query, limit)
    runs = [re.sub(r"\(start_index.*?\)", "", run).strip() for run in text.split("[…]")]
    assert any(runs) and not [run for run in runs if re.fullmatch(r"\[Page \d+\]", run)]


@pytest.mark.parametrize(
    "entry",
    [
        "--fresh\n: New in version 3.24.\n\n  {body}\n\n  Wipes the cache.",
        "--fresh\n: Wipes the cache.\n\n  {body}\n\n  New in version 3.24.",
        "### `fresh()`\n\nAdded in: v3.24\n\n  {body}\n\nWipes the cache.",
    ],
)
def test_a_version_note_stays_with_its_entry(entry):
    entry = entry.format(body=filler(30, "A tug").replace("\n\n", "\n\n  "))
    page = f"{filler(30)}\n\n## Options\n\n{entry}\n\n## End\n\n{filler(30)}"
    assert "3.24" in text_for(page, "wipe cache", 400)
    assert "A tug" in text_for(page, "3.24", 400)


@pytest.mark.parametrize(
    "block",
    [
        "[Tide tables](https://example.com/tides)",
        "- Download: [Tide tables](https://example.com/tides)",
        "See also the [tide tables](https://example.com/tides), which the office prints each year.",
        "For the hours of high water this year, see the [tide tables](https://example.com/tides).",
        "### See also\n\n- [Tide tables](https://example.com/tides) give the hours of high and low water.",
    ],
)
def test_a_link_or_a_see_also_keeps_its_address(block):
    assert "(https://example.com/tides)" in text_for(f"{filler(30)}\n\n## Water\n\n{block}", "tables")


def test_a_link_whose_address_does_not_fit_costs_no_other_passage():
    link = f"[Tide tables](https://example.com/{'x' * 900})"
    page = f"{filler(30)}\n\n{link}\n\n{filler(9)}\n\nTide tables sell well."
    assert text_for(page, "tide tables", 400).count("Tide tables") == 2


def test_pages_share_one_budget_and_the_best_gets_it():
    pages = [
        filler(30),
        f"{filler(30)}\n\nA pilot boards.",
        f"{filler(30)}\n\nThe pilot boards at the red buoy.",
    ]
    none, weaker, best = excerpts(pages, "pilot boards red buoy", 90)
    assert (none.text, none.more, weaker.text) == ("", False, "")
    assert "red buoy" in best.text


def test_more_says_whether_matches_were_left_out():
    assert [excerpts([MANUAL], "harbour", limit)[0].more for limit in (500, 20_000)] == [True, False]


def test_pages_without_a_match_give_nothing():
    assert [excerpt.text for excerpt in excerpts([MANUAL, "", " \n"], "zebra", 500)] == ["", "", ""]
    assert excerpts([], "zebra", 500) == []


def test_start_hides_what_is_before_it_but_not_the_owners():
    start = MANUAL.index("source corrupts")
    assert text_for(MANUAL, "pruning", start=start) == ""
    assert f"--shared\n\n[…] (start_index={start})\n\nsource corrupts" in text_for(
        MANUAL, "corrupts", start=start
    )


def test_a_tiny_budget_still_shows_the_match():
    assert "lighthouse" in text_for(f"## Coast\n\n{'word ' * 70}lighthouse{' word' * 10}.", "lighthouse", 120)


PIECES = [
    *[
        "\n",
        "\n\n",
        "\n\n",
        "  ",
        "# ",
        "## ",
        "\n: ",
        "\n- ",
        "\n```\n",
        "\n===\n",
        "---",
        "\n| a | b |\n|---|---|\n",
    ],
    *[
        "{",
        "}",
        "[",
        "]",
        '"',
        ",",
        '{"tide":',
        "\\",
        "tide ",
        "潮汐",
        "İ",
        "--tide",
        "[tide](/x)",
        "[Page 2]",
    ],
    *[filler(1), filler(8).replace("\n", " "), "x" * 500, " " * 500],
]


def test_any_page_keeps_to_the_budget_and_every_label_tells_the_truth():
    labels = 0
    for seed in range(400):
        dice = random.Random(seed)
        opening = dice.choice(["", "", '{"a":', "a,b\n1,2\n" * 9, "[Page 1]\n\n"])
        page = opening + "".join(dice.choices(dice.sample(PIECES, 12), k=dice.randrange(1, 150)))
        start, limit = dice.choice([0, dice.randrange(len(page))]), dice.choice([1, 30, 200, 900, 3000])
        query = dice.choice(["tide", "--tide", "潮汐 ship", "tide link", "?"])
        text = text_for(page, query, limit, start=start)
        if limit < 3000 or "```" in page or "](" in page:  # cut short, fenced again or without targets
            continue
        _, *shown = LABEL.split(text)
        for offset, passage in zip(shown[::2], shown[1::2], strict=True):
            labels += 1
            assert page[int(offset) :].lstrip().startswith(passage.partition("[…]")[0].strip()), seed
    assert labels > 30
