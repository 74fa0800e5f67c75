"""Small sites for the `site` engine's tests."""

from urllib.parse import urlsplit

from tests.simulator import Reply
from tests.support.fakes import outcome

HOME = "http://docs.example"
QUERY = "quokka feeding schedule"
ANSWER = "The quokka feeding schedule is twice a day, at dawn and at dusk."
FILLER = "This part of the handbook describes the general upkeep of the grounds and buildings. " * 4


def page(title, text="", links=(), head=""):
    """An HTML page whose links, which are pairs of an address and words, are only in its menu."""
    menu = "".join(f'<li><a href="{url}">{words}</a>' for url, words in links)
    body = f"<nav><ul>{menu}</ul></nav><main><h1>{title}</h1><p>{text}</p><p>{FILLER}</p></main>"
    return Reply(200, f"<title>{title}</title>{head}<body>{body}", {"content-type": "text/html"})


def file(text, media_type="text/plain"):
    return Reply(200, text, {"content-type": media_type})


def haystack(count=60, folder="/", head=""):
    """A front page that links to many pages, none of which it describes."""
    pages = {f"{folder}p{number}.html": page(f"Part {number}") for number in range(count)}
    links = [(path, f"Part {number}") for number, path in enumerate(pages)]
    return {folder: page("Handbook", links=links, head=head), **pages}


async def search(gateway, query=QUERY, start=HOME, **arguments):
    return await outcome(gateway.search(query, include_domains=[start], **{"provider": "site", **arguments}))


def found(reply):
    return [urlsplit(result.url).path for result in reply.results]


def asked(site):
    return [urlsplit(path).path for path, _ in site.requests]
