"""The web as the tests of apps and dialects see it."""

from tests.support.site import text

LONG_PAGE = "# Tides\n\n" + "\n\n".join(f"Paragraph {number} is about the sea." for number in range(900))
LONG_PAGE += "\n\n## Moon\n\nThe moon pulls the water twice a day."


def spend_the_first_provider(installation, site, **settings):
    """Returns the second provider, which finds three pages on `site`. The last is gone."""
    simulator, unpaced = installation.simulator, {"min_interval_ms": 0}
    installation.configure(
        {"name": "brave", **unpaced},
        {"name": "tavily", "quota": {"limit": 10**6}, **unpaced},
        network={"allow": ["127.0.0.0/8"]},
        **settings,
    )
    simulator["brave"].fail("quota_exhausted")
    site.pages |= {"/long": text(LONG_PAGE), "/short": text("A short page.")}
    simulator["tavily"].results = [
        {"title": "Tides", "url": f"{site.url}/long", "snippet": "Why the sea moves.", "date": "2026-09-14"},
        {"title": "Short", "url": f"{site.url}/short"},
        {"title": "Gone", "url": f"{site.url}/gone", "snippet": "It was here."},
    ]
    return simulator["tavily"]
