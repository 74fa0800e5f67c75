"""A page in several parts names the next, and a manual's next chapter is not one."""

import pytest

from tests.local.pages import read, story

SITE = "https://example.com"


def numbers(address, current=1, last=4):
    cells = (
        f"<li><b>{n}</b>" if n == current else f'<li><a href="{address.format(n)}">{n}</a>'
        for n in range(1, last + 1)
    )
    return f"<nav><ul>{''.join(cells)}</ul></nav>"


def next_page(path, markup):
    found = read(f"<title>Tides</title><h1>Tides</h1>{story(2)}{markup}", url=SITE + path).next_page
    return found and found.removeprefix(SITE)


@pytest.mark.parametrize(
    ("path", "markup", "expected"),
    [
        ("/t/tides/7", '<link rel="next" href="/t/tides/7?page=2">', "/t/tides/7?page=2"),
        ("/threads/tides.7/", '<a class="pageNav-next" href="page-2">Go on</a>', "/threads/tides.7/page-2"),
        (
            "/blog/page/2/",
            '<a href="/blog/">Newer</a><a href="/blog/page/3/">Older posts</a>',
            "/blog/page/3/",
        ),
        ("/view.php?t=7", numbers("?t=7&start={}0"), "/view.php?t=7&start=20"),
        ("/thread-7-2-1.html", numbers("/thread-7-{}-1.html", current=2), "/thread-7-3-1.html"),
        ("/news/7.html", numbers("/news/7_{}.html"), "/news/7_2.html"),
        ("/news?p=2", '<a href="/news?p=3" rel="next">More</a>', "/news?p=3"),
        ("/r/tides", '<a href="?count=25&after=t3_x">next &gt;</a>', "/r/tides?count=25&after=t3_x"),
        ("/story/tides/", '<link rel="next" href="/story/tides/2/">', "/story/tides/2/"),
        ("/list?tag=a", '<a href="/list?tag=a&pn=2">下一页</a>', "/list?tag=a&pn=2"),
    ],
)
def test_more_of_the_same_document_is_named(path, markup, expected):
    assert next_page(path, markup) == expected


@pytest.mark.parametrize(
    ("path", "markup"),
    [
        ("/guide/install.html", '<link rel="next" href="usage.html"><a href="usage.html">Next</a>'),
        ("/book/ch01.html", '<a rel="next" href="ch02.html">Next</a>'),
        ("/book/chapter-1", numbers("/book/chapter-{}")),
        ("/manual/node7.html", '<a rel="next" href="node8.html">Next</a>'),
        ("/?p=7", '<a rel="next" href="/?p=8">Next post</a>'),
        ("/view.php?t=7", '<a href="/view.php?t=8&page=2">Next</a>'),
        ("/t/7?page=4", numbers("/t/7?page={}", current=4)),
        ("/t/7", '<a rel="next" href="https://other.example/t/7?page=2">Next</a>'),
        ("/t/7", '<a rel="next" href="javascript:more()">Next</a><a href="http://[">2</a>'),
        ("/2026/03/01/", f'<div class="calendar">{numbers("/2026/03/0{}/")}</div>'),
    ],
)
def test_another_document_or_the_last_page_names_none(path, markup):
    assert next_page(path, markup) is None
