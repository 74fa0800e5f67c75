import os

import pytest

from search_failover_browser.finding import find_browser
from tests.simulator import Reply

needs_browser = pytest.mark.skipif(
    not find_browser(None, os.environ), reason="needs Chrome, Edge or Chromium"
)
STORY = "The tide comes in twice a day, and the harbour fills with small boats. " * 8


def html(body, status=200, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return Reply(status, f"<!doctype html><title>Tides</title>{body}", named)


def script(source):
    return Reply(200, source, {"content-type": "text/javascript"})


def app(source, **options):
    """A shell, whose script may `show` a paragraph."""
    show = "const show = text => root.append(Object.assign(document.createElement('p'), {textContent: text}))"
    return html(f"<div id=root></div><script>const STORY = {STORY!r}; {show}; {source}</script>", **options)
