"""Measures our HTML extractor beside its peers: `python -m tests.benchmarks.extraction [FOLDER]`.

FOLDER holds `ID.html` or `ID.html.gz` files and `truth.json`, which maps each ID to the page's `url`,
`type` and main `text`. uv installs each peer into a temporary environment of its own.
"""

import argparse
import contextlib
import gzip
import hashlib
import json
import platform
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import fmean, median

import turbohtml

from tests.benchmarks.extraction_scores import f1, intact_code, intact_tables, structures

PEERS = {"trafilatura": "trafilatura==2.4.0", "mcp-server-fetch": "mcp-server-fetch==2026.10.24"}
_RUNNER = Path(__file__).with_name("extractors.py")
_LARGE = "10 MB page"
_SECTION = (
    "<section><h2>Part {0}</h2><p>Paragraph {0} has <b>some</b> words and <a href='/p/{0}'>a link</a>, and "
    "it goes on for long enough to read like a sentence from an ordinary article.</p><ul><li>One point</li>"
    "<li>Another point</li></ul><pre><code>def f():\n    return {0}</code></pre></section>\n"
)


def large_page(size=10_000_000):
    """A manual with 30,000 elements in each megabyte."""
    sections = "".join(map(_SECTION.format, range(size // len(_SECTION.format(10_000)))))
    return f"<!doctype html><title>Manual</title><main><h1>Manual</h1>{sections}</main>".encode()


def split_of(page_id):
    """The rules were tuned on most pages; nobody working on them should read those of the held-out part."""
    digest = hashlib.sha256(page_id.encode()).digest()
    return "held-out part" if digest[0] % 2 and digest[1] % 2 else "tuning part"


def load(folder):
    pages = json.loads((folder / "truth.json").read_text(encoding="utf-8"))
    for page_id, page in pages.items():
        plain, packed = folder / f"{page_id}.html", folder / f"{page_id}.html.gz"
        page["html"] = plain.read_bytes() if plain.exists() else gzip.decompress(packed.read_bytes())
        page["code"], page["tables"] = structures(page["html"], page["text"])
    return pages


def start(name, scratch):
    peer = ["uv", "run", "--quiet", "--no-project", "--isolated", "--with", PEERS.get(name), "python"]
    command = [*(peer if name in PEERS else [sys.executable]), "-P", _RUNNER, name]
    return subprocess.Popen(command, cwd=scratch, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def run(names, pages):
    """Each extractor's output for each page. They take turns, so that a busy machine slows them alike."""
    large = {"url": "https://example.com/manual", "html": large_page()}
    # The first page is run twice, so that imports and other first-use costs are not timed.
    turns = [next(iter(pages.items())), *pages.items(), (_LARGE, large)]
    outputs = {name: {} for name in names}
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as running:
        extractors = {name: running.enter_context(start(name, scratch)) for name in names}
        path = Path(scratch, "page.html")
        for number, (page_id, page) in enumerate(turns, 1):
            print(f"\rPage {number} of {len(turns)} ", end="", file=sys.stderr)
            path.write_bytes(page["html"])
            # Peers are handed decoded text, free of charge.
            encoding = turbohtml.parse(page["html"], detect_encoding=True).encoding
            job = json.dumps({"url": page["url"], "path": str(path), "encoding": encoding})
            for name, extractor in extractors.items():
                print(job, file=extractor.stdin, flush=True)
                outputs[name][page_id] = json.loads(
                    extractor.stdout.readline() or sys.exit(f"{name} stopped")
                )
    print(file=sys.stderr)
    return outputs


def figures(pages, outputs):
    """One column of the table."""
    markdown = {page_id: outputs[page_id]["markdown"] for page_id in pages}
    scores = {page_id: f1(markdown[page_id], page["text"]) for page_id, page in pages.items()}
    groups = {"all pages": list(pages)}
    for key in (split_of, lambda page_id: pages[page_id].get("type", "untyped")):
        for page_id in sorted(pages, key=key):
            groups.setdefault(key(page_id), []).append(page_id)
    column = {
        f"F1, {name} ({len(ids)})": f"{fmean(map(scores.get, ids)):.3f}" for name, ids in groups.items()
    }
    column["Pages with F1 under 0.5"] = str(sum(score < 0.5 for score in scores.values()))
    for label, key, count in (("Code blocks", "code", intact_code), ("Tables", "tables", intact_tables)):
        if total := sum(len(page[key]) for page in pages.values()):
            intact = sum(count(markdown[page_id], page[key]) for page_id, page in pages.items())
            column[f"{label} intact ({total})"] = f"{intact / total:.1%}"
    column["Median CPU a page"] = f"{1000 * median(outputs[page_id]['cpu'] for page_id in pages):,.1f} ms"
    large = outputs[_LARGE]
    column[_LARGE] = f"{large['wall']:.2f} s" + (
        "" if "Paragraph 20000 " in large["markdown"] else ", failed"
    )
    return column


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path(__file__).parents[3] / "shared" / "pages"
    )
    parser.add_argument("--peers", nargs="*", choices=list(PEERS), default=list(PEERS))
    arguments = parser.parse_args()
    if not (arguments.folder / "truth.json").is_file():
        parser.error(f"{arguments.folder} has no truth.json; name a folder of labelled pages")
    pages = load(arguments.folder)
    outputs = run(["ours", *arguments.peers], pages)
    columns = {name: figures(pages, output) for name, output in outputs.items()}
    print(f"{platform.system()} {platform.machine()}, Python {platform.python_version()}\n")
    print("| |", " | ".join(columns), "|")
    print("|---" * (len(columns) + 1) + "|")
    for row in columns["ours"]:
        print("|", row, "|", " | ".join(column[row] for column in columns.values()), "|")


if __name__ == "__main__":
    main()
