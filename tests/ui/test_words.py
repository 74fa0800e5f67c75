"""The page has words, in both languages, for whatever it can be told."""

import re
from pathlib import Path

import pytest

from search_failover.hosting import Condition, Outcome
from search_failover.models.notes import Kind
from search_failover_hosts import ui
from search_failover_hosts.cli import cli, wording
from search_failover_hosts.notes import code_of

STATIC = Path(ui.__file__).with_name("static")
KINDS = {code_of(kind): kind.value for family in Kind.__subclasses__() for kind in family}
# These are about arguments that the page never sends, or servers that it does not run,
# or are details of a failure that its trail shows in its own way.
NEVER_SHOWN = """
fix.install_by_name
remark.number_moved remark.freshness_dropped remark.unknown_arguments remark.part_failed remark.part_empty
remark.engine_part_failed remark.downloaded_anew remark.page_changed remark.no_passage remark.passages_late
remark.more_matches phrase.paused phrase.detail_and_pause fix.started_without advice.smart_off
remark.better_elsewhere mistake.not_urls mistake.start_in_several
remark.absent remark.similar_names remark.other_language
mistake.not_one_query mistake.not_queries mistake.not_a_number mistake.not_a_choice mistake.not_a_date
mistake.dates_cross mistake.domains_cross mistake.not_one_url mistake.past_the_end mistake.x_engine_for_web
"""
SHOWN = KINDS.keys() - NEVER_SHOWN.split()


def table(name):
    return dict(re.findall(r"^  '(.+?)': '(.*)',$", (STATIC / f"{name}.js").read_text("utf-8"), re.M))


def blanks(template):
    return set(re.findall(r"(?<!\{)\{(\w+)", template))


def test_both_languages_have_the_same_words_and_blanks():
    english, chinese = (
        {key: blanks(it) for key, it in table(f"words-{name}").items()} for name in ("en", "zh")
    )
    assert english == chinese
    sources = "".join(path.read_text("utf-8") for path in STATIC.iterdir())
    wanted = {*re.findall(r"""(?:data-text="|data-label="|\bt\(')([\w.]+)""", sources)}
    wanted |= {f"outcome.{it}" for it in Outcome} | {f"state.{it}" for it in Condition}
    assert wanted - english.keys() == set()


def test_every_note_that_the_page_can_show_has_chinese():
    """After adding a kind to notes.py, word it in notes-zh.js, or list it in NEVER_SHOWN."""
    assert table("notes-zh").keys() == SHOWN


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_notes_words_use_only_its_facts(language):
    facts = {kind: blanks(english) for kind, english in KINDS.items()} | {"phrase.failed": {"outcome"}}
    assert [kind for kind, words in table(f"notes-{language}").items() if blanks(words) - facts[kind]] == []


def test_advice_names_the_pages_controls_rather_than_commands_settings_and_codes():
    english = {kind: KINDS[kind] for kind in SHOWN} | table("notes-en")
    elsewhere = re.compile(r'`search-failover |defaults\.|"enabled"|base_url|provider[=:]|\{detail')
    assert [kind for kind, words in english.items() if elsewhere.search(words)] == []


def test_the_command_line_has_words_for_every_outcome():
    assert wording.OUTCOMES.keys() == set(Outcome)


def test_the_addresses_to_copy_have_the_servers_default_port():
    port = next(option.default for option in cli.params if option.name == "port")
    assert f"'http://127.0.0.1:{port}'" in (STATIC / "connect.js").read_text("utf-8")
