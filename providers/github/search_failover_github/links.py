"""What an address on GitHub names."""

import re
from dataclasses import dataclass

# Dots alone would climb out of the repository, in a request that may carry a token.
_REPOSITORY = r"https?://(?:www\.)?github\.com/([\w-]+/(?!\.+/)[\w.-]+)"
_END = r"/?(?:[?#].*)?"
_FILE = re.compile(rf"{_REPOSITORY}/blob/([^/?#]+/[^?#]*[^/?#]){_END}", re.ASCII)
_THREAD = re.compile(rf"{_REPOSITORY}/(issues|pull)/(\d{{1,10}}){_END}", re.ASCII)
# Without an owner before it, a short id could as well be a user's name.
_GIST = re.compile(
    rf"https?://gist\.github\.com/(?:[\w-]+/(?=[0-9a-f]{{1,32}}\b)|(?=\d+\b|[0-9a-f]{{20}}))"
    rf"([0-9a-f]{{1,32}}(?:/[0-9a-f]{{40}})?){_END}",
    re.ASCII,
)


@dataclass(frozen=True, slots=True)
class FileLink:
    repository: str
    ref_and_path: str
    """Not split, since a branch's name may hold slashes."""
    api_requests = 0


@dataclass(frozen=True, slots=True)
class ThreadLink:
    """An issue or a pull request. GitHub also serves each under the other's address."""

    repository: str
    number: int
    is_pull: bool

    @property
    def api_requests(self) -> int:
        return 4 if self.is_pull else 2


@dataclass(frozen=True, slots=True)
class GistLink:
    id: str
    revision: str
    api_requests = 2


def link_in(url: str) -> FileLink | ThreadLink | GistLink | None:
    if found := _FILE.fullmatch(url):
        return FileLink(found[1], found[2])
    if found := _THREAD.fullmatch(url):
        return ThreadLink(found[1], int(found[3]), is_pull=found[2] == "pull")
    if found := _GIST.fullmatch(url):
        gist, _, revision = found[1].partition("/")
        return GistLink(gist, revision)
    return None
