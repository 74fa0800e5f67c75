"""What an address on a Stack Exchange site names."""

import re
from dataclasses import dataclass

_LINK = re.compile(
    r"""https?://(?:www\.)?+
    (?P<site>(?!(?:api|chat|data)\.)(?:
        (?:[a-z0-9-]+\.)+stackexchange\.com
      | (?:[a-z0-9-]+\.)*(?:stackoverflow|superuser|serverfault|askubuntu|stackapps)\.com
      | (?:meta\.)?mathoverflow\.net
    ))/(?:
        questions/(?P<question>\d{1,10})(?:/[^/?\#]*(?:/(?P<answer>\d{1,10}))?)?
      | (?P<short>[qa])/(?P<post>\d{1,10})(?:/\d+)?  # The second number is whoever shared it.
    )/?(?:[?\#].*)?""",
    re.VERBOSE | re.ASCII,
)


@dataclass(frozen=True, slots=True)
class Link:
    site: str
    question: int | None
    answer: int | None


def link_in(url: str) -> Link | None:
    if not (found := _LINK.fullmatch(url)):
        return None
    question = found["post"] if found["short"] == "q" else found["question"]
    answer = found["post"] if found["short"] == "a" else found["answer"]
    return Link(found["site"], int(question) if question else None, int(answer) if answer else None)
