"""HTML to main-content Markdown."""

import re

from search_failover_local.documents import Converted, Download, Moved
from search_failover_local.html import dom
from search_failover_local.html.anchors import note_anchors_in_code
from search_failover_local.html.code import flatten_code
from search_failover_local.html.content import main_content
from search_failover_local.html.embedded import is_shown, passages_missing_from, scripts_with_data
from search_failover_local.html.facts import Facts, read_facts
from search_failover_local.html.gaps import (
    PAYWALL_NOTE,
    VIDEO_NOTE,
    is_teaser,
    lacks_transcript,
    paywall_prompts,
)
from search_failover_local.html.links import page_links, page_scripts
from search_failover_local.html.pagers import next_page
from search_failover_local.html.prepare import prepare
from search_failover_local.html.products import Offer, shows_price
from search_failover_local.html.published import published_date
from search_failover_local.html.render import Rendered, render
from search_failover_local.html.signs import (
    SHORT_PAGE,
    is_framed,
    is_loading,
    is_shell,
    may_ask_for_consent,
    refuse_if_consent_page,
    refuse_if_wall,
    without_notices,
    without_targets,
)

_SELF_CLOSED = re.compile(rb"<(a|script|style|title|iframe|textarea)(\s[^<>]*|)/>")
_LARGEST_TEASER = 5_000_000  # bytes
_WHOLE_TEXT = 500  # characters in a script's data, from which they are taken for all that the page has to say


def read_html(download: Download) -> Converted | Moved:
    if download.media_type.endswith("xml"):
        # An HTML parser would take the rest of the page for the inside of `<script/>`.
        download = download._replace(content=_SELF_CLOSED.sub(rb"<\1\2></\1>", download.content))
    document = _parse(download)
    links = page_links(document) if download.with_links else None
    script_urls = page_scripts(document) if download.with_links else ()
    published = published_date(document.root)
    facts = read_facts(document.root, download.url, dated=bool(published))
    continuation = next_page(document, download.url)
    has_data = facts.discussion or facts.is_video or is_loading(document.root)
    scripts = scripts_with_data(document.root) if has_data else []

    body = _body(document, main_only=True)
    prompts = paywall_prompts(body, facts) if len(download.content) < _LARGEST_TEASER else []
    content = main_content(body, facts)
    markdown, anchors = render(content, document.base_url, may_have_replies=not facts.single_subject)
    page = Converted(
        markdown,
        facts.title or None,
        anchors=anchors,
        published=published,
        next_page=continuation,
        links=links,
        scripts=script_urls,
    )

    text = _visible(markdown)
    if may_ask_for_consent(facts.title, text):
        refuse_if_consent_page(_parse(download).root, text)
    if len(text) < SHORT_PAGE:
        outcome = _second_look(page, download, facts.description, is_cut=bool(prompts))
        if isinstance(outcome, Moved):
            return outcome
        page = outcome
    elif not prompts:
        page = _adding(page, _embedded_text(scripts, markdown, document.base_url))
    if facts.offer:
        page = _adding(page, _unshown_parts(facts.offer, page.markdown, document.base_url))
    may_lack_text = prompts or facts.for_subscribers or facts.is_video or facts.has_player
    return _naming_gaps(page, facts, prompts) if may_lack_text else page


def read_fragment(download: Download) -> Converted:
    """HTML that is all content, such as a post's body."""
    markdown, anchors = _render_whole(_parse(download))
    return Converted(markdown, anchors=anchors)


def fragment_as_markdown(html: str, url: str) -> str:
    return read_fragment(Download(html.encode(errors="replace"), "", "utf-8", url)).markdown


def _second_look(page: Converted, download: Download, description: str, *, is_cut: bool) -> Converted | Moved:
    """A short page may be a wall, a redirect or a shell, or have its text in unusual places."""
    # The signs are in the parts just pruned. Parsing again spares every ordinary page the search for them.
    document = _parse(download)
    text = _visible(page.markdown)
    refuse_if_wall(document.root, page.title or "", text)
    onward = document.refresh_url or ""
    if onward.startswith(("http://", "https://")) and onward not in (download.url, document.base_url):
        return Moved(onward)
    # What a paywall holds back is not ours to take from the page's scripts.
    scripts = [] if is_cut else scripts_with_data(document.root)
    embedded = _embedded_text(scripts, page.markdown, document.base_url)
    if len(embedded) >= _WHOLE_TEXT:
        return _adding(page, embedded)
    content = without_notices(document.root, page.markdown)
    if is_shell(document.root, text) or is_shell(document.root, _visible(content)):
        page = page if content == page.markdown else page._replace(markdown=content, anchors=None)
        return _adding(page, embedded or description)._replace(thin=True)
    framed = is_framed(document.root, text)
    if framed or not text or (text.startswith("#") and "\n" not in text):
        # A page of nothing but furniture, such as an index in a `<nav>`, has that for its content.
        markdown, anchors = _render_whole(document)
        page = page._replace(markdown=markdown, anchors=anchors, thin=framed)
        if may_ask_for_consent(page.title or "", whole := _visible(markdown)):
            refuse_if_consent_page(_parse(download).root, whole)
    return _adding(page, embedded)


def _naming_gaps(page: Converted, facts: Facts, prompts: list[str]) -> Converted:
    """The page with a note on what it holds back, and with the paywall's own words where the text stops."""
    text = without_targets(page.markdown)
    notes = [PAYWALL_NOTE] if prompts or is_teaser(facts, text) else []
    notes += [VIDEO_NOTE] if lacks_transcript(facts, text) else []
    unsaid = [prompt for prompt in prompts if prompt[:20] not in text]
    return _adding(page, "\n\n".join(unsaid))._replace(notes=tuple(notes))


def _unshown_parts(offer: Offer, shown: str, url: str) -> str:
    is_described = len(_visible(shown)) >= SHORT_PAGE or is_shown(offer.description, shown)
    parts = [] if is_described else [fragment_as_markdown(offer.description, url)]
    if offer.price and not shows_price(without_targets(shown), offer.price):
        parts.append(f"Price: {offer.price} {offer.currency}")
    return "\n\n".join(parts)


def _embedded_text(scripts: list[str], shown: str, url: str) -> str:
    parts = []
    for text, is_html, author in passages_missing_from(shown, scripts) if scripts else ():
        parts += [
            f"**{author}**" if author else "",
            fragment_as_markdown(text, url) if is_html else text.strip(),
        ]
    return "\n\n".join(filter(None, parts))


def _adding(page: Converted, more: str) -> Converted:
    return page._replace(markdown=f"{page.markdown}\n\n{more}".strip()) if more else page


def _visible(markdown: str) -> str:
    return without_targets(markdown[: 20 * SHORT_PAGE])


def _parse(download: Download) -> dom.Document:
    return dom.parse(download.content, download.charset, download.url)


def _render_whole(document: dom.Document) -> Rendered:
    body = _body(document)
    body.remove("[hidden]")
    return render(body, document.base_url)


def _body(document: dom.Document, *, main_only: bool = False) -> dom.Element:
    body = prepare(document.root, main_only=main_only)
    note_anchors_in_code(body)
    flatten_code(body)
    return body
