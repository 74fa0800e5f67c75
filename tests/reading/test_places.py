"""Fragments and outlines."""

import pytest

from search_failover import Place
from search_failover_local.passages import locate, outline

PAGE = """# Tides & currents

The [spring tide](https://example.com/spring) is **highest** of all.

## Usage

```sh
# Install
```

The tide turns twice.

## Usage

## 安装 `tide.read()` {#own-id}

Slack water, at last."""


@pytest.mark.parametrize(
    ("fragment", "there"),
    [
        ("tides--currents", "# Tides"),
        ("tides-currents", "# Tides"),
        ("usage", "## Usage\n\n```"),
        ("user-content-usage", "## Usage\n\n```"),
        ("usage-1", "## Usage\n\n## "),
        ("own-id", "## 安装"),
        ("%E5%AE%89%E8%A3%85-tideread", "## 安装"),
        ("top", "# Tides"),
        (":~:text=SPRING%20tide%20is%20highest", "The [spring"),
        (":~:text=the-,tide", "The tide turns"),
        (":~:text=tide,-turns", "The tide turns"),
        (":~:text=absent&text=water%2C%20at", "Slack"),
        ("usage:~:text=absent", "## Usage"),
        ("L3", "The [spring"),
    ],
)
def test_a_fragment_leads_to_its_place_in_markdown(fragment, there):
    assert locate(PAGE, fragment, None) == Place(PAGE.index(there))


@pytest.mark.parametrize(
    "fragment", ["install", "page=2", "L99", "L0", ":~:text=absent", ":~:text=", ":~:text=tide,absent"]
)
def test_an_unknown_fragment_leads_nowhere(fragment):
    assert locate(PAGE, fragment, None) is None


@pytest.mark.parametrize(
    ("fragment", "start"),
    [
        ("a%20b", 4),
        ("50%25", 8),
        ("notes", 8),
        ("page=2", 4),
        ("page=2&zoom=50", 4),
        ("L7-L9", 8),
        ("moved", 4),
    ],
)
def test_anchors_are_found_however_the_url_spells_them(fragment, start):
    anchors = {"a b": 4, "50%25": 8, "user-content-notes": 8, "page=2": 4, "L7": 8, "moved": 6}
    assert locate("one\ntwo\nthree", fragment, anchors) == Place(start)


@pytest.mark.parametrize(
    ("fragment", "lines"), [("L2-L3", [2, 3]), ("L3-2", [2, 3]), ("L59999C2-L70000C1", [59999, 60000])]
)
def test_a_range_of_lines_has_an_end(fragment, lines):
    text = "".join(f"line {number}\n" for number in range(1, 60_001))
    place = locate(text, fragment, None)
    assert text[place.start : place.end] == "".join(f"line {number}\n" for number in lines)


def test_a_range_of_text_has_an_end():
    place = locate(PAGE, ":~:text=spring,twice", None)
    assert (place.start, place.end) == (PAGE.index("The [spring"), PAGE.rindex("## Usage"))


@pytest.mark.parametrize("title", ["## [Part {}](https://example.com/)\n\n", "`Part {}`\n: "])
def test_an_outline_is_short_and_reaches_over_the_whole_page(title):
    page = "# Book\n\n" + "".join(f"{title.format(number)}{'word ' * 60}end.\n\n" for number in range(200))
    lines = outline(page)
    assert 8 <= len(lines) <= 12
    assert lines[-1][0] > len(page) * 0.85
    assert all(
        page.startswith(title.format(heading.removeprefix("Part ")), start) for start, heading in lines
    )


def test_a_page_without_titles_has_no_outline():
    assert outline("Only prose.\n\n" * 500) == outline("") == []
