"""Usage look-ups, and which figures prove that an account is spent or in credit."""

import pytest

from search_failover.plugin.engine import offers_usage
from tests.providers.rig import SEARCHERS, outcome, plugin
from tests.simulator import Reply

WITH_USAGE = [name for name in SEARCHERS if offers_usage(plugin(name).search_engines()[0])]


@pytest.mark.parametrize(
    ("name", "in_credit", "when_empty"),
    [
        ("tavily", {"used": 996, "limit": 1000, "unit": "credits", "plan": "Researcher"}, True),
        ("firecrawl", {"balance": 4, "used": 996, "limit": 1000, "detail": "renews on 2026-10-01"}, True),
        ("serper", {"balance": 4, "unit": "credits"}, True),
        ("linkup", {"balance": 4, "unit": "USD", "prepaid": 800}, True),
        ("serpapi", {"balance": 4, "unit": "searches", "plan": "Free Plan", "prepaid": 4}, True),
        ("tinyfish", {"balance": 4, "unit": "USD"}, None),
        ("bocha", {"balance": 4, "unit": "CNY"}, None),
        ("official", {"balance": 4, "unit": "CNY"}, None),
    ],
)
async def test_credit_is_reported_and_an_empty_balance_skips_only_where_it_is_proof(
    rig, name, in_credit, when_empty
):
    funded = rig(name)
    funded.provider.credit = 4
    usage = (await funded.account(refresh=True)).usage
    assert usage.model_dump(include={*in_credit, "exhausted"}) == {**in_credit, "exhausted": False}

    empty = rig(name)
    empty.provider.credit = 0
    assert (await empty.account(refresh=True)).usage.exhausted is when_empty
    assert outcome(await empty.search()) == ("skipped:usage" if when_empty else "ok")


@pytest.mark.parametrize(
    ("key", "account", "expected"),
    [
        ({"usage": 50, "limit": 50}, {"plan_usage": 300}, (50, 50, True)),
        ({"usage": 50, "limit": 50}, {"plan_usage": 300, "paygo_limit": 100}, (50, 50, None)),
        ({"usage": 10, "limit": 500}, {"plan_usage": 1000}, (1000, 1000, True)),
        ({"usage": 10}, {"plan_usage": 1000, "paygo_usage": 5, "paygo_limit": 100}, (1000, 1000, False)),
        ({"usage": 10}, {"plan_usage": 1000, "paygo_usage": 100, "paygo_limit": 100}, (1000, 1000, True)),
        ({"usage": 10}, {"plan_usage": 10, "plan_limit": None}, (10, None, None)),
    ],
)
async def test_tavily_is_spent_at_its_tighter_limit_unless_it_may_pay_as_it_goes(rig, key, account, expected):
    body = {"key": {"limit": None} | key, "account": {"plan_limit": 1000, "paygo_limit": None} | account}
    usage = (await rig("tavily", Reply(200, body), kind="usage").account(refresh=True)).usage
    assert (usage.used, usage.limit, usage.exhausted) == expected


@pytest.mark.parametrize(
    ("name", "reply", "expected"),
    [
        (
            "tinyfish",
            Reply(404, {"error": {"code": "FEATURE_NOT_AVAILABLE"}}),
            {"detail": "the account has no wallet"},
        ),
        (
            "tinyfish",
            Reply(200, {"available_balance": "-0.25", "auto_reload": {"state": "on"}}),
            {"balance": -0.25, "detail": "auto-reload: on"},
        ),
        ("firecrawl", Reply(404, {"success": False}), {"detail": "the team has no credit record"}),
        (
            "firecrawl",
            Reply(200, {"success": True, "data": {"remainingCredits": 4000, "planCredits": 1000}}),
            {"balance": 4000, "exhausted": False, "prepaid": 2000},
        ),
    ],
)
async def test_unusual_accounts_are_reported_without_an_error(rig, name, reply, expected):
    usage = (await rig(name, reply, kind="usage").account(refresh=True)).usage
    assert usage.model_dump(exclude_none=True, exclude={"unit"}) == expected


@pytest.mark.parametrize("name", WITH_USAGE)
async def test_a_rejected_key_is_the_look_ups_error(rig, name):
    account = await rig(name, key="an-unknown-key-0123456789").account(refresh=True)
    assert account.usage is None
    assert "auth_failure: http_40" in account.usage_error


@pytest.mark.parametrize("name", WITH_USAGE)
async def test_nothing_but_a_bad_key_in_a_look_up_takes_the_account_out(rig, name):
    page = "<html><h1>Access denied</h1></html>"
    # Serper's own word for a bad key is a 403.
    no_scope = Reply(401 if name == "serper" else 403, {"error": "This key may not see billing."})
    for reply in (Reply(401, page), Reply(403, page), no_scope, Reply(400, {"message": "No api key here"})):
        engine = rig(name, reply, kind="usage")
        assert (await engine.account(refresh=True)).usage_error
        assert (await engine.account()).state == "active", reply


async def test_a_linkup_balance_above_the_free_credit_is_not_spent_by_default(rig):
    engine = rig("linkup")
    engine.provider.credit = 500
    assert (await engine.account(refresh=True)).quota_limit == 4000


async def test_braves_monthly_headers_count_only_when_there_is_a_cap(rig):
    engine = rig("brave")
    await engine.search()
    assert (await engine.account()).usage is None

    engine.provider.credit = 150
    await engine.search()
    account = await engine.account()
    assert (account.usage.used, account.usage.limit, account.quota_warning) == (1850, 2000, True)


@pytest.mark.parametrize("figure", [None, "NaN"])
@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("tavily", lambda figure: {"account": {"plan_usage": figure, "plan_limit": 0}}),
        ("firecrawl", lambda figure: {"success": True, "data": {"remainingCredits": figure}}),
        ("serper", lambda figure: {"balance": figure}),
    ],
)
async def test_an_unreadable_figure_is_an_error_and_never_marks_an_account_spent(rig, name, body, figure):
    account = await rig(name, Reply(200, body(figure)), kind="usage").account(refresh=True)
    assert (account.usage, account.state) == (None, "active")
    assert "invalid_response" in account.usage_error
