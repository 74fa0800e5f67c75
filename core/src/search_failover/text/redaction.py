"""Removes keys from results, messages and logs."""

import logging
import re
import weakref
from collections.abc import Iterable
from urllib.parse import quote

from search_failover.text.plain import plain, shorten
from search_failover.text.secrets import secrecy

MASK = "[redacted]"
_SHORTEST_KEY = 6
_CREDENTIALS = re.compile(
    r"(?<=://)[^/\s]{1,512}(?=@)|(?<=Bearer )[\w.~+/=-]{12,}|(?<=key=)[^&\s\"']{6,}|(?<=token=)[^&\s\"']{6,}"
    r"|\b(?:sk-|AIza|ya29\.|gh[pousr]_|eyJ)[\w.-]{16,}",
    re.IGNORECASE,
)
_URL = re.compile(r"https?://\S+")
_in_use: "weakref.WeakSet[Redactor]" = weakref.WeakSet()


class Redactor:
    """Masks a set of keys wherever they appear."""

    def __init__(self, keys: Iterable[str] = ()) -> None:
        spellings = {form for key in keys if len(key) >= _SHORTEST_KEY for form in (key, quote(key, safe=""))}
        self._keys = sorted(spellings, key=len, reverse=True)
        if self._keys:
            _in_use.add(self)

    def finds(self, text: str) -> bool:
        return any(key in text for key in self._keys)

    def content(self, text: str) -> str:
        """Mask our own keys in a result or a page. Other tokens stay, since a page may be about them."""
        for key in self._keys:
            text = text.replace(key, MASK)
        return text

    def message(self, text: str, limit: int = 200) -> str:
        """Mask anything like a credential in an error's text, and only then shorten it to one line."""
        return shorten(_CREDENTIALS.sub(MASK, self.content(plain(self.content(text)[:8000]))), limit)


def _without_secret(url: re.Match[str]) -> str:
    return MASK if secrecy(url[0]) else url[0]


def without_keys(text: str) -> str:
    """The text without any key that this process has been given."""
    for redactor in list(_in_use):
        text = redactor.content(text)
    return text


class _LogFilter(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        message = without_keys(_URL.sub(_without_secret, record.getMessage()))
        record.msg, record.args = _CREDENTIALS.sub(MASK, message), None
        return True


_FILTER = _LogFilter()


def redacted_logger(name: str) -> logging.Logger:
    logger = logging.getLogger(name)
    logger.addFilter(_FILTER)
    return logger
