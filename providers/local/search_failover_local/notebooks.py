"""A Jupyter notebook as its cells."""

import json
import re
from typing import Any

from search_failover_local.documents import Converted
from search_failover_local.html import fragment_as_markdown

_INLINE_FILE = re.compile(r"data:[\w/+.-]{1,60};base64,[\w+/=]+")
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_LANGUAGE = re.compile(r"[\w+#-]{1,20}")
_BARE_OBJECT = re.compile(r"(<[^<>]*>)?")  # the text of a result that has none of its own
_HEADING = re.compile(r"\s*# (.{1,300})$", re.MULTILINE)


def read_notebook(text: str, url: str) -> Converted | None:
    """None for JSON of any other shape."""
    try:
        notebook = json.loads(text)
        if "nbformat" not in notebook:
            return None
        language = _language(notebook.get("metadata", {}))
        parts = [part for cell in notebook["cells"] for part in _parts(cell, language, url) if part.strip()]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    markdown = _INLINE_FILE.sub("data:", "\n\n".join(parts)).encode(errors="replace").decode()
    heading = _HEADING.match(markdown)
    return Converted(markdown, heading[1] if heading else None)


def _language(metadata: dict[str, Any]) -> str:
    name = metadata.get("language_info", {}).get("name") or metadata.get("kernelspec", {}).get("language", "")
    return name if _LANGUAGE.fullmatch(name) else ""


def _parts(cell: dict[str, Any], language: str, url: str) -> list[str]:
    source = "".join(cell["source"])  # a string, or a list of lines
    if cell["cell_type"] != "code":
        return [source.strip("\n")]
    return [_fenced(source, language), *(_output(output, url) for output in cell.get("outputs", []))]


def _output(output: dict[str, Any], url: str) -> str:
    data = output.get("data", {})
    if written := data.get("text/markdown") or data.get("text/latex"):
        return "".join(written)
    text = "\n".join(output.get("traceback", [])) or "".join(output.get("text") or data.get("text/plain", ""))
    html = "".join(data.get("text/html", ""))
    # A table's plain form wraps and drops columns.
    prefers_html = "<table" in html or (html and _BARE_OBJECT.fullmatch(text.strip()))
    if prefers_html and (converted := fragment_as_markdown(html, url).strip()):
        return converted
    if any(media_type.startswith("image/") for media_type in data):
        return "[image]"
    return _fenced(_COLOUR.sub("", text), "output")


def _fenced(code: str, language: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    return f"{fence}{language}\n{code.rstrip()}\n{fence}" if code.strip() else ""
