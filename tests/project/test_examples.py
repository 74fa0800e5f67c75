"""The docs' examples run, against the simulator. CONTRIBUTING's tutorial has a test of its own."""

import json
import re
import runpy
import shlex
import subprocess
import sys
import textwrap

import pytest

from search_failover import Gateway, SearchReply
from search_failover.hosting import Config, blank_comments
from tests.local.pages import pdf
from tests.simulator import Reply
from tests.support.installation import REPOSITORY
from tests.support.site import text

PAGES = sorted(
    path
    for pattern in ("README*.md", "docs/*.md", "providers/*/README.md")
    for path in REPOSITORY.glob(pattern)
)
# These run the tests or benchmarks, or do what the `packaging` and `hosts` groups do.
ELSEWHERE = re.compile(
    r"uv run (pytest|.*python -m tests\.benchmarks)|uv tool install|codex |export |.*install dsh"
)


def examples(*languages):
    blocks = {
        page.relative_to(REPOSITORY).as_posix(): re.findall(
            rf"```(?:{'|'.join(languages)})\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL
        )
        for page in PAGES
    }
    return {page: list(map(textwrap.dedent, found)) for page, found in blocks.items() if found}


@pytest.fixture
def reader(installation, site, tmp_path, monkeypatch):
    """Someone following the docs, whose web is the simulator and a proxy that serves one guide."""
    site.pages["/guide"] = text("# Guide\n\nCall cancel to cancel a task.")
    site.pages["/accounts.pdf"] = Reply(200, pdf(["January"], ["February"], ["March"]))
    installation.configure("firecrawl", "official", network={"proxy": site.url})
    installation.environ |= dict.fromkeys(("HOME", "USERPROFILE", "CODEX_HOME"), str(tmp_path))
    for name, value in installation.environ.items():
        monkeypatch.setenv(name, value)
    return installation


@pytest.mark.parametrize("page", examples("sh"))
def test_commands(page, reader):
    for line in "".join(examples("sh")[page]).splitlines():
        if not line.strip() or ELSEWHERE.match(line):
            continue
        command, *arguments = shlex.split(line.rpartition(" | ")[2].removeprefix("uv run "), comments=True)
        assert command == "search-failover"
        if arguments[0] in ("ui", "--http"):
            local = [word.replace("0.0.0.0", "127.0.0.1") for word in arguments]
            quiet = ["--no-open"] if arguments[0] == "ui" else []
            with reader.spawn(*local, *quiet, "--port", "0", stderr=subprocess.STDOUT) as server:
                announcement = server.stdout.readline()
                server.kill()
            assert b"http://127.0.0.1:" in announcement
        else:
            # The reader's key is made up, and no real provider may be asked about it.
            unchecked = ["--no-check"] if arguments[:2] in (["keys", "add"], ["keys", "edit"]) else []
            done = reader.run(*arguments, *unchecked, input="a-key-from-the-reader\n")
            assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"


@pytest.mark.parametrize("page", examples("python"))
def test_programs(page, reader, tmp_path, monkeypatch):
    for program in examples("python")[page]:
        (script := tmp_path / "example.py").write_text(program, encoding="utf-8")
        if "def test_cassette" in program:
            runpy.run_path(script)["test_cassette"](min(REPOSITORY.glob("cassettes/*/*.yaml")))
        else:
            done = subprocess.run([sys.executable, "-X", "utf8", script], capture_output=True, check=True)
            assert b"firecrawl" in done.stdout


@pytest.mark.parametrize("page", sorted(examples("json", "jsonc").keys() - {"docs/hosts.md"}))
def test_configs_and_replies(page):
    gateway = Gateway({}, environ={})
    for block in examples("json", "jsonc")[page]:
        example = json.loads(blank_comments(block))
        if example.keys() <= Config.model_fields.keys():
            assert gateway.check_config(example) != Config()
        else:
            assert json.loads(SearchReply.model_validate(example).to_json()) == example


@pytest.mark.parametrize(
    "page", [*PAGES, REPOSITORY / "CONTRIBUTING.md"], ids=lambda page: page.relative_to(REPOSITORY).as_posix()
)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#\s]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8")
    ):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]
