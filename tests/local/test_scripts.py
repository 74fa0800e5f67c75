"""The addresses of a page's scripts, which come with its links."""

from search_failover_local.documents import Download
from search_failover_local.formats import convert

PAGE = b"""<script src="../js/menu.js?v=2"></script><script>i = "../searchindex-1a.js"; x = "a.css"</script>
<h1>Title</h1><p>Words.</p><script src="../js/menu.js?v=2"></script><script src="javascript:1"></script>"""


def test_scripts_are_listed_once_with_the_files_that_inline_code_names():
    page = convert(Download(PAGE, "text/html", None, "https://example.com/book/a/b.html", with_links=True))
    assert page.scripts == (
        "https://example.com/book/js/menu.js?v=2",
        "https://example.com/book/searchindex-1a.js",
    )
