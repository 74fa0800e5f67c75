"""What all simulated providers share: keys, faults, rate limits and made-up content."""

import hashlib
import re
from collections import defaultdict, deque
from dataclasses import dataclass
from datetime import date
from urllib.parse import quote

from .messages import Refusal, Reply
from .rules import first_problem

TRANSPORT_FAULTS = ("hang", "stall_body", "html", "cut_json", "oversized", "endless", "drop")
PAGE_FAULTS = ("page_not_found", "page_blocked", "page_timeout")
OPERATOR = re.compile(r"\s*(?:-?site:\S+|(?:after|before|lang):\S+|\bOR\b)")


@dataclass
class Fault:
    what: object
    times: int | None
    key: str | None
    kinds: tuple

    def applies(self, key, kind):
        return self.times != 0 and self.key in (None, key) and kind in self.kinds


class Provider:
    """One simulated provider.

    A protocol sets `routes` and `errors`, and has a method for each kind of route. Tests may set:

    latency     seconds before each search or fetch is answered, or a function returning them
    rate_limit  (count, seconds), enforced for each key, on searches and fetches apart
    results     dicts of title, url, snippet and date, sent whatever the request asks for
    pages       URL to Markdown, for fetches
    credit      what the usage route says is left of `allowance`: a number, or a dict of them by key.
                It does not stop searches. Under a standing quota_exhausted fault it reads 0.
    keys        the set of valid keys, which `key()` adds to
    """

    routes = {}
    """(method, path) to search, fetch or usage."""
    errors = {}
    """Outcome class to the provider's own reply."""
    keyless_errors = {}
    """Each way in which it refuses use without a key, by a name that starts with its outcome class."""
    key_format = "{:.32}"
    key_header = None
    """The header that holds the key, if it is not a bearer token."""
    allowance = 1000

    def __init__(self, name, base_url):
        self.name = name
        self.base_url = base_url
        self.requests = []
        self.connections = 0
        self.keys = set()
        self.latency = 0
        self.rate_limit = None
        self.results = None
        self.pages = {}
        self.credit = {}
        self._faults = []
        self._admitted = defaultdict(deque)

    def key(self, label="default"):
        digest = hashlib.sha256(f"{self.name} {label}".encode()).hexdigest()
        key = self.key_format.format(digest, digest[32:])
        self.keys.add(key)
        return key

    @property
    def searches(self):
        return [request for request in self.requests if request.kind == "search"]

    @property
    def fetches(self):
        return [request for request in self.requests if request.kind == "fetch"]

    @property
    def lookups(self):
        return [request for request in self.requests if request.kind == "usage"]

    def fail(self, what, times=None, key=None, kind=None):
        """Answer valid requests with an outcome class, a transport or page fault, or a literal `Reply`.

        Counted faults are used up in order; then the newest standing one applies until `heal()`.
        Usage look-ups run in the background, so only `kind="usage"` touches them.
        """
        known = (*self.errors, *self.keyless_errors, "no_results", *TRANSPORT_FAULTS, *PAGE_FAULTS)
        if not isinstance(what, Reply) and what not in known:
            raise ValueError(f"{self.name} has no fault {what!r}; it has {', '.join(known)}")
        usual = (
            ("fetch",)
            if what in PAGE_FAULTS
            else ("search",)
            if what == "no_results"
            else ("search", "fetch")
        )
        self._faults.append(Fault(what, times, key, (kind,) if kind else usual))

    def heal(self):
        self._faults = []

    def answer(self, request):
        """The reply to a request, before the server applies any transport fault."""
        request.kind = self.route(request)
        request.key = request.headers.get(self.key_header) if self.key_header else request.bearer
        if request.kind is None:
            return Reply(404, {"error": f"no route {request.method} {request.path}"})
        if refusal := self.authenticate(request):
            return refusal
        if self._too_fast(request):
            return self.error("rate_limited", request)
        request.fault = fault = self._take_fault(request)
        try:
            reply = getattr(self, request.kind)(request)
        except Refusal as refused:
            request.fault = None
            return refused.reply
        if isinstance(fault, Reply):
            return fault
        return self.error(fault, request) if fault in self.errors | self.keyless_errors else reply

    def _too_fast(self, request):
        if not self.rate_limit or request.kind == "usage":
            return False
        count, seconds = self.rate_limit
        admitted = self._admitted[request.key, request.kind]
        while admitted and admitted[0] <= request.at - seconds:
            admitted.popleft()
        if len(admitted) >= count:
            return True
        admitted.append(request.at)
        return False

    def _take_fault(self, request):
        faults = [fault for fault in self._faults if fault.applies(request.key, request.kind)]
        if counted := next((fault for fault in faults if fault.times), None):
            counted.times -= 1
            return counted.what
        return faults[-1].what if faults else None

    # For protocols to override.

    def route(self, request):
        return self.routes.get((request.method, request.path))

    def is_keyless(self, request):
        """Whether the request is for the provider's free use without a key."""
        return False

    def authenticate(self, request):
        """The reply that turns the request away, if any."""
        admitted = self.is_keyless(request) or request.key in self.keys
        return None if admitted else self.error("auth_failure", request)

    def error(self, outcome, request):
        return (self.errors | self.keyless_errors if self.is_keyless(request) else self.errors)[outcome]

    def invalid(self, problem):
        """The reply to a request with a wrong field."""
        return self.errors["request_error"]

    # For protocols to use.

    def check(self, fields, required=(), **rules):
        """Return `fields`, or refuse the request if one is missing, unknown or against its rule."""
        problem = first_problem(fields, rules, required)
        self.require(problem is None, problem)
        return fields

    def require(self, condition, problem):
        if not condition:
            raise Refusal(self.invalid(problem))

    def find(self, request, query, count=10, domains=(), date_format="%Y-%m-%d"):
        """The hits for a search, each with a title, url, snippet and date (spelled as asked, or None)."""
        request.query = query
        if request.fault == "no_results":
            return []
        hits = self._made_up(query, count, domains) if self.results is None else self.results
        blank = {"title": "", "url": "", "snippet": ""}
        return [blank | hit | {"date": _spell(hit.get("date"), date_format)} for hit in hits]

    def _made_up(self, query, count, domains):
        domains = domains or re.findall(r"(?<!-)site:([\w.-]+)", query) or [f"{self.name}.example"]
        words = OPERATOR.sub("", query)[:60]
        slug = quote("-".join(re.findall(r"\w+", words.lower())))
        return [
            {
                "title": f"{words} ({self.name} {number})",
                "url": f"https://{domains[(number - 1) % len(domains)]}/{self.name}/{slug}/{number}",
                "snippet": f"Result {number} about {words}.",
                "date": "2026-09-14" if number % 2 else None,
            }
            for number in range(1, count + 1)
        ]

    def read(self, request, url):
        """The title and Markdown of a page."""
        request.url = url
        title = f"A page read by {self.name}"
        paragraph = f"This is the text of {url}, as {self.name} read it. " * 6
        return title, self.pages.get(url, f"# {title}\n\n{paragraph.strip()}")

    def page_fault(self, request, table):
        """The entry of `table` for this request's page fault, if it has one."""
        return table.get(request.fault) if request.fault in PAGE_FAULTS else None

    def credit_of(self, key):
        standing = (fault for fault in self._faults if fault.times is None and fault.applies(key, "search"))
        if any(fault.what == "quota_exhausted" for fault in standing):
            return 0
        return self.credit.get(key, self.allowance) if isinstance(self.credit, dict) else self.credit


def _spell(day, date_format):
    """An ISO day in the provider's spelling; anything else as the test wrote it."""
    try:
        parsed = date.fromisoformat(str(day))
    except ValueError:
        return day
    return date_format(parsed) if callable(date_format) else parsed.strftime(date_format)
