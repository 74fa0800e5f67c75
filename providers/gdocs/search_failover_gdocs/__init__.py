"""Reads a Google document, sheet or deck that is shared by link, from its export as an Office file."""

import re
from dataclasses import replace
from urllib.parse import unquote

import httpx

from search_failover import (
    Caching,
    Context,
    EngineError,
    FetchEngine,
    Options,
    Page,
    PageError,
    PageRefused,
    PageRequest,
    ServerError,
    get_within,
    hookimpl,
    http_error,
)
from search_failover_local import response_to_page

# A published copy (`/d/e/...`) and an export's own address are ordinary pages, which `local` reads.
_LINK = re.compile(
    r"https?://docs\.google\.com/(?:a/[\w.-]+/)?(?P<kind>document|spreadsheets|presentation)(?:/u/\d+)?"
    r"/d/(?P<id>[\w-]{20,100})(?:/(?:edit|view|preview|htmlview|mobilebasic|present|copy))?/?(?:[?#].*)?",
    re.ASCII,
)
_EXPORTS = {
    "document": "export?format=docx",
    "spreadsheets": "export?format=xlsx",
    "presentation": "export/pptx",
}
_GOOGLE = ("docs.google.com", "googleusercontent.com")
_SHEET = re.compile(r"[?&]gid=(\d{1,12})\b")
_FILE_NAME = re.compile(r"filename\*=UTF-8''([^;\s]+)\.\w+", re.IGNORECASE)
_SIGN_IN = "accounts.google.com/"
_PRIVATE = "the document is private; its owner can share it with anyone who has the link, and allow downloads"


class GoogleDocs(FetchEngine):
    name = "gdocs"
    position = -6
    first_party = leads = True
    timeout_ms = 30_000  # Google makes the export while we wait.
    probe_urls = (
        # The sample of Google's own quickstart for the Sheets API.
        "https://docs.google.com/spreadsheets/d/1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms/edit",
        "https://docs.google.com/document/d/1NoSuchDocument00000000000000000000000000000/edit",
    )

    def claims(self, url: str) -> bool:
        return bool(_LINK.fullmatch(url))

    async def fetch(self, request: PageRequest, context: Context[Options]) -> Page:
        if not (link := _LINK.fullmatch(request.url)):
            raise PageError("this is not the address of a Google document, sheet or deck")
        export = f"https://docs.google.com/{link['kind']}/d/{link['id']}/{_EXPORTS[link['kind']]}"
        if link["kind"] == "spreadsheets" and (sheet := _SHEET.search(request.url)):
            export += f"&gid={sheet[1]}"
            context.notes.append("The link names one sheet; fetch it without gid for every sheet.")
        try:
            response = await get_within(context, export, *_GOOGLE)
        except PageError:  # It is past the limit on size, which its pictures may be the cause of.
            if link["kind"] == "spreadsheets":
                raise
            response = await get_within(context, export[: -len("docx")] + "txt", *_GOOGLE)
            context.notes.append(
                "The file is too large, so this is its plain text, without tables or exponents."
            )
        is_text = response.headers.get("content-type", "").startswith("text/plain")
        if response.status_code != 200 or not (response.content.startswith(b"PK") or is_text):
            raise _failure(response)
        page = await response_to_page(response, request.url, context)
        name = _FILE_NAME.search(response.headers.get("content-disposition", ""))
        # The address is all that guards the document, and its authors may be editing it.
        caching = Caching(private=True, max_age_s=60)
        return replace(page, title=unquote(name[1]) if name else page.title, caching=caching)


def _failure(response: httpx.Response) -> EngineError:
    status = response.status_code
    asks_to_sign_in = _SIGN_IN in (response.text if status == 200 else response.headers.get("location", ""))
    if status == 401 or asks_to_sign_in:
        return PageRefused(_PRIVATE)  # No other engine can sign in either.
    if status == 403:
        return PageError("the document is private, or its owner has turned off downloads")
    if status in (404, 410):
        return PageError("Google has no such document")
    return ServerError(f"http_{status} without the export") if status < 400 else http_error(response)


@hookimpl
def fetch_engines() -> list[FetchEngine]:
    return [GoogleDocs()]
