from html import escape
from urllib.parse import quote

from ..messages import Reply
from ..provider import Provider
from ..rules import one_of, text

REGIONS = """
ar-es at-de au-en be-fr be-nl bg-bg br-pt ca-en ca-fr ch-de ch-fr cl-es cn-zh co-es ct-ca cz-cs de-de dk-da
ee-et es-ca es-es fi-fi fr-fr gr-el hk-tzh hr-hr hu-hu id-en ie-en il-en in-en is-is it-it jp-jp kr-kr lt-lt
lv-lv mx-es my-en nl-nl no-no nz-en pe-es ph-en pk-en pl-pl pt-pt ro-ro ru-ru se-sv sg-en sk-sk sl-sl th-en
tr-tr tw-tzh ua-uk uk-en us-en us-es vn-en wt-wt xa-ar za-en
"""
PAGE = '<!DOCTYPE html><html><head><title>DuckDuckGo</title></head><body class="body--html">{}</body></html>'
CHALLENGE = Reply(
    202,
    PAGE.format(
        '<form id="challenge-form" action="//duckduckgo.com/anomaly.js" method="POST">'
        '<div class="anomaly-modal__title">Select all squares with a duck.</div></form>'
    ),
)
NO_RESULTS = (
    '<div class="result results_links web-result result--no-result"><div class="result__body">'
    '<span class="no-results">No results found for <b>{}</b></span></div></div>'
)
AD = {
    "url": "https://duckduckgo.com/y.js?ad_domain=ads.example",
    "title": "An ad",
    "snippet": "Buy",
    "date": None,
}


def result(hit, kind, wrapped):
    link = escape(f"//duckduckgo.com/l/?uddg={quote(hit['url'], safe='')}&rut=0f" if wrapped else hit["url"])
    date = f"<span>&nbsp; &nbsp; {hit['date']}</span>" if hit["date"] else ""
    snippet = (
        f'<a class="result__snippet" href="{link}">{escape(hit["snippet"])}</a>' if hit["snippet"] else ""
    )
    return (
        f'<div class="result results_links results_links_deep {kind} "><div class="links_main result__body">'
        f'<h2 class="result__title"><a class="result__a" href="{link}">{escape(hit["title"])}</a></h2>'
        f'<div class="result__extras"><div class="result__extras__url">'
        f'<span class="result__icon"></span>{date}</div></div>{snippet}</div></div>'
    )


class DuckDuckGo(Provider):
    routes = {("POST", "/html/"): "search", ("GET", "/html/"): "search"}
    errors = {
        "rate_limited": CHALLENGE,
        "server_error": Reply(503, PAGE.format("Service unavailable")),
        "request_error": Reply(303, "", {"Location": "https://elsewhere.example/"}),
    }
    keyless_errors = {
        "rate_limited": CHALLENGE,
        "rate_limited under a 200": Reply(200, CHALLENGE.body),
        "rate_limited as a 403": Reply(403, PAGE.format("Forbidden")),
    }

    def is_keyless(self, request):
        return True

    def authenticate(self, request):
        return None if "Chrome/" in request.headers.get("user-agent", "") else CHALLENGE

    def search(self, request):
        fields = self.check(
            request.params,
            required=["q"],
            q=text(499),
            b=one_of(""),
            df=one_of("", "d", "w", "m", "y"),
            kl=one_of("", *REGIONS.split()),
        )
        self.require(not any(word.startswith("!") for word in fields["q"].split()), "a bang redirects")
        hits = self.find(request, fields["q"], 10, (), "%Y-%m-%dT00:00:00.0000000")
        results = "".join(result(hit, "web-result", wrapped=index % 2) for index, hit in enumerate(hits))
        links = (
            result(AD, "result--ad", wrapped=True) + results
            if hits
            else NO_RESULTS.format(escape(fields["q"]))
        )
        return Reply(200, PAGE.format(f'<div id="links" class="results">{links}</div>'))
