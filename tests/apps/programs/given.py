"""What the test tells a program."""

import os
from contextlib import contextmanager

ADDRESS, TOKEN = os.environ.get("ADDRESS"), os.environ.get("TOKEN")
TAVILY, SEARXNG = f"{ADDRESS}/tavily", f"{ADDRESS}/t/{TOKEN}/searxng"
URLS = LONG, SHORT, GONE = [f"{os.environ['SITE']}/{name}" for name in ("long", "short", "gone")]
LONG_PAGE = os.environ["LONG_PAGE"]


@contextmanager
def raises(words):
    try:
        yield
    except Exception as error:
        assert words in f"{type(error).__name__}: {error}", repr(error)
    else:
        raise AssertionError(f"no error with {words!r}")
