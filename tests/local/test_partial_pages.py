"""A teaser, a consent page, a shell and a video each say what they are."""

import pytest

from search_failover_local.documents import Wall
from tests.local.pages import article, read, sentence, story

NOT_FREE = '<script type="application/ld+json">{"@type":"NewsArticle","isAccessibleForFree":false}</script>'
VIDEO = '<meta property="og:type" content="video.other">'
COOKIES = "<p>We and our partners use cookies and your personal data to choose the adverts that you see here."


@pytest.mark.parametrize(
    "prompt",
    [
        "Subscribe to continue reading.",
        "This post is for paid subscribers",
        "Create a free account to read the full story.",
        "You've reached your limit of free articles.",
        "La suite est réservée aux abonnés.",
        "开通会员后阅读全文",
    ],
)
def test_a_teaser_keeps_the_paywalls_words_once_and_has_a_note(prompt):
    page = read(article(f'<div class="subscribe"><p>{prompt}</p><button>Go</button></div>'))
    assert page.markdown.count(prompt) == 1
    assert ["paywall" in note for note in page.notes] == [True]


def test_a_declared_paywall_is_noted_only_where_the_text_looks_cut():
    assert "paywall" in read(f"{NOT_FREE}<h1>Tides</h1>{story(2)}").notes[0]
    assert read(f"{NOT_FREE}<h1>Tides</h1>{story(40)}").notes == ()


@pytest.mark.parametrize(
    "inside",
    [
        "<p>Subscribe to our newsletter.</p>",
        "<p>Many papers now show a box that says “subscribe to continue reading”, and few readers do.</p>",
        '<iframe src="https://www.youtube.com/embed/x"></iframe>' + story(8),
    ],
)
def test_a_whole_article_has_no_note(inside):
    assert read(article(inside)).notes == ()


def test_a_video_has_a_note_unless_its_transcript_is_there():
    assert "transcript" in read(f"{VIDEO}<h1>Tides</h1>{story(2)}").notes[0]
    assert "transcript" in read('<h1>Tides</h1><video src="t.mp4"></video><p>Our talk.').notes[0]
    assert read(f"{VIDEO}<h1>Tides</h1><h2>Transcript</h2>{story()}").notes == ()


def test_a_page_that_only_asks_for_consent_is_a_wall():
    with pytest.raises(Wall, match="consent"):
        read(f"<title>Before you continue</title>{COOKIES}<form><button>Accept all</button></form>")


@pytest.mark.parametrize(
    "html",
    [
        f"<title>Cookie policy</title>{COOKIES}<button>Accept all</button>",
        f"<title>Tides</title>{COOKIES}<button>Accept all</button>{story(3)}",
    ],
)
def test_a_policy_or_a_page_under_a_banner_is_content(html):
    assert read(html).markdown


def test_a_shells_notices_are_not_its_content():
    page = read(
        f'<script src="/app.js"></script><body><noscript><p>Please enable JavaScript. {sentence("It") * 3}'
        '</noscript><div id="root">Something went wrong. Try again.</div>'
    )
    assert (page.thin, page.markdown) == (True, "")
