"""A site's `robots.txt`, as it applies to this program."""

import re

from protego import Protego

_AGENT = "search-failover"
_MOST_CHARS = 512_000  # RFC 9309 asks for at least 500 KiB
_RULES_ON_ONE_LINE = re.compile(r"user-agent: ?[^\s#]{1,100}+ (?:(?:dis)?allow|crawl-delay):", re.IGNORECASE)
_BEFORE_RULE = re.compile(r" (?=(?:user-agent|(?:dis)?allow|sitemap|crawl-delay):)", re.IGNORECASE)
_OTHER_AGENT = re.compile(rf"^[ \t]*+user[- ]?agent[ \t:]++(?!\*|{_AGENT}(?![\w-])).+", re.IGNORECASE | re.M)


class Robots:
    def __init__(self, text: str = "") -> None:
        text = text[:_MOST_CHARS]
        if _RULES_ON_ONE_LINE.search(text):
            text = _BEFORE_RULE.sub("\n", text)  # it was served as HTML, and so has lost its line breaks
        # The library would copy a group's rules for each agent, and take an agent called "search" for us.
        self._rules = Protego.parse(_OTHER_AGENT.sub("User-agent: others", "\n".join(text.splitlines())))
        self.sitemaps = list(self._rules.sitemaps)
        self.asks_for_delay = bool(self._rules.crawl_delay(_AGENT))

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, _AGENT)
