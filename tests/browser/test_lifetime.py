"""Finding, starting and stopping the browser."""

import asyncio
import os
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from search_failover.plugin.validation import fact_mistakes
from search_failover_browser import Browser, BrowserOptions
from search_failover_browser.finding import find_browser
from search_failover_browser.folders import temporary_folder
from tests.browser.rig import STORY, app, needs_browser
from tests.support.fakes import outcome, trail
from tests.support.site import redirect

FETCH_AND_STAY = """
import sys, search_failover
print(search_failover.fetch(sys.argv[1]).meta.provider_used, flush=True)
sys.stdin.read()
"""


def program(path, source="#!/bin/sh\nexit 1\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(source)
    path.chmod(0o755)
    return str(path)


def living(processes):
    def lives(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return list(filter(lives, processes))


async def all_end(processes):
    assert processes
    async with asyncio.timeout(20):
        while living(processes):
            await asyncio.sleep(0.05)


@pytest.mark.parametrize(
    ("platform", "variable", "place"),
    [
        ("linux", "PATH", "google-chrome-stable"),
        ("darwin", "HOME", "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
        ("win32", "ProgramFiles(x86)", "Microsoft/Edge/Application/msedge.exe"),
    ],
)
def test_it_is_found_in_each_systems_usual_places(tmp_path, monkeypatch, platform, variable, place):
    expected = program(tmp_path / place)
    for home in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(home, str(tmp_path))
    with monkeypatch.context() as patched:
        patched.setattr(sys, "platform", platform)
        found = find_browser(None, {variable: str(tmp_path)})
    assert found == expected


def test_a_given_path_is_the_only_one_and_the_working_directory_is_never_searched(tmp_path):
    inner, planted = (
        program(tmp_path / "Brave.app/Contents/MacOS/Brave"),
        program(tmp_path / "cwd/google-chrome"),
    )
    assert find_browser(str(tmp_path / "Brave.app"), {}) == inner
    assert find_browser(None, {"PATH": "."}) not in (planted, "google-chrome")
    assert "options.path" in Browser().missing(BrowserOptions(path="google-chrome"), {})


def test_its_facts_are_valid():
    assert fact_mistakes(Browser()) == []


def test_playwright_is_not_loaded_until_a_page_needs_it():
    source = (
        "import asyncio, sys, search_failover as s; asyncio.run(s.Gateway().status()); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True).stdout.split()
    assert "search_failover_browser" in loaded and "playwright" not in loaded


@pytest.mark.skipif(os.name != "posix", reason="the stand-in is a shell script")
async def test_the_sandbox_is_on_unless_root_and_a_failed_start_is_told(site, chain, tmp_path, monkeypatch):
    site.pages["/"] = app("")
    path = program(tmp_path / "chrome", f'#!/bin/sh\necho "$@" > {tmp_path}/arguments\nexit 1\n')
    gateway = chain(browser=Browser(), options={"path": path})
    for user, sandboxed in ((1000, True), (0, False)):
        monkeypatch.setattr(os, "geteuid", lambda user=user: user)
        reply = await outcome(gateway.fetch(site.url, provider="browser"))
        assert ("--no-sandbox" not in (tmp_path / "arguments").read_text()) is sandboxed
        assert trail(reply) == ["browser:server_error"] and "did not start" in reply.meta.note


@needs_browser
@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the real mail program would be at stake")
async def test_a_page_cannot_start_the_users_mail_program(site, chain, tmp_path):
    for name in ("xdg-email", "xdg-open"):
        program(tmp_path / "bin" / name, f"#!/bin/sh\ntouch {tmp_path}/started\n")
    source = "location = 'mailto:a@a.example'; setTimeout(show, 500, STORY)"
    site.pages = {"/": app(source), "/moved": redirect("mailto:a@a.example")}
    gateway = chain(browser=Browser(), path=f"{tmp_path}/bin:{os.environ['PATH']}")
    await outcome(gateway.fetch(f"{site.url}/moved", provider="browser"))
    assert (await gateway.fetch(site.url)).content == STORY.strip()
    assert not (tmp_path / "started").exists()


@needs_browser
async def test_it_starts_again_after_a_crash_and_stops_when_idle(site, chain):
    site.pages["/"], before = app("show(STORY)"), set(psutil.Process().children(recursive=True))

    async def processes_after_a_fetch(gateway):
        assert (await gateway.fetch(site.url)).content == STORY.strip()
        return set(psutil.Process().children(recursive=True)) - before

    browser = Browser()
    first = await processes_after_a_fetch(chain(browser=browser))
    [driver] = set(psutil.Process().children()) & first
    driver.children()[0].kill()
    await all_end(first)
    await all_end(await processes_after_a_fetch(chain(browser=browser, options={"idle_s": 0.5})))


@needs_browser
async def test_a_start_sweeps_what_a_killed_browser_left_and_a_killed_gateway_leaves_nothing(
    site, installation, tmp_path_factory
):
    site.pages["/"], scratch = app("show(STORY)"), tmp_path_factory.mktemp("t")
    installation.configure({"name": "browser", "timeout_ms": 60_000}, network={"allow": ["127.0.0.1"]})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command, environ = (
        [sys.executable, "-c", FETCH_AND_STAY, site.url],
        {**os.environ, "TMPDIR": str(scratch)},
    )
    with subprocess.Popen(command, env=environ, **pipes) as gateway:
        assert gateway.stdout.readline().strip() == b"browser"
        started = [psutil.Process(gateway.pid), *psutil.Process(gateway.pid).children(recursive=True)]
        for stop in (psutil.Process.suspend, psutil.Process.kill):
            for process in started:
                with suppress(psutil.NoSuchProcess):
                    stop(process)
    left = set(scratch.iterdir())
    assert left

    with subprocess.Popen(command, env=environ, **pipes) as gateway:
        assert gateway.stdout.readline().strip() == b"browser"
        assert not left & set(scratch.iterdir())
        assert list(scratch.glob("playwright*"))
        started = psutil.Process(gateway.pid).children(recursive=True)
        gateway.kill()
        await all_end(started)
    assert not list(scratch.glob("playwright*"))


def test_a_folder_that_is_in_use_is_not_swept(tmp_path_factory, monkeypatch):
    tmp_path = tmp_path_factory.mktemp("t")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with temporary_folder() as first, temporary_folder() as second:
        assert set(tmp_path.iterdir()) == {first, second}
    assert not list(tmp_path.iterdir())
