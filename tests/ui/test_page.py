"""The page in a real browser."""

import asyncio
import json
import re
import shutil
import threading
from concurrent.futures import Future

import pytest
from playwright.sync_api import expect, sync_playwright

from search_failover import Gateway
from search_failover_hosts.ui.app import SettingsPage
from search_failover_hosts.web_guard import Listener
from tests.simulator import Reply

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
MARKUP = "<x-bold onclick=alert(1)>hi</x-bold>"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH")


@pytest.fixture(scope="module")
def tab():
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
def url(installation):
    installation.configure("brave", "tavily", "exa", "official", keys=False)
    started = Future()

    async def serve():
        listener = Listener("127.0.0.1", 0)
        async with Gateway() as gateway:
            app = SettingsPage(gateway)
            started.set_result((listener.url + app.path, asyncio.current_task()))
            await listener.serve(app)

    thread = threading.Thread(target=asyncio.run, args=[serve()])
    thread.start()
    address, task = started.result(30)
    yield address
    task.get_loop().call_soon_threadsafe(task.cancel)
    thread.join()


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


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def submit(page, **fields):
    dialog = page.get_by_role("dialog")
    for field, value in fields.items():
        dialog.locator(f"#{field}").fill(value)
    dialog.locator("#key").press("Enter")


def test_an_account_is_added_relabelled_rekeyed_and_deleted(page, url, key_file):
    def stored():
        expect(page.get_by_role("dialog")).to_be_hidden()
        return [(account.engine, account.label, account.key) for account in key_file.accounts()]

    page.goto(url)
    button(page, "Add account").click()
    page.locator("#engine").select_option("tavily")
    submit(page, label="work", key="has a space")
    expect(page.locator("#key")).to_have_accessible_description(re.compile("The key has a space"))
    assert key_file.accounts() == []
    submit(page, key="first-key")
    assert stored() == [("tavily", "work", "first-key")]

    button(page, "Edit tavily work").click()
    expect(page.locator("#key")).to_have_value("")
    submit(page, label="home")
    assert stored() == [("tavily", "home", "first-key")]

    button(page, "Edit tavily home").click()
    submit(page, key="second-key")
    assert stored() == [("tavily", "home", "second-key")]

    button(page, "Delete tavily home").click()
    button(page, "Cancel").click()
    assert len(stored()) == 1
    button(page, "Delete tavily home").click()
    button(page, "Delete").click()
    assert stored() == []


def test_one_key_reaches_the_browser_and_only_on_a_click(page, url, key_file):
    key_file.add("tavily", "secret-one", "work")
    key_file.add("tavily", "secret-two", "home")
    with page.expect_response("**/api/state") as state:
        page.goto(url)
    assert "secret-" not in state.value.text()
    with page.expect_response("**/reveal") as revealed:
        button(page, "Copy the key of tavily home").click()
    expect(page.locator("#toast")).to_contain_text("Copied")
    assert revealed.value.json() == {"key": "secret-two"}
    assert page.evaluate("navigator.clipboard.readText()") == "secret-two"
    assert "secret-" not in page.content()


def test_engines_are_enabled_and_reordered_by_keyboard_or_mouse(page, url, config_file):
    page.goto(url)
    button(page, "Move exa up").press("Enter")
    page.keyboard.press("Enter")
    page.get_by_role("switch", name="Use serper").press("Space")
    expect(page.get_by_role("switch", name="Use serper")).to_be_focused()
    page.get_by_role("switch", name="Use brave").press("Space")
    page.locator(".engine", has_text="serper").drag_to(page.locator(".engine", has_text="exa"))
    expect(button(page, "Move tavily down")).to_be_disabled()
    button(page, "Save").press("Enter")
    expect(page.locator("#toast")).to_contain_text("Saved")
    entries = json.loads(config_file.read_text())["providers"]
    on = [entry["name"] for entry in entries if entry.get("enabled", True)]
    assert on == ["serper", "exa", "tavily", "official"]

    button(page, "Move official up").click()
    expect(page.get_by_text("No longer a last resort")).to_be_visible()
    button(page, "Discard").click()
    expect(page.get_by_text("No longer a last resort")).to_be_hidden()


def test_settings_are_refused_beside_their_field_then_saved(page, url, config_file):
    before = config_file.read_text()
    page.goto(url)
    for name in ("Hedge slow requests", "Try sibling accounts", "Skip spent accounts"):
        page.get_by_role("switch", name=name).press("Space")
    page.get_by_label("Total time (ms)").fill("20000")
    page.get_by_label("Refresh usage every").fill("2.5")
    timeout = page.get_by_label("Request timeout")
    timeout.fill("4 s")
    timeout.press("Enter")
    expect(timeout).to_have_accessible_description(re.compile("whole number from 1 to 3,600,000"))
    assert config_file.read_text() == before

    timeout.fill("4000")
    timeout.press("Enter")
    expect(button(page, "Save")).to_be_hidden()
    saved = json.loads(config_file.read_text())
    assert saved["usage"] == {"refresh_minutes": 2.5, "preflight": False}
    assert saved["defaults"] == {
        "timeout_ms": 4000,
        "total_budget_ms": 20000,
        "hedge": False,
        "try_sibling_accounts": False,
    }


def test_refresh_is_there_when_loading_failed_and_ready_and_fires_once(page, url, key_file, simulator):
    key_file.add("tavily", simulator["tavily"].key(), "work")
    simulator["tavily"].credit = 70
    held, refresh = [], button(page, "Refresh usage")
    page.route("**/api/*", lambda route: held.append(route))
    with page.expect_request("**/api/state"):
        page.goto(url)
    expect(page.locator("#accounts")).to_have_text("Loading…")
    expect(refresh).to_be_enabled()

    held.pop().abort()
    expect(page.locator("#accounts")).to_contain_text("could not be loaded")
    with page.expect_request("**/api/refresh"):
        refresh.dblclick()
    page.keyboard.press("Enter")
    expect(refresh).to_be_disabled()
    (only,) = (route for route in held if route.request.url.endswith("refresh"))

    only.continue_()
    expect(page.locator(".account")).to_contain_text(
        re.compile("930 of 1,000 credits93%, nearly spentResearcher · fetched")
    )
    expect(refresh).to_be_enabled()


def test_a_search_draws_its_trail_and_foreign_text_stays_text(page, url, key_file, simulator):
    brave, tavily = simulator["brave"], simulator["tavily"]
    key_file.add("brave", brave.key(), MARKUP)
    key_file.add("tavily", tavily.key(), "work")
    brave.fail("server_error")
    brave.latency = 0.1
    tavily.results = [{"title": MARKUP, "url": "https://example.com/", "snippet": MARKUP}]
    tavily.fail(Reply(200, {"key": {"usage": 1}, "account": {"current_plan": MARKUP}}), kind="usage")
    page.goto(url)
    button(page, "Refresh usage").click()
    page.get_by_role("searchbox").fill("anything")
    page.keyboard.press("Enter")

    lanes = page.get_by_role("list", name="Failover trail").get_by_role("listitem")
    expect(lanes).to_have_text([re.compile("brave.*server error"), re.compile("tavily.*answered")])
    failed, won = (run.bounding_box() for run in lanes.locator(".run").all())
    assert won["x"] >= failed["x"] + failed["width"] - 7
    expect(page.locator(".results a")).to_have_text(MARKUP)
    expect(page.locator(".account")).to_contain_text([MARKUP, MARKUP])
    assert page.locator("x-bold").count() == 0

    page.locator("#provider").select_option("brave")
    button(page, "Search").click()
    expect(page.locator("#outcome")).to_contain_text("The search failed")


def test_language_and_theme_are_preselected_and_switched_on_a_narrow_screen(page, url, key_file):
    def looks():
        return page.evaluate(
            "[getComputedStyle(document.body).backgroundColor, document.documentElement.scrollWidth]"
        )

    key_file.add("tavily", "the-key", "w" * 60)
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(f"{url}&lang=zh&theme=dark")
    expect(page.get_by_label("单次请求超时")).to_have_value("10000")
    assert looks() == ["rgb(14, 16, 22)", 320]
    button(page, "浅色").click()
    button(page, "English").click()
    expect(page.get_by_label("Request timeout")).to_have_value("10000")
    assert looks() == ["rgb(245, 246, 250)", 320]
