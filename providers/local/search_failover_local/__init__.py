"""The local fetch engine. Nothing is imported here, so a child process that converts starts fast."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from search_failover import Context, Page

__all__ = ["html_to_page"]


async def html_to_page(html: str, url: str, context: "Context[Any]", *, main_content: bool = True) -> "Page":
    """`html`, which came from `url`, as Markdown; or a `PageError`, such as `PageBlocked` or `ThinPage`.

    With `main_content=False` it is a fragment, such as a post's body: converted whole, and never judged.
    """
    from search_failover_local.documents import Download
    from search_failover_local.formats import HTML_FRAGMENT
    from search_failover_local.outcomes import page_errors, page_from
    from search_failover_local.workers import convert_aside

    media_type = "text/html" if main_content else HTML_FRAGMENT
    download = Download(html.encode(errors="replace"), media_type, "utf-8", url)
    with page_errors():
        return page_from(await convert_aside(download, context.child_environ, context.queued), url, context)
