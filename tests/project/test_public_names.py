"""Programs and plugins rely on these names. Removing one needs an upgrade step in the changelog."""

import pytest

import search_failover
import search_failover.testing

CORE = """
ANY_FRESHNESS AccountStatus Attempt AuthFailure BROWSER_HANDSHAKE COUNTRY_NAMES CacheBounds Caching Call
CallFailed ConfigError Context Cursor Engine EngineError EngineTimeout Excerpt FRESHNESS_DAYS FetchEngine
FetchReply Filters GOOGLE_FILTERS Gateway GatewayError Hit Image InvalidRequest Invocation Link Meta
NetworkError Options Page PageBlocked PageError PageNotFound PageRefused PageRequest PageText PassageFinder
Place Post ProgramEngine ProgramFetchEngine ProgramOptions ProgramOutput ProgramSearchEngine Prompt
ProviderStatus QueryLimit Quota QuotaExhausted RESULTS_SCHEMA Rate RateLimited RequestError Result RoleStatus
STORE_FORMAT SearchEngine SearchReply SearchRequest ServerError Status Step Store StoreUnavailable ThinPage
ToolResult Usage __version__ caching_of call_tool date_operators date_range day_after dig earliest_day fetch
get_within google_parameters hookimpl http_error installed_engines joined json_body keyless_error
language_code last_json_object looks_like_wall object_schema objects page_error post_instructions present
prompt_for results_instructions search seconds site_operators supported_posts together until_midnight
usage_body written_hits
"""
TESTING = """
FetchConformance ProgramFetchConformance ProgramSearchConformance Reply Scenario
SearchConformance Setup capture replay scenarios
"""


@pytest.mark.parametrize(
    ("module", "names"),
    [(search_failover, CORE), (search_failover.testing, TESTING)],
    ids=["core", "testing"],
)
def test_the_public_names_are_these(module, names):
    assert sorted(module.__all__) == names.split()
    assert all(hasattr(module, name) for name in module.__all__)
