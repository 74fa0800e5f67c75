"""Measures our PDF reader beside its peers: `uv run --with rapidfuzz python -m tests.benchmarks.pdf`.

The folder holds one-page `NAME.pdf` files, each with its true Markdown in `NAME.md`, and the scorer,
`score.py`, lies beside the folder. uv installs each peer into a temporary environment of its own.
"""

import argparse
import contextlib
import json
import runpy
import subprocess
import sys
from pathlib import Path
from statistics import fmean

READERS = {
    "ours": None,
    "liteparse": None,
    "pymupdf4llm": "pymupdf4llm==1.28.2",
    "markitdown": "markitdown[pdf]==0.1.9",
}
_RUNNER = Path(__file__).with_name("pdf_readers.py")
_FOLDER = Path(__file__).parents[3] / "shared" / "documents" / "dp-bench"


def start(name):
    peer = ["uv", "run", "--quiet", "--no-project", "--isolated", "--with", READERS[name], "python"]
    command = [*(peer if READERS[name] else [sys.executable]), "-P", _RUNNER, name]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def run(names, paths):
    """Each reader's output for each file. They take turns, so that a busy machine slows them alike."""
    outputs = {name: {} for name in names}
    with contextlib.ExitStack() as running:
        readers = {name: running.enter_context(start(name)) for name in names}
        # The first file is read twice, so that imports and other first-use costs are not timed.
        for path in [paths[0], *paths]:
            for name, reader in readers.items():
                print(path, file=reader.stdin, flush=True)
                outputs[name][path] = json.loads(reader.stdout.readline() or sys.exit(f"{name} stopped"))
    return outputs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=_FOLDER)
    parser.add_argument("--only", action="append", choices=READERS)
    arguments = parser.parse_args()
    scorer = runpy.run_path(str(arguments.folder.parent / "score.py"))
    paths = sorted(arguments.folder.glob("*.pdf"))
    columns = ["Reader", *scorer["Scores"]._fields, "CPU ms a page"]
    print(f"{len(paths)} pages\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for name, outputs in run(arguments.only or list(READERS), paths).items():
        means = scorer["means"](
            scorer["score"](output["markdown"], path.with_suffix(".md").read_text("utf-8"))
            for path, output in outputs.items()
        )
        cpu = 1000 * fmean(output["cpu"] for output in outputs.values())
        print(
            f"| {name} | {' | '.join('' if mean is None else f'{mean:.3f}' for mean in means)} | {cpu:.1f} |"
        )


if __name__ == "__main__":
    main()
