"""docs/engines.md says what the engines declare."""

import re

from search_failover import SearchEngine, SearchRequest, installed_engines
from search_failover.plugin.engine import offers_usage
from tests.providers.rig import KEYLESS
from tests.support.installation import REPOSITORY

ENGINES = installed_engines()


def table(heading):
    """The rows of the first table under a heading, each as its cells."""
    page = (REPOSITORY / "docs" / "engines.md").read_text(encoding="utf-8")
    rows = re.search(rf"# {heading}\n.*?\|---.*?\n((?:\|[^\n]*\n)+)", page, re.S)[1]
    return [[cell.strip() for cell in row.split("|")[1:-1]] for row in rows.splitlines()]


def name_in(cell):
    return re.search(r"`(\w+)`", cell)[1]


def filter_cells(filters):
    def how_many(taken):
        return {True: "any", False: "no"}[taken] if isinstance(taken, bool) else f"{len(taken)} listed"

    return [
        "yes" if filters.freshness else "as a date" if filters.after else "no",
        *(f"up to {most}" if most else "no" for most in (filters.include_domains, filters.exclude_domains)),
        *("yes" if taken else "no" for taken in (filters.after, filters.before, filters.topic)),
        *map(how_many, (filters.country, filters.language)),
    ]


def filter_rows():
    searchers = (engine for engine in ENGINES if isinstance(engine, SearchEngine))
    for engine in sorted(searchers, key=lambda engine: engine.position):
        yield [f"`{engine.name}`", *filter_cells(engine.filters)]
        keyed, keyless = (engine.filters_for(SearchRequest("q"), keyed) for keyed in (True, False))
        if keyed != keyless:
            yield [f"`{engine.name}` without a key", *filter_cells(keyless)]


def test_the_filter_table_is_what_the_engines_declare():
    assert table("Filters") == list(filter_rows())


def test_the_engine_table_has_each_engine_in_order_with_its_roles_and_key():
    rows = {name_in(row[0]): row for row in table("All engines")}
    assert list(rows) == list(dict.fromkeys(it.name for it in sorted(ENGINES, key=lambda it: it.position)))
    for engine in ENGINES:
        name, does, needs, *_ = rows[engine.name]
        assert ("opt-in" in name, "last resort" in name) == (engine.opt_in, engine.last_resort), name
        assert {"social": "search X"}.get(engine.role, engine.role) in does, name
        assert ("usage" in does) == offers_usage(engine), name
        assert engine.stored_keys_only or (engine.key_variable or "") in needs, name


def test_it_names_everyone_who_gets_queries_when_there_is_no_key():
    assert tuple(name_in(row[0]) for row in table("With no key")) == KEYLESS
