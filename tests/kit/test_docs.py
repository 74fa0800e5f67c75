import inspect
import re

import search_failover
from search_failover import Context, FetchEngine, ProgramFetchEngine, ProgramSearchEngine, SearchEngine
from search_failover.plugin import hookspecs
from tests.support.installation import REPOSITORY

REFERENCE = (REPOSITORY / "docs" / "plugins.md").read_text(encoding="utf-8")
CODE_WORDS = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", REFERENCE))))


def rows(heading):
    """The name that starts each table row under a heading."""
    section = REFERENCE.partition(f"# {heading}\n")[2].partition("\n#")[0]
    return set(re.findall(r"^\| `(?:async )?(\w+)", section, re.M))


def members(*classes):
    names = {name for cls in classes for base in cls.__mro__ for name in inspect.get_annotations(base)}
    return {name for name in names.union(*map(dir, classes)) if not name.startswith("_")}


def test_the_reference_has_a_row_for_every_fact_and_method_and_no_other():
    declared = members(SearchEngine, FetchEngine, ProgramSearchEngine, ProgramFetchEngine)
    assert rows("Facts") | rows("Engines") | rows("Engines that are programs") == declared


def test_the_reference_covers_the_context_and_the_hooks():
    assert rows("Context") | {"base_url"} == members(Context)
    assert rows("Hooks") == {
        name for name, it in vars(hookspecs).items() if hasattr(it, "search_failover_spec")
    }


def test_the_reference_names_every_public_helper_and_gives_each_error_its_outcome():
    for name in search_failover.__all__:
        value = getattr(search_failover, name)
        if getattr(value, "__module__", "").startswith("search_failover.plugin."):
            assert name in CODE_WORDS or name == "installed_engines"
        if inspect.isclass(value) and search_failover.EngineError in value.__mro__[1:]:
            assert re.search(rf"^\| `{name}\b[^|]*\| `{value.outcome}`", REFERENCE, re.M), name


def test_the_architecture_names_only_files_that_exist_and_every_folder():
    text = (REPOSITORY / "CONTRIBUTING.md").read_text(encoding="utf-8").partition("## Checks")[0]
    core = REPOSITORY / "core" / "src" / "search_failover"
    hosts = REPOSITORY / "hostspecs" / "search_failover_hosts"
    paths = re.findall(r"`((?:server/)?\w+/|[\w/]+\.py)`", text)
    named = {(hosts if path.startswith("server/") else core) / path for path in paths}

    assert [path for path in named if not path.exists()] == []
    assert {path.parent for path in core.glob("*/__init__.py")} <= named
