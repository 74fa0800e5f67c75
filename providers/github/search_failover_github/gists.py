"""A gist: its files, then its comments."""

import asyncio
import re
from dataclasses import replace

import httpx

from search_failover import Context, Options, Page, together
from search_failover_github.api import Api, failure, get
from search_failover_github.files import is_binary
from search_failover_github.links import GistLink
from search_failover_github.replies import Gist, GistFile, Post
from search_failover_github.writing import Writer, contained, fenced, name_of, on_day, one_line
from search_failover_local import decode_text

_RAW_HOST = "https://gist.githubusercontent.com/"
_MOST_DOWNLOADS = 2  # of up to 10 MB each
_MOST_LINE_ANCHORS = 5000


async def read_gist(link: GistLink, context: Context[Options]) -> Page:
    api = Api(context)
    gist, comments = await together(
        api.one(f"/gists/{link.id}/{link.revision}".removesuffix("/"), Gist),
        api.every(f"/gists/{link.id}/comments", Post, "comments"),
    )
    cut = [file for file in gist.files.values() if file.truncated and file.raw_url.startswith(_RAW_HOST)]
    await together(*(_complete(file, context) for file in cut[:_MOST_DOWNLOADS]))
    if gist.truncated:
        api.omissions.append(f"Only the first {len(gist.files)} files are here.")
    if still_cut := sum(file.truncated for file in gist.files.values()):
        api.omissions.append(f"{still_cut} of the files are cut short; each is followed by its address.")

    title = one_line(gist.description or next(iter(gist.files), "Gist"))
    writer = Writer()
    writer.add(f"# {title}")
    writer.add(f"Gist by {name_of(gist.owner)}{on_day(gist.created_at)} · updated{on_day(gist.updated_at)}")
    await asyncio.to_thread(_add_contents, writer, gist, comments)
    # A secret gist is guarded only by its address.
    caching = api.caching if gist.public else replace(api.caching, private=True)
    return writer.page(Page(None, title, None, gist.created_at, caching=caching), api.omissions, context)


async def _complete(file: GistFile, context: Context[Options]) -> None:
    response = await get(httpx.URL(context.url(file.raw_url)), {}, context)
    if response.status_code != 200:
        raise failure(response, context)
    file.content = None if is_binary(response.content) else decode_text(response.content)
    file.truncated = False


def _add_contents(writer: Writer, gist: Gist, comments: list[Post]) -> None:
    for name, file in gist.files.items():
        _add_file(writer, name, file, _MOST_LINE_ANCHORS // len(gist.files))
    for comment in comments:
        writer.add_post(comment, "gistcomment-", "commented")


def _add_file(writer: Writer, name: str, file: GistFile, most_lines: int) -> None:
    anchor = "file-" + re.sub(r"\W+", "-", name.lower()).strip("-")
    writer.mark(anchor)
    writer.add(f"## {one_line(name)}")
    if file.language == "Markdown":
        writer.add(contained(file.content or "", 2))
    elif file.content:
        block = fenced(file.content, "-".join(re.findall(r"[\w+#]+", (file.language or "").lower())))
        for number, line_end in zip(range(1, most_lines), re.finditer("\n", block), strict=False):
            writer.mark(f"{anchor}-L{number}", line_end.end())
        writer.add(block)
    if file.truncated or file.content is None:
        writer.add(f"[The whole file is at {file.raw_url}]")
