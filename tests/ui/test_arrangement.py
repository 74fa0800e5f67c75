"""What an editor of the `providers` list is told, and what it is given to write."""

import random

import pytest

from search_failover_hosts.ui.arrangement import Arrangement
from tests.support.fakes import FakeFetch, engine, gateway_with


@pytest.fixture
def gateway():
    return gateway_with(
        engine("site", kind=FakeFetch, leads=True, first_party=True),
        engine("plain", kind=FakeFetch, floor=True),
        engine("render", kind=FakeFetch, leads=True, on_machine=True, renders=True),
        engine("open", key_variable="OPEN_API_KEY", keyless="default"),
        engine("idle", key_variable="IDLE_API_KEY"),
        engine("a", keys=1, aliases=("alpha",)),
        engine("paid", keys=1, opt_in=True),
        engine("b", keys=1),
        engine("b", keys=1, kind=FakeFetch),
        engine("c", keys=1),
        engine("spare", keys=1, last_resort=True),
        config={},
    )


def arranged(gateway, entries=None):
    return Arrangement(gateway.resolve({"providers": entries}), entries)


def names(arrangement, role="search", preferred=None):
    return [row.name for row in arrangement.rows(role, preferred)]


def edited(gateway, entries, switches=None, order="", addresses=None):
    arrangement = arranged(gateway, entries)
    return arrangement.changed(switches or {}, order.split(), addresses or {}).written


def test_rows_follow_keys_leaders_and_the_preference(gateway):
    arrangement = arranged(gateway)
    assert names(arrangement) == ["a", "b", "c", "open", "spare"]
    assert names(arrangement, "fetch") == ["site", "plain", "render", "b"]
    assert names(arrangement, preferred="c")[:2] == ["c", "a"]
    assert not any("c" in row.targets for row in arrangement.rows("search", "c"))
    assert names(arrangement, preferred="paid") == names(arrangement)


def test_only_moving_a_last_resort_itself_promotes_it(gateway):
    arrangement = arranged(gateway)
    targets = {row.name: row.targets for row in arrangement.rows("search", None)}
    assert targets["c"] == ["a", "b", "open"]
    assert targets["spare"] == ["a", "b", "c", "open"]
    assert arrangement.moved("search", "c", "spare") == arrangement.order
    moved = arrangement.changed({}, arrangement.moved("search", "spare", "c"), {})
    assert [row.name for row in moved.rows("search", None) if row.promoted] == ["spare"]


def test_a_move_in_one_role_leaves_the_others_alone(gateway):
    arrangement = arranged(gateway)
    moved = arrangement.changed({}, arrangement.moved("fetch", "b", "render"), {})
    assert (names(moved, "fetch"), names(moved)) == (["site", "plain", "b", "render"], names(arrangement))


@pytest.mark.parametrize("entries", [None, ["crawler", "*"], ["a", "paid", "spare", "crawler"]])
async def test_a_crawlers_row_is_where_it_is_asked_and_cannot_be_moved(entries):
    engines = engine("crawler", crawls=True), engine("a"), engine("b")
    costly = engine("paid", opt_in=True), engine("spare", last_resort=True)
    async with gateway_with(*engines, *costly, config={"providers": entries}) as gateway:
        rows, chain = (
            arranged(gateway, entries).rows("search", None),
            (await gateway.status()).chains["search"],
        )
    assert [row.name for row in rows if row.name in chain] == chain
    assert not any(row.targets if row.name == "crawler" else "crawler" in row.targets for row in rows)


STAR, WIKI = {"name": "*"}, {"name": "wiki", "engine": "c", "on_request": True}


@pytest.mark.parametrize(
    ("before", "change", "after"),
    [
        (None, {"order": "c a b"}, [{"name": "c"}, STAR]),
        (None, {"order": "b c open a"}, [{"name": "b"}, {"name": "c"}, {"name": "open"}, STAR]),
        (None, {"switches": {"b": False}}, [STAR, {"name": "b", "enabled": False}]),
        ([STAR, {"name": "b", "enabled": False}], {"switches": {"b": True}}, [STAR]),
        (None, {"switches": {"paid": True}}, [STAR, {"name": "paid", "enabled": True}]),
        (["a", "spare"], {"switches": {"c": True}}, ["a", {"name": "c", "enabled": True}, "spare"]),
        (["ALPHA", "absent", WIKI, "b"], {"order": "b a"}, ["b", "absent", WIKI, "ALPHA"]),
        (
            ["a", "spare", "idle"],
            {"switches": {"a": False}},
            [{"name": "a", "enabled": False}, "spare", "idle"],
        ),
        (None, {"addresses": {"a": "http://x"}}, [{"name": "a", "base_url": "http://x"}, STAR]),
        (
            [{"name": "*", "timeout_ms": 9}],
            {"order": "c a b"},
            [{"name": "c", "timeout_ms": 9}, {"name": "*", "timeout_ms": 9}],
        ),
        (
            [{"name": "paid"}, {"name": "a", "priority": 1}, {"name": "b", "priority": 2}],
            {"order": "b a"},
            [{"name": "paid", "enabled": False}, {"name": "b"}, {"name": "a"}],
        ),
    ],
)
def test_engines_are_named_down_to_the_last_one_moved(gateway, before, change, after):
    assert edited(gateway, before, **change) == after


@pytest.mark.parametrize("seed", [*range(24), 77])
async def test_any_edits_of_any_list_give_the_chains_that_were_shown(gateway, seed):
    chance = random.Random(seed)
    tunings = [{}, {}, {}, {"enabled": True}, {"enabled": False}, {"timeout_ms": 5}]
    tunings += [{"priority": chance.randrange(9)}] * (seed % 4 == 0)
    known = list(arranged(gateway).on)
    chosen = dict.fromkeys(chance.sample([*known, "*", "*", "*"], chance.randrange(9)))
    entries = [{"name": name, **({} if name == "*" else chance.choice(tunings))} for name in chosen]
    for foreign in (WIKI, {"name": "absent", "timeout_ms": 7}):
        entries.insert(chance.randint(0, len(entries)), foreign)

    for _ in range(4):
        before = arranged(gateway, entries)
        role = chance.choice(["search", "fetch"])
        rows = before.rows(role, None)
        expected, on = [row.name for row in rows], before.on
        if (row := chance.choice([*rows, None])) and row.targets and chance.random() < 0.6:
            target = chance.choice(row.targets)
            entries = before.changed({}, before.moved(role, row.name, target), {}).written
            place = expected.index(target)
            expected.remove(row.name)
            expected.insert(place, row.name)
        else:
            name = row.name if row else chance.choice(known)
            on[name] = not on[name]
            entries = before.changed({name: on[name]}, [], {}).written

        after = arranged(gateway, entries)
        async with gateway_like(gateway, entries) as running:
            chains = (await running.status()).chains
        assert after.on == on
        assert [name for name in chains[role] if name in expected] == [it for it in expected if on[it]]
        assert chains[role] == [name for name in names(after, role) if on[name]]
        kept = [name for name in expected if name != "spare" and (on[name] or STAR in entries)]
        assert [name for name in names(after, role) if name in kept] == kept
        assert WIKI in entries and {"name": "absent", "timeout_ms": 7} in entries
        assert (STAR in entries) == ("*" in chosen)


def gateway_like(gateway, entries):
    installed = sorted(gateway.engines, key=lambda each: each.position)
    return gateway_with(*installed, config={"providers": entries}, refresh_usage=False)
