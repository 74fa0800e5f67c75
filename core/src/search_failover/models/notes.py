"""Every message of the gateway, as a value: a kind, and the facts that fill its template.

Code decides by `kind`. A note becomes English only when a reply or an error is shown, and a host may word
it in another language instead.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from enum import Enum, unique
from string import Formatter
from typing import Any


class Kind(Enum):
    """A kind of message, whose value is its English template.

    `{x:aside}` puts a fact in brackets if there is one, and `{x:time}` spells a number of seconds.
    """

    def __call__(self, **facts: Any) -> "Note":
        return Note(self, facts)


@dataclass(frozen=True, slots=True)
class Note:
    """One message. `str(note)` is its English."""

    kind: Kind
    facts: Mapping[str, Any] = field(default_factory=dict)
    """Text, numbers, other notes, and lists of those."""

    def __str__(self) -> str:
        return _ENGLISH.vformat(self.kind.value, (), self.facts)


def in_words(notes: Iterable[Note]) -> str | None:
    """The notes as one paragraph, without repeats."""
    return " ".join(dict.fromkeys(map(str, notes))) or None


def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{round(seconds / length)} {unit}"
    return f"{max(1, round(seconds))} s"


def did_you_mean(word: str, choices: Iterable[str]) -> Note:
    """A sentence that offers the nearest choice or, failing that, all of them."""
    choices = list(choices)
    if nearest := get_close_matches(word[:64].lower(), choices, n=1):
        return Phrase.DID_YOU_MEAN(word=nearest[0])
    return Phrase.CHOOSE_FROM(words=choices) if choices else Phrase.NO_CHOICES()


def misspelt(word: str, names: Iterable[str]) -> str | None:
    """The name that `word` is too close to for it to be meant as another."""
    return next(iter(get_close_matches(word[:64], list(names), n=1, cutoff=0.75)), None)


class _English(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec == "aside":
            return f" ({value})" if value else ""
        if format_spec == "time":
            return duration(value)
        if isinstance(value, list | tuple):
            return (format_spec or ", ").join(map(str, value))
        return str(value) if isinstance(value, Note) else format(value, format_spec)


_ENGLISH = _English()


@unique
class Remark(Kind):
    """A sentence in a reply's note, or among the warnings of status."""

    SAID = "{text}"
    """A sentence that an engine wrote."""

    # The call's arguments
    QUERY_CUT = "The query was cut to {chars} characters."
    NUMBER_MOVED = "{name} must be from {least} to {most}, so the nearest value was used."
    FRESHNESS_DROPPED = "freshness was ignored, because after or before was given."
    UNKNOWN_ARGUMENTS = "Unknown arguments were ignored: {names}."

    # What an engine could not take
    QUERY_CUT_FOR_ENGINE = "The query was cut to {chars} characters for {engine}."
    FRESHNESS_IGNORED = "{engine} ignores freshness={value}, so results may be older."
    FILTER_IGNORED = "{engine} ignores {name}={value}."
    DOMAINS_ENFORCED = "{engine} cannot apply {name}, so its results were filtered afterwards."
    DATE_ENFORCED = "{engine} cannot apply {name}, so only results with a date were checked against it."

    # A search
    SEARCH_FAILED = "The search failed, which does not mean that nothing exists."
    FOUND_NOTHING = "The search worked and found nothing; try other words or fewer filters."
    SHORTENED = "Text was shortened to fit max_output_chars; fetch a page to read more."
    STALE_RESULTS = "No engine could answer, so these are cached results, {age_s:time} old."
    PAID_FALLBACK = "{engine}, which costs money or a scarce allowance, answered as the free engines did not."
    PART_FAILED = "The search for {query!r} failed."
    PART_EMPTY = "Nothing was found for {query!r}."
    ENGINE_PART_FAILED = "{engine} failed, so its results are missing."
    X_FAILED = "X could not be searched."
    WEB_FAILED = "The web could not be searched."
    X_DEGRADED = "X could not be searched, so the web was asked: it is second-hand and cannot see inside X."
    X_ALONE = "Only X was searched; source=web searches the web."
    X_IS_SLOW = "X engines are slow; defaults.social_budget_ms sets how long they may take."
    X_RUNS_ON = "X had not answered in time. The search goes on: repeat this call in a minute for the posts."
    X_UNFILTERED = "Domain filters do not apply to posts from X."
    POLICY_REMOVED = "Results were left out, because {rule}."
    SITE_PRIVATE = "The site is private, so no remote engine was asked."
    RULED_OUT = "provider={engine} leaves out every other engine."
    NOT_READ = "Result {rank} was not read: {why}."
    READ_STALE = "Result {rank} could not be fetched, so its content is from the cache, {age_s:time} old."
    ABSENT_FROM_RESULTS = '"{words}" does not occur in result {ranks}.'
    RESULTS_IN_OTHER_LANGUAGE = "Result {ranks} is in {language}; fetch it with a query in {language}."
    MORE_IN_RESULTS = "More matches remain in result {ranks}; fetch it with query to see them."

    # A page
    FETCH_FAILED = "The fetch failed."
    FORBIDDEN = "It is forbidden here, because {rule}."
    REDIRECTS_UNCHECKED = "{engine} is remote, so the policy could check only its final address."
    STALE_PAGE = "No engine could fetch it, so this page is from the cache, {age_s:time} old."
    THIN_PAGE = "{why}, so this may be only part of it."
    IMAGES_MADE_HERE = "No remote engine is asked for a picture."
    TEXT_ONLY = "This tool returns only text, so the picture is left out."
    INSTALL_BROWSER = "The browser engine would render it. {advice}"
    URL_PRIVATE = "The URL is private or may carry a secret, so it is never sent to a remote engine."
    URL_UNLISTED = (
        "The URL has a random-looking part that may be a secret, so it is never sent to a remote engine "
        "unless the user lists its site in network.public."
    )
    URL_UNRESOLVED = (
        "The host's name does not resolve and may be an intranet's, so the URL was sent to no remote engine. "
        "Check its spelling and any VPN; for a public site, name an engine as provider."
    )
    DOWNLOADED_ANEW = "The page was downloaded anew; if it has changed, this part may not join the last one."
    PAGE_CHANGED = "The page has changed, so parts read over {age_s:time} ago may not join this one."
    NO_PASSAGE = "No passage matches the query, so this is the page itself."
    NO_PASSAGE_FINDER = (
        "This is the page's start: a query, a #fragment or a format needs a working passage plugin, "
        "such as search-failover-local."
    )
    PASSAGES_LATE = "There was no time to choose passages, so this is the page itself."
    MORE_MATCHES = "More matches remain; raise max_length or narrow the query."
    ABSENT = '"{words}" does not occur in this page.'
    SIMILAR_NAMES = "Similar names that do: {names}."
    OTHER_LANGUAGE = "The page is in {language}; a query in {language} would match better."
    BETTER_ELSEWHERE = "No passage of this page is among the best for the query."
    UNKNOWN_FRAGMENT = "The page has no #{fragment}, so this is its start."

    # Why there is no answer
    NO_ENGINE = "No {role} engine is available."
    OFFLINE = "Nothing could be reached: the network is down, or a proxy or address is wrong."
    SMART_OFF = "Smart search is off, so other engines are not used."
    KEYLESS_TURNED_AWAY = "Without a key, these refused or are at their limit: {engines}."
    MISSING_KEYS = "Missing keys: {keys}; set one or run `search-failover keys add NAME`."
    SITE_KEY = "A free key lifts that limit: run `search-failover keys add {engine}`."
    BEST_FREE_KEY = (
        "Next step: get a free {engine} key{url:aside}, then run `search-failover keys add {engine}` "
        "or set {variable}."
    )
    ENGINE_OUT = "{engine} cannot be used: {fix}."
    LOCAL_LIMIT = (
        "To go past the local limit of {engine}, raise its quota.limit in the config, "
        "or run `search-failover reset {engine} --counts`."
    )

    # The setup
    STORE_OUTAGE = "The store is unavailable ({why}), so counts and cache are in memory for now."
    RESET_NOT_SAVED = "The reset was not saved: the store is unavailable ({why})."
    LAST_GOOD_CONFIG = "The last good config is still in use. {mistake}"
    NOT_INSTALLED = "The config names {engine}, which is not installed and is left out. {advice}"
    PREFERENCE_CANNOT_RUN = "prefer.{role} is ignored, as {engine} cannot run: {fix}."
    PREFERENCE_LACKS_ROLE = "prefer.{role} is ignored: {engine} has no {role} role."
    PREFERENCE_UNKNOWN = "prefer.{role} is ignored: {mistake}"
    PROJECT_OVERREACH = "Ignored in {file}: {ignored}. To trust that file, name it in SEARCH_FAILOVER_CONFIG."
    VARIABLE_UNUSED = "{variable} is not used: {why}."
    ACCOUNT_UNUSED = "The {engine} account {label!r} is not used: {why}."
    CREDENTIAL_UNREAD = "credentials has {name!r}, which no installed engine reads."


@unique
class Trouble(Kind):
    """What happened to one engine in a failed call. Most are named as the `Outcome` that they explain."""

    NO_RESULTS = "{engine} found nothing."
    FILTERED = "{engine} found nothing within the domain or date filter: loosen it."
    AUTH_FAILURE = "{engine} rejected its key or login{detail:aside}."
    KEY_REJECTED = (
        "{engine} rejected its key{detail:aside}: check {variable} "
        "or run `search-failover keys add {engine}`."
    )
    STORED_KEY_REJECTED = "{engine} rejected its key{detail:aside}: run `search-failover keys edit {engine}`."
    REFUSED = "{engine} refuses requests from this machine{detail:aside}."
    QUOTA_EXHAUSTED = (
        "{engine} is out of quota{detail:aside}: add an account, "
        "or top it up and run `search-failover reset {engine}`."
    )
    USAGE = "{engine} has no credit left: top it up or add an account."
    QUOTA_LOCAL = "{engine} reached its local limit{detail:aside}."
    RATE_LIMITED = "{engine} is rate limited{detail:aside}: try again later."
    LOCAL_RATE = "{engine} had too many requests at once{detail:aside}: try again shortly."
    KEYLESS_REFUSED = "{engine} refuses keyless use from this address{detail:aside}."
    KEYLESS_LIMIT = "{engine} is at its limit for keyless use{detail:aside}."
    TIMEOUT = "{engine} timed out{detail:aside}."
    NETWORK = "{engine} could not be reached{detail:aside}: check the network and any proxy."
    SERVER_ERROR = "{engine} failed on its side{detail:aside}: try again shortly."
    SERVER_ERRORS = "{engine} failed on their side{detail:aside}: try again shortly."
    REQUEST_ERROR = "{engine} could not serve this request{detail:aside}."
    BUDGET_EXHAUSTED = "{engine} ran out of time: a call takes defaults.total_budget_ms at most."
    THIN = "{engine} got only part of the page{detail:aside}."
    BLOCKED = "{engine} was blocked by the site{detail:aside}."
    NOT_FOUND = "{engine} found that the page does not exist{detail:aside}."


@unique
class Phrase(Kind):
    """A part of another note."""

    PAUSED = "paused for {wait_s:time}"
    ENGINE_AND_PAUSE = "{engine}{pause:aside}"
    DETAIL_AND_PAUSE = "{detail}; paused for {wait_s:time}"
    TOO_SLOW = "it took too long"
    NO_READER = "no engine on this machine may read it"
    FAILED = "{detail}"
    """In an engine's own words. It also has the `outcome`."""
    TOP_LEVEL = "the top level"
    UNEXPANDED = "the host passed it on unexpanded"
    DID_YOU_MEAN = "Did you mean {word!r}?"
    CHOOSE_FROM = "Choose from: {words}."
    NO_CHOICES = "There are none to choose from."


@unique
class Fix(Kind):
    """Why an engine cannot be used, and how to change that."""

    SAID = "{text}"
    """In the engine's own words."""
    NEEDS_KEY = "set {variable} or run `search-failover keys add {engine}`"
    NEEDS_ADDRESS = "set {variable}, or its base_url in the config"
    NEEDS_BASE_URL = "give its base_url in the config"
    NEEDS_OPTIONS = "give {options} under its options in the config"
    PLUGIN_FAILED = "its plugin failed with {error}; upgrade or remove it"
    SWITCHED_OFF = 'the config has "enabled": false for it; set that to true'
    OPT_IN = (
        "it is opt-in; list it in the config, as in "
        '"providers": [{{"name": "*"}}, {{"name": "{engine}", "enabled": true}}]'
    )
    NOT_LISTED = 'the providers list leaves it out; add {{"name": "{engine}"}} or {{"name": "*"}}'
    STARTED_WITHOUT = "this server was started without it"
    PROJECT_LEAVES_OUT = "{file} leaves it out"
    PROJECT_WOULD_PROMOTE = (
        "{file} restricts other engines, and this one would be paid in their place; "
        "to trust that file, name it in SEARCH_FAILOVER_CONFIG"
    )
    ON_REQUEST = "it is asked only when a call names it as its provider"
    INSTALL_BY_NAME = "Install the extra or plugin called {engine}."


@unique
class Mistake(Kind):
    """What is wrong with an argument, the config or the key file."""

    SAID = "{text}"
    AT = "{place}: {mistake}"
    SEVERAL = "{mistakes: }"
    IN_FILE = "Mistake in {file}: {mistake}"

    # Arguments
    EMPTY_QUERY = "query is empty; give the words to search for."
    NOT_ONE_QUERY = "query must be one string; put any others in more_queries."
    NOT_QUERIES = "{name} must be a list of queries."
    NOT_A_NUMBER = "{name} must be a whole number from {least} to {most}."
    NOT_A_CHOICE = "{name} cannot be {word!r}. {hint}"
    NOT_DOMAINS = '{name} must be a list of domains, such as ["python.org"].'
    NOT_A_DOMAIN = "{name}: {word!r} is not a domain; give one such as python.org."
    NOT_A_DATE = "{name} cannot be {word!r}; give a date such as 2026-03-15, 2026-03 or 2026."
    NOT_A_COUNTRY = "{name} cannot be {word!r}; give a two-letter country code such as US, GB or CN."
    NOT_A_LANGUAGE = "{name} cannot be {word!r}; give a language code such as en, de or zh-CN."
    TOO_MANY = "{name} takes at most {most} {things}."
    DATES_CROSS = "after is later than before, so nothing could match; swap them."
    DOMAINS_CROSS = "exclude_domains excludes every domain of include_domains; drop one of them."
    EMPTY_URL = "url is empty; give the address of the page."
    NOT_ONE_URL = "url must be one address, as a string; put any others in more_urls."
    LONG_URL = "url is longer than {most} characters."
    NOT_A_URL = "url must be an http:// or https:// address, such as https://example.com/page."
    NOT_URLS = "{name} must be a list of addresses."
    START_IN_SEVERAL = "start_index is for one page; to read on in a page, fetch it without more_urls."
    PAST_THE_END = "start_index is past the end: the page has {chars} characters."
    UNKNOWN_ENGINE = "no engine called {word!r} is installed. {hint} Other engines come as extras or plugins."
    LACKS_ROLE = "provider: {engine} cannot {role}. Those that can: {able}."
    CANNOT_RUN = "provider: {engine} cannot be used: {fix}."
    NOT_BASIC = "provider: {engine} cannot be used while smart search is off."
    FORBIDDEN = "{what} cannot be searched, because {rule}."
    NO_SITE = (
        '{engine} searches one site; give its address, as in include_domains: ["https://example.com/docs/"].'
    )
    X_ENGINE_FOR_WEB = "{engine} searches X, not the web; leave out source or provider."

    # Settings
    BAD_VALUE = "{why}."
    UNKNOWN_SETTING = "unknown setting. {hint}"
    LISTED_TWICE = "{engine!r} is listed twice; keep one."
    NAME_TAKEN = "give this instance a name of its own, in lower-case letters, digits, - or _."
    MISSING = "this must be given."
    TOO_LOW = "must be greater than or equal to {ge}."
    NOT_ABOVE = "must be greater than {gt}."
    TOO_HIGH = "must be less than or equal to {le}."
    NOT_WHOLE = "must be a whole number."
    NOT_NUMERIC = "must be a number."
    NOT_TRUE_OR_FALSE = "must be true or false."
    NOT_A_SWITCH = "cannot be true or false."
    NOT_TEXT = "must be text, in quotes."
    NOT_ONE_OF = "must be {expected}."
    NOT_AN_OBJECT = "must be an object, {{...}}."
    NOT_A_LIST = "must be a list, [...]."
    NOT_AN_ADDRESS = "must be an http:// or https:// URL with no query."
    NOT_A_STORE = 'must be "memory" or the URL of a store, as in SCHEME://HOST.'
    NOT_A_PROXY = "must be an http://, https:// or socks5:// address."
    NOT_A_RANGE = "must be an address, a range or a host name, such as 10.0.0.0/8 or *.corp.example."
    NOT_A_SITE = "must be a site, such as example.com or example.com/docs."
    NO_SITES = "an empty list would allow no site; list some, or remove the setting."
    NOT_A_CONTACT = "must be an email address or a URL, in ASCII and without parentheses."
    LIMIT_WITHOUT_TYPE = "a limit needs a type here: daily, monthly or one_time."

    # Files
    SYNTAX = "line {line}, column {column}: {why}."
    GIVEN_TWICE = "{name!r} is given twice in one object; keep one."
    BLANK_FILE = "it is empty. If that is intended, write {{}} in it or delete it."
    TOO_DEEP = "it is nested too deeply, or a number in it is too long."
    TOO_LARGE = "it is larger than {most:,} bytes."
    NOT_A_FILE = "it is not a regular file, or is a link to nothing."
    UNREADABLE = "it cannot be read ({why})."
    NEWER_FORMAT = "it has format {version}; upgrade search-failover to read it."
    NO_CONFIG = (
        "The config file {file} does not exist. "
        "Create it, or correct SEARCH_FAILOVER_CONFIG if that names it."
    )

    # Keys
    BLANK_KEY = "the key is blank"
    UNEXPANDED_KEY = "the key is an unexpanded variable"
    UNSENDABLE_KEY = (
        "the key has a space, a comma, a line break or a non-ASCII character in it, or is too long"
    )
    KEY_WITH_NAME = "give the key alone, without the variable's name."
    WHICH_ACCOUNT = "give the label of one {engine} account. {hint}"
