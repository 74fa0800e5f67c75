"""Runs one PDF reader, `python pdf_readers.py NAME`: a path in on each line, and a line of JSON out.

It imports nothing from this repository but our own reader, so a peer can run it in its own environment.
"""

import contextlib
import json
import os
import sys
import time
from pathlib import Path


def ours():
    from search_failover_local.documents import Download
    from search_failover_local.formats import convert

    return lambda path: convert(Download(Path(path).read_bytes(), "application/pdf", None, "")).markdown


def liteparse():
    from liteparse import LiteParse

    parser = LiteParse(ocr_enabled=False, quiet=True, output_format="markdown")
    return lambda path: parser.parse(path).text


def pymupdf4llm():
    from pymupdf4llm import to_markdown

    return to_markdown


def markitdown():
    from markitdown import MarkItDown

    converter = MarkItDown()
    return lambda path: converter.convert(path).markdown


def main(name):
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # a peer may print
    read = {reader.__name__: reader for reader in (ours, liteparse, pymupdf4llm, markitdown)}[name]()
    for line in sys.stdin:
        markdown, start = "", time.process_time()
        with contextlib.suppress(Exception):  # a failure scores as an empty page
            markdown = read(line.rstrip("\n"))
        print(
            json.dumps({"markdown": markdown, "cpu": time.process_time() - start}), file=answers, flush=True
        )


if __name__ == "__main__":
    main(sys.argv[1])
