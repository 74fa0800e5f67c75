"""A file as its source, from the host for raw files, which takes nothing of the API's allowance."""

import codecs
from dataclasses import replace
from urllib.parse import unquote

import httpx

from search_failover import Context, Options, Page, PageError, PageRefused, caching_of
from search_failover_github.api import authorization, failure, get
from search_failover_github.links import FileLink
from search_failover_local import decode_text, html_to_page

_SNIFF_BYTES = 8000  # as Git itself
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


async def read_file(
    link: FileLink, conditions: tuple[tuple[str, str], ...], context: Context[Options]
) -> Page:
    raw = f"https://raw.githubusercontent.com/{link.repository}/{link.ref_and_path}"
    url = httpx.URL(context.url(raw))
    # Asking without the token first shows whether the file is public, and so may be cached on disk.
    # The limit on requests without one is low, so a 429 is a reason to use it too.
    response = await get(url, dict(conditions), context)
    if private := response.status_code in (404, 429) and bool(context.key):
        response = await get(url, authorization(context), context)
    if response.status_code == 304 and conditions:
        return Page(None, unchanged=True)
    if response.status_code != 200:
        raise failure(response, context)

    if is_binary(response.content):
        if private:
            raise PageRefused("the file is not text, and no other engine can read a private one")
        raise PageError(f"the file is not text; to read it as a document, fetch {raw}")
    if response.content.startswith(_LFS_POINTER):
        context.notes.append("The file is kept in Git LFS, so this is only its pointer.")
    title = f"{link.repository}: {unquote(link.ref_and_path)}"
    caching = caching_of(response)
    if private:
        caching = replace(caching, private=True, conditions=())
    # The host labels every text file UTF-8, whatever it is.
    text = decode_text(response.content)
    if raw.endswith(".ipynb"):
        # It goes by the content, and makes cells of a notebook, whose source is mostly encoded images.
        return replace(await html_to_page(text, raw, context), title=title, url=None, caching=caching)
    return Page(text, title, caching=caching)


def is_binary(content: bytes) -> bool:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return False
    return b"\0" in content[:_SNIFF_BYTES] or content.startswith(b"%PDF-")
