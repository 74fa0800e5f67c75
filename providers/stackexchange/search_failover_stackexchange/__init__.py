"""Reads questions from the API of Stack Overflow and its sister sites, whose pages often refuse programs."""

from search_failover import Context, FetchEngine, Options, Page, PageError, PageRequest, Quota, Rate, hookimpl


class StackExchange(FetchEngine):
    name = "stackexchange"
    position = keyless_position = -10
    key_variable = "STACKEXCHANGE_API_KEY"
    key_url = "https://stackapps.com/apps/oauth/register"
    stored_keys_only = True
    keyless = "default"
    quota = Quota("daily", 10_000, utc_offset_hours=0)
    keyless_quota = Quota("daily", 300, utc_offset_hours=0)
    # Over 30 a second brings a ban, and a fetch's later requests fall into the next second.
    rates = keyless_rates = (Rate(20, 1, by_cost=True),)
    cooldown_max_s = 86_400
    first_party = leads = True
    probe_urls = (
        "https://stackoverflow.com/questions/11227809",
        "https://stackoverflow.com/questions/2000000000",
    )

    def claims(self, url: str) -> bool:
        from search_failover_stackexchange.links import link_in

        return link_in(url) is not None

    def cost(self, request: PageRequest, options: Options) -> float:
        """The question, its answers and their comments; and first, for an answer's link, whose it is."""
        from search_failover_stackexchange.links import link_in

        link = link_in(request.url)
        return 3 if link and link.question else 4

    async def fetch(self, request: PageRequest, context: Context[Options]) -> Page:
        from search_failover_stackexchange.api import read_thread
        from search_failover_stackexchange.links import link_in
        from search_failover_stackexchange.writing import page_of

        if not (link := link_in(request.url)):
            raise PageError("this is not the address of a question or an answer")
        return await page_of(await read_thread(link, context), context)


@hookimpl
def fetch_engines() -> list[FetchEngine]:
    return [StackExchange()]
