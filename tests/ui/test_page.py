"""The page in a real browser. The tests share one tab and one port, and each has its own installation."""

import asyncio
import json
import re
import shutil
import threading
import time

import pytest
from playwright.sync_api import expect, sync_playwright

from search_failover import Gateway
from search_failover_hosts.listener import Listener
from search_failover_hosts.ui.app import SettingsPage
from tests.local.test_pictures import flag, saved
from tests.service.scenery import LONG_PAGE
from tests.simulator import Reply
from tests.support.site import text

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
MARKUP = "<x-bold onclick=alert(1)>hi</x-bold>"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH")


class Server:
    """Serves whichever page was launched last."""

    def __init__(self):
        self.ahead_s = 0
        self._gateway = self._app = None
        self._listener = Listener("127.0.0.1", 0)
        self._loop = asyncio.new_event_loop()
        self._serving = self._loop.create_task(self._listener.serve(self))
        self._thread = threading.Thread(target=self._loop.run_until_complete, args=[self._serving])
        self._thread.start()

    async def __call__(self, scope, receive, send):
        if scope["type"] == "http":
            await self._app(scope, receive, send)

    def launch(self):
        self.quit()
        self._gateway = Gateway(refresh_usage=False, clock=lambda: time.time() + self.ahead_s)
        self._app = SettingsPage(self._gateway)
        return self._listener.url + self._app.path

    def quit(self):
        if self._gateway:
            asyncio.run_coroutine_threadsafe(self._gateway.aclose(), self._loop).result(30)

    def close(self):
        self.quit()
        self._loop.call_soon_threadsafe(self._serving.cancel)
        self._thread.join()
        self._loop.close()


@pytest.fixture(scope="module")
def server():
    running = Server()
    yield running
    running.close()


@pytest.fixture(scope="module")
def tab(server):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        tab = browser.new_page(
            locale="en-US", reduced_motion="reduce", permissions=["clipboard-read", "clipboard-write"]
        )
        tab.set_default_timeout(15_000)
        expect.set_options(timeout=15_000)
        tab.on("dialog", lambda dialog: dialog.accept())
        yield tab
        browser.close()


@pytest.fixture
def url(installation, server):
    installation.configure("brave", "tavily", {"name": "exa", "keyless": False}, "official", keys=False)
    server.ahead_s = 0
    return server.launch()


@pytest.fixture
def add(key_file, simulator):
    """Gives each of these engines a good key."""
    return lambda *names: [key_file.add(name, simulator[name].key(), "work") for name in names]


@pytest.fixture
def page(tab):
    """Fails the test on any script error or breach of the content security policy."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: "Content Security" in message.text and faults.append(message.text),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 1200, "height": 900})
    yield tab
    tab.unroute_all()
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def switch(page, name):
    return page.get_by_role("switch", name=name, exact=True)


def submit(page, **fields):
    for field, value in fields.items():
        page.locator(f"#{field}").fill(value)
    page.keyboard.press("Enter")


def save(page):
    page.locator("#save").click()
    expect(page.locator("#save-bar")).to_contain_text("Saved")


def expect_order(page, *names):
    expect(page.locator("#order b")).to_have_text(names)


def come_back(page):
    """As from an editor, which makes the page look again at once."""
    with page.expect_response("**/api/state"):
        page.evaluate("dispatchEvent(new Event('focus'))")


def switched_on(config_file):
    return [it["name"] for it in json.loads(config_file.read_text())["providers"] if it.get("enabled", True)]


# Keys


def test_an_account_is_chosen_checked_relabelled_rekeyed_and_deleted(page, url, key_file, simulator):
    def stored():
        expect(page.get_by_role("dialog")).to_be_hidden()
        return [(account.engine, account.label, account.key) for account in key_file.accounts()]

    first, second = simulator["tavily"].key("first"), simulator["tavily"].key("second")
    page.goto(url)
    button(page, "Add account").click()
    submit(page, label="work", key=first)
    expect(page.locator("#engine")).to_have_accessible_description("Choose whose key this is")
    page.locator("#engine").select_option("tavily")
    for wrong, problem in (("has a space", "The key has a space"), ("tvly-wrong", "rejected by tavily")):
        submit(page, key=wrong)
        expect(page.locator("#key")).to_have_accessible_description(re.compile(problem))
    assert key_file.accounts() == []
    submit(page, key=first)
    assert stored() == [("tavily", "work", first)]
    expect(page.locator(".account .state")).to_have_text("ready")

    button(page, "Edit tavily work").click()
    expect(page.locator("#key")).to_have_value("")
    submit(page, label="home")
    assert stored() == [("tavily", "home", first)]
    expect(button(page, "Edit tavily home")).to_be_focused()

    page.keyboard.press("Enter")
    submit(page, key="tvly-wrong")
    expect(button(page, "Save anyway")).to_be_visible()
    assert key_file.find("tavily").key == first
    submit(page, key=second)
    assert stored() == [("tavily", "home", second)]

    button(page, "Delete tavily home").click()
    page.keyboard.press("Escape")
    assert len(stored()) == 1
    button(page, "Delete tavily home").click()
    button(page, "Delete").click()
    assert stored() == []
    expect(page.locator("#accounts-card")).to_be_focused()


def test_escape_during_a_key_check_saves_nothing_and_closes_no_later_dialog(
    page, url, installation, add, key_file, simulator
):
    installation.configure({"name": "tavily", "timeout_ms": 1000}, keys=False)
    tavily, (account,) = simulator["tavily"], add("tavily")
    tavily.fail("hang", kind="usage")
    page.goto(url)
    button(page, "Edit tavily work").click()
    submit(page, key=tavily.key("second"))
    while not tavily.lookups:
        page.wait_for_timeout(10)
    page.keyboard.press("Escape")
    button(page, "Add account").click()
    page.wait_for_timeout(1200)
    expect(page.get_by_role("dialog")).to_be_visible()
    assert key_file.accounts() == [account]


def test_refresh_names_the_accounts_that_it_did_not_ask(page, url, add):
    add("brave", "tavily")
    page.goto(url)
    button(page, "Refresh usage").click()
    expect(page.locator("#toast")).to_have_text("Usage was refreshed for tavily. Not asked: brave.")


def test_a_key_with_no_free_look_up_is_tested_only_on_request_and_copied_only_on_a_click(
    page, url, key_file, simulator
):
    key_file.add("brave", "secret-one", "work")
    key_file.add("brave", "secret-two", "home")
    simulator["brave"].keys.add("secret-two")
    with page.expect_response("**/api/state") as state:
        page.goto(url)
    expect(page.locator(".account .state")).to_have_text(["not checked", "not checked"])
    expect(page.locator("#verdict")).to_contain_text("not checked")
    assert "secret-" not in state.value.text() and simulator["brave"].requests == []

    for row in page.locator(".account").all():
        button(row, "Test (spends 1 search)").click()
    expect(page.locator(".account .state")).to_have_text(["key rejected", "ready"])
    assert len(simulator["brave"].requests) == 2

    with page.expect_response("**/reveal") as revealed:
        button(page, "Copy the key of brave home").click()
    expect(page.locator("#toast")).to_contain_text("Copied")
    assert revealed.value.json() == {"key": "secret-two"}
    assert page.evaluate("navigator.clipboard.readText()") == "secret-two"
    assert "secret-" not in page.content()


def test_refresh_fires_once_and_one_that_comes_too_soon_is_made_when_it_may_be(
    page, url, add, simulator, server
):
    add("tavily")
    tavily, held, refresh = simulator["tavily"], [], button(page, "Refresh usage")
    tavily.credit = 70
    page.route("**/api/*", lambda route: held.append(route))
    with page.expect_request("**/api/state"):
        page.goto(url)
    expect(page.locator("#accounts")).to_have_text("Loading…")
    held.pop().abort()
    expect(page.locator("#accounts")).to_contain_text("could not be loaded")
    with page.expect_request("**/api/refresh"):
        refresh.dblclick()
    expect(refresh).to_be_disabled()
    (only,) = (route for route in held if route.request.url.endswith("refresh"))
    only.continue_()
    expect(page.locator(".account")).to_contain_text(
        "Used 930 of 1,000 credits93%, nearly spentResearcher · as of"
    )

    page.unroute_all()
    page.evaluate("window.setTimeout = (work, ms) => (window.timers ??= []).push([work, ms])")
    tavily.credit, server.ahead_s = 500, 20
    refresh.click()
    expect(page.locator(".account")).to_contain_text("Will be asked again at")
    assert len(tavily.lookups) == 1
    page.evaluate("timers.find(([, ms]) => ms > 20000 && ms <= 40000)[0]()")
    expect(page.locator(".account")).to_contain_text("500 of 1,000")
    expect(page.locator(".account")).not_to_contain_text("Will be asked")


def test_a_spent_engine_says_so_and_is_brought_back_after_a_top_up(page, url, add, simulator):
    add("brave")
    simulator["brave"].fail("quota_exhausted", times=1)
    page.goto(url)
    submit(page, query="one")
    expect(page.locator(".lane")).to_contain_text(re.compile("out of quota.*next try in 14 days"))
    expect(page.locator("#outcome")).to_contain_text("Top up and press “Try again now”")
    expect(page.locator("#verdict")).to_contain_text("Searches will fail")
    expect(button(page, "Try again now: brave")).to_be_visible()
    button(page, "Try again now: brave work").click()
    expect(page.locator("#toast")).to_contain_text("will be asked again")
    expect(page.locator(".account .state")).to_contain_text("out of quota; not checked since")
    expect(page.locator(".verdict.warn")).to_contain_text("not checked since: brave")
    submit(page, query="two")
    expect(page.locator("#found")).to_contain_text("Results from brave")


def test_what_could_cost_money_takes_a_second_step(page, url, installation, add, simulator, config_file):
    off = {"name": "serper", "enabled": False}
    installation.configure({"name": "brave", "quota": {"limit": 1}}, off, keys=False)
    add("brave")
    page.goto(url)
    submit(page, query="one")
    button(page, "Try again now: brave").click()
    expect(page.get_by_role("dialog")).to_contain_text("may bill you")
    button(page, "Zero the count").click()
    expect(page.locator("#engine-brave .state")).to_have_text("ready")

    page.get_by_text("More engines").click()
    button(page, "Add key for serper").click()
    submit(page, key=simulator["serper"].key())
    expect(page.locator("#toast")).to_contain_text("serper is off, as it may bill you")
    assert switched_on(config_file) == ["brave"]
    button(page, "Switch it on").click()
    expect(page.locator(".chain li")).to_have_text(["brave", "serper"])


def test_a_keyless_refusal_is_no_rejected_key(page, url, installation, simulator):
    installation.configure("firecrawl", keys=False)
    simulator["firecrawl"].fail(Reply(401, {"error": "no"}))
    page.goto(url)
    submit(page, query="one")
    expect(page.locator("#engine-firecrawl .state")).to_contain_text("refuses this machine")
    assert "reject" not in page.locator("main").inner_text()


# Saving


def test_a_double_click_on_save_loses_nothing_and_discard_can_be_undone(page, url, config_file):
    before = config_file.read_text()
    page.goto(url)
    for name in ("Hedge slow requests", "Skip spent accounts"):
        switch(page, name).click()
    timeout = page.get_by_label("Request timeout")
    timeout.fill("10.000")
    places = [page.locator(name).bounding_box() for name in ("#save", "#discard")]
    page.locator("#save").dblclick()
    expect(timeout).to_have_accessible_description(re.compile("seconds, such as 10 or 2.5, up to 3600"))
    assert [page.locator(name).bounding_box() for name in ("#save", "#discard")] == places
    assert config_file.read_text() == before

    timeout.fill("15")
    page.locator("#discard").dblclick()
    expect(timeout).to_have_value("10")
    button(page, "Undo").click()
    expect(timeout).to_have_value("15")
    timeout.press("Enter")
    expect(page.locator("#save-bar")).to_contain_text("Saved")
    assert page.locator("#save").bounding_box() == places[0]
    saved = json.loads(config_file.read_text())
    assert (saved["defaults"], saved["usage"]["preflight"]) == ({"timeout_ms": 15000, "hedge": False}, False)


def test_engines_are_moved_by_keyboard_or_mouse_and_a_switch_moves_nothing(page, url, add, config_file):
    add("brave", "tavily", "exa", "official")
    page.goto(url)
    button(page, "Move exa up").press("Enter")
    page.keyboard.press("Enter")
    expect_order(page, "exa", "brave", "tavily", "official")
    expect(button(page, "Move exa up")).to_be_focused()
    expect(button(page, "Move tavily down")).to_be_disabled()
    # The second click of a double one comes when another row is under the pointer.
    button(page, "Move tavily up").click()
    expect_order(page, "exa", "tavily", "brave", "official")
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect_order(page, "tavily", "exa", "brave", "official")
    page.locator("#engine-brave").drag_to(page.locator("#engine-exa"))
    expect_order(page, "tavily", "brave", "exa", "official")

    place = switch(page, "Use brave").bounding_box()
    for on in (["tavily", "exa", "official"], ["tavily", "brave", "exa", "official"]):
        switch(page, "Use brave").click()
        save(page)
        expect_order(page, "tavily", "brave", "exa", "official")
        assert (switched_on(config_file), switch(page, "Use brave").bounding_box()) == (on, place)

    button(page, "Move official up").click()
    expect(page.get_by_text("no longer a last resort")).to_be_visible()
    button(page, "Discard").click()
    expect(page.get_by_text("no longer a last resort")).to_be_hidden()


def test_edits_to_the_file_are_merged_by_engine_and_a_true_conflict_shows_both_values(
    page, url, installation, add, config_file
):
    installation.configure("tinyfish", "zhipu", "brave", keys=False)
    add("tinyfish", "zhipu", "brave")
    page.goto(url)
    switch(page, "Use tinyfish").click()
    installation.configure("tinyfish", {"name": "zhipu", "enabled": False}, "brave", keys=False)
    save(page)
    assert switched_on(config_file) == ["brave"]

    page.get_by_label("Request timeout").fill("4")
    button(page, "Move brave up").click()
    expect_order(page, "tinyfish", "brave", "zhipu")
    off = {"name": "zhipu", "enabled": False}
    installation.configure(off, "tinyfish", "brave", keys=False, defaults={"timeout_ms": 7000})
    page.locator("#save").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_be_in_viewport(ratio=1)
    expect(dialog.locator("dd")).to_have_text(
        ["7", "4", re.compile("zhipu → tinyfish → brave"), re.compile("tinyfish → brave → zhipu")]
    )
    button(page, "Save mine").click()
    expect(page.locator("#save-bar")).to_contain_text("Saved")
    assert json.loads(config_file.read_text())["defaults"] == {"timeout_ms": 4000}
    assert switched_on(config_file) == ["tinyfish", "brave"]


def test_the_order_shown_is_the_order_used(page, url, installation, add, config_file):
    add("brave", "tavily", "official")
    installation.configure("brave", "tavily", "official", keys=False, prefer={"search": "tavily"})
    page.goto(url)
    expect_order(page, "tavily", "brave", "official")
    button(page, "Unpin tavily").click()
    expect_order(page, "brave", "tavily", "official")
    switch(page, "Smart search").click()
    save(page)
    assert json.loads(config_file.read_text())["prefer"] == {}
    expect(page.locator(".chain li")).to_have_text(["official"])
    expect(page.locator("#engine-brave")).to_contain_text("smart search is off")


def test_errors_are_in_chinese_and_go_when_the_file_is_mended(page, url, config_file):
    good = config_file.read_text()
    page.goto(f"{url}&lang=zh")
    switch(page, "对冲慢请求").click()
    config_file.write_text('{"defaults": {"timeout_ms": 0, "hedg": 1}}')
    page.locator("#save").click()
    for place in ("#save-bar", "#verdict"):
        expect(page.locator(place)).to_contain_text(
            "defaults.timeout_ms：不能小于 1。defaults.hedg：未知的设置项。"
        )
    expect(page.locator(".verdict.bad")).to_be_visible()
    config_file.write_text(good)
    come_back(page)
    expect(page.locator("body")).not_to_contain_text("timeout_ms")
    expect(switch(page, "对冲慢请求")).not_to_be_checked()


def test_when_the_command_stops_the_key_can_be_rescued_and_the_page_says_what_to_do(page, url, server):
    page.goto(url)
    button(page, "Add account").click()
    page.locator("#engine").select_option("tavily")
    page.route("**/api/**", lambda route: route.abort())
    submit(page, key="half-typed")
    expect(page.get_by_role("dialog")).to_contain_text("server has stopped")
    button(page, "Show").click()
    expect(page.locator("#key[type=text]")).to_have_value("half-typed")

    page.unroute_all()
    server.launch()
    page.reload()
    page.mouse.wheel(0, 2000)
    expect(page.locator("#alarm")).to_contain_text("no longer valid")
    expect(page.locator("#alarm")).to_be_in_viewport()


# Understanding


def test_a_search_draws_its_trail_in_words_and_foreign_text_stays_text(page, url, key_file, simulator):
    brave, tavily = simulator["brave"], simulator["tavily"]
    key_file.add("brave", brave.key(), MARKUP)
    key_file.add("tavily", tavily.key(), "work")
    brave.fail("server_error")
    brave.latency = 0.1
    tavily.results = [{"title": MARKUP, "url": "https://example.com/", "snippet": MARKUP}]
    tavily.fail(Reply(200, {"key": {"usage": 1}, "account": {"current_plan": MARKUP}}), kind="usage")
    page.goto(url)
    button(page, "Refresh usage").click()
    submit(page, query="anything")

    lanes = page.get_by_role("list", name="Failover trail").get_by_role("listitem")
    expect(lanes).to_have_text([re.compile("brave.*server error"), re.compile("tavily.*answered")])
    failed, won = (run.bounding_box() for run in lanes.locator(".run").all())
    assert won["x"] >= failed["x"] + failed["width"] - 7
    expect(page.get_by_role("link", name=MARKUP)).to_be_visible()
    expect(page.locator(".account")).to_contain_text([MARKUP, MARKUP])
    assert page.locator("x-bold").count() == 0

    held = []
    tavily.fail("quota_exhausted")
    page.route("**/api/search", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/search"):
        submit(page, query="again")
    expect(page.locator("#outcome")).to_have_text("Asking the engines…")
    held[0].continue_()
    expect(page.locator("#outcome")).to_contain_text(
        re.compile("HTTP 432 · next try in 6 hours.*search failed")
    )
    assert not re.search(r"_|\d{3}s\b|search-failover", page.locator("#outcome").inner_text())
    button(page, "中文").click()
    assert set(re.findall("[a-z]{3,}", page.locator("#outcome").inner_text())) <= {"brave", "tavily"}


def test_the_trial_reads_pages_and_fetches_a_url(page, url, installation, add, simulator, site):
    installation.configure("tavily", keys=False, network={"allow": ["127.0.0.0/8"]})
    add("tavily")
    site.pages["/guide"] = text(f"# Guide\n\n{LONG_PAGE}\n\n## Ending\n\nCall cancel to cancel a task.")
    simulator["tavily"].results = [{"title": name, "url": f"{site.url}/{name}"} for name in ("guide", "gone")]
    page.goto(url)
    page.get_by_label("Read the top 3 pages").check()
    submit(page, query="cancel a task")
    passages = page.locator(".results blockquote")
    expect(passages).to_contain_text(re.compile(r"^## Ending\s+Call cancel"))
    expect(passages).not_to_contain_text("start_index")
    expect(page.locator("#outcome")).to_contain_text("Result 2 was not read: no such page.")
    button(page, "Fetch a URL").click()
    submit(page, query=f"{site.url}/guide")
    expect(page.locator("#outcome")).to_contain_text(re.compile("local read .*# Guide", re.S))
    site.pages["/flag"] = Reply(200, saved(flag()), {"content-type": "image/png"})
    page.get_by_label("Show it as a picture").check()
    submit(page, query=f"{site.url}/flag")
    expect(page.locator(".results img")).to_have_js_property("naturalWidth", 60)


def test_unused_engines_are_folded_under_the_next_step_and_one_is_given_an_address(
    page, url, config_file, simulator
):
    config_file.write_text("{}")
    page.goto(url)
    expect(page.locator("#verdict")).to_contain_text("Ready to search")
    expect(page.locator("#next")).to_contain_text("Best next step")
    expect(switch(page, "Use duckduckgo")).to_be_visible()
    expect(page.locator("#engine-duckduckgo")).to_contain_text("without a key")
    expect(page.locator("#engine-searxng")).to_be_hidden()

    page.get_by_text("More engines").click()
    button(page, "Set address of searxng").click()
    submit(page, address="localhost:8080")
    expect(page.locator("#address")).to_have_accessible_description(re.compile("Must be an http://"))
    submit(page, address=simulator["searxng"].base_url)
    expect(page.locator("#order b").first).to_have_text("searxng")
    expect(button(page, "Change address of searxng")).to_be_focused()
    page.locator("#provider").select_option("searxng")
    submit(page, query="anything")
    expect(page.locator("#found")).to_contain_text("Results from searxng")

    simulator["searxng"].fail("auth_failure")
    submit(page, query="again")
    expect(page.locator("#outcome")).to_contain_text("search failed")
    button(page, "Change address of searxng").click()
    submit(page, address=simulator["searxng"].base_url)
    expect(page.locator("#address")).to_have_accessible_description(re.compile("Not saved"))
    page.keyboard.press("Escape")
    button(page, "Change address of searxng").click()
    button(page, "Remove the address").click()
    expect(page.locator("#toast")).to_contain_text("Removed")
    assert "base_url" not in config_file.read_text()

    button(page, "Copy: SearXNG").click()
    expect(page.locator("#toast")).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "http://127.0.0.1:8787/searxng"
    button(page, "A container").click()
    expect(page.locator("#connect")).to_contain_text(
        re.compile("tokens add.*docker.internal.*opencode", re.S)
    )


def test_engines_with_the_same_trouble_share_one_piece_of_advice(page, url, add, simulator):
    add("brave", "tavily")
    for name in ("brave", "tavily"):
        simulator[name].fail("quota_exhausted")
    page.goto(url)
    submit(page, query="anything")
    expect(page.locator("#outcome").get_by_text("Top up")).to_have_text([re.compile("brave, tavily")])


def test_on_a_phone_everything_fits_a_finger_and_the_looks_are_remembered(page, url, key_file, server):
    def looks():
        return page.evaluate(
            "[getComputedStyle(document.body).backgroundColor, document.documentElement.scrollWidth]"
        )

    key_file.add("tavily", "the-key", "w" * 60)
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(url)
    page.get_by_text("More engines").click()
    assert looks() == ["rgb(245, 246, 250)", 320]
    sizes = page.locator("button:visible, summary, select").evaluate_all(
        "nodes => nodes.map(node => Math.min(node.offsetWidth, node.offsetHeight))"
    )
    assert len(sizes) > 30 and min(sizes) >= 44
    for name in ("Dark", "中文"):
        with page.expect_response("**/api/looks"):
            button(page, name).click()

    again = server.launch()
    page.goto(again)
    expect(page.get_by_label("单次请求超时")).to_have_value("10")
    assert looks() == ["rgb(14, 16, 22)", 320]
    page.goto(f"{again}&lang=en&theme=light")
    expect(page.get_by_label("Request timeout")).to_be_visible()
    assert looks()[0] == "rgb(245, 246, 250)"


def test_the_chart_shows_requests_and_failures_by_day_and_engine(page, url, add, installation, simulator):
    add("brave", "tavily")
    simulator["brave"].fail("auth_failure")
    installation.run("search", "q")
    page.goto(url)
    expect(page.locator("#history > p").first).to_contain_text("Calls: 1. Rescued by failover: 1.")
    brave = page.locator("#history tr", has_text="brave")
    expect(brave.get_by_role("img")).to_have_count(7)
    expect(brave.get_by_role("img").last).to_have_attribute("title", re.compile("1 sent, 1 failed"))
    button(page, "90 days").click()
    expect(brave.get_by_role("img")).to_have_count(90)
