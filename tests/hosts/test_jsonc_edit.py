import itertools
import json
import os
import re

import pytest

from search_failover_hosts.jsonc_edit import loads, read_text, remove_value, reorder, set_value, write_text

LAYOUTS = {
    "spread": '{\n  "a": {\n    "b": 1\n  }\n}\n',
    "tabs and CRLF": '{\r\n\t"a": {\r\n\t\t"b": 1\r\n\t}\r\n}\r\n',
    "one line": '{"a": {"b": 1}}',
    "padded line": '{ "a": { "b": 1 } }',
    "trailing commas": '{\n  "a": {\n    "b": 1,\n  },\n}',
    "comments": '// top\n{ // o\n  "a": { /* x, */\n    "b": 1 // b\n    // "c": 2\n  } /* } */\n}\n// end',
    "comment-like strings": '{\n  "u": "http://x/*,}",\n  "a": {\n    "b": "\\"//"\n  }\n}',
    "empty": '{\n  "a": {}\n}\n',
    "only a comment": '{\n  "a": {\n    // none yet\n  }\n}\n',
    "brace on the last line": '{"a": {\n  "b": 1}}',
}


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_adding_a_key_changes_only_that_and_removing_it_restores_the_text(text):
    expected = loads(text)
    expected["a"]["new"] = {"x": ["é", None]}
    added = set_value(text, ["a", "new"], {"x": ["é", None]})
    assert loads(added) == expected
    assert set(re.findall(r"\r?\n", added)) <= set(re.findall(r"\r?\n", text))
    removed = remove_value(added, ["a", "new"])
    assert removed == text or (text.endswith("1}}") and removed.split() == ['{"a":', "{", '"b":', "1", "}}"])


def test_a_new_value_follows_the_indentation_and_leaves_a_remark_on_its_line():
    assert (
        set_value('{\n\t"a": 1 // one\n}', ["b", "c"], 2)
        == '{\n\t"a": 1, // one\n\t"b": {\n\t\t"c": 2\n\t}\n}'
    )


def test_replacing_keeps_the_comments_beside_the_value():
    assert set_value('{"a": /* was */ 1 /* so */}', ["a"], True) == '{"a": /* was */ true /* so */}'


def test_setting_the_same_value_keeps_the_comments_inside_it():
    assert set_value('{"a": [1 /* one */]}', ["a"], [1]) == '{"a": [1 /* one */]}'


def test_an_index_equal_to_the_length_appends_in_the_style_of_the_list():
    text = '{"p": [\n  {"name": "a"}\n]}'
    assert set_value(text, ["p", 1], {"name": "b"}) == '{"p": [\n  {"name": "a"},\n  {"name": "b"}\n]}'


@pytest.mark.parametrize("text", ["", " \n", "// nothing yet", "/* nothing */\r\n"])
def test_a_file_with_no_value_gains_an_object(text):
    edited = set_value(text, ["p", 0, "name"], "a")
    assert edited.startswith(text)
    assert loads(edited) == {"p": [{"name": "a"}]}
    assert remove_value(text, ["p"]) == text


def test_a_null_parent_counts_as_absent():
    assert set_value('{"a": null}', ["a", "b"], 1) == '{"a": {"b": 1}}'
    assert remove_value('{"a": null}', ["a", "b"]) == '{"a": null}'


def test_a_repeated_key_is_set_where_it_counts_and_removed_everywhere():
    assert set_value('{"a": 1, "a": 2}', ["a"], 3) == '{"a": 1, "a": 3}'
    assert remove_value('{"a": 1, "b": 0, "a": 2}', ["a"]) == '{"b": 0}'


@pytest.mark.parametrize(
    ("text", "path", "complaint"),
    [
        ('{"a": 1', ["a"], "line 1"),
        ('{"a": []}', ["a", "b"], "a is not an object"),
        ("[]", ["a"], "the top level is not an object"),
        ('{"a": []}', ["a", 1], r"a\[1\] is past the end"),
        ("{}", ["a", 1], "past the end"),
        ("[" * 100_000, [0], "nested too deeply"),
    ],
    ids=range(6),
)
def test_an_edit_that_does_not_fit_is_refused(text, path, complaint):
    with pytest.raises(ValueError, match=complaint):
        set_value(text, path, 1)


def test_reordering_moves_comments_with_their_items():
    text = '{"p": [ // chain\n  // first\n  "a", // A\n  "b" /* B */\n  // spare\n]}'
    assert (
        reorder(text, ["p"], [1, 0])
        == '{"p": [ // chain\n  "b", /* B */\n  // first\n  "a" // A\n  // spare\n]}'
    )
    with pytest.raises(ValueError, match="each item"):
        reorder(text, ["p"], [0, 0])


def test_no_mix_of_comments_and_commas_loses_a_value_or_a_comment():
    gaps = ["", "\r\n  ", " // #\r\n", " /* # */ "]
    for a, b, c, d, ending in itertools.product(gaps, gaps, gaps, gaps, ["", ","]):
        text = f'{{"p": [{a}0{b},{c}1{ending}{d}]}}'
        edits = [
            (reorder(text, ["p"], [1, 0]), [1, 0]),
            (remove_value(text, ["p", 0]), [1]),
            (remove_value(text, ["p", 1]), [0]),
            (remove_value(remove_value(text, ["p", 1]), ["p", 0]), []),
            (set_value(text, ["p", 2], 2), [0, 1, 2]),
        ]
        for edited, expected in edits:
            assert (loads(edited), edited.count("#")) == ({"p": expected}, text.count("#")), text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_keeps_its_encoding_and_line_endings(tmp_path, encoding):
    file = tmp_path / "config.json"
    file.write_bytes('{\r\n  "名": 1\r\n}'.encode(encoding))
    write_text(file, set_value(read_text(file), ["名"], 2))
    assert file.read_bytes() == '{\r\n  "名": 2\r\n}'.encode(encoding)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX links and modes")
def test_a_linked_file_stays_linked_and_keeps_its_permissions(tmp_path):
    real, link = tmp_path / "dotfile", tmp_path / "config.json"
    real.write_text("{}")
    real.chmod(0o640)
    link.symlink_to(real)
    write_text(link, '{"a": 1}')
    assert link.is_symlink()
    assert (json.loads(real.read_text()), real.stat().st_mode & 0o777) == ({"a": 1}, 0o640)
