import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import httpx
import pytest

from tests.support.installation import COMMAND, REPOSITORY

pytestmark = pytest.mark.hosts
OUR_RESULT = "https://tavily.example/tavily/tides/1"
OFFICIAL_RESULT = "https://official.example/"
# Stands in for the fetcher that later versions of DSH ship.
OWN_FETCHER = """
export const inject = ['web']
export const apply = (ctx) => ctx.web.registerFetchProvider({
  id: 'own',
  available: () => true,
  fetch: async ({ url }) => ({
    url, statusCode: Number(url.split('?')[1]), body: { kind: 'text', content: 'OWN' }, truncated: false,
  }),
})
"""


@pytest.fixture
def dsh(machine, model):
    urls = {"DEEPSEEK_BASE_URL": model.url, "DEEPSEEK_SEARCH_BASE_URL": f"{model.url}/official"}
    machine.get("dsh", "pnpm", DSH_TELEMETRY_DISABLED="1", DEEPSEEK_API_KEY="fake", **urls)
    machine.ours("install", "dsh")
    model.will_call("web_search", queries=["tides"])
    return machine


@pytest.fixture
def turn(dsh, model):
    """Runs one headless turn, and returns what the model was shown of its tool call."""

    def turn(tool="web_search", **arguments):
        model.will_call(tool, **(arguments or {"queries": ["tides"]}))
        assert "DONE" in dsh.run("dsh", "--profile", "headless", "hi")
        return model.results.pop()

    return turn


def test_our_results_arrive_with_their_dates_and_official_search_is_not_called(turn, model):
    shown = turn()
    assert f"({OUR_RESULT}) — Result 1 about tides. (2026-09-14)" in shown
    assert "Showing the first" not in shown
    assert model.official_searches == 0


def test_several_queries_are_merged_in_turn_capped_and_flagged(turn):
    shown = turn(queries=["tides", "moon", "tides"])
    assert re.findall(r"example/tavily/(\w+/\d)", shown)[:3] == ["tides/1", "moon/1", "tides/2"]
    assert "Showing the first 10 sources" in shown
    many = turn(queries=list("abcdefg"))
    assert set(re.findall(r"example/tavily/(\w+)/1", many)) == set("abcdefg")


def test_one_failed_query_is_named_beside_the_others_results(turn, model, tavily):
    tavily.fail("request_error", times=1)
    shown = turn(queries=["tides", "moon"])
    assert re.search(r"The search for '(tides|moon)' failed", shown)
    assert ("tavily.example" in shown, model.official_searches) == (True, 0)


def test_a_true_empty_and_bad_arguments_cost_no_official_search(turn, model, tavily):
    tavily.fail("no_results")
    assert "No results found." in turn()
    assert "at least one query" in turn(queries=[])
    assert model.official_searches == 0


def test_when_every_provider_fails_official_search_is_asked_once_and_only_by_dsh(
    turn, model, tavily, installation, simulator, dsh
):
    installation.configure("tavily", "official", keys=False)
    dsh.environ["DEEPSEEK_API_KEY"] = simulator["official"].key()
    tavily.fail("server_error")
    assert OFFICIAL_RESULT in turn()
    assert (len(tavily.searches), model.official_searches, simulator["official"].requests) == (1, 1, [])
    model.official_status = 400
    assert re.match(r"Error: The search failed.*tavily.*Official search failed too", turn(), re.DOTALL)


def test_a_missing_command_leaves_official_search_working_and_says_so(turn, dsh):
    row = {"id": "failover-search", "config": {"command": str(dsh.home / "gone"), "timeoutMs": 60000}}
    dsh.write(".dsh/cordis.patch.yml", json.dumps([row]))
    shown = turn()
    assert OFFICIAL_RESULT in shown
    assert "search-failover install dsh" in shown


def test_a_stuck_child_gives_way_to_official_search(turn, dsh, tavily, installation):
    tavily.fail("hang")
    config = {"command": COMMAND, "env": {"SEARCH_FAILOVER_HOME": str(installation.home)}, "timeoutMs": 3000}
    dsh.write(".dsh/cordis.patch.yml", json.dumps([{"id": "failover-search", "config": config}]))
    shown = turn()
    assert OFFICIAL_RESULT in shown
    assert "did not answer in time" in shown


def test_disabling_or_removing_the_bundle_restores_official_search(turn, dsh, tavily):
    dsh.write(".dsh/cordis.patch.yml", "- {id: failover-search, disabled: true}")
    assert OFFICIAL_RESULT in turn()
    dsh.write(".dsh/cordis.patch.yml", "[]")
    dsh.ours("install", "dsh")
    assert OUR_RESULT in turn()
    dsh.ours("uninstall", "dsh")
    assert OFFICIAL_RESULT in turn()
    assert len(tavily.searches) == 1
    assert not list(dsh.home.glob(".dsh/**/*failover-search*"))


def test_web_fetch_is_ours_where_dsh_has_no_fetcher(turn, model):
    assert "The moon pulls the sea" in turn("web_fetch", url=f"{model.url}/page")
    assert turn("web_fetch", url=f"{model.url}/gone").startswith("Error: The fetch failed")


def test_web_fetch_asks_dshs_own_fetcher_first(turn, dsh, model):
    dsh.write("own.mjs", OWN_FETCHER)
    rows = [
        {"id": "tool-web", "config": {"fetch": True}},
        {"insert": [{"id": "own", "name": (dsh.home / "own.mjs").as_uri()}]},
    ]
    dsh.write(".dsh/cordis.patch.yml", json.dumps(rows))
    assert "OWN" in turn("web_fetch", url=f"{model.url}/page?200")
    assert "HTTP 404" in turn("web_fetch", url=f"{model.url}/page?404")
    assert "The moon pulls the sea" in turn("web_fetch", url=f"{model.url}/page?403")


def test_with_the_services_of_later_versions_the_switch_works_and_settings_move_to_the_detail_page(machine):
    bundle = (REPOSITORY / "hostspecs/search_failover_hosts/dsh/").as_uri()
    seen = json.loads(machine.run("node", Path(__file__).with_name("later_dsh.mjs"), bundle))
    assert seen == {"seats": ["conversation.input.left", "plugins.bundle.config"], "switch": [True, False]}


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


class WebDsh:
    def __init__(self, machine, model):
        self.machine, self.model = machine, model
        self.start()
        self.workspace = self.call("api", "workspace.create", path=str(Path.cwd()))["workspace"][
            "workspaceId"
        ]

    def start(self):
        self.process = self.machine.start("dsh", "web", "--no-open", "--port", "0")
        self.url = next(
            found[0] for line in self.process.stdout if (found := re.search(r"http://[\d.:]+", line))
        )

    def stop(self):
        self.process.terminate()
        self.process.communicate(timeout=30)

    def call(self, channel, method, **payload):
        message = {"type": "client-request", "rpcId": "1", "method": method, "payload": payload}
        reply = httpx.post(f"{self.url}/{channel}/{method}", json=message, timeout=60, trust_env=False)
        return reply.json()["result"]["value"]

    def new_session(self):
        return self.call("api", "session.create", workspaceId=self.workspace)["sessionId"]

    def prompt(self, session):
        self.call(
            "api", "session.prompt", sessionId=session, mode="queue", content=[{"type": "text", "text": "hi"}]
        )

    def shown(self):
        return wait_for(lambda: self.model.results).pop()

    def children(self):
        listing = subprocess.run(["pgrep", "-P", str(self.process.pid)], capture_output=True, text=True)
        return [int(pid) for pid in listing.stdout.split()]


@pytest.fixture
def web(dsh, model):
    running = WebDsh(dsh, model)
    yield running
    running.stop()


@pytest.fixture
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def open_dsh(browser, web, locale="en-US", dismiss="Continue"):
    page = browser.new_page(locale=locale)
    page.goto(web.url)
    page.get_by_role("button", name=dismiss).click()
    return page


def test_switching_off_one_of_two_sessions_sends_only_that_one_to_official_search(
    web, browser, model, tavily
):
    from playwright.sync_api import expect

    def send():
        page.locator("textarea").fill("hi")
        page.get_by_role("button", name="Send message").click()
        shown = web.shown()
        expect(page.get_by_text("DONE", exact=True).last).to_be_visible()
        return shown

    page = open_dsh(browser, web)
    switch = page.get_by_role("switch", name="Smart search")
    expect(switch).to_be_checked()
    with page.expect_request(f"{web.url}/failover-search/switch") as flipped:
        switch.click()
    expect(switch).not_to_be_checked()
    assert OFFICIAL_RESULT in send()
    assert tavily.searches == []

    page.get_by_role("button", name="New session").last.click()
    expect(switch).to_be_checked()
    assert OUR_RESULT in send()
    page.get_by_text("tides").last.click()
    expect(page.get_by_role("link", name="tides (tavily 1)")).to_have_attribute("href", OUR_RESULT)
    expect(page.get_by_text("2026-09-14").first).to_be_visible()

    web.prompt(flipped.value.post_data_json["payload"]["sessionId"])
    assert OFFICIAL_RESULT in web.shown()
    assert (model.official_searches, len(tavily.searches)) == (2, 1)


def test_the_switch_speaks_chinese(web, browser):
    assert open_dsh(browser, web, "zh-CN", "继续").get_by_role("switch", name="智能搜索").is_checked()


@pytest.mark.parametrize("address", ["127.0.0.1", "localhost"])
def test_dshs_settings_show_our_settings_page(web, browser, address):
    from playwright.sync_api import expect

    web.url = web.url.replace("127.0.0.1", address)
    page = open_dsh(browser, web)
    page.get_by_role("button", name="Settings").click()
    page.get_by_text("Failover Search").click()
    frame = page.frame_locator("iframe[title='Failover Search']")
    expect(frame.get_by_text("key-1").first).to_be_visible(timeout=30_000)


def test_off_outlasts_a_restart_and_passes_to_a_child_session(web):
    session = web.new_session()
    web.call("failover-search", "switch", sessionId=session, on=False)
    web.stop()
    web.start()
    web.prompt(session)
    assert OFFICIAL_RESULT in web.shown()
    wait_for(lambda: not any(item["running"] for item in web.call("api", "session.list")["items"]))
    web.prompt(web.call("api", "session.fork", sessionId=session)["sessionId"])
    assert OFFICIAL_RESULT in web.shown()


def test_stopping_a_turn_hangs_up_on_the_provider_and_starts_no_fallback(web, model, tavily, installation):
    installation.configure(
        {"name": "tavily", "timeout_ms": 600_000}, keys=False, defaults={"total_budget_ms": 600_000}
    )
    tavily.fail("hang", times=1)
    session = web.new_session()
    web.prompt(session)
    [request], child = wait_for(lambda: tavily.searches), web.children()
    web.call("api", "session.cancel", sessionId=session)
    wait_for(lambda: request.abandoned)
    web.prompt(web.new_session())
    assert OUR_RESULT in web.shown()
    assert (model.official_searches, web.children()) == (0, child)


def test_a_child_that_dies_mid_search_gives_way_to_official_search_and_is_restarted(web, tavily):
    tavily.fail("hang", times=1)
    web.prompt(web.new_session())
    wait_for(lambda: tavily.searches)
    [child] = web.children()
    os.kill(child, signal.SIGKILL)
    assert OFFICIAL_RESULT in web.shown()
    web.prompt(web.new_session())
    assert OUR_RESULT in web.shown()
