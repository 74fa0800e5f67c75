"""A Jupyter notebook as its cells."""

import json
import re
from typing import Any

from search_failover_local.documents import Converted

_INLINE_FILE = re.compile(r"data:[\w/+.-]{1,60};base64,[\w+/=]+")
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_LANGUAGE = re.compile(r"[\w+#-]{1,20}")
_HEADING = re.compile(r"\s*# (.{1,300})$", re.MULTILINE)


def read_notebook(text: str) -> Converted | None:
    """None for JSON of any other shape."""
    try:
        notebook = json.loads(text)
        if "nbformat" not in notebook:
            return None
        language = _language(notebook.get("metadata", {}))
        parts = [part for cell in notebook["cells"] for part in _parts(cell, language) if part.strip()]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    markdown = _INLINE_FILE.sub("data:", "\n\n".join(parts)).encode(errors="replace").decode()
    heading = _HEADING.match(markdown)
    return Converted(markdown, heading[1] if heading else None)


def _language(metadata: dict[str, Any]) -> str:
    name = metadata.get("language_info", {}).get("name") or metadata.get("kernelspec", {}).get("language", "")
    return name if _LANGUAGE.fullmatch(name) else ""


def _parts(cell: dict[str, Any], language: str) -> list[str]:
    source = "".join(cell["source"])  # a string, or a list of lines
    if cell["cell_type"] != "code":
        return [source.strip("\n")]
    return [_fenced(source, language), *map(_output, cell.get("outputs", []))]


def _output(output: dict[str, Any]) -> str:
    data = output.get("data", {})
    if written := data.get("text/markdown") or data.get("text/latex"):
        return "".join(written)
    if any(media_type.startswith("image/") for media_type in data):
        return "[image]"
    text = "\n".join(output.get("traceback", [])) or "".join(output.get("text") or data.get("text/plain", ""))
    return _fenced(_COLOUR.sub("", text), "output")


def _fenced(code: str, language: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    return f"{fence}{language}\n{code.rstrip()}\n{fence}" if code.strip() else ""
