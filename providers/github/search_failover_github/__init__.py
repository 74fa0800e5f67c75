"""Reads files, issues, pull requests and gists from GitHub itself, whose pages show only part of them."""

from search_failover import Context, FetchEngine, Options, Page, PageError, PageRequest, Rate, hookimpl

_HOUR_S = 3600


class GitHub(FetchEngine):
    name = "github"
    position = keyless_position = -20
    key_variable = "GITHUB_TOKEN"
    key_url = "https://github.com/settings/personal-access-tokens"
    stored_keys_only = True
    keyless = "default"
    rates = (Rate(5000, _HOUR_S, by_cost=True),)
    keyless_rates = (Rate(60, _HOUR_S, by_cost=True),)
    first_party = leads = True
    # A hedge would win with part of a thread, or end the fetch with the 404 that a private page gives it.
    hedged = False
    probe_urls = (
        "https://github.com/python/cpython/pull/1",
        "https://github.com/python/cpython/pull/999999999",
    )

    def claims(self, url: str) -> bool:
        from search_failover_github.links import link_in

        return link_in(url) is not None

    def cost(self, request: PageRequest, options: Options) -> float:
        from search_failover_github.links import link_in

        link = link_in(request.url)
        return link.api_requests if link else 0

    async def fetch(self, request: PageRequest, context: Context[Options]) -> Page:
        from search_failover_github.files import read_file
        from search_failover_github.gists import read_gist
        from search_failover_github.links import FileLink, GistLink, ThreadLink, link_in
        from search_failover_github.threads import read_thread

        match link_in(request.url):
            case FileLink() as link:
                return await read_file(link, request.conditions, context)
            case ThreadLink() as link:
                return await read_thread(link, context)
            case GistLink() as link:
                return await read_gist(link, context)
        raise PageError("this is not the address of a file, an issue, a pull request or a gist")


@hookimpl
def fetch_engines() -> list[FetchEngine]:
    return [GitHub()]
