"""The local fetch engine. Nothing is imported here, so a child process that converts starts fast."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import httpx

    from search_failover import Context, Page

__all__ = ["decode_text", "html_to_page", "response_to_page"]


async def html_to_page(
    html: str, url: str, context: "Context[Any]", *, main_content: bool = True, with_links: bool = False
) -> "Page":
    """`html`, which came from `url`, as Markdown; or a `PageError`, such as `PageBlocked` or `ThinPage`.

    With `main_content=False` it is a fragment, such as a post's body: converted whole, and never judged.
    `with_links` fills in `Page.links`.
    """
    from search_failover_local.formats import HTML_FRAGMENT

    media_type = "text/html" if main_content else HTML_FRAGMENT
    return await _to_page(
        html.encode(errors="replace"), media_type, "utf-8", url, context, with_links=with_links
    )


async def response_to_page(response: "httpx.Response", url: str, context: "Context[Any]") -> "Page":
    """A response's body, of any kind that `local` reads, as the page at `url`; or a `PageError`."""
    from search_failover_local.downloading import media_type_of

    return await _to_page(response.content, media_type_of(response), response.charset_encoding, url, context)


def decode_text(content: bytes, charset: str | None = None) -> str:
    """A text file as `local` reads it: by its byte-order mark, else `charset`, else detection."""
    from search_failover_local.html.dom import decode

    # The gateway deletes control characters, which would join the lines that a carriage return ends.
    return decode(content, charset).replace("\r\n", "\n").replace("\r", "\n")


async def _to_page(
    content: bytes,
    media_type: str,
    charset: str | None,
    url: str,
    context: "Context[Any]",
    *,
    with_links: bool = False,
) -> "Page":
    from search_failover_local.documents import Download
    from search_failover_local.outcomes import page_errors, page_from
    from search_failover_local.workers import convert_aside

    download = Download(content, media_type, charset, url, with_links)
    with page_errors():
        return page_from(await convert_aside(download, context.child_environ, context.queued), url, context)
