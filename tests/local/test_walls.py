"""Walls and shells are told from short real pages."""

import pytest

from search_failover.text.walls import looks_like_wall
from search_failover_local.documents import Unreadable, Wall
from tests.local.pages import read, sentence, story

SCRIPT = '<script src="/app.js"></script>'


@pytest.mark.parametrize(
    "html",
    [
        "<p>Un instant…<script>window._cf_chl_opt = {}</script>",
        '<div id="px-captcha"></div>',
        '<iframe src="https://geo.captcha-delivery.com/captcha/"></iframe>',
        '<p>One more step<div class="g-recaptcha"></div>',
        '<title>Sign in - Example</title><form><input name="user"><input type="password"></form>',
    ],
)
def test_a_challenge_or_a_login_is_a_wall(html):
    with pytest.raises(Wall):
        read(html)


@pytest.mark.parametrize(
    "title", ["404 Not Found", "Page not found | Example", "Page not found - Example", "502 Bad Gateway"]
)
def test_an_error_page_served_as_a_success_is_not_content(title):
    with pytest.raises(Unreadable, match="error page"):
        read(f"<title>{title}</title><h1>Sorry</h1>")


@pytest.mark.parametrize(
    "html",
    [
        SCRIPT,
        f'<div id="root"></div><footer>© Example</footer><p>Terms apply.{SCRIPT}',
        f"<body><noscript>You need to enable JavaScript to run this app.</noscript>{SCRIPT}",
        f'<div id="content"></div><footer>© Example</footer>{SCRIPT}',
        f"<div>Loading…</div>{SCRIPT}",
        f'<h1>Tides</h1>{story(5)}<div class="post-body"></div>{SCRIPT}',
        f'<main><h1>Orders</h1><div class="table-skeleton"></div></main>{SCRIPT}',
        f"<h1>{{{{ product.name }}}}</h1>{SCRIPT}",
        f"<a href=/about>About</a><script>{'x=1;' * 20_000}</script>",
    ],
)
def test_a_shell_is_thin_and_offers_its_description(html):
    page = read(f'<meta name="description" content="Tide tables">{html}')
    assert page.thin
    assert page.markdown.endswith("Tide tables")


@pytest.mark.parametrize(
    "html",
    [
        "<p>OK",
        "<title>Tips</title><p>Check your browser's version. Solve this puzzle in ten moves.",
        "<title>Firewall</title><p>When your request is blocked, the log says which rule did it.",
        "<title>Status</title><p>All systems are up.<p><a href=/in>Log in</a> to subscribe to updates.",
        f"<h1>Variables</h1><p>Write <code>{{{{ name }}}}</code>.{SCRIPT}",
        f"<h1>Status</h1><p>All systems are up.{SCRIPT}",
        f'<div id="root"><p>Rendered on the server.</div>{SCRIPT}',
        '<p>All systems are up.<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>',
        '<h1>Contact</h1><p>Write to us.<form><textarea></textarea><div class="g-recaptcha"></div></form>',
        '<title>Opening hours</title><p>Nine to five.<form><input type="password"></form>',
        f"{story(2)}<noscript>Please enable JavaScript to view the comments.</noscript>{SCRIPT}",
        f"<title>404 Not Found</title>{story()}",
        f'<title>Just a moment</title>{story(24)}<form id="challenge-form"></form><p>Verify you are human.',
        "<title>On captchas</title><p>We all know the box that says “verify you are human”. It rarely works.",
    ],
)
def test_a_short_real_page_or_one_about_walls_is_content(html):
    page = read(html)
    assert page.markdown
    assert not page.thin
    assert not looks_like_wall(page.title, page.markdown)


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Just a moment...", "example.com"),
        ("Attention Required! | Cloudflare", f"# Sorry, you have been blocked\n\n{sentence('This') * 8}"),
        (None, f"## Verifying you are human.\n\n{sentence('This') * 5}\n\nRay ID: 8a1b"),
        ("Access Denied", 'You don\'t have permission to access "/" on this server.\n\nReference #18.2d'),
        ("Example", "Our systems have detected unusual traffic from your computer network."),
        (None, "Please enable JS and disable any ad blocker"),
        ("Blocked", f"Your request has been blocked due to a network policy.\n\n{sentence('This') * 4}"),
        ("Example", "# Hold on\n\nYour IP address has been temporarily banned."),
        ("Example", "Access to this site is restricted. We detected automated traffic."),
        ("Example", "You are making too many requests. Try again later."),
        ("Example", "Please log in to continue."),
        ("Example", "We need to check that you are a real person before you go on."),
        ("Example", "Something about your browser made us think you were a bot."),
        ("Example", "Please wait while we verify your browser."),
        ("Example", "Please complete the challenge below to continue."),
        ("Example", "Bitte bestätigen Sie, dass Sie kein Roboter sind."),
        ("Verify you are human", "example.com"),
        (None, "您的访问过于频繁，请稍后再试。"),
        ("百度安全验证", "网络不给力，请稍后重试"),
        (None, "当前环境异常，完成验证后即可继续访问。"),
    ],
)
def test_a_wall_is_known_by_its_words_whichever_engine_fetched_it(title, text):
    assert looks_like_wall(title, text)


def test_a_help_page_titled_like_a_wall_is_not_one():
    assert not looks_like_wall("Access denied | Help", sentence("This error") * 5)
