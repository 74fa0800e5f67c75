"""Tells whether a download seems to be only part of its page."""

import re
from collections import Counter

import httpx

_TAIL_BYTES = 200_000
_CONTENT_RANGE = re.compile(r"bytes 0-(\d{1,12})/(\d{1,12})")
_END_OF_DOCUMENT = re.compile(rb"</(?:html|body)\s*+>")
# Each alternative also matches up to the end of the input, so that the scan stays linear.
_TOKEN = re.compile(
    rb"""<!--.*?(?:-->|(?P<in_comment>\Z))
    | <(?P<raw>script|style)\b.*?(?:</(?P=raw)\s*+>|(?P<in_script>\Z))
    | <(?P<slash>/?)(?P<name>[a-z][a-z0-9-]*+)[^>]*+(?:>|(?P<in_tag>\Z))""",
    re.DOTALL | re.VERBOSE,
)
# HTML lets a page omit the end tags of elements such as `html`, `body`, `p` and `li`, but not of these.
_MUST_CLOSE = (
    b"a article aside blockquote code div dl figure footer form h1 h2 h3 h4 h5 h6 header main nav ol pre "
    b"section span table title ul"
).split()
_MAY_STAY_OPEN = (b"p", b"li", b"dd", b"td")


def sign_of_truncation(response: httpx.Response, content: bytes, *, is_html: bool) -> str | None:
    """Why `content`, the response's whole body, seems to be incomplete; None if nothing suggests it."""
    if response.status_code == httpx.codes.PARTIAL_CONTENT and not _covers_everything(response):
        return "the site sent only a range of it"
    if response.extensions.get("body_end") == "surplus":
        return "the site sent more than the length that it declared, and the rest was left out"
    if ended_by_close(response) and is_html and _stops_mid_document(content):
        return "the site hung up in the middle of it"
    return None


def ended_by_close(response: httpx.Response) -> bool:
    """Whether only the server's hanging up marked the end of the body, as a crash would have too."""
    return response.extensions.get("body_end") == "close"


def _covers_everything(response: httpx.Response) -> bool:
    span = _CONTENT_RANGE.fullmatch(response.headers.get("content-range", ""))
    return span is not None and int(span[1]) + 1 == int(span[2])


def _stops_mid_document(html: bytes) -> bool:
    """Whether the HTML ends inside a tag, or inside an element that its author would have closed."""
    tail = html[-_TAIL_BYTES:].lower()
    depth: Counter[bytes] = Counter()
    closed: set[bytes] = set()
    end = 0
    for token in _TOKEN.finditer(tail):
        if any(token[place] is not None for place in ("in_comment", "in_script", "in_tag")):
            return True
        name, end = token["name"], token.end()
        if token["slash"]:
            if _END_OF_DOCUMENT.match(token[0]):
                return False
            closed.add(name)
            depth[name] = 0 if name in _MAY_STAY_OPEN else max(0, depth[name] - 1)
        elif name and not token[0].endswith(b"/>"):
            depth[name] += 1
    if any(depth[name] for name in _MUST_CLOSE) or tail.endswith((b"<", b"</")):
        return True
    ends_in_text = bool(tail[end:].strip())
    if ends_in_text and any(depth[name] and name in closed for name in _MAY_STAY_OPEN):
        return True
    # A page that bothered to open its body does not stop in the middle of a sentence.
    return ends_in_text and b"<body" in html[:_TAIL_BYTES].lower() and tail.rstrip()[-1:].isalpha()
