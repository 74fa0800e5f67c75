"""What goes into a conversion, and what comes out."""

from typing import NamedTuple


class Download(NamedTuple):
    content: bytes
    media_type: str
    charset: str | None
    url: str
    with_links: bool = False
    """Whether to list all of an HTML page's links as well, in `Converted.links`."""
    as_image: bool = False
    """Whether a picture of the document is wanted, in `Converted.picture`."""
    fragment: str = ""
    """With `as_image`: the place to show, such as `page=12`."""
    without_layout: bool = False
    """Whether to read a PDF without the layout library."""


class Picture(NamedTuple):
    data: bytes
    media_type: str


class Link(NamedTuple):
    url: str
    text: str


class Converted(NamedTuple):
    markdown: str
    title: str | None = None
    thin: bool = False
    """Scripts would have written the real content."""
    anchors: dict[str, int] | None = None
    """Where in `markdown` each fragment, such as `usage` or `page=12`, begins."""
    published: str | None = None
    """The date that the document declares, as it spells it."""
    pages: int | None = None
    notes: tuple[str, ...] = ()
    """Sentences for the reply's note, which say what is missing from `markdown` or may be wrong in it."""
    next_page: str | None = None
    """The address at which the same document or list continues."""
    links: tuple[Link, ...] | None = None
    """Every link of an HTML page, menus included, if the download asked for them."""
    scripts: tuple[str, ...] = ()
    """With `links`: the addresses of the page's scripts, which show what generated it."""
    picture: Picture | None = None


class Moved(NamedTuple):
    """The document only sends a browser on to `url`."""

    url: str


class Unreadable(Exception):
    """There is no content here, though another engine might find some."""


class Wall(Unreadable):
    """The site asks for a login, or for proof of being human."""


class Refused(Unreadable):
    """No engine could make text of this."""
