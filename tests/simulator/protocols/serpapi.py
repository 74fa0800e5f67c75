from ..messages import Reply
from ..provider import Provider
from ..rules import anything, google_country, google_language, google_period, one_of, text


def error(status, message):
    return Reply(status, {"error": message})


class SerpApi(Provider):
    key_format = "{:.64}"
    allowance = 250
    routes = {("GET", "/search"): "search", ("GET", "/account.json"): "usage"}
    errors = {
        "auth_failure": error(401, "Invalid API key."),
        "quota_exhausted": error(429, "Your account has run out of searches."),
        "rate_limited": error(429, "You are sending more searches than your plan's hourly throughput."),
        "server_error": error(503, "We couldn't get valid results for this search."),
        "request_error": error(400, "Missing query `q` parameter."),
    }

    def authenticate(self, request):
        request.key = request.params.get("api_key")
        return super().authenticate(request)

    def invalid(self, problem):
        return error(400, problem)

    def search(self, request):
        fields = self.check(
            request.params,
            required=["q"],
            q=text(),
            api_key=anything,
            engine=one_of("google"),
            tbm=one_of("nws"),
            tbs=google_period,
            gl=google_country,
            hl=google_language,
        )
        results = [
            {"position": position, "title": hit["title"], "link": hit["url"], "snippet": hit["snippet"]}
            | ({"date": hit["date"]} if hit["date"] else {})
            for position, hit in enumerate(self.find(request, fields["q"], 10, (), "%b %d, %Y"), 1)
        ]
        body = {
            "search_metadata": {"id": "simulated", "status": "Success"},
            "search_parameters": {"q": fields["q"]},
        }
        if results:
            return Reply(200, body | {"news_results" if "tbm" in fields else "organic_results": results})
        nothing = {
            "search_information": {"organic_results_state": "Fully empty"},
            "error": "Google found nothing.",
        }
        return Reply(200, body | nothing)

    def usage(self, request):
        left = self.credit_of(request.key)
        return Reply(200, {"plan_name": "Free Plan", "plan_searches_left": left, "total_searches_left": left})
