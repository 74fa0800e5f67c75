"""The installed command in a shell."""

import json
import subprocess
import sys

import pytest

from tests.support.site import text


def test_search_prints_numbered_results_and_the_trail_and_reset_lifts_a_block(installation, simulator):
    installation.configure("tavily", "brave")
    simulator["tavily"].fail("quota_exhausted", times=1)
    done = installation.run("search", "two", "words", "-n", "2")
    assert done.returncode == 0
    assert done.stdout.startswith(" 1. two words (brave 1)")
    assert " 2. two words" in done.stdout
    assert "tavily: out of quota" in done.stderr

    assert installation.run("reset", "tavily").returncode == 0
    assert (
        json.loads(installation.run("search", "again", "--json").stdout)["meta"]["provider_used"] == "tavily"
    )


@pytest.mark.parametrize(
    ("fault", "arguments", "status", "message"),
    [
        ("no_results", ["search", "q"], 0, "found nothing"),
        ("server_error", ["search", "q"], 1, "The search failed"),
        (None, ["search", " "], 2, "query is empty"),
        (None, ["search", "q", "--provider", "tavly"], 2, "Did you mean 'tavily'"),
        (None, ["search", "q", "--no-smart"], 1, "Smart search is off"),
        (None, ["reset", "tavly"], 2, "Did you mean 'tavily'"),
    ],
)
def test_exit_codes_tell_an_answer_from_a_failure_from_a_mistake(
    installation, simulator, fault, arguments, status, message
):
    installation.configure("tavily")
    if fault:
        simulator["tavily"].fail(fault)
    done = installation.run(*arguments)
    assert (done.returncode, done.stdout, len(simulator["tavily"].requests)) == (status, "", bool(fault))
    assert message in done.stderr


def test_a_config_mistake_exits_2(installation):
    installation.configure("tavily", cahce={})
    done = installation.run("search", "q")
    assert done.returncode == 2
    assert "Did you mean 'cache'" in done.stderr


def test_fetch_prints_markdown_and_where_to_read_on(installation, site):
    installation.configure(network={"allow": ["127.0.0.0/8"]})
    site.pages["/"] = text("First paragraph.\n\nSecond \x1b[31mparagraph.")
    assert "--start-index 18" in installation.run("fetch", site.url, "--max-length", "20").stderr
    assert installation.run("fetch", site.url, "--start-index", "18").stdout == "Second paragraph.\n"


def test_fetch_says_where_a_page_continues_and_what_it_holds_back(installation, site):
    installation.configure(network={"allow": ["127.0.0.0/8"]})
    html = "<p>Subscribe to continue reading.</p><nav><a href=/?page=2>Next</a><a href=/a>About</a></nav>"
    site.pages["/"] = text(html, content_type="text/html")
    said = installation.run("fetch", site.url, "--format", "links", "-q", "next page", "-n", "20").stderr
    assert "--format links --query 'next page' --start-index" in said
    assert f"It continues at {site.url}/?page=2" in said
    assert "paywall" in said


def test_fetch_takes_several_urls_and_fails_only_if_all_do(installation, site):
    installation.configure(network={"allow": ["127.0.0.0/8"]})
    site.pages["/a"] = text("The first page.")
    done = installation.run("fetch", f"{site.url}/gone", f"{site.url}/a")
    assert done.returncode == 0
    assert done.stdout == f"==> {site.url}/gone <== (not read)\n==> {site.url}/a <==\nThe first page.\n"


def test_a_console_that_is_not_utf8_loses_nothing_from_json(installation):
    installation.configure("tavily")
    ascii_only = {"PYTHONIOENCODING": "ascii"}
    assert installation.run("search", "天气", environ=ascii_only).returncode == 0
    reply = json.loads(installation.run("search", "天气", "--json", environ=ascii_only).stdout)
    assert reply["results"][0]["title"].startswith("天气")


def test_a_page_saved_to_a_file_keeps_every_character(installation, site, tmp_path):
    installation.configure(network={"allow": ["127.0.0.0/8"]})
    site.pages["/"] = text("天气")
    with (tmp_path / "page.md").open("wb") as file:
        legacy = {"PYTHONIOENCODING": "cp1252"}
        installation.run("fetch", site.url, environ=legacy, capture_output=False, stdout=file)
    assert (tmp_path / "page.md").read_text(encoding="utf-8") == "天气\n"


def test_a_closed_output_pipe_is_not_a_crash(installation):
    installation.configure("tavily")
    with installation.spawn("search", "q") as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_help_loads_neither_core_nor_mcp(installation):
    done = installation.run("--help", environ={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"search_failover", "mcp", "httpx", "pydantic", "asyncio"}


BURST = """
import asyncio, sys
from search_failover import Gateway

async def main():
    async with Gateway() as gateway:
        print("ready", flush=True)
        name = sys.stdin.readline()
        await asyncio.gather(*(gateway.search(f"{name} {n}") for n in range(5)), return_exceptions=True)

asyncio.run(main())
"""


def test_three_processes_sharing_a_limit_of_five_send_five_requests(installation, simulator, monkeypatch):
    installation.configure({"name": "tavily", "quota": {"limit": 5}})
    for name, value in installation.environ.items():
        monkeypatch.setenv(name, value)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([sys.executable, "-c", BURST], **pipes) for _ in range(3)]
    for process in processes:
        assert process.stdout.readline() == "ready\n"
    for process in processes:
        print(process.pid, file=process.stdin, flush=True)
    for process in processes:
        process.communicate()
        assert process.returncode == 0
    assert len(simulator["tavily"].searches) == 5


def test_what_one_command_learned_about_a_slow_engine_serves_the_next(installation, simulator):
    installation.configure("tavily", "brave")
    simulator["tavily"].latency = 3.5
    winners = [
        json.loads(installation.run("search", query, "--json").stdout)["meta"]["provider_used"]
        for query in "ab"
    ]
    assert winners == ["brave", "tavily"]
    assert len(simulator["brave"].searches) == 1
