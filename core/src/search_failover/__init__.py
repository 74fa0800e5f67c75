"""Web search and fetch that gets an answer or says plainly why not.

These are the names for programs and plugins. Each loads when it is first used.
"""

from typing import TYPE_CHECKING

from search_failover.lazy import loader

if TYPE_CHECKING:
    from search_failover.blocking import fetch, search
    from search_failover.gateway import Gateway
    from search_failover.models.errors import (
        AuthFailure,
        CallFailed,
        ConfigError,
        EngineError,
        EngineTimeout,
        GatewayError,
        InvalidRequest,
        NetworkError,
        PageBlocked,
        PageError,
        PageNotFound,
        PageRefused,
        QuotaExhausted,
        RateLimited,
        RequestError,
        ServerError,
        ThinPage,
    )
    from search_failover.models.locales import COUNTRY_NAMES
    from search_failover.models.values import (
        FRESHNESS_DAYS,
        Attempt,
        Caching,
        Call,
        FetchReply,
        Hit,
        Link,
        Meta,
        Page,
        PageRequest,
        Result,
        SearchReply,
        SearchRequest,
        Step,
        Usage,
    )
    from search_failover.net.extensions import BROWSER_HANDSHAKE
    from search_failover.plugin.caching import caching_of
    from search_failover.plugin.discovery import installed_engines
    from search_failover.plugin.engine import (
        ANY_FRESHNESS,
        Context,
        Engine,
        FetchEngine,
        Filters,
        Options,
        QueryLimit,
        Quota,
        Rate,
        SearchEngine,
    )
    from search_failover.plugin.hookspecs import Excerpt, PageText, PassageFinder, Place, hookimpl
    from search_failover.plugin.parameters import (
        GOOGLE_FILTERS,
        date_operators,
        date_range,
        day_after,
        earliest_day,
        google_parameters,
        language_code,
    )
    from search_failover.plugin.posts import Post, post_instructions, supported_posts
    from search_failover.plugin.programs import (
        Invocation,
        ProgramEngine,
        ProgramFetchEngine,
        ProgramOptions,
        ProgramOutput,
        ProgramSearchEngine,
        Prompt,
    )
    from search_failover.plugin.refusals import keyless_error, until_midnight, usage_body
    from search_failover.plugin.tool_calls import ToolResult, call_tool
    from search_failover.plugin.wire import (
        dig,
        http_error,
        joined,
        json_body,
        objects,
        page_error,
        present,
        seconds,
        site_operators,
        together,
    )
    from search_failover.plugin.written import (
        RESULTS_SCHEMA,
        last_json_object,
        object_schema,
        prompt_for,
        results_instructions,
        written_hits,
    )
    from search_failover.status.models import AccountStatus, ProviderStatus, RoleStatus, Status
    from search_failover.stores.base import STORE_FORMAT, CacheBounds, Cursor, Store, StoreUnavailable
    from search_failover.version import __version__
else:
    __getattr__ = loader(
        globals(),
        "version models.errors models.locales models.values net.extensions stores.base plugin.hookspecs "
        "plugin.engine plugin.wire plugin.parameters plugin.refusals plugin.tool_calls "
        "plugin.caching plugin.written plugin.posts plugin.programs plugin.discovery status.models "
        "gateway blocking",
    )

__all__ = [
    "ANY_FRESHNESS",
    "BROWSER_HANDSHAKE",
    "COUNTRY_NAMES",
    "FRESHNESS_DAYS",
    "GOOGLE_FILTERS",
    "RESULTS_SCHEMA",
    "STORE_FORMAT",
    "AccountStatus",
    "Attempt",
    "AuthFailure",
    "CacheBounds",
    "Caching",
    "Call",
    "CallFailed",
    "ConfigError",
    "Context",
    "Cursor",
    "Engine",
    "EngineError",
    "EngineTimeout",
    "Excerpt",
    "FetchEngine",
    "FetchReply",
    "Filters",
    "Gateway",
    "GatewayError",
    "Hit",
    "InvalidRequest",
    "Invocation",
    "Link",
    "Meta",
    "NetworkError",
    "Options",
    "Page",
    "PageBlocked",
    "PageError",
    "PageNotFound",
    "PageRefused",
    "PageRequest",
    "PageText",
    "PassageFinder",
    "Place",
    "Post",
    "ProgramEngine",
    "ProgramFetchEngine",
    "ProgramOptions",
    "ProgramOutput",
    "ProgramSearchEngine",
    "Prompt",
    "ProviderStatus",
    "QueryLimit",
    "Quota",
    "QuotaExhausted",
    "Rate",
    "RateLimited",
    "RequestError",
    "Result",
    "RoleStatus",
    "SearchEngine",
    "SearchReply",
    "SearchRequest",
    "ServerError",
    "Status",
    "Step",
    "Store",
    "StoreUnavailable",
    "ThinPage",
    "ToolResult",
    "Usage",
    "__version__",
    "caching_of",
    "call_tool",
    "date_operators",
    "date_range",
    "day_after",
    "dig",
    "earliest_day",
    "fetch",
    "google_parameters",
    "hookimpl",
    "http_error",
    "installed_engines",
    "joined",
    "json_body",
    "keyless_error",
    "language_code",
    "last_json_object",
    "object_schema",
    "objects",
    "page_error",
    "post_instructions",
    "present",
    "prompt_for",
    "results_instructions",
    "search",
    "seconds",
    "site_operators",
    "supported_posts",
    "together",
    "until_midnight",
    "usage_body",
    "written_hits",
]
