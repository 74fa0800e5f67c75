"""Reads JSON as people write it: with comments and trailing commas."""

import json
import re
from collections import Counter
from typing import Any

from search_failover.models.errors import ConfigError
from search_failover.models.notes import Mistake

# An unclosed string or comment matches to its end, so that scanning stays linear.
_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_COMMENT_OR_ODD_SPACE = re.compile(_STRING + r"|//[^\r\n]*|/\*[\s\S]*?(?:\*/|\Z)|[^\S \t\r\n]|\ufeff")
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*+[\]}])")


def blank_comments(text: str) -> str:
    """`text` with spaces for its comments and trailing commas, so that every offset still holds."""

    def blank(match: re.Match[str]) -> str:
        unclosed_comment = match[0].startswith("/*") and not match[0].endswith("*/")
        return match[0] if match[1] or unclosed_comment else re.sub(r"[^\r\n]", " ", match[0])

    return _TRAILING_COMMA.sub(blank, _COMMENT_OR_ODD_SPACE.sub(blank, text))


def parse(data: bytes) -> Any:
    """The value in a file's bytes; `{}` for an empty file."""
    text = blank_comments(data.decode(json.detect_encoding(data), errors="replace"))
    try:
        return json.loads(text, object_pairs_hook=_without_repeats) if text.strip() else {}
    except json.JSONDecodeError as error:
        raise ConfigError(Mistake.SYNTAX(line=error.lineno, column=error.colno, why=error.msg)) from None
    except (RecursionError, ValueError):
        raise ConfigError(Mistake.TOO_DEEP()) from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    merged = dict(pairs)
    if len(merged) < len(pairs):
        repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ConfigError(Mistake.GIVEN_TWICE(name=repeated))
    return merged
