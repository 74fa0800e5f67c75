"""The plugin's manifests and the docs' snippets. Run this file as a script to rewrite the snippets."""

import json
import re
import tomllib
from pathlib import Path

import pytest

from search_failover.hosting import Config
from search_failover_hosts.install.environment import timeout_for
from search_failover_hosts.install.host_file import snippet
from search_failover_hosts.install.specs import HOSTS, Launch

ROOT = Path(__file__).parents[2]
PLUGIN = ROOT / "hostspecs/plugin"
DOCS = ROOT / "docs/hosts.md"
MANIFESTS = [
    PLUGIN / folder / "plugin.json" for folder in (".", ".claude-plugin", ".cursor-plugin", ".zcode-plugin")
]
MARKETPLACES = [
    ROOT / folder / "marketplace.json"
    for folder in (".", ".agents/plugins", ".claude-plugin", ".cursor-plugin")
]
SNIPPETS = re.compile(r"(?<=<!-- snippets -->\n).*(?=<!-- /snippets -->)", re.DOTALL)


def read(file):
    return json.loads(file.read_text("utf-8"))


def test_every_manifest_has_the_projects_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    versioned = [*MANIFESTS, ROOT / "server.json", ROOT / "hostspecs/search_failover_hosts/dsh/package.json"]
    versions = {read(file)["version"] for file in versioned} | {
        read(MARKETPLACES[0])["plugins"][0]["version"]
    }
    assert versions == {project["version"]}


@pytest.mark.parametrize("file", MARKETPLACES, ids=lambda file: str(file.relative_to(ROOT)))
def test_each_marketplace_leads_to_the_plugin(file):
    [listed] = read(file)["plugins"]
    source = listed["source"]
    assert ROOT / (source["path"] if isinstance(source, dict) else source) == PLUGIN
    assert {read(manifest)["name"] for manifest in MANIFESTS} == {listed["name"]}


def test_the_plugin_starts_the_installed_command_and_nothing_downloads_a_package_by_our_name():
    for file in ("mcp.json", ".mcp.json", ".cursor-plugin/plugin.json"):
        assert read(PLUGIN / file)["mcpServers"]["search-failover"]["command"] == "search-failover"
    assert "packages" not in read(ROOT / "server.json")


def test_the_manifests_keep_to_their_formats_limits():
    assert len(read(ROOT / "server.json")["description"]) <= 100
    assert set(read(PLUGIN / "mcp.json")["mcpServers"]["search-failover"]) <= {
        "type",
        "command",
        "args",
        "env",
    }
    assert (
        read(PLUGIN / ".mcp.json")["mcpServers"]["search-failover"]["timeoutMs"]
        == timeout_for(Config()) * 1000
    )
    skill = (PLUGIN / "skills/search-failover/SKILL.md").read_text("utf-8")
    assert re.match(r"---\nname: search-failover\ndescription: [^:\n]{1,1024}\n", skill)


def snippets():
    launch = Launch("/absolute/path/to/search-failover", {}, timeout_for(Config()))
    sections = []
    for host in HOSTS:
        user_files = ", else ".join(f"`{folder}/{host.files[0]}`" for folder in host.folders)
        project_file = f" For a project: `{host.project_files[0]}`." if host.project_files else ""
        code = f"```{Path(host.files[0]).suffix[1:]}\n{snippet(host, launch)}```"
        sections.append(
            f"\n### {host.title}\n\n`install {host.name}` edits {user_files}.{project_file}\n\n{code}\n"
        )
    return "".join(sections) + "\n"


def test_the_docs_snippets_are_what_install_writes():
    assert SNIPPETS.search(DOCS.read_text("utf-8"))[0] == snippets(), f"Stale; run: python {__file__}"


if __name__ == "__main__":
    DOCS.write_text(SNIPPETS.sub(lambda _: snippets(), DOCS.read_text("utf-8")), "utf-8")
