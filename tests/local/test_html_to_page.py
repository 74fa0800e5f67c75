"""The function that other engines call."""

import subprocess
import sys
from datetime import UTC, datetime

import pytest

from search_failover import Context, Options, PageBlocked, PageError, ThinPage
from search_failover_local import html_to_page
from tests.local.pages import URL, links, story

CONTEXT = Context(None, "", Options(), datetime(2026, 1, 1, tzinfo=UTC), 10)
SHELL = '<p>Loading…</p><div id="root"></div><script src="/app.js"></script>'
WALL = '<p>Hold on</p><div id="px-captcha"></div>'


async def test_a_page_becomes_its_main_content():
    html = f"<meta charset=gbk><title>Marée</title><nav>{links('Clutter')}</nav>{story()}<p><a href=x>é</a>"
    page = await html_to_page(html, URL, CONTEXT)
    assert (page.title, page.url) == ("Marée", URL)
    assert page.markdown.startswith("Tide 0")
    assert page.markdown.endswith("[é](https://example.com/docs/x)")


@pytest.mark.parametrize(
    ("html", "error"),
    [(SHELL, ThinPage), (WALL, PageBlocked), ('<meta http-equiv=refresh content="0; url=/b">', PageError)],
)
async def test_what_is_no_page_raises_as_in_the_engine(html, error):
    with pytest.raises(error):
        await html_to_page(html, URL, CONTEXT)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (SHELL, "Loading…"),
        (WALL, "Hold on"),
        ("<p>One</p><footer>Two</footer>", "One\n\nTwo"),
        ('{"a": <b>1</b>}', '{"a": **1**}'),
        ("%PDF-1.4 opens a <i>file</i> \ud800", "%PDF-1.4 opens a *file* ?"),
        ("", ""),
        ("<i></i>" * 35_000 + "<aside>Large</aside>", "Large"),
    ],
    ids=range(7),
)
async def test_a_fragment_is_converted_whole_and_never_judged(html, expected):
    assert (await html_to_page(html, URL, CONTEXT, main_content=False)).markdown == expected


def test_importing_the_function_loads_no_library():
    script = "import sys, search_failover_local; print({'turbohtml', 'search_failover'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
