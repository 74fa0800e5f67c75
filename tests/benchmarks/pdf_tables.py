"""Prints real web tables as PDFs for `tests.benchmarks.pdf`: `python -m tests.benchmarks.pdf_tables FOLDER`.

The tables are those of the labelled web pages. Each is set between two paragraphs in one of five styles and
printed by Chromium or LibreOffice, and its HTML is the truth. Half go to FOLDER/tuning and half to
FOLDER/held-out, by their page; nobody working on the rules should read the second half.
"""

import gzip
import hashlib
import html
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pypdfium2
import turbohtml
from playwright.sync_api import sync_playwright

_SHARED = Path(__file__).parents[3] / "shared"
_MOST_FROM_A_PAGE = 5
_GRID = "border: 1px solid black"
_RULE = "border-bottom: 1px solid black"
# The style of a cell in the first row, in an odd row and in an even row.
_STYLES = {
    "grid": (_GRID, _GRID, _GRID),
    "rows": (_RULE, _RULE, _RULE),
    "header": (f"border-top: 1px solid black; {_RULE}", "", ""),
    "striped": ("background: #ccc", "", "background: #eee"),
    "bare": ("", "", ""),
}
_PROSE = (
    "<p>"
    + "The figures in this part of the report were gathered over the year, and checked twice. " * 4
    + "</p>"
)


def tables_of(path):
    """The rows of each data table that could fit on a page. A cell is its text and the columns it spans."""
    page = turbohtml.parse(gzip.decompress(path.read_bytes()), detect_encoding=True)
    page.remove("script, style")
    for table in page.select("table:not(:has(table, pre, [rowspan]))"):
        rows = [
            [(" ".join(cell.text.split()), cell.attrs.get("colspan") or "1") for cell in row.select("td, th")]
            for row in table.select("tr")[:18]
        ]
        texts = [text for row in rows for text, _ in row]
        is_data = len(rows) > 2 and 1 < max(map(len, rows)) < 11 and sum(map(bool, texts)) > 0.7 * len(texts)
        if is_data and max(map(len, texts)) < 300 and all(ord(char) < 0x2200 for char in "".join(texts)):
            yield rows


def table_html(rows, styles=("", "", ""), shared=""):
    def row_html(number, row):
        style = (
            f"{shared}; {styles[1 + number % 2]}" if number else f"{shared}; font-weight: bold; {styles[0]}"
        )
        cells = (f'<td colspan="{span}" style="{style}">{html.escape(text)}</td>' for text, span in row)
        return f"<tr>{''.join(cells)}</tr>"

    return "".join(row_html(number, row) for number, row in enumerate(rows))


def write_sources(folder):
    seen = set()
    for path in sorted(_SHARED.glob("pages*/*.html.gz")):
        half = folder / ("tuning", "held-out")[hashlib.sha256(path.name.encode()).digest()[0] % 2]
        half.mkdir(parents=True, exist_ok=True)
        for number, rows in enumerate(list(tables_of(path))[:_MOST_FROM_A_PAGE]):
            if str(rows[:2]) in seen:
                continue
            seen.add(str(rows[:2]))
            rng = random.Random(f"{path.name} {number}")
            for style in rng.sample(sorted(_STYLES), 2):
                font = f"font: {rng.choice([8, 9, 10])}pt {rng.choice(['serif', 'sans-serif'])}"
                shared = f"{font}; padding: {rng.choice([1, 2, 4])}pt 6pt; "
                shared += f"vertical-align: {rng.choice(['top', 'middle'])}"
                width = rng.choice(['width="100%"', ""])
                table = f'<table cellspacing="0" {width}>{table_html(rows, _STYLES[style], shared)}</table>'
                name = f"{path.name.split('.')[0]}-{number}-{style}-{rng.choice(['chromium', 'office'])}"
                (half / f"{name}.html").write_text(
                    f'<!doctype html><meta charset="utf-8"><body>{_PROSE}{table}{_PROSE}', "utf-8"
                )
                (half / f"{name}.md").write_text(
                    f"{_PROSE}<table>{table_html(rows)}</table>{_PROSE}", "utf-8"
                )


def main(folder):
    write_sources(folder)
    shutil.copy(_SHARED / "documents" / "score.py", folder)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for source in folder.glob("*/*-chromium.html"):
            page.set_content(source.read_text("utf-8"))
            margin = dict.fromkeys(("left", "top", "right", "bottom"), "2cm")
            page.pdf(path=source.with_suffix(".pdf"), margin=margin, print_background=True)
    for half in ("tuning", "held-out"):
        profile = f"-env:UserInstallation={(folder / 'profile').resolve().as_uri()}"
        command = [
            "soffice",
            profile,
            "--headless",
            "--infilter=HTML (StarWriter)",
            "--convert-to",
            "pdf",
            "--outdir",
            folder / half,
        ]
        subprocess.run([*command, *folder.glob(f"{half}/*-office.html")], check=True, capture_output=True)
    for path in folder.glob("*/*.pdf"):
        if len(pypdfium2.PdfDocument(path.read_bytes())) > 1:
            path.unlink()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
